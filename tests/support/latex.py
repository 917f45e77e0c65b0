"""Compile a LaTeX fragment in a document that loads no package."""

import os
import shutil
import subprocess

import pytest

NON_LATIN_LABELS = ["王家卫", "千と千尋の神隠し", "Андрей Тарковский", "Θόδωρος", "نجيب محفوظ", "עמוס עוז", "Nguyễn"]


def compile_latex(fragment, directory, engine):
    """Return the log. Fails on an error or a missing character."""
    if not shutil.which(engine) and "CI" not in os.environ:
        pytest.skip(f"{engine} is not installed")
    (directory / "fragment.tex").write_text(fragment, encoding="utf-8")
    document = r"\documentclass{article}\begin{document}\noindent\input{fragment}\end{document}"
    (directory / "main.tex").write_text(document)
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "main.tex"]
    process = subprocess.run(command, cwd=directory, capture_output=True, timeout=300)
    log = (directory / "main.log").read_text(encoding="utf-8", errors="replace")
    assert process.returncode == 0, log[-2000:]
    assert "Missing character" not in log
    return log

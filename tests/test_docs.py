import re
import shlex
from pathlib import Path

import pytest
import requests
from typer.main import get_command

from explorer.cli.main import app, main
from explorer.studies.config.schema import StudySection
from tests.support.browser import run_server
from tests.support.docs import list_code_blocks
from tests.support.studies import read_archive

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = (ROOT / "docs" / "command-line.md").read_text(encoding="utf-8")


def test_python_example_runs(capsys):
    exec(list_code_blocks("notebooks.md", "python")[1], {})
    assert len(capsys.readouterr().out.splitlines()) == 5


def test_request_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("requests.jsonl").write_text(list_code_blocks("command-line.md", "json")[0], encoding="utf-8")
    with pytest.raises(SystemExit, match=r"^0$"):
        main(shlex.split(list_code_blocks("command-line.md", "sh")[0])[1:])
    assert capsys.readouterr().out.count('"reason"') == 3


def test_study_commands_run_in_order(run, tmp_path):
    for line in list_code_blocks("studies.md", "sh")[0].splitlines():
        _, command, *options = shlex.split(line, comments=True)
        if command == "serve":
            with run_server(tmp_path / "data", *options) as server:
                assert "Exploring world cinema" in requests.get(server.url).text
        else:
            assert run(" ".join((command, *options)))
    assert len(read_archive(Path("data.zip").read_bytes())["participants.csv"]) == 4


def iter_documented_commands():
    for page in PAGES:
        for script in re.findall("```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
            yield from re.findall("^topictrail (.*)", script.replace("\\\n", ""), re.MULTILINE)


@pytest.mark.parametrize("line", list(iter_documented_commands()))
def test_documented_command_parses(line):
    """Most commands need the user's own files or a live service, so they are parsed but not run."""
    words, command = shlex.split(line.partition(" > ")[0], comments=True), get_command(app)
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    assert command.make_context("topictrail", words).params


def test_every_study_key_is_documented():
    page = (ROOT / "docs" / "studies.md").read_text(encoding="utf-8")
    keys = {key for section in StudySection.__subclasses__() for key in section.model_fields}
    assert [key for key in keys if f"`{key}`" not in page] == []


def test_every_command_is_documented():
    names = [command.name or command.callback.__name__ for command in app.registered_commands]
    assert [name for name in names if f"`topictrail {name}" not in MANUAL] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_link_targets_exist(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        headings = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

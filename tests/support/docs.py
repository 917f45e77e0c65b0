import re
from pathlib import Path

DOCS_DIRECTORY = Path(__file__).parents[2] / "docs"


def list_code_blocks(page_name, language):
    return re.findall(f"```{language}\n(.*?)```", (DOCS_DIRECTORY / page_name).read_text(encoding="utf-8"), re.DOTALL)

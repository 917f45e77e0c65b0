"""Tables as CSV and Markdown. The content of a cell is never interpreted as markup or as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

FORMULA_PATTERN = re.compile(r"\s*[=+@-]|[\t\r]")
NUMBER_PATTERN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def format_csv(rows: Iterable[Sequence[object]]) -> str:
    """Return CSV in which text that a spreadsheet would evaluate is prefixed with `'`. A signed number is not."""

    def escape_formula(cell: object) -> object:
        is_formula = isinstance(cell, str) and FORMULA_PATTERN.match(cell) and not NUMBER_PATTERN.fullmatch(cell)
        return f"'{cell}" if is_formula else cell

    output = io.StringIO()
    csv.writer(output).writerows(map(escape_formula, row) for row in rows)
    return output.getvalue()


def escape_markdown(text: str) -> str:
    """Return `text` on one line, escaped. An underscore inside a word is not markup, so it is left as it is."""
    return re.sub(r"([\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", " ".join(text.split()))


def format_markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header. Cells must be escaped already."""
    header, *body = rows
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *body))

"""Seeded random text, built from each language's special characters, survives escaping unchanged."""

import csv
import html
import io
import re

import pytest
from markdown_it import MarkdownIt

from explorer.common.table_formats import escape_markdown, format_csv, format_markdown_table
from tests.support.random_text import generate_texts

TEXTS = generate_texts(900)


def collapse_whitespace(text):
    return " ".join(text.split())


def test_csv_cell_is_never_a_formula():
    for text, [cell] in zip(TEXTS, csv.reader(io.StringIO(format_csv([text] for text in TEXTS))), strict=True):
        assert cell.removeprefix("'") == text or cell == text
        assert not cell.lstrip().startswith(("=", "+", "-", "@"))


@pytest.mark.parametrize(("text", "expected"), [("-26.0", "-26.0"), ("+1e-3", "+1e-3"), ("-1+A1", "'-1+A1")])
def test_csv_keeps_signed_numbers(text, expected):
    assert format_csv([[text]]).strip() == expected


def test_markdown_cell_renders_as_its_text():
    table = format_markdown_table([["text"], *([escape_markdown(text)] for text in TEXTS)])

    cells = re.findall("<td>([^<]*)</td>", MarkdownIt().enable(["table", "strikethrough"]).render(table))

    assert list(map(html.unescape, cells)) == list(map(collapse_whitespace, TEXTS))

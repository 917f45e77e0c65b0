import pytest

from explorer.web.report.sentences import format_statement
from kg_cache import Relation


@pytest.mark.parametrize(
    ("label", "incoming", "values", "expected"),
    [
        ("place of birth", False, ["B"], "A’s place of birth is B."),
        ("child", False, ["B", "C", "D"], "A’s children include B, C and D."),
        ("influenced by", False, ["B"], "A was influenced by B."),
        ("influenced by", True, ["B"], "A influenced B."),
        ("owned by", False, ["B"], "A is owned by B."),
        ("shares border with", True, ["B, C", "D"], "A shares border with B, C and D."),
        ("director", True, ["B"], "A is the director of B."),
        ("member of", True, ["B", "C"], "A’s members include B and C."),
        ("part of", True, ["B Inc."], "A includes B Inc."),
        ("reports to", True, ["B", "C"], "B reports to A. C reports to A."),
    ],
)
def test_statement_reads_as_a_sentence(label, incoming, values, expected):
    assert format_statement("A", Relation("urn:p", label, incoming), values) == expected


def test_other_languages_get_no_english_words():
    assert format_statement("A", Relation("urn:p", "Kind", False), ["B", "C"], "de") == "A — Kind: B, C."

import pytest

from explorer.web.relation_phrases import describe_relation, invert_label
from kg_cache import Relation


def test_directions_of_one_predicate_get_different_phrases():
    phrases = [describe_relation(Relation("urn:p", "influenced by", incoming)) for incoming in (False, True)]
    assert phrases == ["influenced by", "influenced"]


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("Cast member", "appears in"),
        ("spouse", "spouse"),
        ("followed by", "follows"),
        ("director", "director of"),
        ("place of death", "place of death of"),
        ("founded by", "founded"),
        ("sponsored", "sponsored by"),
        ("breed", "breed of"),
        ("is a member of", "has member"),
        ("has ingredient", "ingredient of"),
        ("genus", "genus of"),
        ("depends on", "← depends on"),
        ("teaches", "← teaches"),
        ("P4884", "← P4884"),
        ("", "← "),
    ],
)
def test_english_label_is_inverted(label, expected):
    assert invert_label(label) == expected


def test_english_rules_do_not_apply_to_other_languages():
    assert invert_label("Regie", "de") == "← Regie"


def test_declared_inverse_is_preferred():
    assert describe_relation(Relation("urn:teaches", "teaches", True, "studies under")) == "studies under"

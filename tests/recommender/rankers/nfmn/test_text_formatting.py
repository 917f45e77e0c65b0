import pytest

from recommender.rankers.nfmn.text_formatting import format_intent_name


@pytest.mark.parametrize(
    ("relation_label", "subject_types", "expected"),
    [
        ("director", ("film",), "directors and their films"),
        ("award received", ("human",), "“award received” links"),
        ("country", ("city",), "countries and their cities"),
        ("child", (), "children"),
        ("主演", ("film",), "“主演” links"),
    ],
)
def test_intent_name_is_pluralized_only_for_nouns(relation_label, subject_types, expected):
    assert format_intent_name(relation_label, subject_types, "en") == expected

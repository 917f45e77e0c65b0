import pytest

from explorer.web.graph_views.labels import fit_label


@pytest.mark.parametrize(
    ("text", "expected_lines"),
    [
        ("Tom Hanks", ["Tom Hanks"]),
        ("Academy Award for Best Actor", ["Academy Award", "for Best Actor"]),
        ("重庆森林重庆森林重庆", ["重庆森林重庆森林", "重庆"]),
        ("a\n\tb", ["a b"]),
    ],
)
def test_text_that_fits_is_wrapped_whole(text, expected_lines):
    assert fit_label(text, 100, 2).split("\n") == expected_lines


def test_shortened_text_keeps_its_last_word():
    assert fit_label("The Godfather, a Trilogy of Films: Part II", 130).endswith("… II")


@pytest.mark.parametrize(
    "texts",
    [
        ["Academy Award for Best Supporting Actor", "Academy Award for Best Leading Actor"],
        ["Harry Potter and the Goblet of Fire (film)", "Harry Potter and the Half-Blood Prince (film)"],
        ["中华人民共和国第一届全国人民代表大会常务委员会", "中华人民共和国第二届全国人民代表大会常务委员会"],
    ],
)
def test_shortened_siblings_remain_distinct(texts):
    first, second = (fit_label(text, 110, 1, texts) for text in texts)
    assert first != second
    assert first.startswith("…")

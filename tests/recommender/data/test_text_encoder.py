import numpy as np
import pytest

from recommender.data.text_encoder import TextEncoder, load_text_encoder


def test_words_are_split_into_longest_pieces():
    encoder = TextEncoder(["un", "##a", "##able", "##b", "cafe"], np.eye(5, dtype=np.float32))
    assert encoder.tokenize_text("Unable, CAFÉ!") == [0, 2, 4]
    assert encoder.encode_texts(["unable", "", "?"]) == pytest.approx(
        np.array([[1, 0, 1, 0, 0], [0] * 5, [0] * 5]) / 2**0.5
    )


@pytest.mark.parametrize(
    ("text", "similar", "unrelated"), [("violin", "cello", "railway"), ("故宫博物院", "首都博物馆", "周杰伦")]
)
def test_related_texts_have_higher_cosine(text, similar, unrelated):
    vector, similar_vector, unrelated_vector = load_text_encoder().encode_texts([text, similar, unrelated])
    assert vector @ similar_vector > vector @ unrelated_vector + 0.1


def test_codes_and_other_languages_are_not_english():
    texts = ["birth place", "Geburtsort", "P1234", "主演", ""]
    assert list(filter(load_text_encoder().is_english, texts)) == ["birth place"]

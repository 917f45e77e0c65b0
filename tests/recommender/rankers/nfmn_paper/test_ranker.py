import pytest

from kg_cache import TopicTrailError
from recommender import Lessons, train_model
from recommender.features.session_memory import SLOT_SIZE


def test_window_sizes_limit_the_sequence_and_the_memory(three_topic_request, create_ranker):
    full_inputs = create_ranker().encode_request(three_topic_request)
    limited_inputs = create_ranker(csg_size=2, nf_length=2).encode_request(three_topic_request)
    assert limited_inputs["sequence"].tolist() == full_inputs["sequence"][1:].tolist()
    assert 0 < len(limited_inputs["memory"]) <= SLOT_SIZE
    assert limited_inputs["memory"].tolist() == full_inputs["memory"][SLOT_SIZE:].tolist()


def test_unknown_option_is_rejected(starter):
    with pytest.raises(TopicTrailError, match="colour"):
        train_model(Lessons(starter, [], [], options={"colour": 1}), "nfmn-paper")

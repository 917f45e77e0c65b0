import pytest

from recommender import Session, Topic
from recommender.data.topic_segmentation import (
    compute_mean_average_tsg_size,
    compute_mean_csg_size,
    get_tsg_size,
    split_into_topics,
)

EDGES = [{"oscars", "category"}, {"oscars", "gump"}, {"gump", "hanks"}, {"gump", "zemeckis"}, {"paris", "seine"}]


@pytest.mark.parametrize(
    ("entities", "expected_topics"),
    [
        # The paper's Fig. 1.
        ("oscars category gump hanks zemeckis", [("oscars", "category gump"), ("gump", "hanks zemeckis")]),
        ("oscars category paris seine", [("oscars", "category"), ("paris", "seine")]),
        ("oscars gump", [("oscars", "gump")]),
        ("oscars oscars category category", [("oscars", "category")]),
        ("oscars paris", [("oscars", ""), ("paris", "")]),
        ("oscars", [("oscars", "")]),
    ],
)
def test_topics_follow_algorithm_1(entities, expected_topics):
    topics = split_into_topics(entities.split(), lambda *pair: set(pair) in EDGES)
    assert [(topic.core, " ".join(topic.clicked)) for topic in topics] == expected_topics


def test_sizes_are_averaged_within_each_session_first():
    long_session = Session(
        topics=[Topic(core="a", clicked=list("bcd")), Topic(core="d", clicked=list("eed")), Topic(core="e")]
    )
    short_session = Session(topics=[Topic(core="a", clicked=list("bcde"), ignored=["f"])])
    assert [get_tsg_size(topic) for topic in long_session.topics] == [3, 1, 0]
    assert compute_mean_csg_size([long_session, short_session]) == 2
    assert compute_mean_average_tsg_size([long_session, short_session]) == pytest.approx((4 / 3 + 4) / 2)

import pytest

from kg_cache import TopicTrailError
from recommender import Lessons, train_model
from tests.support.example_graphs import build_session


def test_unknown_option_is_rejected(source):
    with pytest.raises(TopicTrailError, match="colour"):
        train_model(Lessons(source, [], [build_session("star", clicked=["dune"])], options={"colour": 1}), "pagerank")


def test_validation_sessions_without_clicks_are_rejected(source):
    with pytest.raises(TopicTrailError, match=r"validation sessions \(1\) have no topic with at least 1 clicked"):
        train_model(Lessons(source, [], [build_session("star")]), "pagerank")

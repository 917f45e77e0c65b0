import pytest

from recommender import load_ranker, recommend
from tests.support.example_graphs import build_session


@pytest.mark.parametrize("ranker_name", ["setexpan", "mcts"])
def test_top_suggestion_shares_a_pattern_with_the_click(source, ranker_name):
    top = recommend(source, load_ranker(ranker_name), build_session("star", clicked=["ran"]))[0]
    assert (top.entity.label, top.reason) == ("ikiru", "Like ran, has a “by” link with kurosawa")

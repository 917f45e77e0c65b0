from recommender import Lessons, recommend, train_model
from recommender.rankers.baselines.heuristics import DegreeRanker
from tests.support.example_graphs import build_session


def test_degree_ranks_by_neighbour_count(source):
    top = recommend(source, DegreeRanker(), build_session("star"))[0]
    assert (top.entity.label, top.reason) == ("heat", "Has 4 neighbours")


def test_counts_ranks_clicks_at_this_core_above_clicks_elsewhere(source):
    sessions = [build_session("star", clicked=["dune"]), *[build_session("kurosawa", clicked=["ran"])] * 3]
    ranker = train_model(Lessons(source, sessions, []), "counts").ranker
    suggestions = recommend(source, ranker, build_session("star"), k=3)
    assert [suggestion.entity.label for suggestion in suggestions[:2]] == ["dune", "ran"]
    assert [suggestion.reason for suggestion in suggestions] == [
        "Chosen here once in past sessions",
        "Chosen 3 times elsewhere",
        "Not yet chosen by anyone",
    ]

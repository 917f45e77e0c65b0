import pytest

from kg_cache import TopicTrailError
from recommender import evaluate
from recommender.contract import generate_sessions, open_film_graph


def prefer_directors(_session, candidates):
    return [candidate.relation.label == "director" for candidate in candidates]


def test_function_is_compared_with_a_trained_and_an_untrained_ranker():
    rankers = [prefer_directors, "counts", "degree"]

    results = evaluate(open_film_graph(), rankers, generate_sessions(6, 1), generate_sessions(30, 0), k=1)

    table = results.to_dataframe().query("metric == 'P@1'").set_index("ranker")
    assert table["mean"].to_dict() == {"prefer_directors": 1, "counts": 1, "degree": 0}
    assert table.loc["degree", ["against", "difference"]].tolist() == ["counts", -1]


def test_rankers_with_one_label_are_rejected():
    with pytest.raises(TopicTrailError, match="distinct labels"):
        evaluate(open_film_graph(), [lambda *_: [], lambda *_: []], generate_sessions(2, 1))

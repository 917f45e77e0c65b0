import numpy as np
import pytest

from kg_cache import open_graph
from recommender import Session
from recommender.ranking.protocol import Scores
from recommender.ranking.request import Request
from recommender.ranking.top_k import order_candidates, select_top_k


@pytest.fixture
def load_request(tmp_path):
    def load_request(turtle):
        (tmp_path / "graph.ttl").write_text("@prefix : <http://example.org/>.\n" + turtle)
        session = Session(topics=[{"core": "http://example.org/core"}])
        return Request.from_session(session, open_graph(tmp_path / "graph.ttl"))

    return load_request


@pytest.mark.parametrize(
    ("turtle", "is_one_group"),
    [
        (":core :birthPlace :a; :placeOfBirth :b.", True),
        (":core :birthplace :a; :placeOfBirth :b.", True),
        (":core :birthPlace :a; :deathPlace :b.", False),
        (":core :twin :a. :b :twin :core, :x, :y. :x :twin :b. :y :twin :b.", True),
        (":core :influenced :a. :b :influenced :core, :x.", False),
    ],
)
def test_second_candidate_of_a_group_is_penalized(load_request, turtle, is_one_group):
    request = load_request(turtle + " :core :other :c.")
    indices, _ = select_top_k(Scores(np.array([2.0, 1.0, 0.95]), str, diversity_weight=1), request, 3)
    assert indices.tolist() == ([0, 2, 1] if is_one_group else [0, 1, 2])


def test_withheld_is_omitted_and_demoted_follows_three_others(load_request):
    request = load_request(":core :p :a, :b, :c, :d, :e, :f.")
    scores = Scores(-np.arange(6.0), str, withheld=np.arange(6) == 0, demoted=np.arange(6) == 1)
    assert select_top_k(scores, request, 9)[0].tolist() == [2, 3, 4, 1, 5]
    assert order_candidates(scores, request)[0].tolist() == [2, 3, 4, 1, 5, 0]

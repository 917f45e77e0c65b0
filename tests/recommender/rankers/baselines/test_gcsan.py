from recommender.features.graph_triples import build_graph_vocabulary
from recommender.rankers.baselines.gcsan import GcSanRanker
from recommender.ranking.request import Request
from tests.support.example_graphs import build_session


def test_repeated_entity_shares_its_transitions(source):
    request = Request.from_session(build_session("star", "ran", "star", "heat"), source)
    inputs = GcSanRanker.encode_request(request, build_graph_vocabulary(request.graph))
    assert inputs["transitions"].tolist() == [[0, 1, 0, 1], [1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 0, 0]]

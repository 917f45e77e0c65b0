import numpy as np

from kg_cache import open_graph
from recommender import Session, Topic
from recommender.features.session_memory import build_session_sequence
from recommender.rankers.nfmn.route_features import compute_edge_features, get_route
from recommender.ranking.request import Request


def test_edge_features_separate_the_directions_and_the_cores(tmp_path):
    (tmp_path / "graph.ttl").write_text(
        "<urn:c> <urn:p> <urn:x>, <urn:y>. <urn:b> <urn:p> <urn:x>. <urn:y> <urn:p> <urn:a>."
    )
    session = Session(topics=[Topic(core=f"urn:{name}") for name in "abc"])
    request = Request.from_session(session, open_graph(tmp_path / "graph.ttl"))

    features = compute_edge_features(request.graph, get_route(build_session_sequence(request, 3)), request.candidates)

    # The rows are x and y. The columns are c, b, a, and the maximum and the mean over b and a.
    outgoing, incoming = np.hsplit(features, 2)
    assert outgoing.tolist() == [[1, 1, 0, 1, 0.5], [1, 0, 0, 0, 0]]
    assert incoming.tolist() == [[0, 0, 0, 0, 0], [0, 0, 1, 1, 0.5]]

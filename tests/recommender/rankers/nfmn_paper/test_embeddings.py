import torch

from recommender.features.graph_triples import build_graph_vocabulary
from recommender.rankers.nfmn_paper.embeddings import EMBEDDING_NORM, KnowledgeEmbeddings, find_anchors
from tests.support.example_graphs import get_nodes, open_turtle


def test_unseen_entity_is_a_known_neighbour_plus_a_translation(tmp_path):
    vocabulary = build_graph_vocabulary(open_turtle(tmp_path / "before.ttl", ":a :p :b.").get_full_graph())
    graph = open_turtle(tmp_path / "after.ttl", ":a :p :b, :tail. :head :p :b. :x :p :y.").get_full_graph()
    embeddings = KnowledgeEmbeddings(vocabulary)
    embeddings.moves[1] = translation = torch.randn(128)
    anchors = find_anchors(graph, vocabulary, get_nodes(graph, "a", "b", "tail", "head", "x"))
    a, b, tail, head, disconnected = embeddings(torch.from_numpy(anchors)) / EMBEDDING_NORM
    for actual, expected in ((a, embeddings.points[1]), (tail, a + translation), (head, b - translation)):
        assert torch.allclose(actual, expected / expected.norm(), atol=1e-6)
    assert disconnected.isfinite().all()

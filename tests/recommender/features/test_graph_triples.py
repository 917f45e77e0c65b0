from recommender.features import graph_triples
from tests.support.example_graphs import open_turtle


def test_entity_limit_keeps_the_highest_degrees(tmp_path, monkeypatch):
    monkeypatch.setattr(graph_triples, "MAX_EMBEDDED_ENTITIES", 2)
    graph = open_turtle(tmp_path / "graph.ttl", ":x :p :y, :a, :b. :y :p :c.").get_full_graph()
    vocabulary = graph_triples.build_graph_vocabulary(graph)
    assert list(vocabulary.entities.indices) == ["urn:x:x", "urn:x:y"]
    assert graph_triples.encode_triples(graph, vocabulary).tolist() == [[1, 1, 2]]

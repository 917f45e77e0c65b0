import pytest

from recommender.features.edge_sampling import sample_edges
from tests.support.example_graphs import get_nodes, open_turtle


@pytest.mark.parametrize(
    ("name", "expected_neighbours"),
    [("hub", ["b", "d", "f"]), ("a", ["hub"] * 3), ("p", ["p"] * 3)],
    ids=["many edges are thinned", "few edges repeat", "no edges give self-loops"],
)
def test_sample_has_a_fixed_size(tmp_path, name, expected_neighbours):
    graph = open_turtle(tmp_path / "graph.ttl", ":hub :p :a, :b, :c, :d, :e, :f.").get_full_graph()
    (neighbours,), _ = sample_edges(graph, get_nodes(graph, name), 3)
    assert [graph.get_label(node) for node in neighbours.tolist()] == expected_neighbours

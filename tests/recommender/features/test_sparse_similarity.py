import numpy as np
import pytest

from recommender.features import sparse_similarity
from recommender.features.sparse_similarity import NEIGHBOUR_SHRINKAGE, build_neighbour_vectors, compute_idf


@pytest.mark.parametrize("dense_limits", [(10**9, 10**9), (0, 10**9), (0, 0)], ids=["dense", "dense tail", "sparse"])
def test_neighbour_cosines_equal_those_of_explicit_vectors(starter, monkeypatch, dense_limits):
    for name, limit in zip(("MAX_DENSE_CELLS", "MAX_DENSE_TAIL_CELLS"), dense_limits, strict=True):
        monkeypatch.setattr(sparse_similarity, name, limit)
    graph = starter.get_full_graph()
    core = graph.get_node(starter.get_examples()[0].id)
    nodes = np.concatenate((graph.neighbours[core], [0, int(graph.degree.argmax()), core]))
    expected = np.zeros((len(nodes), len(graph)))
    for row, node in enumerate(nodes):
        expected[row, graph.neighbours[node]] = compute_idf(graph, graph.neighbours[node])
    expected[:, core] = 0
    expected /= np.sqrt((expected**2).sum(1, keepdims=True) + NEIGHBOUR_SHRINKAGE)

    vectors = build_neighbour_vectors(graph, nodes, without=core)

    assert vectors.compute_cosines(5) == pytest.approx(expected @ expected[-5:].T, abs=1e-5)
    assert vectors.multiply_vector(vectors.sum_rows()) == pytest.approx(expected @ expected.sum(0), abs=1e-4)

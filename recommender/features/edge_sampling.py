"""Deterministic fixed-size samples of a node's edges."""

import numpy as np

from kg_cache import Graph
from kg_cache.graph.arrays import IntArray


def sample_edges(graph: Graph, nodes: IntArray, sample_size: int) -> tuple[IntArray, IntArray]:
    """Select `sample_size` evenly spaced edges of each node.

    A node with fewer edges repeats some. A node without edges gets self-loops, with itself as the predicate.

    Returns:
        The neighbour nodes and the directed relation ids, both of shape (len(nodes), sample_size).
    """
    starts, ends = graph.edges.offsets[nodes, None], graph.edges.offsets[nodes + 1, None]
    edge_indices = starts + (ends - starts) * (2 * np.arange(sample_size) + 1) // (2 * sample_size)
    neighbours = graph.edges.values.take(edge_indices, mode="clip")
    relation_ids = graph.directed_relation_ids.take(edge_indices, mode="clip")
    has_edges = ends > starts
    return np.where(has_edges, neighbours, nodes[:, None]), np.where(has_edges, relation_ids, 2 * nodes[:, None])

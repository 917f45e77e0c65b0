"""Directed features of each candidate against the route, which is the session's latest cores, the open one first.

The similarity channels are symmetric, so they encode neither an edge's direction nor the order of exploration.
"""

from collections.abc import Sequence

import numpy as np

from kg_cache import Graph
from kg_cache.graph.arrays import FloatArray, IntArray
from recommender.features.click_statistics import MAX_SUCCESSION_GAP, ClickStatistics
from recommender.features.session_memory import MemoryEntry
from recommender.ranking.request import Request

SEPARATE_CORE_COUNT = 3
POOLED_WIDTH = SEPARATE_CORE_COUNT + 2
SUCCESSION_FEATURE_COUNT = 2 * POOLED_WIDTH + 1
ROUTE_FEATURE_COUNT = SUCCESSION_FEATURE_COUNT + 2 * POOLED_WIDTH


def get_route(sequence: Sequence[MemoryEntry]) -> IntArray:
    return np.array([entry.node for entry in reversed(sequence) if entry.is_core][:MAX_SUCCESSION_GAP], dtype=np.int64)


def compute_succession_features(
    request: Request, statistics: ClickStatistics, route: IntArray, nodes: IntArray
) -> FloatArray:
    """The logs' counts of each node after and before the cores, and the route's length.

    -> (nodes, `SUCCESSION_FEATURE_COUNT`)
    """
    after = statistics.count_successions(request, route, nodes)
    before = statistics.count_successions(request, nodes, route).T
    length = np.full((len(nodes), 1), np.log1p(len(route)))
    return np.hstack((_pool_over_route(np.log1p(after)), _pool_over_route(np.log1p(before)), length), dtype=np.float32)


def compute_edge_features(graph: Graph, route: IntArray, nodes: IntArray) -> FloatArray:
    """Whether an edge leads from the cores to each node, and back. -> (nodes, 2 * `POOLED_WIDTH`)"""
    has_edge = np.zeros((2, len(route), len(nodes)), dtype=bool)  # outgoing, then incoming
    for index, core in enumerate(route.tolist()):
        ends, relation_ids = graph.edges[core], graph.directed_relation_ids[graph.edges.get_row_slice(core)]
        is_end = np.zeros((2, len(graph)), dtype=bool)
        is_end[relation_ids % 2, ends] = True
        has_edge[:, index] = is_end[:, nodes]
    return np.hstack([_pool_over_route(values) for values in has_edge])


def _pool_over_route(values: np.ndarray) -> FloatArray:
    """Keep the first cores' values, then the maximum and the mean over all but the open core.

    (cores, nodes) -> (nodes, `POOLED_WIDTH`)
    """
    pooled = np.zeros((POOLED_WIDTH, values.shape[1]), dtype=np.float32)
    pooled[: min(len(values), SEPARATE_CORE_COUNT)] = values[:SEPARATE_CORE_COUNT]
    if len(values) > 1:
        pooled[SEPARATE_CORE_COUNT:] = values[1:].max(0), values[1:].mean(0)
    return pooled.T

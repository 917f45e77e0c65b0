"""A cheap first-stage score, which selects the candidates that the network scores."""

import numpy as np

from kg_cache.graph.arrays import FloatArray, IntArray, rank_within_groups
from recommender.features.session_memory import MemoryEntry
from recommender.features.sparse_similarity import build_neighbour_vectors
from recommender.ranking.request import Request

SHORTLIST_SIZE = 300


def select_shortlist(request: Request, sequence: list[MemoryEntry], bonus: FloatArray) -> tuple[IntArray, FloatArray]:
    """Return the shortlist as ascending indices into `request.candidates`, and every candidate's first-stage score.

    Args:
        request: Has at least one candidate.
        sequence: The session sequence.
        bonus: For each candidate, what click statistics and Wikipedia signals add.
    """
    neighbourhood = request.neighbourhood
    scores = (neighbourhood.importance + 0.6 * neighbourhood.log_notability)[request.candidate_indices] + bonus
    if len(scores) <= SHORTLIST_SIZE:
        return np.arange(len(scores)), scores
    scores = scores + _estimate_session_affinity(request, sequence)
    # The rank penalty keeps the best of every relation, so that steering towards any relation has an effect.
    priorities = scores - np.log1p(rank_within_groups(request.directed_relation_ids, scores))
    return np.sort(np.argsort(-priorities, kind="stable")[:SHORTLIST_SIZE]), scores


def _estimate_session_affinity(request: Request, sequence: list[MemoryEntry]) -> FloatArray | float:
    """Approximate the network's `pull` by shared neighbours and direct edges."""
    graph, core = request.graph, request.neighbourhood.core
    explored = np.array([entry.node for entry in sequence if entry.node != core], dtype=np.int64)
    if not len(explored):
        return 0.0
    session_vector = build_neighbour_vectors(graph, explored, without=core).sum_rows()
    overlap = build_neighbour_vectors(graph, request.candidates, without=core).multiply_vector(session_vector)
    affinity: FloatArray = 6 * np.sqrt(overlap) + 2 * (session_vector[request.candidates] > 0)
    return affinity

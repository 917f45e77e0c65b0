"""Top-K selection: order the candidates by score, with a penalty for repeating a group of relations."""

import numpy as np

from kg_cache.graph.arrays import FloatArray, IntArray, rank_within_groups
from recommender.ranking.protocol import Scores
from recommender.ranking.relation_groups import group_relations
from recommender.ranking.request import Request

# The penalty for the first, second, third, … candidate of one group.
REPEAT_PENALTIES = np.array([0.0, 0.15, 0.45, 1.0, 1.6, 2.1, 2.5, 2.8, 3.0])
# A demoted candidate follows at least this many others.
DEMOTION_DEPTH = 3


def select_top_k(scores: Scores, request: Request, k: int) -> tuple[IntArray, FloatArray]:
    """Return the indices of the best `k` candidates and their final scores. A smaller `k` gives a prefix."""
    order, final_scores = order_candidates(scores, request)
    if scores.withheld is not None:
        order = order[~scores.withheld[order]]
    return order[:k], final_scores[order[:k]]


def order_candidates(scores: Scores, request: Request) -> tuple[IntArray, FloatArray]:
    """Return the indices of all candidates, best first and the withheld last, and every candidate's final score."""
    final_scores = scores.values.astype(np.float64)
    withheld = np.zeros(len(final_scores), dtype=bool) if scores.withheld is None else scores.withheld
    if scores.diversity_weight:
        groups = group_relations(request.neighbourhood)[request.candidate_indices][~withheld]
        final_scores[~withheld] -= scores.diversity_weight * _compute_repeat_penalties(groups, final_scores[~withheld])
    if scores.demoted is not None and len(other_scores := final_scores[~scores.demoted & ~withheld]):
        ceiling = np.sort(other_scores)[-DEMOTION_DEPTH:][0] - 0.01
        final_scores[scores.demoted] = np.minimum(final_scores[scores.demoted], ceiling)
    order = np.argsort(-final_scores, kind="stable")
    return np.concatenate((order[~withheld[order]], order[withheld[order]])), final_scores


def _compute_repeat_penalties(groups: IntArray, values: FloatArray) -> FloatArray:
    repeat_counts = np.minimum(rank_within_groups(groups, values), len(REPEAT_PENALTIES) - 1)
    # If one group holds nearly all candidates, the few others should not win merely by being different.
    other_share = 1 - np.bincount(groups)[groups] / len(groups)
    penalties: FloatArray = other_share**0.25 * REPEAT_PENALTIES[repeat_counts]
    return penalties

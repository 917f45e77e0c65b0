"""Per-request ranking metrics: Eq. 24–27 and NDCG."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kg_cache.graph.arrays import FloatArray
from recommender.ranking.examples import Example
from recommender.ranking.protocol import Ranker
from recommender.ranking.top_k import order_candidates


class RankingOutcome(NamedTuple):
    """The ranks that a ranker gave to one request's clicked and dismissed entities, ascending from 1."""

    session: int
    csg_size: int  # including the open topic
    clicked: tuple[int, ...]
    dismissed: tuple[int, ...] = ()


def compute_outcomes(ranker: Ranker, examples: Iterable[Example]) -> list[RankingOutcome]:
    """Rank all candidates of each example in the order of the Top-K."""
    outcomes = []
    for example in examples:
        request = example.request
        order, _ = order_candidates(ranker.score_candidates(request), request)
        ranks = (tuple((np.flatnonzero(mask[order]) + 1).tolist()) for mask in (example.clicked, example.dismissed))
        outcomes.append(RankingOutcome(example.session_index, len(request.session.topics), *ranks))
    return outcomes


def _compute_dcg(ranks: Iterable[int]) -> float:
    return sum(1 / math.log2(rank + 1) for rank in ranks)


# The arguments are the ranks of the clicks within the Top-K, the total click count, and K.
METRIC_FORMULAS: dict[str, Callable[[Sequence[int], int, int], float]] = {
    "P": lambda hits, click_count, k: len(hits) / k,
    "R": lambda hits, click_count, k: len(hits) / click_count,
    "F1": lambda hits, click_count, k: 2 * len(hits) / (k + click_count),
    "MAP": lambda hits, click_count, k: sum(count / rank for count, rank in enumerate(hits, 1)) / min(k, click_count),
    "NDCG": lambda hits, click_count, k: _compute_dcg(hits) / _compute_dcg(range(1, min(k, click_count) + 1)),
}


class Metric(NamedTuple):
    formula: str  # a key of `METRIC_FORMULAS`
    k: int

    def __str__(self) -> str:
        return f"{self.formula}@{self.k}"

    def compute_values(self, outcomes: Iterable[RankingOutcome]) -> FloatArray:
        formula, k = METRIC_FORMULAS[self.formula], self.k
        clicked_ranks = (outcome.clicked for outcome in outcomes)
        return np.array([formula([rank for rank in ranks if rank <= k], len(ranks), k) for ranks in clicked_ranks])


def compute_pairwise_accuracy(outcomes: Iterable[RankingOutcome]) -> FloatArray:
    """Return each request's share of (click, dismissal) pairs with the click ranked higher; NaN if it has no pair."""
    return np.array(
        [
            np.less.outer(outcome.clicked, outcome.dismissed).mean() if outcome.dismissed else np.nan
            for outcome in outcomes
        ]
    )

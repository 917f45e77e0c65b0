"""Confidence intervals and significance tests for metrics that have one value for each request.

Requests of one session are not independent, so both resample whole sessions.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kg_cache.graph.arrays import FloatArray, IntArray

RESAMPLE_COUNT = 2000
RELATIVE_TOLERANCE = 1e-5  # float32 sums that differ by less than this are ties


class Estimate(NamedTuple):
    """A mean and the bounds of its 95% confidence interval."""

    mean: float
    low: float
    high: float


def estimate_mean(values: FloatArray, session_indices: IntArray) -> Estimate:
    """Return the mean of `values`, with a percentile bootstrap interval.

    Args:
        values: One value for each request.
        session_indices: The session of each request.
    """
    totals, request_counts = _sum_by_session(values, session_indices)
    multiplicities, _ = _draw_resamples(len(totals))
    low, high = np.quantile((multiplicities @ totals) / (multiplicities @ request_counts), [0.025, 0.975])
    return Estimate(float(values.mean()), float(low), float(high))


def compute_paired_p_value(differences: FloatArray, session_indices: IntArray) -> float:
    """Return the p-value of a two-sided randomisation test that swaps two rankers session by session.

    Args:
        differences: For each request, the first ranker's value minus the second's.
        session_indices: The session of each request.
    """
    totals, _ = _sum_by_session(differences, session_indices)
    _, signs = _draw_resamples(len(totals))
    is_as_extreme = np.abs(signs @ totals) >= abs(totals.sum()) * (1 - RELATIVE_TOLERANCE)
    return (1 + int(is_as_extreme.sum())) / (1 + RESAMPLE_COUNT)


def _sum_by_session(values: FloatArray, session_indices: IntArray) -> tuple[FloatArray, FloatArray]:
    """Return each session's sum of `values` and its request count."""
    _, groups, request_counts = np.unique(session_indices, return_inverse=True, return_counts=True)
    return np.bincount(groups, values).astype(np.float32), request_counts.astype(np.float32)


@lru_cache(maxsize=1)
def _draw_resamples(session_count: int) -> tuple[FloatArray, FloatArray]:
    """Return bootstrap multiplicities and random signs, both of shape (RESAMPLE_COUNT, session_count)."""
    rng = np.random.default_rng(0)
    multiplicities = rng.multinomial(session_count, np.full(session_count, 1 / session_count), RESAMPLE_COUNT)
    return multiplicities.astype(np.float32), rng.choice(np.array([-1, 1], dtype=np.float32), multiplicities.shape)

"""Confidence intervals, hypothesis tests and sample sizes. Each input value belongs to one participant."""

from collections.abc import Sequence
from itertools import accumulate, count
from math import comb, nan, sqrt
from statistics import fmean, variance
from typing import NamedTuple

from scipy import stats

from recommender.evaluation.significance import Estimate

ALPHA = 0.05
POWER = 0.8
MIN_VARIANCE = 1e-18  # a smaller variance is rounding error


class DifferenceTest(NamedTuple):
    """A test of the first condition minus the second. What is undefined is NaN, and `note` gives the reason."""

    difference: Estimate = Estimate(nan, nan, nan)
    t: float = nan
    df: float = nan
    p: float = nan
    effect_size: float = nan  # Hedges's g for two groups, Cohen's d_z for pairs
    note: str = ""


def estimate_mean(values: Sequence[float]) -> Estimate:
    """Return the mean with Student's t interval, whose bounds are NaN for a single value."""
    mean, size = fmean(values), len(values)
    margin = float(stats.t.ppf(1 - ALPHA / 2, size - 1)) * sqrt(variance(values) / size) if size > 1 else nan
    return Estimate(mean, mean - margin, mean + margin)


def run_welch_test(first: Sequence[float], second: Sequence[float]) -> DifferenceTest:
    """Compare two independent groups. If both are constant, t is undefined, and the permutation test replaces it."""
    first_size, second_size = len(first), len(second)
    if min(first_size, second_size) < 2:
        return DifferenceTest(note="Not tested: a condition has fewer than 2 participants")
    difference, first_variance, second_variance = fmean(first) - fmean(second), variance(first), variance(second)
    if first_variance + second_variance < MIN_VARIANCE:
        # Only the observed split is as extreme, and its mirror image if the groups have equal size.
        p = (2 if first_size == second_size else 1) / comb(first_size + second_size, first_size)
        return _build_exact_test(difference, p, "exact permutation test")
    first_term, second_term = first_variance / first_size, second_variance / second_size
    welch_df = (first_term + second_term) ** 2 / (first_term**2 / (first_size - 1) + second_term**2 / (second_size - 1))
    pooled_df = first_size + second_size - 2
    pooled_sd = sqrt(((first_size - 1) * first_variance + (second_size - 1) * second_variance) / pooled_df)
    hedges_g = difference / pooled_sd * (1 - 3 / (4 * pooled_df - 1))
    return _build_t_test(difference, sqrt(first_term + second_term), welch_df, hedges_g)


def run_paired_test(first: Sequence[float], second: Sequence[float]) -> DifferenceTest:
    """Compare paired values. If the differences are constant, t is undefined, and the sign test replaces it."""
    differences = [minuend - subtrahend for minuend, subtrahend in zip(first, second, strict=True)]
    if (size := len(differences)) < 2:
        return DifferenceTest(note="Not tested: fewer than 2 participants have both values")
    mean, sd = fmean(differences), sqrt(variance(differences))
    if sd**2 < MIN_VARIANCE:
        return _build_exact_test(mean, 0.5 ** (size - 1), "exact sign test")
    return _build_t_test(mean, sd / sqrt(size), size - 1, mean / sd)


def adjust_p_values_holm(p_values: Sequence[float]) -> list[float]:
    """Apply Holm's step-down correction, which bounds the family-wise error rate. The order is kept."""
    order = sorted(range(len(p_values)), key=p_values.__getitem__)
    adjusted = accumulate((min((len(order) - rank) * p_values[index], 1) for rank, index in enumerate(order)), max)
    return [p for _, p in sorted(zip(order, adjusted, strict=True))]


def compute_sample_size(effect_size: float, test_count: int, is_paired: bool) -> int:
    """Return the group size, or the number of pairs, that has `POWER` at the strictest step of Holm's method."""
    group_count, tail_probability = 1 if is_paired else 2, ALPHA / test_count / 2

    def compute_power(size: int) -> float:
        df = group_count * (size - 1)
        return float(stats.nct.sf(stats.t.isf(tail_probability, df), df, effect_size * sqrt(size / group_count)))

    normal_approximation = group_count * ((stats.norm.isf(tail_probability) + stats.norm.ppf(POWER)) / effect_size) ** 2
    return next(size for size in count(max(int(normal_approximation), 2)) if compute_power(size) >= POWER)


def _build_t_test(difference: float, standard_error: float, df: float, effect_size: float) -> DifferenceTest:
    t, margin = difference / standard_error, float(stats.t.isf(ALPHA / 2, df)) * standard_error
    interval = Estimate(difference, difference - margin, difference + margin)
    return DifferenceTest(interval, t, df, 2 * float(stats.t.sf(abs(t), df)), effect_size)


def _build_exact_test(difference: float, p: float, method: str) -> DifferenceTest:
    if difference**2 < MIN_VARIANCE:
        return DifferenceTest(Estimate(0.0, nan, nan), note="Not tested: no difference and no variance")
    return DifferenceTest(Estimate(difference, nan, nan), p=p, note=f"No variance: {method}")

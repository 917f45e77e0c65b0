"""The expected values are from textbooks or from SciPy's implementations."""

from math import isnan

import pytest
from scipy import stats

from explorer.studies.analysis.statistics import (
    adjust_p_values_holm,
    compute_sample_size,
    estimate_mean,
    run_paired_test,
    run_welch_test,
)

# Student's data of 1908: hours of sleep gained by ten patients, on each of two drugs.
FIRST_DRUG = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
SECOND_DRUG = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]


def test_welch_test_matches_textbook_values():
    test = run_welch_test(FIRST_DRUG, SECOND_DRUG)

    assert (test.t, test.df, test.p) == pytest.approx((-1.8608, 17.776, 0.07939), abs=1e-3)
    assert (*test.difference, test.effect_size) == pytest.approx((-1.58, -3.3655, 0.2055, -0.797), abs=1e-3)


def test_welch_test_of_unequal_groups_matches_scipy():
    test, expected = (
        run_welch_test(FIRST_DRUG[:4], SECOND_DRUG),
        stats.ttest_ind(FIRST_DRUG[:4], SECOND_DRUG, equal_var=False),
    )

    assert (test.t, test.df, test.p) == pytest.approx((expected.statistic, expected.df, expected.pvalue))
    assert test.difference[1:] == pytest.approx(tuple(expected.confidence_interval()))


def test_paired_test_matches_textbook_values():
    test = run_paired_test(FIRST_DRUG, SECOND_DRUG)

    assert (test.t, test.df, test.p) == pytest.approx((-4.0621, 9, 0.002833), abs=1e-4)
    assert (*test.difference, test.effect_size) == pytest.approx((-1.58, -2.4599, -0.7001, -1.2846), abs=1e-3)


@pytest.mark.parametrize(("first_size", "second_size"), [(2, 2), (4, 4), (3, 7)])
def test_constant_groups_get_the_p_value_of_fishers_exact_test(first_size, second_size):
    test = run_welch_test([1] * first_size, [0] * second_size)

    assert test.p == pytest.approx(stats.fisher_exact([[first_size, 0], [0, second_size]]).pvalue)
    assert (test.difference.mean, test.note) == (1, "No variance: exact permutation test")


def test_constant_differences_get_the_p_value_of_the_sign_test():
    assert run_paired_test([1, 2, 3, 4, 5, 6], [0, 1, 2, 3, 4, 5]).p == pytest.approx(stats.binomtest(6, 6).pvalue)


@pytest.mark.parametrize(
    ("test", "reason"),
    [
        (run_welch_test([1], [2, 3]), "fewer than 2"),
        (run_paired_test([1], [2]), "fewer than 2"),
        (run_welch_test([1, 1], [1, 1]), "no difference"),
        (run_paired_test([0.3, 0.3], [0.3, 0.1 + 0.2]), "no difference"),
    ],
)
def test_untestable_values_get_a_note_and_no_p_value(test, reason):
    assert isnan(test.p)
    assert reason in test.note


def test_single_value_has_a_mean_and_no_interval():
    mean, low, high = estimate_mean([4])

    assert (mean, isnan(low), isnan(high)) == (4, True, True)


def test_holm_correction_keeps_the_order():
    assert adjust_p_values_holm([0.04, 0.01, 0.6, 0.03]) == pytest.approx([0.09, 0.04, 0.6, 0.09])


@pytest.mark.parametrize(
    ("effect_size", "is_paired", "expected_size"),
    [(0.2, False, 394), (0.5, False, 64), (0.8, False, 26), (0.5, True, 34)],
)
def test_sample_size_matches_textbook_values(effect_size, is_paired, expected_size):
    assert compute_sample_size(effect_size, 1, is_paired) == expected_size

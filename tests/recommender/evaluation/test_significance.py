import numpy as np
import pytest

from recommender.evaluation.significance import compute_paired_p_value, estimate_mean

VALUES, SESSION_INDICES = np.arange(400) % 2.0, np.arange(400)


def test_interval_matches_the_normal_approximation():
    half_width = 1.96 * 0.5 / 400**0.5
    expected = 0.5, 0.5 - half_width, 0.5 + half_width
    assert estimate_mean(VALUES, SESSION_INDICES) == pytest.approx(expected, abs=0.006)


def test_repeated_values_within_a_session_do_not_narrow_the_interval():
    expected = estimate_mean(VALUES, SESSION_INDICES)
    assert estimate_mean(VALUES.repeat(9), SESSION_INDICES.repeat(9)) == pytest.approx(expected)


def test_paired_test_swaps_whole_sessions():
    assert compute_paired_p_value(np.full(40, 0.1), np.arange(40) % 4) == pytest.approx(2 / 2**4, abs=0.02)
    assert compute_paired_p_value(np.full(40, 0.1), np.arange(40)) < 0.001
    assert compute_paired_p_value(np.zeros(40), np.arange(40)) == 1

import numpy as np
import pytest

from recommender.ranking.metrics import Metric, RankingOutcome, compute_pairwise_accuracy


@pytest.mark.parametrize(
    ("formula", "k", "expected"),
    [
        ("P", 5, 2 / 5),
        ("R", 5, 2 / 3),
        ("F1", 5, 2 * (2 / 5) * (2 / 3) / (2 / 5 + 2 / 3)),
        ("MAP", 5, (1 + 2 / 3) / 3),
        ("MAP", 2, 1 / 2),
        ("NDCG", 5, 1.5 / (1 + 0.63093 + 0.5)),
    ],
)
def test_metric_of_clicks_at_ranks_1_3_and_9(formula, k, expected):
    outcomes = [RankingOutcome(0, 2, (1, 3, 9)), RankingOutcome(0, 3, (6,))]
    assert Metric(formula, k).compute_values(outcomes) == pytest.approx([expected, 0], abs=1e-5)


def test_pairwise_accuracy_counts_click_and_dismissal_pairs():
    accuracies = compute_pairwise_accuracy([RankingOutcome(0, 2, (1, 3), (2, 4)), RankingOutcome(0, 2, (1,))])
    assert accuracies == pytest.approx([0.75, np.nan], nan_ok=True)

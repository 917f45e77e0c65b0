from itertools import combinations

import pytest
import torch
from torch.testing import assert_close

from recommender.rankers.kgin.independence_losses import (
    INDEPENDENCE_LOSSES,
    TEMPERATURE,
    compute_distance_correlation_loss,
    compute_mutual_information_loss,
)


def compute_distance_covariance(x, y):
    """The three-sum form of Székely, Rizzo and Bakirov, which needs no centring."""
    a, b = ((sample[:, None] - sample).abs() for sample in (x, y))
    return ((a * b).mean() + a.mean() * b.mean() - 2 * (a.mean(1) * b.mean(1)).mean()).sqrt()


def test_mutual_information_follows_eq_k3():
    intents = torch.randn(3, 5)
    similarities = [[(torch.cosine_similarity(p, q, 0) / TEMPERATURE).exp() for q in intents] for p in intents]
    expected = sum(-(row[index] / sum(row)).log() for index, row in enumerate(similarities))
    assert_close(compute_mutual_information_loss(intents), expected)


def test_distance_correlation_follows_eq_k4():
    intents = torch.randn(3, 20, dtype=torch.float64)
    correlations = (
        compute_distance_covariance(x, y)
        / (compute_distance_covariance(x, x) * compute_distance_covariance(y, y)).sqrt()
        for x, y in combinations(intents, 2)
    )
    assert_close(compute_distance_correlation_loss(intents), sum(correlations))
    assert compute_distance_correlation_loss(torch.stack((intents[0], 5 - 2 * intents[0]))) == pytest.approx(1)
    assert compute_distance_correlation_loss(intents[:1]) == 0


@pytest.mark.parametrize("loss_name", INDEPENDENCE_LOSSES)
def test_minimizing_the_loss_separates_similar_intents(loss_name):
    intents = (torch.randn(16) + 0.2 * torch.randn(2, 16)).requires_grad_()
    optimiser = torch.optim.Adam([intents], 0.05)
    assert torch.cosine_similarity(*intents, 0) > 0.9
    for _ in range(40):
        optimiser.zero_grad()
        INDEPENDENCE_LOSSES[loss_name](intents).backward()
        optimiser.step()
    assert torch.cosine_similarity(*intents, 0) < 0.7

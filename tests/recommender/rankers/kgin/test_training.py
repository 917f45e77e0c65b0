import math

import numpy as np
import pytest
import torch

from recommender.rankers.kgin.config import KginConfig
from recommender.rankers.kgin.training import (
    STEPS_PER_EDGE_SAMPLE,
    BprTrainer,
    EdgeDropout,
    compute_bpr_loss,
    select_device,
)

STAR_EDGES = np.array([(leaf, 0, 0) for leaf in range(2000)])


class LinearTrainer(BprTrainer):
    """The gradient is constant, so each Adam step adds the learning rate to `weight`."""

    def __init__(self, config):
        super().__init__(click_count=1, config=config, seed=0)
        self.weight = torch.nn.Parameter(torch.zeros(()))

    def compute_loss(self, click_indices):
        return -self.weight


def test_bpr_loss_follows_eq_k10():
    users, items = torch.tensor([[1.0, 2.0]]), torch.tensor([[[3.0, 0.0], [0.0, 1.0]]])
    expected = -math.log(1 / (1 + math.exp(2 - 3))) + 0.1 / 2 * (5 + 9 + 1)
    assert compute_bpr_loss(users, items, l2_weight=0.1) == pytest.approx(expected)


@pytest.mark.parametrize(("rate", "training", "expected_rate"), [(0.5, False, 0), (0.5, True, 0.5), (0, True, 0)])
def test_edge_dropout_applies_only_in_training(rate, training, expected_rate):
    aggregator = EdgeDropout(STAR_EDGES, 2000, 1, rate, np.random.default_rng(0)).get_aggregator(training)
    messages = aggregator(torch.ones(2000, 1), torch.ones(1, 1))
    assert (messages == 0).float().mean() == pytest.approx(expected_rate, rel=0.1)


def test_edge_sample_is_reused_for_several_steps():
    dropout = EdgeDropout(STAR_EDGES, 2000, 1, 0.5, np.random.default_rng(0))
    *reused, resampled = (dropout.get_aggregator(training=True) for _ in range(STEPS_PER_EDGE_SAMPLE + 1))
    assert len(set(reused)) == 1
    assert resampled not in reused


def test_early_stopping_restores_the_best_epoch():
    trainer, scores = LinearTrainer(KginConfig(learning_rate=1, patience=2)), iter([0.1, 0.5, 0.5, 0.4, 0.9])
    early_stopping = trainer.train_with_early_stopping(lambda: next(scores))
    assert (early_stopping.best_epoch, early_stopping.best_value, list(scores)) == (2, 0.5, [0.9])
    assert trainer.weight.item() == pytest.approx(2, abs=1e-4)


def test_cuda_is_selected_when_available(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert select_device().type == "cuda"

"""Eq. K10: BPR training, shared by the user–item models and the session model."""

import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from itertools import repeat

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from kg_cache.graph.arrays import IntArray
from recommender.nn.early_stopping import EarlyStopping
from recommender.rankers.kgin.aggregation import RelationalAggregator
from recommender.rankers.kgin.config import KginConfig

log = logging.getLogger(__name__)

# Grouping the edges into stars costs about as much as a training step, so each sample is used for several.
STEPS_PER_EDGE_SAMPLE = 4


def select_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def gather_rows(table: Tensor, rows: IntArray) -> Tensor:
    """`table[rows]`: (N, d), (…) -> (…, d). Its backward pass is much faster than that of indexing."""
    return table.index_select(0, torch.as_tensor(rows.ravel(), device=table.device)).view(*rows.shape, table.shape[1])


def compute_bpr_loss(users: Tensor, items: Tensor, l2_weight: float, score_bias: Tensor | float = 0.0) -> Tensor:
    """Eq. K10 without L_IND: the mean of -ln σ(ŷ_ui - ŷ_uj) + λ_2/2 (|e_u|² + |e_i|² + |e_j|²).

    Args:
        users: e_u*, (B, d).
        items: (B, 1 + negatives, d). In each row, the clicked item i is followed by its negatives j.
        l2_weight: λ_2.
        score_bias: Added to ŷ = e_u · e_i, (B, 1 + negatives).
    """
    scores = torch.linalg.vecdot(users[:, None], items) + score_bias
    item_squared_norms = torch.linalg.vecdot(items, items)
    l2_loss = users.square().sum(1).mean() + item_squared_norms[:, 0].mean() + item_squared_norms[:, 1:].mean()
    loss: Tensor = softplus(scores[:, 1:] - scores[:, :1]).mean() + l2_weight / 2 * l2_loss
    return loss


class EdgeDropout:
    """Provides aggregators over all `edges` for inference, and over random subsets of them for training."""

    def __init__(
        self, edges: IntArray, entity_count: int, relation_count: int, dropout_rate: float, rng: np.random.Generator
    ) -> None:
        def iter_sampled_aggregators() -> Iterator[RelationalAggregator]:
            while True:
                kept_edges = edges[rng.random(len(edges)) >= dropout_rate]
                yield from repeat(RelationalAggregator(kept_edges, entity_count, relation_count), STEPS_PER_EDGE_SAMPLE)

        self._full_aggregator = RelationalAggregator(edges, entity_count, relation_count)
        self._training_aggregators = iter_sampled_aggregators() if dropout_rate else repeat(self._full_aggregator)

    def get_aggregator(self, training: bool) -> RelationalAggregator:
        """Return the aggregator for one forward pass. With `training`, each call counts as one step."""
        return next(self._training_aggregators) if training else self._full_aggregator


class BprTrainer(nn.Module, ABC):
    """A model together with its training data and training loop."""

    def __init__(self, click_count: int, config: KginConfig, seed: int) -> None:
        """Seed `rng` and torch's global generator, before a subclass creates its parameters."""
        super().__init__()
        torch.manual_seed(seed)
        self.click_count, self.config, self.rng = click_count, config, np.random.default_rng(seed)

    @abstractmethod
    def compute_loss(self, click_indices: IntArray) -> Tensor:
        """Return the loss of one batch. `click_indices` is (B,), with values below `click_count`."""

    def prepare_epoch(self) -> None:
        """Recompute what a model holds constant during an epoch and derives from its weights."""

    def iter_epochs(self) -> Iterator[int]:
        """Train on a CUDA device if there is one. After each epoch, yield its number (from 1) in evaluation mode."""
        self.to(select_device())
        optimiser = torch.optim.Adam(self.parameters(), self.config.learning_rate, fused=True)
        step_count = math.ceil(self.click_count / self.config.batch_size)
        for epoch in range(1, self.config.epochs + 1):
            self.train()
            for click_indices in np.array_split(self.rng.permutation(self.click_count), step_count):
                optimiser.zero_grad()
                torch.autograd.backward(self.compute_loss(click_indices))
                optimiser.step()
            self.prepare_epoch()
            self.eval()
            yield epoch

    def train_with_early_stopping(self, compute_validation_score: Callable[[], float]) -> EarlyStopping:
        """Train until the score stops increasing, and restore the weights of the best epoch.

        Returns:
            The early-stopping state, with `best_value` and `best_epoch`.
        """
        early_stopping = EarlyStopping(self.config.patience, higher_is_better=True)
        for epoch in self.iter_epochs():
            score = compute_validation_score()
            log.info("epoch %d: validation score %.4f", epoch, score)
            early_stopping.record_epoch(epoch, score, self)
            if early_stopping.should_stop:
                break
        early_stopping.restore_best_weights(self)
        self.prepare_epoch()
        return early_stopping

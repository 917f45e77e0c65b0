"""Negative sampling, which bounds the cost of a training step at hubs."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from recommender.nn.batches import Batch
from recommender.nn.layers import MASKED_SCORE
from recommender.nn.training import TrainingSchedule


class NegativeSamplingNetwork(nn.Module, ABC):
    """Scores every candidate in evaluation mode, and the clicks plus a new sample of negatives in training mode.

    Each batch tensor whose name starts with "candidate" has the shape (B, m, …), and is subsampled along m.
    """

    negative_count = 95  # for the request with the most clicks in the batch; the others get slightly more

    @abstractmethod
    def compute_scores(self, batch: Batch) -> Tensor:
        """Return the score of each candidate in `batch`, (B, m)."""

    def forward(self, batch: Batch) -> Tensor:
        """Return (B, m) scores, with `MASKED_SCORE` for the candidates that are not sampled."""
        if not self.training:
            return self.compute_scores(batch)
        clicked = batch["clicked"]
        sample_size = min(self.negative_count + int(clicked.sum(1).max()), clicked.shape[1])
        # The priority puts clicks first, then the other candidates in random order, then padding.
        columns = (torch.rand(clicked.shape) + batch["competing"] + clicked).topk(sample_size).indices
        rows = torch.arange(len(clicked))[:, None]
        sample = {name: tensor[rows, columns] for name, tensor in batch.items() if name.startswith("candidate")}
        return torch.full(clicked.shape, MASKED_SCORE).scatter(1, columns, self.compute_scores(batch | sample))


def build_schedule(example_count: int, learning_rate: float, weight_decay: float) -> TrainingSchedule:
    """Scale the schedule to `example_count`: more examples give larger batches, and a lower early-stopping patience.

    The patience is counted in epochs, and a larger training set has longer epochs.
    """
    return TrainingSchedule(
        patience=3 if example_count < 4_000 else 2 if example_count < 20_000 else 1,
        batch_size=min(max(example_count // 64, 32), 256),
        learning_rate=learning_rate,
        weight_decay=weight_decay,
    )

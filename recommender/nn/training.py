"""The training loop that the neural session rankers share."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from kg_cache.graph.arrays import NamedArrays
from recommender.features.click_counter import get_examination_probability
from recommender.nn.batches import Batch, collate_rows
from recommender.nn.early_stopping import EarlyStopping
from recommender.nn.layers import MASKED_SCORE
from recommender.ranking.examples import Example

log = logging.getLogger(__name__)

Loss = Callable[[Tensor, Batch], Tensor]
VALIDATION_BATCH_SIZE = 64


@dataclass(frozen=True)
class TrainingSchedule:
    epochs: int = 40
    patience: int = 4
    batch_size: int = 32
    learning_rate: float = 3e-3
    weight_decay: float = 0.01
    length_key: str = "clicked"  # the array whose length determines the cost of a training step


def build_targets(example: Example, indices: np.ndarray | slice = slice(None)) -> NamedArrays:
    """Return the training targets of the candidates at `indices`.

    If the log has ranks, `exposure` is the log of each candidate's examination probability. The loss adds it to the
    score, so the model has to explain only what position bias does not.
    """
    clicked, ranks = example.clicked, example.ranks
    exposure = np.zeros(len(clicked)) if ranks is None else np.log(get_examination_probability(ranks))
    return {
        "clicked": clicked[indices],
        "dismissed": example.dismissed[indices],
        "competing": np.ones_like(clicked[indices]),  # False on padding
        "exposure": exposure[indices].astype(np.float32),
    }


def compute_listwise_loss(scores: Tensor, batch: Batch) -> Tensor:
    """Softmax loss of each click against the unclicked candidates, so clicks do not compete. (B, m) -> ()"""
    scores, clicked = scores + batch["exposure"], batch["clicked"]
    negatives = scores.masked_fill(~batch["competing"] | clicked, MASKED_SCORE).logsumexp(1, keepdim=True)
    return ((nn.functional.softplus(negatives - scores) * clicked).sum(1) / clicked.sum(1).clamp(min=1)).mean()


def fit_network(
    network: nn.Module,
    train: Sequence[NamedArrays],
    valid: Sequence[NamedArrays],
    schedule: TrainingSchedule,
    loss: Loss = compute_listwise_loss,
) -> float:
    """Train `network` in place, and leave it with the moving average of its weights at the best epoch.

    `network(batch)` must return scores of shape (B, m). All randomness comes from torch's global generator.

    Returns:
        The best validation loss.
    """
    optimiser = torch.optim.AdamW(
        network.parameters(), schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
    )
    steps_per_epoch = max(len(train) // schedule.batch_size, 2)
    averaged = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(1 - 1 / min(steps_per_epoch, 200))).eval()
    stopping = EarlyStopping(schedule.patience, min_delta=1e-4)
    stopping.record_epoch(0, _compute_mean_loss(averaged, valid, loss), network)
    network.train()
    for epoch in range(1, schedule.epochs + 1):
        for batch in _iter_batches(train, schedule.batch_size, schedule.length_key, shuffle=True):
            optimiser.zero_grad()
            torch.autograd.backward(loss(network(batch), batch))
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            averaged.update_parameters(network)
        valid_loss = _compute_mean_loss(averaged, valid, loss)
        log.info("epoch %d of at most %d: validation loss %.4f", epoch, schedule.epochs, valid_loss)
        stopping.record_epoch(epoch, valid_loss, averaged.module)
        if stopping.should_stop:
            break
    stopping.restore_best_weights(network)
    network.eval()
    return stopping.best_value


def _compute_mean_loss(network: nn.Module, rows: Sequence[NamedArrays], loss: Loss) -> float:
    with torch.no_grad():
        batches = _iter_batches(rows, VALIDATION_BATCH_SIZE, "clicked", shuffle=False)
        return sum(loss(network(batch), batch).item() * len(batch["clicked"]) for batch in batches) / len(rows)


def _iter_batches(rows: Sequence[NamedArrays], batch_size: int, length_key: str, shuffle: bool) -> Iterator[Batch]:
    """Batch rows whose arrays `length_key` have similar lengths, which minimises padding."""
    log_lengths = torch.tensor([len(row[length_key]) for row in rows]).log()
    chunks = (log_lengths + shuffle * 0.5 * torch.rand(len(rows))).argsort(stable=True).split(batch_size)
    for chunk_index in torch.randperm(len(chunks)).tolist():
        yield collate_rows([rows[index] for index in chunks[chunk_index].tolist()])

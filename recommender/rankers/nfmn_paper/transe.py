"""Eq. 8: TransE (Bordes et al., 2013), which learns head + relation ≈ tail with unit-length entity embeddings.

Among unit vectors, the nearest tail has the largest dot product with head + relation. One matrix product therefore
compares a whole batch with a shared set of negatives, and a step updates only the rows that it reads.

Shapes: B triples in a batch, d = `EMBEDDING_WIDTH`.
"""

import logging
import math

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from kg_cache.graph.arrays import IntArray

log = logging.getLogger(__name__)

EMBEDDING_WIDTH = 128
EPOCH_COUNT = 6
BATCH_SIZE = 1024
NEGATIVE_COUNT = 256  # shared by the triples of a batch
MAX_STEPS = 10_000
LEARNING_RATE = 0.08
INVERSE_TEMPERATURE = 8.0


class _AdagradTable:
    """An embedding table with sparse Adagrad updates, and one step size for each row."""

    def __init__(self, embeddings: Tensor) -> None:
        self.embeddings = embeddings
        self._squared_gradient_sums = torch.full((len(embeddings),), 1e-12)

    def apply_gradients(self, rows: Tensor, gradients: Tensor) -> None:
        """Update `rows`, (k,), which may repeat, with `gradients`, (k, d)."""
        self._squared_gradient_sums.index_add_(0, rows, gradients.square().mean(1))
        step_sizes = -LEARNING_RATE * self._squared_gradient_sums[rows, None].rsqrt()
        self.embeddings.index_add_(0, rows, gradients * step_sizes)


def train_transe(
    triples: IntArray, entity_count: int, relation_count: int, epoch_count: int = EPOCH_COUNT
) -> tuple[Tensor, Tensor]:
    """Train the embeddings, drawing all random numbers from torch's global generator.

    Args:
        triples: (·, 3) indices of head, relation and tail.
        entity_count: The number of rows in the entity table.
        relation_count: The number of rows in the relation table.
        epoch_count: The number of epochs. Training ends earlier, with the epoch that reaches `MAX_STEPS` steps.

    Returns:
        The entity embeddings, (entity_count, d), and the relation embeddings, (relation_count, d).
    """
    entity_table = _AdagradTable(normalize(torch.randn(entity_count, EMBEDDING_WIDTH)))
    relation_table = _AdagradTable(torch.zeros(relation_count, EMBEDDING_WIDTH))
    heads, relations, tails = torch.from_numpy(triples.astype(np.int64)).T
    # Each triple is trained in both directions: head + relation ≈ tail, and tail − relation ≈ head.
    sources, targets, relations = torch.cat((heads, tails)), torch.cat((tails, heads)), relations.repeat(2)
    signs = torch.tensor([1.0, -1.0]).repeat_interleave(len(triples))
    steps_per_epoch = math.ceil(len(sources) / BATCH_SIZE)
    epoch_count = min(epoch_count, math.ceil(MAX_STEPS / steps_per_epoch))
    for epoch in range(1, epoch_count + 1):
        for batch in torch.randperm(len(sources)).split(BATCH_SIZE)[:MAX_STEPS]:
            rows = torch.cat((sources[batch], targets[batch], torch.randint(entity_count, (NEGATIVE_COUNT,))))
            entity = normalize(entity_table.embeddings.index_select(0, rows)).requires_grad_()
            relation = relation_table.embeddings.index_select(0, relations[batch]).requires_grad_()
            source, target, negatives = entity.split([len(batch), len(batch), NEGATIVE_COUNT])
            loss = _compute_loss(source + signs[batch, None] * relation, target, negatives)
            entity_gradient, relation_gradient = torch.autograd.grad(loss, (entity, relation))
            # Only the component that is tangent to the unit sphere changes a normalized embedding.
            radial_component = entity.detach() * (entity_gradient * entity.detach()).sum(1, keepdim=True)
            entity_table.apply_gradients(rows, entity_gradient - radial_component)
            relation_table.apply_gradients(relations[batch], relation_gradient)
        entity_table.embeddings = normalize(entity_table.embeddings)
        log.info("TransE: epoch %d of %d", epoch, epoch_count)
    return entity_table.embeddings, relation_table.embeddings


def _compute_loss(translated: Tensor, targets: Tensor, negatives: Tensor) -> Tensor:
    """Softmax cross-entropy of each target against the negatives: (B, d), (B, d), (NEGATIVE_COUNT, d) -> ()."""
    translated = INVERSE_TEMPERATURE * translated
    logits = torch.cat(((translated * targets).sum(1, keepdim=True), translated @ negatives.T), 1)
    return cross_entropy(logits, torch.zeros(len(targets), dtype=torch.long), reduction="sum")

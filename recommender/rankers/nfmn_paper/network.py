"""Eq. 9–20: the network and its published loss.

Shapes: B requests, n session entities, z negatives, m candidates, d = `EMBEDDING_WIDTH`.
"""

from typing import Literal

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from recommender.data.graph_vocabulary import GraphVocabulary
from recommender.nn.batches import Batch
from recommender.nn.layers import MASKED_SCORE, InputEncoder, IntentAggregation, SequenceEncoder, apply_intent_attention
from recommender.nn.negative_sampling import NegativeSamplingNetwork
from recommender.nn.variants import VariantConfig
from recommender.rankers.nfmn_paper.embeddings import KnowledgeEmbeddings
from recommender.rankers.nfmn_paper.transe import EMBEDDING_WIDTH

HIDDEN_WIDTH = 512  # U in Eq. 17
# Makes the bias move as fast as that of the baselines, whose learning rate is this many times higher.
BIAS_SCALE = 5.0


class PaperConfig(VariantConfig):
    """The `--set` keys of `nfmn-paper`."""

    loss: Literal["listwise", "eq20"] = "listwise"
    learning_rate: float = Field(default=2e-3, gt=0)
    weight_decay: float = Field(default=0.01, ge=0)
    entity_bias: bool = False  # not in the paper; training turns it on, since every neural baseline has one


class PaperNetwork(NegativeSamplingNetwork):
    """The architecture of Fig. 6. Submodule names are keys of the model file."""

    negative_count = 14  # the paper's topics have at most 15 entities

    def __init__(self, config: PaperConfig, vocabulary: GraphVocabulary) -> None:
        super().__init__()
        self.uses_attention = config.without != "attention"
        self.knowledge = KnowledgeEmbeddings(vocabulary)  # Eq. 8
        self.input = InputEncoder(EMBEDDING_WIDTH)  # Eq. 9–10
        self.encoder = SequenceEncoder(EMBEDDING_WIDTH, dropout=0.1)  # Eq. 11
        self.embedding_unit = nn.Linear(EMBEDDING_WIDTH, EMBEDDING_WIDTH, bias=False)  # W_in in Eq. 13
        self.aggregation = IntentAggregation(3 * EMBEDDING_WIDTH, HIDDEN_WIDTH, EMBEDDING_WIDTH)  # Eq. 16–18
        self.bias = nn.Parameter(torch.zeros(len(vocabulary.entities))) if config.entity_bias else None

    def compute_scores(self, batch: Batch) -> Tensor:
        """Eq. 16–18: sc, plus each candidate's bias if the network has one, (B, m)."""
        candidates = self.knowledge(batch["candidates"])
        positive_intents, _ = self.compute_positive_intents(batch, candidates)
        scores: Tensor = self.aggregation(
            positive_intents, self.compute_negative_intents(batch, candidates), candidates
        )
        if self.bias is None:
            return scores
        entities, anchor_relations = batch["candidates"].unbind(-1)
        return scores + BIAS_SCALE * self.bias[entities * (anchor_relations == 0)]

    def compute_positive_intents(self, batch: Batch, candidates: Tensor) -> tuple[Tensor, Tensor]:
        """Eq. 9–12: `candidates`, (B, m, d) -> PI, (B, m, d), and the attention weights of Eq. 22, (B, m, n)."""
        mask = batch["sequence_mask"]
        sequence = self.input(self.knowledge(batch["sequence"]), batch["sequence_ages"], mask)  # (B, n, d)
        return self._apply_attention(self.encoder(sequence, mask), candidates, mask)

    def compute_negative_intents(self, batch: Batch, candidates: Tensor) -> Tensor:
        """Eq. 13 and 15: `candidates`, (B, m, d) -> NI, (B, m, d)."""
        memory = self.embedding_unit(self.knowledge(batch["memory"]))  # (B, z, d)
        intents, _ = self._apply_attention(memory, candidates, batch["memory_mask"])
        return -intents

    def _apply_attention(self, sources: Tensor, candidates: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Eq. 21–23. The ablation without Intent Attention zeroes the targets, which makes the weights uniform."""
        return apply_intent_attention(sources, self.uses_attention * candidates, mask)


def compute_published_loss(scores: Tensor, batch: Batch) -> Tensor:
    """Eq. 19–20 as published, with a sigmoid applied to a softmax: (B, m) -> the mean over requests."""
    candidate_mask = batch["competing"]
    probabilities = scores.masked_fill(~candidate_mask, MASKED_SCORE).softmax(1)
    return -(logsigmoid(probabilities.where(batch["clicked"], 1 - probabilities)) * candidate_mask).sum(1).mean()

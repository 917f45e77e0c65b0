"""The paper's layers, shared by `nfmn` and `nfmn-paper`.

Shapes: B requests, n session entities, z negatives, m candidates, d dimensions. A mask is True where there is
an entity and False on padding.
"""

import torch
from torch import Tensor, nn

from recommender.data.sessions import MAX_WINDOW
from recommender.features.session_memory import SEQUENCE_LENGTH

BLOCK_COUNT = 3
HEAD_COUNT = 4
# Low enough to get zero attention weight, but finite, so that a fully padded row gives no NaN.
MASKED_SCORE = -1e4


class InputEncoder(nn.Module):
    """Eq. 9–10: knowledge + topic + position. Both indices count back from the latest entry, to fit any length."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.topic = nn.Embedding(MAX_WINDOW, width)
        self.position = nn.Embedding(SEQUENCE_LENGTH, width)
        for table in (self.topic, self.position):
            nn.init.normal_(table.weight, std=0.05)

    def forward(self, knowledge: Tensor, ages: Tensor, mask: Tensor) -> Tensor:
        """(B, n, d), (B, n), (B, n) -> (B, n, d)"""
        positions = mask.sum(1, keepdim=True) - mask.cumsum(1)
        encoded: Tensor = knowledge + self.topic(ages) + self.position(positions)
        return encoded


class SequenceEncoder(nn.Module):
    """Eq. 11: three Transformer blocks of four heads."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(
            nn.TransformerEncoderLayer(width, HEAD_COUNT, 2 * width, dropout, batch_first=True)
            for _ in range(BLOCK_COUNT)
        )

    def forward(self, sequence: Tensor, mask: Tensor) -> Tensor:
        """(B, n, d), (B, n) -> (B, n, d)"""
        padding = None if mask.all() else ~mask  # a block is faster without a mask
        for block in self.blocks:
            sequence = block(sequence, src_key_padding_mask=padding)
        return sequence


def apply_intent_attention(
    sources: Tensor, targets: Tensor, mask: Tensor, bias: Tensor | float = 0.0, abstain: bool = False
) -> tuple[Tensor, Tensor]:
    """Eq. 21–23: return each target's attention-weighted mean of the sources, and the weights.

    (B, n, d), (B, m, d), (B, n), bias (B, m, n) -> (B, m, d), (B, m, n)

    With `abstain`, a zero vector with score 0 is added to the softmax. The weights then sum to less than 1, and every
    added source raises their sum.
    """
    scores = targets @ sources.transpose(1, 2) / sources.shape[-1] ** 0.5 + bias
    scores = scores.masked_fill(~mask[:, None], MASKED_SCORE)
    weights = nn.functional.pad(scores, (0, 1), value=0.0 if abstain else MASKED_SCORE / 2).softmax(-1)[..., :-1]
    return weights @ sources, weights


class IntentAggregation(nn.Module):
    """Eq. 16–18: concatenate positive intent, negative intent and candidate, and score against the candidate."""

    def __init__(self, input_width: int, hidden_width: int, width: int) -> None:
        super().__init__()
        self.intent = nn.Sequential(
            nn.Linear(input_width, hidden_width), nn.ReLU(), nn.Linear(hidden_width, width), nn.ReLU()
        )

    def forward(self, positive: Tensor, negative: Tensor, candidates: Tensor) -> Tensor:
        """(B, m, ·), (B, m, ·), (B, m, d) -> (B, m)"""
        intent: Tensor = self.intent(torch.cat((positive, negative, candidates), -1))
        return (intent * candidates).sum(-1)

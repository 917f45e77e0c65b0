"""BERT4Rec (Sun et al., 2019): a bidirectional Transformer predicts a mask token appended to the session.

Shapes are defined in `neural_base`.
"""

from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, one_hot, pad

from recommender.data.graph_vocabulary import GraphVocabulary
from recommender.features.session_memory import SEQUENCE_LENGTH
from recommender.nn.batches import Batch
from recommender.rankers.baselines.neural_base import (
    EntityNetwork,
    NeuralConfig,
    SequenceRanker,
    create_embedding_table,
    select_last,
)

BLOCK_COUNT = 2
HEAD_COUNT = 2
CLOZE_LOSS_WEIGHT = 0.2
MAX_CLOZE_REQUESTS = 32  # in each batch; the Cloze softmax over all entities is expensive


class Bert4Rec(EntityNetwork):
    def __init__(self, config: NeuralConfig, vocabulary: GraphVocabulary) -> None:
        super().__init__(config, vocabulary)
        width = config.width
        self.blank = nn.Parameter(torch.zeros(width))  # the embedding of the mask token
        self.position = create_embedding_table(SEQUENCE_LENGTH + 1, width)
        block = nn.TransformerEncoderLayer(width, HEAD_COUNT, 2 * width, 0.0, "gelu", batch_first=True, norm_first=True)
        self.encoder = nn.TransformerEncoder(block, BLOCK_COUNT, enable_nested_tensor=False)
        self.output = nn.Sequential(nn.Linear(width, width), nn.GELU())

    def compute_scores(self, batch: Batch) -> Tensor:
        sequence, mask = pad(batch["sequence"], (0, 1)), pad(batch["sequence_mask"], (1, 0), value=True)  # (B, n + 1)
        is_mask_token = one_hot(mask.sum(1) - 1, mask.shape[1]).bool()
        return self.score_against_query(select_last(self._encode_sequence(sequence, mask, is_mask_token), mask), batch)

    def compute_auxiliary_loss(self, batch: Batch) -> Tensor:
        """The Cloze task: predict one randomly masked entity of each sequence."""
        sequence, mask = batch["sequence"][:MAX_CLOZE_REQUESTS], batch["sequence_mask"][:MAX_CLOZE_REQUESTS]
        is_mask_token = one_hot((torch.rand(mask.shape) + mask).argmax(1), mask.shape[1]).bool()
        logits = self._encode_sequence(sequence, mask, is_mask_token)[is_mask_token] @ self.entity.weight.T
        return CLOZE_LOSS_WEIGHT * cross_entropy(logits, sequence[is_mask_token])

    def _encode_sequence(self, sequence: Tensor, mask: Tensor, is_mask_token: Tensor) -> Tensor:
        """(B, n), (B, n), (B, n) -> (B, n, d). Positions count back from the end of each sequence."""
        embeddings = torch.where(is_mask_token[..., None], self.blank, self.entity(sequence))
        embeddings = self.dropout(embeddings + self.position(mask.sum(1, keepdim=True) - mask.cumsum(1)))
        states: Tensor = self.output(self.encoder(embeddings, src_key_padding_mask=~mask))
        return states


class Bert4RecRanker(SequenceRanker):
    name: ClassVar[str] = "bert4rec"
    network_class = Bert4Rec

"""GC-SAN (Xu et al., 2019): a gated graph network over the session's transitions, followed by self-attention.

Shapes are defined in `neural_base`.
"""

from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from kg_cache.graph.arrays import NamedArrays
from recommender.data.graph_vocabulary import GraphVocabulary
from recommender.nn.batches import Batch
from recommender.rankers.baselines.neural_base import (
    EntityNetwork,
    NeuralConfig,
    SequenceRanker,
    get_node_sequence,
    select_last,
)
from recommender.ranking.request import Request


class GcSan(EntityNetwork):
    def __init__(self, config: NeuralConfig, vocabulary: GraphVocabulary) -> None:
        super().__init__(config, vocabulary)
        width = config.width
        self.outgoing, self.incoming = nn.Linear(width, width), nn.Linear(width, width)
        self.gate = nn.GRUCell(2 * width, width)
        self.attention = nn.TransformerEncoderLayer(width, 1, 2 * width, 0.0, batch_first=True, norm_first=True)
        self.balance = nn.Parameter(torch.zeros(()))  # the logit of ω, which the authors tune and this model learns

    def compute_scores(self, batch: Batch) -> Tensor:
        sequence, mask = self.dropout(self.entity(batch["sequence"])), batch["sequence_mask"]  # (B, n, d), (B, n)
        transitions = batch["transitions"]  # (B, n, n)
        outgoing_messages = normalize(transitions, p=1, dim=-1) @ self.outgoing(sequence)
        incoming_messages = normalize(transitions.mT, p=1, dim=-1) @ self.incoming(sequence)
        messages = torch.cat((outgoing_messages, incoming_messages), -1)  # (B, n, 2d)
        local_states = self.gate(messages.flatten(0, 1), sequence.flatten(0, 1)).view_as(sequence)
        global_states = self.attention(local_states, src_key_padding_mask=~mask)
        states = torch.lerp(local_states, global_states, self.balance.sigmoid())  # (B, n, d)
        return self.score_against_query(select_last(states, mask), batch)


class GcSanRanker(SequenceRanker):
    name: ClassVar[str] = "gcsan"
    network_class = GcSan

    @classmethod
    def encode_request(cls, request: Request, vocabulary: GraphVocabulary) -> NamedArrays:
        """Add `transitions`, (n, n): how often in the session the entity at position j follows the one at i."""
        nodes = get_node_sequence(request)
        is_same_entity = (nodes[:, None] == nodes).astype(np.float32)
        transitions = is_same_entity[:, :-1] @ is_same_entity[1:]
        return super().encode_request(request, vocabulary) | {"transitions": transitions}

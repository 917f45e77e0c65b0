"""Seq2Seq (Sutskever et al., 2014). The clicks of a topic are unordered, so one decoder step scores all candidates.

Shapes are defined in `neural_base`.
"""

from typing import ClassVar

import torch
from torch import Tensor, nn

from recommender.data.graph_vocabulary import GraphVocabulary
from recommender.nn.batches import Batch
from recommender.rankers.baselines.neural_base import EntityNetwork, NeuralConfig, SequenceRanker, select_last


class Seq2Seq(EntityNetwork):
    def __init__(self, config: NeuralConfig, vocabulary: GraphVocabulary) -> None:
        super().__init__(config, vocabulary)
        self.encoder = nn.GRU(config.width, config.width, batch_first=True)
        self.decoder = nn.GRUCell(config.width, config.width)
        self.output = nn.Linear(2 * config.width, config.width)

    def compute_scores(self, batch: Batch) -> Tensor:
        sequence, mask = self.dropout(self.entity(batch["sequence"])), batch["sequence_mask"]  # (B, n, d), (B, n)
        last_input = select_last(sequence, mask)  # (B, d)
        encoder_states, _ = self.encoder(sequence)
        decoder_state = self.decoder(last_input, select_last(encoder_states, mask))  # (B, d)
        return self.score_against_query(self.output(torch.cat((decoder_state, last_input), -1)), batch)


class Seq2SeqRanker(SequenceRanker):
    name: ClassVar[str] = "seq2seq"
    network_class = Seq2Seq

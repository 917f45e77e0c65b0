"""RippleNet (Wang et al., 2018): preference propagation from the session's entities along the graph's triples.

Shapes are defined in `neural_base`, with H = 2 hops and s = `RIPPLE_SET_SIZE` triples in each hop.
"""

import math
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from kg_cache.graph.arrays import NamedArrays
from recommender.data.graph_vocabulary import GraphVocabulary
from recommender.features.edge_sampling import sample_edges
from recommender.nn.batches import Batch
from recommender.rankers.baselines.neural_base import (
    EntityNetwork,
    NeuralConfig,
    NeuralRanker,
    create_embedding_table,
    get_node_sequence,
)
from recommender.ranking.request import Request

RIPPLE_SET_SIZE = 24
TRIPLE_LOSS_WEIGHT = 0.01
TRIPLE_LOSS_STRIDE = 4


class RippleNet(EntityNetwork):
    """The relation matrices are diagonal, which keeps the model small on a graph with thousands of predicates."""

    negative_count = 63

    def __init__(self, config: NeuralConfig, vocabulary: GraphVocabulary) -> None:
        super().__init__(config, vocabulary)
        relation_count = vocabulary.directed_relation_count
        self.relation = create_embedding_table(relation_count, config.width)  # the diagonal of R, minus 1
        # An embedding and a bias for the relation from the core to a candidate.
        self.link = create_embedding_table(relation_count, config.width)
        self.link_bias = create_embedding_table(relation_count, 1)

    def compute_scores(self, batch: Batch) -> Tensor:
        candidates = self.entity(batch["candidates"]) + self.link(batch["candidate_relations"])  # (B, m, d)
        mask = batch["sequence_mask"][..., None]
        session_mean = (self.entity(batch["sequence"]) * mask).sum(1) / mask.sum(1)  # (B, d)
        scores = self.score_against_query(session_mean, batch, candidates)
        keys, tails = self._embed_triples(batch["ripple_sets"])
        for hop_keys, hop_tails in zip(keys.unbind(1), tails.unbind(1), strict=True):
            relevance = (candidates @ hop_keys.mT).softmax(-1)  # (B, m, s)
            scores = scores + (relevance * (candidates @ self.dropout(hop_tails).mT)).sum(-1)
        relation_biases: Tensor = self.link_bias(batch["candidate_relations"]).squeeze(-1)
        return scores + relation_biases

    def compute_auxiliary_loss(self, batch: Batch) -> Tensor:
        """The knowledge graph term, -ln σ(hᵀRt), on every `TRIPLE_LOSS_STRIDE`-th triple of the ripple sets."""
        keys, tails = self._embed_triples(batch["ripple_sets"][:, :, ::TRIPLE_LOSS_STRIDE])
        return TRIPLE_LOSS_WEIGHT * softplus(-torch.linalg.vecdot(keys, tails)).mean()

    def _embed_triples(self, ripple_sets: Tensor) -> tuple[Tensor, Tensor]:
        """(B, H, s, 3) -> R·h and t, each (B, H, s, d)."""
        heads, relations, tails = ripple_sets.unbind(-1)
        return (1 + self.relation(relations)) * self.entity(heads), self.entity(tails)


class RippleNetRanker(NeuralRanker):
    name: ClassVar[str] = "ripplenet"
    network_class = RippleNet

    @classmethod
    def encode_request(cls, request: Request, vocabulary: GraphVocabulary) -> NamedArrays:
        """Add `ripple_sets`, (H, s, 3): head, directed relation and tail.

        The first hop starts at the latest session entities, and the second at the tails of the first.
        """
        graph, seeds = request.graph, get_node_sequence(request)[-RIPPLE_SET_SIZE:]
        edges_per_seed = math.ceil(RIPPLE_SET_SIZE / len(seeds))
        # Each hop is (3, s): heads, tails and directed relation ids.
        seed_edges = map(np.ravel, sample_edges(graph, seeds, edges_per_seed))
        first_hop = np.stack((np.repeat(seeds, edges_per_seed), *seed_edges))[:, -RIPPLE_SET_SIZE:]
        second_hop = np.stack((first_hop[1], *map(np.ravel, sample_edges(graph, first_hop[1], 1))))
        heads, tails, relation_ids = np.stack((first_hop, second_hop), 1)
        entity_indices = vocabulary.entities.encode_nodes(graph)
        relations = vocabulary.predicates.encode_relations(graph, relation_ids)
        return super().encode_request(request, vocabulary) | {
            "ripple_sets": np.stack((entity_indices[heads], relations, entity_indices[tails]), -1),
            "candidate_relations": vocabulary.predicates.encode_relations(graph, request.directed_relation_ids),
        }

    def format_reason(self, request: Request, node: int) -> str:
        return "Ranked by how it answers to the facts within two links of your trail"

"""A trained session KGIN, with its entity layers precomputed for inference."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from kg_cache import Graph
from kg_cache.graph.arrays import IntArray, RaggedArray
from recommender.data.graph_vocabulary import GraphVocabulary
from recommender.rankers.kgin.aggregation import RelationalAggregator
from recommender.rankers.kgin.config import SessionKginConfig
from recommender.rankers.kgin.intent_labels import build_intent_keys, select_label_relations
from recommender.rankers.kgin.network import normalize_vectors
from recommender.rankers.kgin.session_network import SessionKgin


@dataclass(frozen=True)
class TrainedKgin:
    config: SessionKginConfig
    vocabulary: GraphVocabulary
    network: SessionKgin
    entity_layers: Tensor  # e_i^(0) to e_i^(L), (L + 1, N, d). Entity 0, the unknown entity, is zero.
    relation_click_counts: IntArray  # (R,), in the training sessions

    @cached_property
    def intent_keys(self) -> list[tuple[str, ...]]:
        """The steering keys of each intent."""
        selections = select_label_relations(self.network.compute_intent_shares(), self.relation_click_counts)
        predicate_iris = list(self.vocabulary.predicates.indices)
        return [build_intent_keys(relations, predicate_iris) for relations in selections]

    @cached_property
    def mean_embedding(self) -> Tensor:
        """The mean of e_i* over all entities, (d,)."""
        return self.entity_layers.mean(1).sum(0)

    def get_node_layers(self, graph: Graph, nodes: IntArray) -> Tensor:
        """Return e^(0) to e^(L) of `nodes`, (L + 1, len(nodes), d).

        For a node outside the vocabulary, layer 0 is zero, and the other layers aggregate its known neighbours.
        """
        entity_indices = self.vocabulary.entities.encode_nodes(graph)[nodes]
        layers = self.entity_layers[:, entity_indices]
        if len(unseen := np.flatnonzero(entity_indices == 0)):
            layers[1:, unseen] = self._aggregate_neighbours(graph, nodes[unseen])
        return layers

    def _aggregate_neighbours(self, graph: Graph, nodes: IntArray) -> Tensor:
        """Eq. K7 for `nodes` alone: e^(1) to e^(L), (L, len(nodes), d)."""
        neighbours = graph.edges.take_rows(nodes)
        relation_ids = RaggedArray(graph.edges.offsets, graph.directed_relation_ids).take_rows(nodes).values
        relations = self.vocabulary.predicates.encode_relations(graph, relation_ids)
        tails = self.vocabulary.entities.encode_nodes(graph)[neighbours.values]
        aggregator = RelationalAggregator(
            np.column_stack((neighbours.get_row_indices(), relations, tails)),
            entity_count=self.entity_layers.shape[1],
            relation_count=self.vocabulary.directed_relation_count,
            head_count=len(nodes),
        )
        messages = [aggregator(layer, self.network.relation) for layer in self.entity_layers[:-1]]
        return normalize_vectors(torch.stack(messages))

"""GAT (Veličković et al., 2018): the score is the dot product of a candidate's and the core's attention outputs.

Shapes are defined in `neural_base`, with s = 1 + `NEIGHBOUR_COUNT` edges for each node.
"""

from typing import ClassVar

import numpy as np
from torch import Tensor, nn
from torch.nn.functional import elu, leaky_relu

from kg_cache.graph.arrays import NamedArrays
from recommender.data.graph_vocabulary import GraphVocabulary
from recommender.features.edge_sampling import sample_edges
from recommender.nn.batches import Batch
from recommender.rankers.baselines.neural_base import EntityNetwork, NeuralConfig, NeuralRanker, create_embedding_table
from recommender.ranking.request import Request

NEIGHBOUR_COUNT = 6
HEAD_COUNT = 2


class Gat(EntityNetwork):
    negative_count = 23

    def __init__(self, config: NeuralConfig, vocabulary: GraphVocabulary) -> None:
        super().__init__(config, vocabulary)
        self.relation = create_embedding_table(vocabulary.directed_relation_count, config.width)
        # The two halves of the attention vector: one for the node, and one for its neighbour.
        self.asking, self.answering = nn.Linear(config.width, HEAD_COUNT), nn.Linear(config.width, HEAD_COUNT)
        self.core = nn.Linear(config.width, config.width)

    def compute_scores(self, batch: Batch) -> Tensor:
        query = self.core(self._apply_attention(batch["core_edges"]).squeeze(1))  # (B, d)
        return self.score_against_query(query, batch, self._apply_attention(batch["candidate_edges"]))

    def _apply_attention(self, edges: Tensor) -> Tensor:
        """(B, m, s, 2) -> (B, m, d). The embeddings are learned, so they absorb the layer's weight matrix."""
        features = self.entity(edges[..., 0]) + self.relation(edges[..., 1])  # (B, m, s, d)
        node_features = features[:, :, 0]
        logits = self.asking(node_features)[..., None] + self.answering(features).mT  # (B, m, heads, s)
        attention = leaky_relu(logits, 0.2).softmax(-1)
        head_outputs = (attention.mT[..., None] * features.unflatten(-1, (HEAD_COUNT, -1))).sum(2)
        return elu(node_features + head_outputs.flatten(-2))


class GatRanker(NeuralRanker):
    name: ClassVar[str] = "gat"
    network_class = Gat

    @classmethod
    def encode_request(cls, request: Request, vocabulary: GraphVocabulary) -> NamedArrays:
        """Encode s (entity, directed relation) pairs for the core and for each candidate.

        The first pair is the node itself, with its relation to the core.
        """
        graph, core = request.graph, request.neighbourhood.core
        nodes = np.append(core, request.candidates)
        core_relation_ids = np.append(2 * core, request.directed_relation_ids)
        neighbours, relation_ids = sample_edges(graph, nodes, NEIGHBOUR_COUNT)
        entities = vocabulary.entities.encode_nodes(graph)[np.column_stack((nodes, neighbours))]
        relations = vocabulary.predicates.encode_relations(graph, np.column_stack((core_relation_ids, relation_ids)))
        edges = np.stack((entities, relations), -1, dtype=np.int32)
        return {"candidates": entities[1:, 0].copy(), "core_edges": edges[:1], "candidate_edges": edges[1:]}

    def format_reason(self, request: Request, node: int) -> str:
        return f"Ranked by how its links match those of {request.get_label(request.neighbourhood.core)}"

"""Eq. 8: the frozen TransE embeddings of a graph, extended to entities outside the training vocabulary."""

import numpy as np
import torch
from torch import Tensor, nn

from kg_cache import Graph
from kg_cache.graph.arrays import IntArray
from recommender.data.graph_vocabulary import GraphVocabulary
from recommender.features.edge_sampling import sample_edges
from recommender.rankers.nfmn_paper.transe import EMBEDDING_WIDTH, train_transe

ANCHOR_SAMPLE_SIZE = 8  # the number of edges that are searched for an embedded neighbour
# With unit vectors, the softmax of Eq. 22 would be nearly uniform.
EMBEDDING_NORM = 4.0


def find_anchors(graph: Graph, vocabulary: GraphVocabulary, nodes: IntArray) -> IntArray:
    """Return the input of `KnowledgeEmbeddings` for `nodes`: (len(nodes), 2) pairs of entity and directed relation.

    A node in `vocabulary` has its own entity index and relation 0. Any other node has the index of an embedded
    neighbour (0 if none is found), and the relation from the node to that neighbour.
    """
    entity_indices = vocabulary.entities.encode_nodes(graph)
    anchors = np.stack((entity_indices[nodes], np.zeros_like(nodes)), 1)
    if len(unseen := np.flatnonzero(anchors[:, 0] == 0)):
        neighbours, relation_ids = sample_edges(graph, nodes[unseen], ANCHOR_SAMPLE_SIZE)
        first_embedded = np.arange(len(unseen)), (entity_indices[neighbours] > 0).argmax(1)
        relations = vocabulary.predicates.encode_relations(graph, relation_ids[first_embedded])
        anchors[unseen] = np.stack((entity_indices[neighbours[first_embedded]], relations), 1)
    return anchors


class KnowledgeEmbeddings(nn.Module):
    """ê^KG of Eq. 8. An unseen entity is embedded as a neighbour, translated by the relation between them.

    The embeddings are random until `train_on_triples` is called; the ablation without knowledge features omits that
    call. The buffer names are keys of the model file, and row 0 of each buffer is zero.
    """

    points: Tensor  # (entities, d): the entity embeddings
    moves: Tensor  # (predicates, d): the relation embeddings

    def __init__(self, vocabulary: GraphVocabulary) -> None:
        super().__init__()
        self.register_buffer("points", nn.functional.normalize(torch.randn(len(vocabulary.entities), EMBEDDING_WIDTH)))
        self.register_buffer("moves", torch.zeros(len(vocabulary.predicates), EMBEDDING_WIDTH))
        self.points[0] = 0

    def train_on_triples(self, triples: IntArray) -> None:
        """Algorithm 2, line 2. `triples` is (·, 3): vocabulary indices of head, relation and tail."""
        entity_embeddings, relation_embeddings = train_transe(triples, len(self.points), len(self.moves))
        self.points[1:], self.moves[1:] = entity_embeddings[1:], relation_embeddings[1:]

    def forward(self, anchors: Tensor) -> Tensor:
        """(B, ·, 2) from `find_anchors` -> (B, ·, d), scaled to `EMBEDDING_NORM`."""
        entities, relations = anchors.unbind(-1)
        embeddings = nn.functional.embedding(entities, self.points)
        if relations.any():
            translations = (2 * (relations % 2) - 1)[..., None] * self.moves[relations // 2]
            embeddings = nn.functional.normalize(embeddings + translations, dim=-1)
        return EMBEDDING_NORM * embeddings

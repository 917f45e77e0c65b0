"""KGAT (Wang et al., KDD 2019), on the collaborative knowledge graph. Its nodes are the entities, then the users."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, leaky_relu

from kg_cache.graph.arrays import FloatArray, IntArray
from recommender.rankers.kgin.aggregation import add_inverse_edges
from recommender.rankers.kgin.config import KginConfig
from recommender.rankers.kgin.network import normalize_vectors
from recommender.rankers.kgin.sparse import SparseMatrix
from recommender.rankers.kgin.training import gather_rows
from recommender.rankers.kgin.user_item.baselines.transr import TransR
from recommender.rankers.kgin.user_item.dataset import UserItemDataset
from recommender.rankers.kgin.user_item.models import MatrixFactorisation

ATTENTION_CHUNK_SIZE = 100_000  # edges; it bounds the memory


class Kgat(MatrixFactorisation):
    def __init__(self, dataset: UserItemDataset, config: KginConfig, seed: int) -> None:
        super().__init__(dataset, config, seed)
        edges = add_inverse_edges(dataset.build_collaborative_triples())
        self.transr = TransR(edges, 2 * (dataset.relation_count + 1), config.width)
        # As in the paper, each layer after the first halves the width.
        widths = [config.width, *(max(config.width >> layer, 1) for layer in range(config.depth))]
        self.sum_layers = nn.ModuleList(nn.Linear(*pair, bias=False) for pair in pairwise(widths))  # W_1
        self.product_layers = nn.ModuleList(nn.Linear(*pair, bias=False) for pair in pairwise(widths))  # W_2
        self.prepare_epoch()

    def forward(self, users: IntArray, target_items: IntArray | None = None) -> tuple[Tensor, Tensor]:
        """Concatenate the layers e^(l) = LeakyReLU(W_1 (e + e_N)) + LeakyReLU(W_2 (e ⊙ e_N)), each of unit length."""
        nodes = torch.cat((self.entity, self.user))
        layers = [nodes]
        for sum_layer, product_layer in zip(self.sum_layers, self.product_layers, strict=True):
            neighbourhoods = self.attention @ nodes  # e_N = Σ π(h, r, t) e_t
            nodes = leaky_relu(sum_layer(nodes + neighbourhoods)) + leaky_relu(product_layer(nodes * neighbourhoods))
            nodes = dropout(nodes, self.config.message_dropout, self.training)
            layers.append(normalize_vectors(nodes))
        embeddings = torch.cat(layers, 1)
        return gather_rows(embeddings, self.dataset.entity_count + users), embeddings

    def compute_loss(self, click_indices: IntArray) -> Tensor:
        graph_loss = self.transr.compute_loss(torch.cat((self.entity, self.user)), len(click_indices), self.rng)
        return super().compute_loss(click_indices) + self.config.graph_weight * graph_loss

    def prepare_epoch(self) -> None:
        """Set π(h, r, t) to the softmax of the logits over the edges of h. As in the authors' code, once per epoch."""
        edges, node_count = self.transr.triples, self.dataset.entity_count + self.dataset.user_count
        chunks = np.split(edges, range(ATTENTION_CHUNK_SIZE, len(edges), ATTENTION_CHUNK_SIZE))
        weights = np.exp(np.concatenate([self._compute_logits(chunk) for chunk in chunks]), dtype=np.float64)
        heads, _, tails = edges.T
        weights /= np.bincount(heads, weights)[heads]
        self.attention = SparseMatrix.from_coordinates(heads, tails, (node_count, node_count), weights)

    @torch.no_grad()
    def _compute_logits(self, edges: IntArray) -> FloatArray:
        """(W_r e_t) · tanh(W_r e_h + e_r). (n, 3), sorted by relation -> (n,)"""
        ends, relations = gather_rows(torch.cat((self.entity, self.user)), edges[:, ::2]), edges[:, 1]
        heads, tails = self.transr.project_vectors(ends, relations).unbind(1)
        logits = torch.linalg.vecdot(tails, (heads + gather_rows(self.transr.relation, relations)).tanh())
        return np.asarray(logits.numpy(force=True))

"""CKAN (Wang, Lin, Tan, Chen and Liu, SIGIR 2020), with the concatenating aggregator.

The paper samples each set of triples. Here a triple counts once for each path that leads to it, so the softmax over a
whole set is a quotient of two sparse products, and nothing is sampled.
"""

import numpy as np
import torch
from torch import Tensor, nn

from kg_cache.graph.arrays import IntArray
from recommender.rankers.kgin.aggregation import add_inverse_edges
from recommender.rankers.kgin.config import KginConfig
from recommender.rankers.kgin.network import create_embeddings
from recommender.rankers.kgin.sparse import SparseMatrix
from recommender.rankers.kgin.training import gather_rows
from recommender.rankers.kgin.user_item.dataset import UserItemDataset
from recommender.rankers.kgin.user_item.models import MatrixFactorisation


class Ckan(MatrixFactorisation):
    """A user starts from their items, and an item from the items of its users. No user has an embedding."""

    def __init__(self, dataset: UserItemDataset, config: KginConfig, seed: int) -> None:
        super().__init__(dataset, config, seed)
        width, entity_count, edges = config.width, dataset.entity_count, add_inverse_edges(dataset.triples)
        self.relation = create_embeddings(2 * dataset.relation_count, width)
        self.attention = nn.Sequential(
            nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1)
        )
        # The attention depends only on the head and the relation, so it is computed once for each such star.
        self.stars, star_indices = np.unique(edges[:, :2], axis=0, return_inverse=True)
        star_count, heads, tails = len(self.stars), edges[:, 0], edges[:, 2]
        self.tails_to_stars = SparseMatrix.from_coordinates(star_indices, tails, (star_count, entity_count))
        self.stars_to_heads = SparseMatrix.from_coordinates(
            self.stars[:, 0], np.arange(star_count), (entity_count, star_count)
        )
        self.adjacency = SparseMatrix.from_coordinates(heads, tails, (entity_count, entity_count))
        self.items_to_users = SparseMatrix(self.interactions)
        self.users_to_items = SparseMatrix(self.interactions[:, : dataset.item_count].T)

    def forward(self, users: IntArray, target_items: IntArray | None = None) -> tuple[Tensor, Tensor]:
        """A user is the mean of their items, then each layer. An item is its own embedding, then each layer."""
        entity_sums, *layer_sums = self._compute_weighted_sums()
        history = self.build_history(self.interactions, users, target_items)
        user_layers = [_divide_by_weight(history @ sums) for sums in (entity_sums, *layer_sums)]
        item_layers = [_divide_by_weight(self.users_to_items @ (self.items_to_users @ sums)) for sums in layer_sums]
        return torch.cat(user_layers, 1), torch.cat((self.entity[: self.dataset.item_count], *item_layers), 1)

    def _compute_weighted_sums(self) -> list[Tensor]:
        """For each entity and layer l: Σ exp π(h, r) · [e_t, 1] over the triples l hops on. -> L + 1 of (N, d + 1)"""
        heads, relations = gather_rows(self.entity, self.stars[:, 0]), gather_rows(self.relation, self.stars[:, 1])
        weights = self.attention(torch.cat((heads, relations), 1)).sigmoid().exp()
        sums = [nn.functional.pad(self.entity, (0, 1), value=1.0)]
        sums.append(self.stars_to_heads @ (weights * (self.tails_to_stars @ sums[0])))
        for _ in range(self.config.depth - 1):
            sums.append(self.adjacency @ sums[-1])
        return sums


def _divide_by_weight(sums: Tensor) -> Tensor:
    """(n, d + 1), with the total weight last -> (n, d). An empty set gives zeros."""
    return sums[:, :-1] * sums[:, -1:].clamp(min=1).reciprocal()

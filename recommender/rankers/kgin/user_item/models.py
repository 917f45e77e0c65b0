"""User–item models: KGIN as published, and its baselines, popularity and matrix factorisation."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from kg_cache.graph.arrays import IntArray
from recommender.rankers.kgin.aggregation import add_inverse_edges
from recommender.rankers.kgin.config import KginConfig
from recommender.rankers.kgin.network import Kgin, create_embeddings, sum_layers
from recommender.rankers.kgin.sparse import SparseMatrix
from recommender.rankers.kgin.training import BprTrainer, EdgeDropout, compute_bpr_loss, gather_rows
from recommender.rankers.kgin.user_item.dataset import UserItemDataset, select_positive_rows
from recommender.rankers.kgin.user_item.metrics import Scorer, UserItemEmbeddings

MAX_RESAMPLING_ROUNDS = 3


def build_popularity_embeddings(dataset: UserItemDataset) -> UserItemEmbeddings:
    """Return embeddings of width 1 that score each item by its number of positive training rows."""
    interaction_counts = np.bincount(select_positive_rows(dataset.train_rows)[:, 1], minlength=dataset.item_count)
    return UserItemEmbeddings(torch.ones(dataset.user_count, 1), torch.tensor(interaction_counts[:, None]).float())


class MatrixFactorisation(BprTrainer):
    """BPR-MF (Rendle et al., 2009), trained on the positive training rows."""

    def __init__(self, dataset: UserItemDataset, config: KginConfig, seed: int) -> None:
        positive_rows = select_positive_rows(dataset.train_rows)
        super().__init__(len(positive_rows), config, seed)
        self.dataset, self.positive_rows = dataset, positive_rows
        self.interactions = dataset.build_interaction_matrix(positive_rows)
        self.user = create_embeddings(dataset.user_count, config.width)  # e_u^(0)
        self.entity = create_embeddings(dataset.entity_count, config.width)  # e_i^(0)

    def forward(self, users: IntArray, target_items: IntArray | None = None) -> tuple[Tensor, Tensor]:
        """Return the final embeddings of `users`, (B, d), and a table whose first rows are those of the items.

        `target_items`, (B,), is given in training: the item to predict for each user.
        """
        return gather_rows(self.user, users), self.entity

    def compute_loss(self, click_indices: IntArray) -> Tensor:
        users, target_items, _ = self.positive_rows[click_indices].T
        user_embeddings, entity_embeddings = self(users, target_items)
        items = np.column_stack((target_items, self.sample_negatives(users)))  # (B, 1 + negatives)
        return compute_bpr_loss(user_embeddings, gather_rows(entity_embeddings, items), self.config.l2)

    def sample_negatives(self, users: IntArray) -> IntArray:
        """(B,) -> (B, negatives): uniform random items. Positives are resampled up to `MAX_RESAMPLING_ROUNDS` times."""
        repeated_users = users.repeat(self.config.negatives)
        items = self.rng.integers(self.dataset.item_count, size=len(repeated_users))
        for _ in range(MAX_RESAMPLING_ROUNDS):
            is_positive = self.interactions[repeated_users, items]
            if not is_positive.any():
                break
            items[is_positive] = self.rng.integers(self.dataset.item_count, size=is_positive.sum())
        return items.reshape(len(users), -1)

    def build_history(
        self, interactions: csr_array, users: IntArray, target_items: IntArray | None, dropout_rate: float = 0.0
    ) -> SparseMatrix:
        """-> (B, N): the items of `users`. In training it lacks the target item, as at test time."""
        rows, items = interactions[users].tocoo().coords
        if target_items is not None:
            is_kept = (items != target_items[rows]) & (self.rng.random(len(rows)) >= dropout_rate)
            rows, items = rows[is_kept], items[is_kept]
        return SparseMatrix.from_coordinates(rows, items, (len(users), self.dataset.entity_count))

    @torch.no_grad()
    def build_scorer(self) -> Scorer:
        """Return the scorer of the current weights."""
        user_embeddings, entity_embeddings = self(np.arange(self.dataset.user_count))
        return UserItemEmbeddings(user_embeddings, entity_embeddings[: self.dataset.item_count].detach())


class UserKgin(MatrixFactorisation):
    """KGIN as published. The embeddings of the matrix factorisation are its layer 0."""

    def __init__(self, dataset: UserItemDataset, config: KginConfig, seed: int) -> None:
        super().__init__(dataset, config, seed)
        edges, relation_count = add_inverse_edges(dataset.triples), 2 * dataset.relation_count
        self.kgin = Kgin(relation_count, config)
        self.edge_dropout = EdgeDropout(edges, dataset.entity_count, relation_count, config.edge_dropout, self.rng)
        self.intent_graph = self.interactions  # the items of N_u in Eq. K5

    def forward(self, users: IntArray, target_items: IntArray | None = None) -> tuple[Tensor, Tensor]:
        """Eq. K5–K9."""
        initial_embeddings, entity_embeddings = super().forward(users)
        history = self.build_history(self.intent_graph, users, target_items, self.config.edge_dropout)
        layers = self.kgin.compute_entity_layers(entity_embeddings, self.edge_dropout.get_aggregator(self.training))
        beta = self.kgin.compute_beta(initial_embeddings)
        return self.kgin.compute_user_embeddings(initial_embeddings, beta, history, layers), sum_layers(layers)

    def compute_loss(self, click_indices: IntArray) -> Tensor:
        """Eq. K10."""
        return super().compute_loss(click_indices) + self.kgin.compute_independence_loss()

"""CKE (Zhang et al., KDD 2016), with structural knowledge only."""

from torch import Tensor

from kg_cache.graph.arrays import IntArray
from recommender.rankers.kgin.config import KginConfig
from recommender.rankers.kgin.network import create_embeddings
from recommender.rankers.kgin.user_item.baselines.transr import TransR
from recommender.rankers.kgin.user_item.dataset import UserItemDataset
from recommender.rankers.kgin.user_item.models import MatrixFactorisation


class Cke(MatrixFactorisation):
    """An item is e_j = η_j + v_j: a free offset, plus its entity's embedding, which TransR also trains."""

    def __init__(self, dataset: UserItemDataset, config: KginConfig, seed: int) -> None:
        super().__init__(dataset, config, seed)
        self.offset = create_embeddings(dataset.item_count, config.width)  # η_j
        self.transr = TransR(dataset.triples, dataset.relation_count, config.width)

    def forward(self, users: IntArray, target_items: IntArray | None = None) -> tuple[Tensor, Tensor]:
        user_embeddings, entity_embeddings = super().forward(users)
        return user_embeddings, self.offset + entity_embeddings[: self.dataset.item_count]

    def compute_loss(self, click_indices: IntArray) -> Tensor:
        graph_loss = self.transr.compute_loss(self.entity, len(click_indices), self.rng)
        return super().compute_loss(click_indices) + self.config.graph_weight * graph_loss

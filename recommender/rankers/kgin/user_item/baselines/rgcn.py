"""R-GCN (Schlichtkrull et al., ESWC 2018), on the collaborative knowledge graph, with basis decomposition."""

import torch
from torch import Tensor, nn

from kg_cache.graph.arrays import IntArray
from recommender.rankers.kgin.aggregation import RelationalAggregator, add_inverse_edges
from recommender.rankers.kgin.config import KginConfig
from recommender.rankers.kgin.training import EdgeDropout, gather_rows
from recommender.rankers.kgin.user_item.dataset import UserItemDataset
from recommender.rankers.kgin.user_item.models import MatrixFactorisation

BASIS_COUNT = 2


class RgcnLayer(nn.Module):
    """W_0 h_i + 1/|N_i| Σ_{(r,j) ∈ N_i} W_r h_j, where W_r = Σ_b a_rb V_b."""

    def __init__(self, relation_count: int, width: int) -> None:
        super().__init__()
        # Near-identity matrices pass embeddings on, so the graph contributes from the first step.
        self.self_loop = nn.Parameter(torch.eye(width))  # W_0
        self.bases = nn.Parameter(torch.eye(width) + 0.1 * torch.randn(BASIS_COUNT, width, width))  # V_b
        self.coefficients = nn.Parameter(torch.full((BASIS_COUNT, relation_count, 1), 1 / BASIS_COUNT))  # a_rb

    def forward(self, nodes: Tensor, aggregator: RelationalAggregator) -> Tensor:
        """(N, d) -> (N, d)"""
        scales = self.coefficients.expand(-1, -1, nodes.shape[1])
        messages = (aggregator(nodes, scale) @ basis for scale, basis in zip(scales, self.bases, strict=True))
        return sum(messages, nodes @ self.self_loop)


class Rgcn(MatrixFactorisation):
    """The nodes are the entities, then the users. A ReLU precedes every layer but the first."""

    def __init__(self, dataset: UserItemDataset, config: KginConfig, seed: int) -> None:
        super().__init__(dataset, config, seed)
        edges = add_inverse_edges(dataset.build_collaborative_triples())
        node_count, relation_count = dataset.entity_count + dataset.user_count, 2 * (dataset.relation_count + 1)
        self.edge_dropout = EdgeDropout(edges, node_count, relation_count, config.edge_dropout, self.rng)
        self.layers = nn.ModuleList(RgcnLayer(relation_count, config.width) for _ in range(config.depth))

    def forward(self, users: IntArray, target_items: IntArray | None = None) -> tuple[Tensor, Tensor]:
        nodes, aggregator = torch.cat((self.entity, self.user)), self.edge_dropout.get_aggregator(self.training)
        for index, layer in enumerate(self.layers):
            nodes = layer(nodes.relu() if index else nodes, aggregator)
        return gather_rows(nodes, self.dataset.entity_count + users), nodes

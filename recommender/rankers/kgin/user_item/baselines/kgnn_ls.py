"""KGNN-LS (Wang et al., KDD 2019), with the sampled neighbourhoods and the sum aggregator of the authors' code.

Further shapes: m items for each user, K = `NEIGHBOUR_COUNT`.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy

from kg_cache.graph.arrays import FloatArray, IntArray, RaggedArray
from recommender.rankers.kgin.aggregation import add_inverse_edges
from recommender.rankers.kgin.config import KginConfig
from recommender.rankers.kgin.network import create_embeddings
from recommender.rankers.kgin.training import compute_bpr_loss, gather_rows
from recommender.rankers.kgin.user_item.dataset import UserItemDataset
from recommender.rankers.kgin.user_item.metrics import Scorer
from recommender.rankers.kgin.user_item.models import MatrixFactorisation

NEIGHBOUR_COUNT = 8
UNKNOWN_LABEL = 0.5
MAX_SCORED_NEIGHBOURS = 100_000  # in one pass at inference; it bounds the memory


class KgnnLs(MatrixFactorisation):
    """An item's embedding depends on the user, whose score u · r for each relation weighs the edges."""

    def __init__(self, dataset: UserItemDataset, config: KginConfig, seed: int) -> None:
        super().__init__(dataset, config, seed)
        self.relation = create_embeddings(2 * dataset.relation_count + 1, config.width)
        self.layers = nn.Parameter(torch.eye(config.width).repeat(config.depth, 1, 1))  # W_l
        self.neighbour_relations, self.neighbours = _sample_neighbours(dataset, self.rng)

    def compute_loss(self, click_indices: IntArray) -> Tensor:
        """The BPR loss, plus the label smoothness loss: each item's label, predicted from its neighbours' labels."""
        users, target_items, _ = self.positive_rows[click_indices].T
        items = np.column_stack((target_items, self.sample_negatives(users)))
        user_embeddings = gather_rows(self.user, users)
        hops, weights = self.expand_items(user_embeddings, items)
        predictions = self.propagate_labels(users, hops, weights).clamp(1e-6, 1 - 1e-6)
        labels = (torch.arange(items.shape[1], device=predictions.device) == 0).float().expand_as(predictions)
        bpr_loss = compute_bpr_loss(user_embeddings, self.embed_items(hops, weights), self.config.l2)
        return bpr_loss + self.config.graph_weight * binary_cross_entropy(predictions, labels)

    def expand_items(self, user_embeddings: Tensor, items: IntArray) -> tuple[list[IntArray], list[Tensor]]:
        """Return the entities at each hop l from `items`, and the softmax of u · r over each one's neighbours.

        (B, d), (B or 1, m) -> L + 1 of (B or 1, m·K^l), L of (B, m·K^l, K)
        """
        relation_scores, hops, weights = user_embeddings @ self.relation.T, [items], []
        for _ in range(self.config.depth):
            relations = torch.as_tensor(self.neighbour_relations[hops[-1]], device=relation_scores.device)
            scores = relation_scores.gather(1, relations.flatten(1).expand(len(relation_scores), -1))
            weights.append(scores.unflatten(1, (-1, NEIGHBOUR_COUNT)).softmax(-1))
            hops.append(self.neighbours[hops[-1]].reshape(len(items), -1))
        return hops, weights

    def embed_items(self, hops: list[IntArray], weights: list[Tensor]) -> Tensor:
        """h^(l+1) = σ(W_l (h^(l) + Σ_k weight_k h_k^(l))), with ReLU for σ, and tanh in the last layer. -> (B, m, d)"""
        table = self.entity @ self.layers[0]  # the first W is applied once to each entity, and not to each neighbour
        vectors = [gather_rows(table, entities) for entities in hops]
        for layer in range(self.config.depth):
            if layer:
                vectors = [hop_vectors.relu() @ self.layers[layer] for hop_vectors in vectors]
            vectors = [
                own + torch.einsum("bnk,bnkd->bnd", hop_weights, others.unflatten(1, (-1, NEIGHBOUR_COUNT)))
                for own, others, hop_weights in zip(vectors, vectors[1:], weights, strict=False)
            ]
        return vectors[0].tanh()

    def propagate_labels(self, users: IntArray, hops: list[IntArray], weights: list[Tensor]) -> Tensor:
        """Average the labels inwards. The user's items keep the label 1, except the item to predict. -> (B, m)"""
        labels = weights[0].new_tensor(UNKNOWN_LABEL)
        for hop, entities in reversed(list(enumerate(hops))):
            if hop < len(weights):
                labels = (weights[hop] * labels.unflatten(1, (-1, NEIGHBOUR_COUNT))).sum(-1)
            is_clicked = self.interactions[users.repeat(entities.shape[1]), entities.ravel()].reshape(entities.shape)
            is_clicked &= entities != hops[0].repeat(NEIGHBOUR_COUNT**hop, 1)
            labels = torch.where(torch.as_tensor(is_clicked, device=labels.device), 1.0, labels)
        return labels

    def build_scorer(self) -> Scorer:
        return self

    def score_pairs(self, rows: IntArray) -> FloatArray:
        chunks = np.array_split(rows, len(rows) * NEIGHBOUR_COUNT**self.config.depth // MAX_SCORED_NEIGHBOURS + 1)
        return torch.cat([self._score_items(chunk[:, 0], chunk[:, 1:2]) for chunk in chunks])[:, 0].numpy(force=True)

    def score_all_items(self, users: IntArray) -> Tensor:
        items = np.arange(self.dataset.item_count)[None]
        chunk_size = max(MAX_SCORED_NEIGHBOURS // (len(users) * NEIGHBOUR_COUNT ** (self.config.depth - 1)), 1)
        chunks = np.split(items, range(chunk_size, items.shape[1], chunk_size), 1)
        return torch.cat([self._score_items(users, chunk) for chunk in chunks], 1)

    @torch.no_grad()
    def _score_items(self, users: IntArray, items: IntArray) -> Tensor:
        user_embeddings = gather_rows(self.user, users)
        item_embeddings = self.embed_items(*self.expand_items(user_embeddings, items))
        return (item_embeddings @ user_embeddings[..., None])[..., 0]


def _sample_neighbours(dataset: UserItemDataset, rng: np.random.Generator) -> tuple[IntArray, IntArray]:
    """Return K relations and neighbours of each entity, with repeats if it has fewer. -> (N, K), (N, K)

    An entity without edges is its own neighbour, by an extra relation.
    """
    edges = add_inverse_edges(dataset.triples)
    isolated = np.setdiff1d(np.arange(dataset.entity_count), edges[:, 0])
    loops = np.column_stack((isolated, np.full_like(isolated, 2 * dataset.relation_count), isolated))
    edges = rng.permutation(np.concatenate((edges, loops)))
    rows = RaggedArray.from_pairs(edges[:, 0], np.arange(len(edges)), dataset.entity_count)
    positions = rows.offsets[:-1, None] + np.arange(NEIGHBOUR_COUNT) % rows.get_row_lengths()[:, None]
    return edges[rows.values[positions], 1], edges[rows.values[positions], 2]

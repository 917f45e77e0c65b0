"""TransR (Lin et al., AAAI 2015), the graph embedding of CKE and KGAT."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from kg_cache.graph.arrays import IntArray
from recommender.rankers.kgin.network import create_embeddings
from recommender.rankers.kgin.training import gather_rows


class TransR(nn.Module):
    """The translations e_r and the projections W_r. The caller owns the entity embeddings."""

    def __init__(self, triples: IntArray, relation_count: int, width: int) -> None:
        super().__init__()
        self.triples = triples[triples[:, 1].argsort(kind="stable")]  # sorted by relation
        self.relation = create_embeddings(relation_count, width)
        self.projection = nn.Parameter(torch.eye(width).repeat(relation_count, 1, 1))

    def project_vectors(self, vectors: Tensor, relations: IntArray) -> Tensor:
        """Return W_r x for each row, with one product for each relation. (n, …, d), ascending (n,) -> (n, …, d)"""
        groups = vectors.split(np.bincount(relations, minlength=len(self.projection)).tolist())
        return torch.cat([group @ matrix for group, matrix in zip(groups, self.projection.unbind(), strict=True)])

    def compute_distances(self, entities: Tensor, heads: IntArray, relations: IntArray, tails: IntArray) -> Tensor:
        """g(h, r, t) = |W_r e_h + e_r − W_r e_t|². (N, d), (n,), ascending (n,), (n, k) -> (n, k)"""
        differences = gather_rows(entities, heads)[:, None] - gather_rows(entities, tails)
        residuals = self.project_vectors(differences, relations) + gather_rows(self.relation, relations)[:, None]
        distances: Tensor = torch.linalg.vecdot(residuals, residuals)
        return distances

    def compute_loss(self, entities: Tensor, sample_size: int, rng: np.random.Generator) -> Tensor:
        """The mean of −ln σ(g(h, r, t') − g(h, r, t)) over a sample of triples, each with a random tail t'."""
        heads, relations, tails = self.triples[np.sort(rng.integers(len(self.triples), size=sample_size))].T
        tails = np.column_stack((tails, rng.integers(len(entities), size=sample_size)))
        true_distances, false_distances = self.compute_distances(entities, heads, relations, tails).T
        loss: Tensor = softplus(true_distances - false_distances).mean()
        return loss

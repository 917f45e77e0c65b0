"""Eq. K7: relational path-aware aggregation over the knowledge graph."""

import numpy as np
from torch import Tensor

from kg_cache.graph.arrays import IntArray
from recommender.rankers.kgin.sparse import SparseMatrix


def add_inverse_edges(triples: IntArray) -> IntArray:
    """(n, 3) -> (2n, 3): head, relation, tail. As in directed relation ids, r becomes 2r and its inverse 2r + 1."""
    heads, relations, tails = triples.T
    return np.concatenate((np.stack((heads, 2 * relations, tails), 1), np.stack((tails, 2 * relations + 1, heads), 1)))


class RelationalAggregator:
    """Eq. K7: e_i^(l) = 1/|N_i| Σ_{(r,v) ∈ N_i} e_r ⊙ e_v^(l-1), computed without a vector for each edge.

    Edges that share a relation and a head, or a relation and a tail, form a star, which needs one product with e_r.
    With a shared head, the tails are summed before the product (a genre aggregates its films). With a shared tail, the
    product is copied to each head (the films aggregate their genre). Each edge is assigned to its larger star.
    """

    def __init__(self, edges: IntArray, entity_count: int, relation_count: int, head_count: int | None = None) -> None:
        """Group the edges into stars.

        Args:
            edges: (·, 3) indices of head, directed relation and tail. Messages flow from tails to heads.
            entity_count: N, the number of input rows.
            relation_count: R.
            head_count: The number of output rows, if heads are indexed separately from entities. The default is N.
        """
        head_count = head_count or entity_count
        heads, relations, tails = edges.astype(np.int64).T
        star_keys = np.stack((heads, head_count + tails)) * relation_count + relations  # (2, edges)
        _, star_options, star_sizes = np.unique(star_keys, return_inverse=True, return_counts=True)
        shares_head = star_sizes[star_options[0]] >= star_sizes[star_options[1]]
        _, first_edges, stars = np.unique(np.where(shares_head, *star_options), return_index=True, return_inverse=True)
        star_count = len(first_edges)
        # At the end that a star's edges share, its first edge represents all of them.
        is_first_edge = np.zeros(len(edges), dtype=bool)
        is_first_edge[first_edges] = True
        is_input, is_output = shares_head | is_first_edge, ~shares_head | is_first_edge
        inverse_degrees = 1 / np.bincount(heads)[heads[is_output]]
        self._tails_to_stars = SparseMatrix.from_coordinates(
            stars[is_input], tails[is_input], (star_count, entity_count)
        )
        self._relations_to_stars = SparseMatrix.from_coordinates(
            np.arange(star_count), relations[first_edges], (star_count, relation_count)
        )
        self._stars_to_heads = SparseMatrix.from_coordinates(
            heads[is_output], stars[is_output], (head_count, star_count), inverse_degrees
        )

    def __call__(self, entity_embeddings: Tensor, relation_embeddings: Tensor) -> Tensor:
        """(N, d), (R, d) -> (head_count, d). The row of a head without edges is zero."""
        messages = (self._relations_to_stars @ relation_embeddings) * (self._tails_to_stars @ entity_embeddings)
        return self._stars_to_heads @ messages

"""Context features for the set-expansion baselines. Edge patterns replace the text around an entity's mentions."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from kg_cache import Graph
from kg_cache.graph.arrays import BoolArray, FloatArray, IntArray, RaggedArray
from recommender.features.sparse_similarity import compute_idf
from recommender.ranking.request import Request

NEIGHBOUR_BITS = 32
WILDCARD = (1 << NEIGHBOUR_BITS) - 1  # matches any neighbour; also the bit mask of a key's neighbour
WILDCARD_WEIGHT = 1.0


@dataclass(frozen=True)
class EdgePatterns:
    """The F patterns selected for one request.

    A pattern is a directed relation with a neighbour ("directed by Kurosawa") or with a wildcard ("directed by
    someone"). Its key is `directed relation id << NEIGHBOUR_BITS | neighbour`.
    """

    request: Request
    seeds: IntArray
    keys: IntArray  # (F,), ascending
    weights: FloatArray  # (F,): the neighbour's inverse document frequency, or `WILDCARD_WEIGHT`
    candidate_matches: FloatArray  # (candidates, F): 1 where the candidate matches the pattern, else 0
    seed_matches: FloatArray  # (seeds, F)

    @classmethod
    def from_seeds(cls, request: Request, seeds: IntArray, seed_weights: FloatArray, max_count: int) -> Self:
        """Select up to `max_count` patterns that match a candidate, by pattern weight × weight of matching seeds."""
        graph = request.graph
        seed_occurrences = _find_occurrences(graph, seeds)
        candidate_occurrences = _find_occurrences(graph, request.candidates)
        keys, pattern_indices = np.unique(seed_occurrences.keys, return_inverse=True)
        neighbours = keys & WILDCARD
        is_wildcard = neighbours == WILDCARD
        weights = np.where(is_wildcard, WILDCARD_WEIGHT, compute_idf(graph, np.where(is_wildcard, 0, neighbours)))
        seed_support = np.bincount(pattern_indices, seed_weights[seed_occurrences.rows])
        scores = weights * seed_support * _is_member(keys, candidate_occurrences.keys)
        selected = np.sort(np.argsort(-scores, kind="stable")[: min(max_count, np.count_nonzero(scores))])
        keys, weights = keys[selected], weights[selected]
        return cls(
            request, seeds, keys, weights, candidate_occurrences.to_matrix(keys), seed_occurrences.to_matrix(keys)
        )

    def match_nodes(self, nodes: IntArray) -> FloatArray:
        """Return the match matrix of `nodes`, (len(nodes), F)."""
        return _find_occurrences(self.request.graph, nodes).to_matrix(self.keys)

    def format_reason(self, candidate_index: int) -> str:
        """Describe the highest-weighted pattern that the candidate shares with a seed."""
        shared_weights = self.candidate_matches[candidate_index] * self.weights
        if not shared_weights.any():
            return "Shares no telling link with your trail"
        request, pattern = self.request, int(shared_weights.argmax())
        relation_id, neighbour = divmod(int(self.keys[pattern]), 1 << NEIGHBOUR_BITS)
        relation_label = request.graph.get_relation(relation_id, request.session.settings.language).label
        seed_label = request.get_label(int(self.seeds[np.flatnonzero(self.seed_matches[:, pattern])[-1]]))
        suffix = "" if neighbour == WILDCARD else f" with {request.get_label(neighbour)}"
        return f"Like {seed_label}, has a “{relation_label}” link{suffix}"


class _Occurrences(NamedTuple):
    """The patterns that `row_count` nodes match, as parallel arrays of row index and pattern key."""

    row_count: int
    rows: IntArray
    keys: IntArray

    def to_matrix(self, column_keys: IntArray) -> FloatArray:
        """Return a 0/1 matrix with a column for each of the ascending `column_keys`."""
        matrix = np.zeros((self.row_count, len(column_keys)), dtype=np.float32)
        has_column = _is_member(self.keys, column_keys)
        matrix[self.rows[has_column], column_keys.searchsorted(self.keys[has_column])] = 1
        return matrix


def _find_occurrences(graph: Graph, nodes: IntArray) -> _Occurrences:
    edges, node_relations = graph.edges.take_rows(nodes), graph.node_relations.take_rows(nodes)
    edge_relations = RaggedArray(graph.edges.offsets, graph.directed_relation_ids).take_rows(nodes)
    relation_ids = np.concatenate((edge_relations.values, node_relations.values)).astype(np.int64)
    neighbours = np.concatenate((edges.values, np.full(len(node_relations.values), WILDCARD)))
    rows = np.concatenate((edges.get_row_indices(), node_relations.get_row_indices()))
    return _Occurrences(len(nodes), rows, relation_ids << NEIGHBOUR_BITS | neighbours)


def _is_member(keys: IntArray, members: IntArray) -> BoolArray:
    """Equivalent to `np.isin(keys, members)`, which is several times slower on keys with so wide a range."""
    sorted_members = np.append(np.sort(members), -1)
    is_member: BoolArray = sorted_members[sorted_members[:-1].searchsorted(keys)] == keys
    return is_member

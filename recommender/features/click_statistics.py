"""Aggregate counts over a graph's logged sessions.

They are stored in model files, so they must not reveal a session: ids are sorted, nothing is indexed by session, and
a path or a pair of entities is kept only if it occurs in at least `MIN_SESSION_COUNT` sessions.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from kg_cache.graph.arrays import FloatArray, IntArray, NamedArrays
from recommender.data.vocabulary import Vocabulary
from recommender.ranking.request import Request

MIN_SESSION_COUNT = 2
COOCCURRENCE_SHRINKAGE = 3.0  # added to each session count, which discounts rare entities
MAX_SUCCESSION_GAP = 8  # in explored entities
KEY_BITS = 21
SESSION_LIST_ARRAY = "session_starts"  # only in files of release 0.1


class CountColumn(IntEnum):
    CLICKS = 0
    EXPECTED = 1  # the click count if users had chosen uniformly among what they examined
    OFFERS = 2
    DISMISSALS = 3
    VISITS = 4  # as a core


@dataclass(frozen=True)
class ClickStatistics:
    entities: Vocabulary
    predicates: Vocabulary
    by_entity: FloatArray  # (entities, CountColumn)
    by_relation: FloatArray  # (2 * predicates, CountColumn)
    steps: IntArray  # sorted keys of (core, clicked), one for each click
    paths: IntArray  # sorted keys of (previous core, core, clicked), one for each click
    successions: IntArray  # sorted keys of (entity, entity explored soon after it), one for each session
    pair_counts: csr_array  # (entities, entities): the number of sessions that explored both

    def count_step_clicks(self, request: Request, nodes: IntArray) -> IntArray:
        """Return how often each of `nodes` was clicked at the open core."""
        return self._count_clicks(self.steps, request, 1, nodes)

    def count_path_clicks(self, request: Request, nodes: IntArray) -> IntArray:
        """Return how often each of `nodes` was clicked at the open core after the same previous core."""
        return self._count_clicks(self.paths, request, 2, nodes)

    def count_successions(self, request: Request, earlier: IntArray, later: IntArray) -> IntArray:
        """Count the sessions that explored a node of `later` soon after one of `earlier`. -> (earlier, later)"""
        indices = self.entities.encode_nodes(request.graph)
        return _count_keys(self.successions, (indices[earlier, None] << KEY_BITS) + indices[later])

    def get_entity_counts(self, request: Request, nodes: IntArray) -> FloatArray:
        """-> (nodes, CountColumn)"""
        return self.by_entity[self.entities.encode_nodes(request.graph)[nodes]]

    def compute_cooccurrence(self, request: Request, nodes: IntArray, tail_count: int) -> FloatArray:
        """Return the cosine of each node's session set with that of each of the last `tail_count` nodes."""
        indices = self.entities.encode_nodes(request.graph)[nodes]
        norms = self._session_norms[indices]
        counts = self.pair_counts[indices[-tail_count:]][:, indices].toarray().T
        cosines: FloatArray = counts / norms[:, None] / norms[-tail_count:]
        return cosines

    def to_arrays(self) -> NamedArrays:
        return {
            "entities": self.entities.to_array(),
            "predicates": self.predicates.to_array(),
            "by_entity": self.by_entity,
            "by_kind": self.by_relation,
            "steps": self.steps,
            "paths": self.paths,
            "successions": self.successions,
            "pair_offsets": self.pair_counts.indptr,
            "pair_columns": self.pair_counts.indices,
            "pair_counts": self.pair_counts.data,
        }

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> Self:
        if SESSION_LIST_ARRAY in arrays:
            return cls._from_release_0_1(arrays)
        size = len(arrays["by_entity"])
        return cls(
            Vocabulary.from_array(arrays["entities"]),
            Vocabulary.from_array(arrays["predicates"]),
            arrays["by_entity"],
            arrays["by_kind"],
            arrays["steps"],
            arrays["paths"],
            arrays["successions"],
            csr_array((arrays["pair_counts"], arrays["pair_columns"], arrays["pair_offsets"]), shape=(size, size)),
        )

    @classmethod
    def _from_release_0_1(cls, arrays: NamedArrays) -> Self:
        """Aggregate the arrays of release 0.1, which list each entity's sessions and order the ids as in the log."""
        entities, entity_order = _sort_vocabulary(Vocabulary.from_array(arrays["entities"]))
        predicates, predicate_order = _sort_vocabulary(Vocabulary.from_array(arrays["predicates"]))
        new_indices = np.argsort(entity_order)

        def reindex_keys(keys: IntArray) -> IntArray:
            shifts = KEY_BITS * np.arange(3)
            return np.sort((new_indices[(keys[:, None] >> shifts) % (1 << KEY_BITS)] << shifts).sum(1))

        explored = np.repeat(new_indices, np.diff(arrays[SESSION_LIST_ARRAY]))
        return cls(
            entities,
            predicates,
            arrays["by_entity"][entity_order],
            arrays["by_kind"][(2 * predicate_order[:, None] + np.arange(2)).ravel()],
            reindex_keys(arrays["steps"]),
            remove_rare_keys(reindex_keys(arrays["paths"])),
            np.zeros(0, dtype=np.int64),  # that release did not store the order within a session
            count_entity_pairs(arrays["sessions"], explored, len(entities)),
        )

    @cached_property
    def _session_norms(self) -> FloatArray:
        norms: FloatArray = np.sqrt(self.pair_counts.diagonal() + COOCCURRENCE_SHRINKAGE)
        return norms

    def _count_clicks(self, keys: IntArray, request: Request, core_count: int, nodes: IntArray) -> IntArray:
        cores = [self.entities[topic.core] for topic in request.session.topics[-core_count:]]
        return _count_keys(keys, pack_path_key(*cores, 0) + self.entities.encode_nodes(request.graph)[nodes])


def _count_keys(sorted_keys: IntArray, query_keys: IntArray) -> IntArray:
    counts: IntArray = sorted_keys.searchsorted(query_keys, "right") - sorted_keys.searchsorted(query_keys, "left")
    return counts


def pack_path_key(*entities: int) -> int:
    """Pack up to three entity indices into one integer."""
    return sum(entity << KEY_BITS * position for position, entity in enumerate(reversed(entities)))


def remove_rare_keys(keys: IntArray) -> IntArray:
    """Return `keys` sorted, without those that occur fewer than `MIN_SESSION_COUNT` times."""
    distinct_keys, counts = np.unique(keys, return_counts=True)
    return np.repeat(distinct_keys, counts * (counts >= MIN_SESSION_COUNT))


def build_succession_keys(sessions: IntArray, entities: IntArray) -> IntArray:
    """Return `ClickStatistics.successions`, from each session's distinct entities in the order of exploration."""
    keys = [
        ((entities[:-gap] << KEY_BITS) + entities[gap:])[sessions[:-gap] == sessions[gap:]]
        for gap in range(1, MAX_SUCCESSION_GAP + 1)
    ]
    return remove_rare_keys(np.concatenate(keys))


def count_entity_pairs(sessions: IntArray, entities: IntArray, entity_count: int) -> csr_array:
    """Count the sessions that each pair of entities shares, from distinct (`sessions[i]`, `entities[i]`) pairs."""
    shape = (entity_count, int(sessions.max(initial=0)) + 1)
    incidence = csr_array((np.ones(len(sessions), np.int32), (entities, sessions)), shape=shape)
    counts = incidence @ incidence.T
    counts.data[counts.data < MIN_SESSION_COUNT] = 0
    counts.eliminate_zeros()
    counts.sort_indices()  # the product's column order depends on the order of the sessions
    return counts


def _sort_vocabulary(vocabulary: Vocabulary) -> tuple[Vocabulary, IntArray]:
    """Return the sorted vocabulary, and the old index of each new index."""
    ids = sorted(vocabulary.indices)
    return Vocabulary(ids), np.array([0, *(vocabulary[entity] for entity in ids)])

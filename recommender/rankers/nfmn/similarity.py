"""Similarity channels between entities. They replace TransE, and need no training on the graph."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from kg_cache import Graph
from kg_cache.graph.arrays import FloatArray, IntArray, RaggedArray, compute_offsets
from recommender.features.session_memory import MemoryEntry
from recommender.features.sparse_similarity import (
    NOMINAL_GRAPH_SIZE,
    SparseVectors,
    build_neighbour_vectors,
    compute_idf,
    mark_linked_pairs,
    normalize_rows,
)

# Unrelated labels have a small positive cosine, which must not count as similarity.
MIN_TEXT_COSINE = 0.2


class SimilarityChannel(IntEnum):
    RELATION = 0  # both have the same relation to their cores
    LINKED = 1  # an edge connects them
    NEIGHBOURS = 2  # IDF-weighted shared neighbours
    ROLES = 3  # shared directed relations
    TYPES = 4
    NAME = 5  # shared words in their labels
    SAME = 6
    COOCCURRENCE = 7  # logged sessions explored both
    TEXT = 8  # the cosine of their labels' embeddings


def append_entry_links(graph: Graph, links: RaggedArray, entries: Sequence[MemoryEntry]) -> RaggedArray:
    """Return `links` followed by one row for each entry: its relations to the core of its own topic."""
    entry_links = [
        links.values[:0] if entry.core < 0 or entry.is_core else graph.get_relations_between(entry.core, entry.node)
        for entry in entries
    ]
    lengths = np.concatenate((links.get_row_lengths(), [len(row) for row in entry_links]))
    return RaggedArray(compute_offsets(lengths), np.concatenate((links.values, *entry_links)))


def compute_similarity(
    graph: Graph, core: int, nodes: IntArray, links: RaggedArray, label_vectors: FloatArray, tail_count: int
) -> FloatArray:
    """Compare each of `nodes` with each of the last `tail_count`. `COOCCURRENCE` is left at 0.

    Args:
        graph: Contains `nodes`.
        core: It does not count as a shared neighbour, since every candidate has it.
        nodes: The candidates, then the session's entities.
        links: Each node's relations to its own core.
        label_vectors: (nodes, text width)
        tail_count: The number of session entities.

    Returns:
        (nodes, tail_count, channels), from 0 to 1.
    """
    size, tail = len(graph), nodes[-tail_count:]
    neighbour_vectors = build_neighbour_vectors(graph, nodes, without=core)
    # An edge is uninformative if either end is a hub.
    specificity = (compute_idf(graph, nodes) / np.log(NOMINAL_GRAPH_SIZE / 10)) ** 2
    edge_weights = np.minimum(specificity[:, None], specificity[-tail_count:] * (tail != core))
    roles, types = graph.node_relations.take_rows(nodes), graph.types.take_rows(nodes)
    text_cosines = label_vectors @ label_vectors[-tail_count:].T
    channels = {
        SimilarityChannel.RELATION: normalize_rows(links, 2 * size).compute_cosines(tail_count) > 0,
        SimilarityChannel.LINKED: mark_linked_pairs(graph, nodes, tail) * edge_weights,
        SimilarityChannel.NEIGHBOURS: np.sqrt(neighbour_vectors.compute_cosines(tail_count)),
        SimilarityChannel.ROLES: normalize_rows(roles, 2 * size).compute_cosines(tail_count),
        SimilarityChannel.TYPES: normalize_rows(types, size).compute_cosines(tail_count),
        SimilarityChannel.NAME: _build_word_vectors(graph, nodes).compute_cosines(tail_count),
        SimilarityChannel.SAME: nodes[:, None] == tail,
        SimilarityChannel.TEXT: np.maximum(text_cosines - MIN_TEXT_COSINE, 0) / (1 - MIN_TEXT_COSINE),
    }
    similarity = np.zeros((len(nodes), tail_count, len(SimilarityChannel)), dtype=np.float32)
    for channel, values in channels.items():
        similarity[..., channel] = values
    return similarity


def _build_word_vectors(graph: Graph, nodes: IntArray) -> SparseVectors:
    postings = graph.search_index.postings

    def get_weights(words: IntArray) -> FloatArray:
        frequencies = postings.offsets[words + 1] - postings.offsets[words]
        return np.asarray(1 / np.log2(1 + frequencies), np.float32)

    return normalize_rows(graph.search_index.label_words.take_rows(nodes), len(postings), get_weights)

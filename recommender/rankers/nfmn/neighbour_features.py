"""Features of a core's neighbours: the inputs of the prior, and their similarity to the session's entities."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np

from kg_cache.graph.arrays import FloatArray, IntArray, NamedArrays, RaggedArray
from kg_cache.rdf.namespaces import AnnotationRole
from recommender.data.text_encoder import load_text_encoder
from recommender.features.session_memory import MemoryEntry
from recommender.rankers.nfmn.similarity import SimilarityChannel, append_entry_links, compute_similarity
from recommender.ranking.neighbourhood import Neighbourhood
from recommender.ranking.relation_importance import (
    NEUTRAL_IMPORTANCE,
    convert_importance_to_penalty,
    encode_predicates,
    encode_types,
)

# Cosines vary less than the other features, and are scaled to match.
COSINE_SCALE = 3.0


class PriorFeature(IntEnum):
    """The numeric inputs of the prior. Each is 0 if the graph lacks the data for it.

    A neighbour's group is the neighbours with the same primary relation. Ranks are by notability.
    """

    # These seven are in the order that the weights of release 0.1 expect.
    RANK_QUANTILE = 0
    GROUP_RANK_QUANTILE = auto()
    GROUP_RANK = auto()
    GROUP_SIZE = auto()
    NEIGHBOURHOOD_SIZE = auto()
    LINK_COUNT = auto()
    GENERIC_PENALTY = auto()

    IMPORTANCE = auto()
    LOWEST_IMPORTANCE = auto()  # among its links to the core
    INCOMING = auto()
    RECIPROCAL = auto()
    LITERAL = auto()
    UNLABELLED = auto()
    NOTABILITY = auto()
    DEGREE = auto()
    OUTGOING_RELATION_COUNT = auto()
    SHARED_NEIGHBOURS = auto()
    SHARED_TYPES = auto()
    SHARED_WORDS = auto()
    LABEL_COSINE = auto()  # with the core's label
    DESCRIPTION_COSINE = auto()  # of its label with the core's description
    CAPITALISED = auto()
    WORD_COUNT = auto()


@dataclass(frozen=True)
class NeighbourFeatures:
    """For m neighbours followed by e session entities."""

    nodes: IntArray  # (m + e,)
    links: RaggedArray  # m + e rows: each node's relations to its own core
    similarity: FloatArray  # (m + e, e, channels)
    prior_inputs: NamedArrays  # for the m neighbours; see `PriorNetwork`


def compute_neighbour_features(
    neighbourhood: Neighbourhood, indices: IntArray, entries: Sequence[MemoryEntry] = ()
) -> NeighbourFeatures:
    """Describe the neighbours at `indices` of `neighbourhood.nodes`, and compare them with `entries`."""
    graph, core, count = neighbourhood.graph, neighbourhood.core, len(indices)
    # The core is compared in the same pass as the entries, as one more row and column.
    entries = (*entries, MemoryEntry(core, core, 0))
    nodes = np.concatenate((neighbourhood.nodes[indices], [entry.node for entry in entries]))
    links = append_entry_links(graph, neighbourhood.links.take_rows(indices), entries)
    labels = graph.get_labels(nodes, "en")
    description = graph.annotations.get_best_text(core, AnnotationRole.DESCRIPTION, "en")
    text_vectors = load_text_encoder().encode_texts([*labels, description])
    similarity = compute_similarity(graph, core, nodes, links, text_vectors[:-1], len(entries))

    label_vectors, core_similarity = text_vectors[:count], COSINE_SCALE * similarity[:count, -1]
    columns = _compute_link_columns(neighbourhood, indices) | _compute_node_columns(neighbourhood, indices)
    columns |= {
        PriorFeature.SHARED_NEIGHBOURS: core_similarity[:, SimilarityChannel.NEIGHBOURS],
        PriorFeature.SHARED_TYPES: core_similarity[:, SimilarityChannel.TYPES] / COSINE_SCALE,
        PriorFeature.SHARED_WORDS: core_similarity[:, SimilarityChannel.NAME],
        PriorFeature.LABEL_COSINE: COSINE_SCALE * label_vectors @ text_vectors[-2],
        PriorFeature.DESCRIPTION_COSINE: COSINE_SCALE * label_vectors @ text_vectors[-1],
        PriorFeature.CAPITALISED: np.array([label[:1].isupper() for label in labels[:count]]),
        PriorFeature.WORD_COUNT: np.log([min(label.count(" "), 9) + 1 for label in labels[:count]]),
    }
    predicates, inverse = np.unique(neighbourhood.directed_relation_ids[indices] // 2, return_inverse=True)
    type_vectors = encode_types(graph, np.append(nodes[:count], core))
    prior_inputs = {
        "features": np.stack([columns[feature] for feature in PriorFeature], 1, dtype=np.float32),
        "relation_vectors": encode_predicates(graph, predicates)[inverse],
        "label_vectors": label_vectors,
        "type_vectors": type_vectors[:-1],
        "core_type_vector": type_vectors[-1:],
    }
    links = RaggedArray(links.offsets[:-1], links.values)  # the core's row is empty
    return NeighbourFeatures(nodes[:-1], links, similarity[:-1, :-1], prior_inputs)


def _compute_link_columns(neighbourhood: Neighbourhood, indices: IntArray) -> dict[PriorFeature, np.ndarray]:
    links, importance = neighbourhood.links, neighbourhood.importance[indices]
    link_counts = links.get_row_lengths()[indices]
    incoming_counts = np.add.reduceat(links.values % 2, links.offsets[:-1])[indices]
    lowest_importance = np.minimum.reduceat(neighbourhood.link_importance, links.offsets[:-1])[indices]
    incoming = neighbourhood.directed_relation_ids[indices] % 2
    return {
        PriorFeature.LINK_COUNT: np.log(link_counts),
        PriorFeature.GENERIC_PENALTY: convert_importance_to_penalty(importance) * (1 - incoming),
        PriorFeature.IMPORTANCE: importance - NEUTRAL_IMPORTANCE,
        PriorFeature.LOWEST_IMPORTANCE: lowest_importance - NEUTRAL_IMPORTANCE,
        PriorFeature.INCOMING: incoming,
        PriorFeature.RECIPROCAL: (incoming_counts > 0) & (incoming_counts < link_counts),
    }


def _compute_node_columns(neighbourhood: Neighbourhood, indices: IntArray) -> dict[PriorFeature, np.ndarray]:
    graph, nodes, size = neighbourhood.graph, neighbourhood.nodes[indices], len(neighbourhood.nodes)
    notability = graph.notability[neighbourhood.nodes]
    _, quantiles, _ = _rank_in_groups(np.zeros(size, dtype=np.int64), notability, indices)
    group_ranks, group_quantiles, group_sizes = _rank_in_groups(
        neighbourhood.directed_relation_ids, notability, indices
    )
    relations = graph.node_relations.take_rows(nodes)
    outgoing_counts = np.bincount(relations.get_row_indices(), 1 - relations.values % 2, len(nodes))
    return {
        PriorFeature.RANK_QUANTILE: quantiles,
        PriorFeature.GROUP_RANK_QUANTILE: group_quantiles,
        PriorFeature.GROUP_RANK: np.log1p(group_ranks) / 2,
        PriorFeature.GROUP_SIZE: np.log(group_sizes) / 2 - 1,
        PriorFeature.NEIGHBOURHOOD_SIZE: np.full(len(nodes), np.log(size) / 2 - 1.5),
        PriorFeature.LITERAL: graph.is_literal[nodes],
        PriorFeature.UNLABELLED: ~graph.has_label[nodes],
        PriorFeature.NOTABILITY: neighbourhood.log_notability[indices] / 2,
        PriorFeature.DEGREE: np.log(np.maximum(graph.degree[nodes], 1)) / 3,
        PriorFeature.OUTGOING_RELATION_COUNT: np.log(np.maximum(outgoing_counts, 1)) / 2,
    }


def _rank_in_groups(groups: IntArray, values: FloatArray, indices: IntArray) -> tuple[IntArray, FloatArray, IntArray]:
    """For the items at `indices`: the count of higher values in the group, the quantile in (-1, 1), the group size.

    Equal values get equal results, so that the order of the ids has no effect.
    """
    group_keys = groups * (2 * float(values.max()) + 2)
    keys = group_keys - values
    sorted_keys = np.sort(keys)
    group_starts = sorted_keys.searchsorted(group_keys[indices] - float(values.max()))
    sizes = sorted_keys.searchsorted(group_keys[indices], "right") - group_starts
    ranks = sorted_keys.searchsorted(keys[indices]) - group_starts
    tie_ends = sorted_keys.searchsorted(keys[indices], "right") - group_starts
    return ranks, (ranks + tie_ends) / sizes - 1, sizes

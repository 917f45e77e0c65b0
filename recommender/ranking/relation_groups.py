"""Groups of relations that a user perceives as one: synonyms, and both directions of a symmetric relation."""

from functools import lru_cache

import numpy as np

from kg_cache import Graph
from kg_cache.graph.arrays import IntArray, sort_distinct
from kg_cache.graph.search_index import tokenize_text
from recommender.ranking.neighbourhood import Neighbourhood

# A predicate is symmetric if this share of its linked pairs, around a sample of nodes, has both directions.
MIN_RECIPROCAL_SHARE = 0.25
SYMMETRY_SAMPLE_SIZE = 12


def group_relations(neighbourhood: Neighbourhood) -> IntArray:
    """Return a group index for each node of `neighbourhood`, by its primary relation."""
    graph = neighbourhood.graph
    relation_ids, inverse = np.unique(neighbourhood.directed_relation_ids, return_inverse=True)
    present = set(relation_ids.tolist())
    keys = [
        (normalize_relation_label(graph.get_relation(relation_id).label), relation_id % 2)
        for relation_id in relation_ids.tolist()
    ]
    symmetric_labels = {
        label
        for relation_id, (label, incoming) in zip(relation_ids.tolist(), keys, strict=True)
        if incoming and relation_id - 1 in present and _is_symmetric(neighbourhood, relation_id // 2)
    }
    group_by_key: dict[tuple[str, int], int] = {}
    groups = [
        group_by_key.setdefault((label, 0 if label in symmetric_labels else incoming), len(group_by_key))
        for label, incoming in keys
    ]
    return np.array(groups, dtype=np.int64)[inverse]


@lru_cache(maxsize=4096)
def normalize_relation_label(label: str) -> str:
    """Map "birth place", "place of birth" and "birthplaces" to one key. "Part of" keeps its final "of"."""
    words = [word.removesuffix("s") for word in tokenize_text(label) if word != "the"]
    if "of" in words[1:-1]:
        index = words.index("of", 1)
        words = words[index + 1 :] + words[:index]
    return "".join(words) or label


def _is_symmetric(neighbourhood: Neighbourhood, predicate: int) -> bool:
    linked_nodes = neighbourhood.nodes[neighbourhood.directed_relation_ids // 2 == predicate]
    nodes = np.append(linked_nodes[:SYMMETRY_SAMPLE_SIZE], neighbourhood.core)
    return _compute_reciprocal_share(neighbourhood.graph, nodes, predicate) >= MIN_RECIPROCAL_SHARE


def _compute_reciprocal_share(graph: Graph, nodes: IntArray, predicate: int) -> float:
    edges = graph.edges.get_value_indices(nodes)
    has_predicate = graph.directed_relation_ids[edges.values] // 2 == predicate
    pairs = (edges.get_row_indices() * len(graph) + graph.edges.values[edges.values])[has_predicate]
    return len(pairs) / len(sort_distinct(pairs)) - 1

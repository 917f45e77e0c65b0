"""What a graph holds: its classes and predicates, and which classes link to which."""

from dataclasses import dataclass

import numpy as np

from kg_cache.graph.arrays import IntArray, rank_within_groups
from kg_cache.graph.model import Entity, Graph

MAX_CLASS_COUNT = 500
MAX_PREDICATE_COUNT = 3000
LINKED_CLASS_COUNT = 10  # the most frequent classes, among which links are counted
CLASS_SAMPLE_SIZE = 3
START_COUNT = 12


@dataclass(frozen=True)
class TermUsage:
    """A class with its member count, or a predicate with its statement count."""

    iri: str
    label: str
    count: int
    samples: tuple[Entity, ...]  # members of the class, or one subject of the predicate
    sample_value: str = ""  # that subject's value of the predicate, if known


@dataclass(frozen=True)
class ClassLink:
    source: str  # a class IRI
    predicate_label: str  # of the most frequent predicate from `source` to `target`
    target: str
    count: int  # of all predicates


@dataclass(frozen=True)
class GraphOverview:
    """Each list has the most frequent item first."""

    classes: list[TermUsage]
    predicates: list[TermUsage]
    class_links: list[ClassLink]
    notice: str = ""  # why counts are partial, as a sentence for the user

    def list_start_entities(self) -> list[Entity]:
        """Return one sample of each frequent class, and then of each frequent predicate."""
        samples = (term.samples[0] for term in (*self.classes, *self.predicates) if term.samples)
        return list({entity.id: entity for entity in samples}.values())[:START_COUNT]


def compute_overview(graph: Graph, language: str) -> GraphOverview:
    """Count over all of `graph`. The samples are the most notable entities."""
    is_outgoing = graph.directed_relation_ids % 2 == 0
    subjects, objects = graph.edges.get_row_indices()[is_outgoing], graph.edges.values[is_outgoing]
    predicates = graph.directed_relation_ids[is_outgoing] // 2
    members, classes = graph.types.get_row_indices(), graph.types.values
    class_counts, predicate_counts = np.bincount(classes, minlength=len(graph)), np.bincount(predicates)
    top_classes = _list_most_frequent(class_counts, MAX_CLASS_COUNT)

    sample_rows = _find_sample_rows(graph, classes, members, CLASS_SAMPLE_SIZE)
    class_usages = [
        TermUsage(
            graph.ids[node],
            graph.get_relation(2 * node, language).label,
            int(class_counts[node]),
            tuple(graph.get_entity(int(members[row]), language) for row in sample_rows[classes[sample_rows] == node]),
        )
        for node in top_classes
    ]
    row_by_predicate = {int(predicates[row]): row for row in _find_sample_rows(graph, predicates, subjects, 1)}
    predicate_usages = [
        TermUsage(
            graph.ids[node],
            graph.get_relation(2 * node, language).label,
            int(predicate_counts[node]),
            (graph.get_entity(int(subjects[row_by_predicate[node]]), language),),
            graph.get_label(int(objects[row_by_predicate[node]]), language),
        )
        for node in _list_most_frequent(predicate_counts, MAX_PREDICATE_COUNT)
    ]

    # An entity of several frequent classes counts for the rarest, which is the most specific.
    node_classes = np.full(len(graph), -1)
    for index, node in enumerate(top_classes[:LINKED_CLASS_COUNT]):
        node_classes[members[classes == node]] = index
    is_linked = (node_classes[subjects] >= 0) & (node_classes[objects] >= 0)
    pairs = node_classes[subjects[is_linked]] * LINKED_CLASS_COUNT + node_classes[objects[is_linked]]
    linked_predicates, links = predicates[is_linked], []
    for pair in _list_most_frequent(np.bincount(pairs), LINKED_CLASS_COUNT**2):
        pair_predicates = linked_predicates[pairs == pair]
        label = graph.get_relation(2 * int(np.bincount(pair_predicates).argmax()), language).label
        source, target = (class_usages[index].iri for index in divmod(pair, LINKED_CLASS_COUNT))
        links.append(ClassLink(source, label, target, len(pair_predicates)))
    return GraphOverview(class_usages, predicate_usages, links)


def _list_most_frequent(counts: IntArray, limit: int) -> list[int]:
    indices = np.flatnonzero(counts)
    return [int(index) for index in indices[np.argsort(-counts[indices], kind="stable")[:limit]]]


def _find_sample_rows(graph: Graph, groups: IntArray, nodes: IntArray, size: int) -> IntArray:
    """Return the rows of the `size` most notable `nodes` of each group, the most notable first."""
    if not len(groups):
        return np.zeros(0, np.int64)
    ranks = rank_within_groups(groups, (1 + graph.notability[nodes]) * graph.has_label[nodes])
    rows = np.flatnonzero(ranks < size)
    return rows[np.argsort(ranks[rows], kind="stable")]

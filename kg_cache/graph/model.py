"""A graph in arrays: a whole file, or the part of a remote graph that one request needs."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import numpy as np

from kg_cache.errors import UnknownEntityError
from kg_cache.graph.annotations import Annotations
from kg_cache.graph.arrays import BoolArray, FloatArray, IntArray, RaggedArray, StringArray
from kg_cache.graph.node_ids import LOOKUP_CACHE_SIZE, NodeIds
from kg_cache.graph.search_index import SearchIndex, tokenize_text
from kg_cache.rdf.formatting import derive_entity_label, derive_vocabulary_label, get_thumbnail_url
from kg_cache.rdf.namespaces import ANNOTATION_PREDICATES, OWL, RDF, TYPE, WD, WDT, AnnotationRole, expand_schema_names
from kg_cache.rdf.terms import BLANK_PREFIX, RdfLiteral, Triple

Direction = Literal["out", "in"]

FACT_PREFIX = "fact:"
# The predicates that declare an inverse, with the directions (0 outgoing, 1 incoming) in which they hold.
INVERSE_PREDICATES = {
    **dict.fromkeys((OWL + "inverseOf", *expand_schema_names("inverseOf")), (0, 1)),
    **dict.fromkeys((WDT + "P7087", WDT + "P1696"), (0,)),
}
MAX_BLANK_NODE_FACTS = 6
MAX_EXPORTED_BLANK_NODES = 100
CONTENT_LABEL_VALUE_COUNT = 3
CONTENT_LABEL_VALUE_LENGTH = 60
CONTENT_LABEL_DEPTH = 3
POSITION_PATTERN = re.compile(r"(-?[0-9]{1,2}\.[0-9]+) (-?[0-9]{1,3}\.[0-9]+)")
# A skolem IRI, an intermediate node of DBpedia, or an IRI that ends in a UUID or a hash.
GENERATED_IRI_PATTERN = re.compile(
    r"/\.well-known/genid/|__\d+$|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$|[0-9a-f]{24}$"
)


@dataclass(frozen=True)
class Entity:
    """The display data of a node. A literal fact has only a label, which is its formatted value."""

    id: str
    label: str
    description: str = ""
    types: tuple[str, ...] = ()
    image: str = ""
    degree: int = 0

    @property
    def is_literal(self) -> bool:
        return self.id.startswith(FACT_PREFIX)


@dataclass(frozen=True)
class Relation:
    """A predicate with its direction, as seen from one end of an edge."""

    iri: str
    label: str
    incoming: bool
    inverse_label: str = field(default="", compare=False)  # the label of the inverse that the graph declares, if any

    @property
    def direction(self) -> Direction:
        return "in" if self.incoming else "out"


@dataclass(frozen=True)
class FactLiterals:
    """The original literals of the facts that have no language tag. The first three fields are parallel."""

    nodes: IntArray  # sorted
    values: StringArray
    datatype_indices: IntArray
    datatypes: StringArray

    def find_literal(self, node: int) -> RdfLiteral | None:
        index = int(self.nodes.searchsorted(node))
        if index == len(self.nodes) or self.nodes[index] != node:
            return None
        return RdfLiteral(self.values[index], datatype=self.datatypes[int(self.datatype_indices[index])])


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Nodes are numbered in the order of their ids. Predicates, classes and literal facts are nodes too.

    Every edge is listed at both of its ends, ordered by the other end. Its *directed relation id* is
    `2 * predicate + 1` where it is incoming and `2 * predicate` where it is outgoing.
    """

    ids: NodeIds
    edges: RaggedArray
    directed_relation_ids: IntArray  # parallel to edges.values
    neighbours: RaggedArray  # the distinct ends of `edges`, without the node itself
    node_relations: RaggedArray  # the distinct directed relation ids of `edges`
    types: RaggedArray
    is_literal: BoolArray
    has_label: BoolArray
    degree: IntArray  # the neighbour count in the full graph, as far as it is known
    is_snapshot_boundary: BoolArray
    notability: FloatArray  # the sitelink count where the graph has them, else the degree
    annotations: Annotations
    fact_literals: FactLiterals
    search_index: SearchIndex

    def __post_init__(self) -> None:
        # Consecutive responses describe mostly the same nodes. Per-instance caches are freed with the graph.
        for method in (self.get_label, self.get_entity, self.get_relation, self.get_relations_between):
            object.__setattr__(self, method.__name__, lru_cache(LOOKUP_CACHE_SIZE)(method))

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Graph of {len(self):,} nodes and {len(self.directed_relation_ids) // 2:,} edges>"

    def get_node(self, entity: str) -> int:
        """Return the number of the node with the id or alias `entity`.

        Raises:
            UnknownEntityError: If the graph has no such node.
        """
        node = self.ids.find_index(entity)
        if node is None:
            raise UnknownEntityError(entity)
        return node

    def get_canonical_id(self, entity: str) -> str:
        """Return the id of the node for which `entity` is an alias. Any other id is returned unchanged."""
        node = self.ids.find_index(entity)
        return entity if node is None else self.ids[node]

    def get_label(self, node: int, language: str = "en") -> str:
        """Return the label in the best language. Without one, derive it from the node's contents or IRI."""
        if label := self.annotations.get_best_text(node, AnnotationRole.LABEL, language):
            return label
        if self._is_anonymous(node):
            return self._build_content_label(node, language)
        return derive_entity_label(self.ids[node])

    def get_labels(self, nodes: IntArray, language: str = "en") -> list[str]:
        labels = self.annotations.get_best_texts(nodes, AnnotationRole.LABEL, language)
        return [label or self.get_label(node, language) for node, label in zip(nodes.tolist(), labels, strict=True)]

    def get_entity(self, node: int, language: str = "en") -> Entity:
        description = self.annotations.get_best_text(node, AnnotationRole.DESCRIPTION, language)
        return Entity(
            self.ids[node],
            self.get_label(node, language),
            description or self._describe_anonymous_node(node, language),
            self._get_type_labels(node, language),
            get_thumbnail_url(self.annotations.get_best_text(node, AnnotationRole.IMAGE, language)),
            int(self.degree[node]),
        )

    def get_relation(self, directed_relation_id: int, language: str = "en") -> Relation:
        predicate, is_incoming = divmod(directed_relation_id, 2)
        label = self._get_vocabulary_label(predicate, language)
        inverse_label = self._get_inverse_label(predicate, language)
        return Relation(self.ids[predicate], label, bool(is_incoming), inverse_label)

    def get_relations_between(self, node: int, other: int) -> IntArray:
        """Return the directed relation ids of the edges between two nodes, as seen from `node`."""
        row, ends = self.edges.get_row_slice(node), self.edges.values.data
        start = bisect_left(ends, other, row.start, row.stop)
        return self.directed_relation_ids[start : bisect_right(ends, other, start, row.stop)]

    def get_literal_facts(self, node: int, language: str = "en", limit: int = 12) -> list[tuple[Relation, str]]:
        """Return the relation and formatted value of the first `limit` literal facts of `node`."""
        return [
            (self.get_relation(relation_id, language), self.get_label(fact, language))
            for relation_id, fact in self._get_sorted_edges(node, self.is_literal[self.edges[node]])[:limit]
        ]

    def get_position(self, node: int) -> tuple[float, float] | None:
        """Return the latitude and longitude of `node` in degrees, or None if it has none."""
        match = POSITION_PATTERN.fullmatch(self.annotations.get_best_text(node, AnnotationRole.POSITION, "en"))
        return (float(match[1]), float(match[2])) if match else None

    def get_literal(self, node: int, language: str = "en") -> RdfLiteral:
        """Return the literal of the fact `node` as the source gave it; of a translated fact, in the best language."""
        if literal := self.fact_literals.find_literal(node):
            return literal
        index = self.annotations.find_best_index(node, AnnotationRole.LABEL, language)
        return RdfLiteral(
            self.get_label(node, language), "" if index is None else self.annotations.get_language_tag(index)
        )

    def get_blank_node_triples(self, node: int) -> list[Triple]:
        """Return the types, annotations and outgoing edges of a blank node, and of the blank nodes nested in it.

        At most `MAX_EXPORTED_BLANK_NODES` nodes are described. The result is empty if `node` is not blank.
        """
        blank_nodes, triples = [node] * self._is_blank(node), list[Triple]()
        for blank_node in blank_nodes:  # grows as nested nodes are discovered
            subject = self.ids[blank_node]
            triples += [(subject, TYPE, self.ids[node_type]) for node_type in self.types[blank_node].tolist()]
            for role, text, tag in self.annotations.iter_annotations(blank_node):
                triples.append((subject, ANNOTATION_PREDICATES[role][0], RdfLiteral(text, tag)))
            for relation_id, end in self._get_outgoing_edges(blank_node):
                value = self.get_literal(end) if self.is_literal[end] else self.ids[end]
                triples.append((subject, self.ids[relation_id // 2], value))
                if self._is_blank(end) and end not in blank_nodes and len(blank_nodes) < MAX_EXPORTED_BLANK_NODES:
                    blank_nodes.append(end)
        return triples

    def _get_inverse_label(self, predicate: int, language: str) -> str:
        """Return the label of the one inverse that the graph declares for `predicate`, or ""."""
        iri = self.ids[predicate]
        # Wikidata describes a predicate on its property entity.
        node = self.ids.find_index(WD + iri.removeprefix(WDT)) if iri.startswith(WDT) else predicate
        if node is None or not self.degree[node]:
            return ""
        for inverse_iri, directions in INVERSE_PREDICATES.items():
            if (inverse_predicate := self.ids.find_index(inverse_iri)) is not None:
                mask = np.isin(
                    self._get_relation_ids(node), [2 * inverse_predicate + direction for direction in directions]
                )
                inverses = set(self.edges[node][mask].tolist())
                if len(inverses) == 1 and (self.has_label[inverse := inverses.pop()] or not iri.startswith(WDT)):
                    return self._get_vocabulary_label(inverse, language)
        return ""

    def _is_blank(self, node: int) -> bool:
        return self.ids[node].startswith(BLANK_PREFIX)

    def _is_anonymous(self, node: int) -> bool:
        """Return whether `node` is blank, or is an unlabelled n-ary node whose IRI is generated or only numbers it."""
        if self._is_blank(node):
            return True
        if self.has_label[node] or not (self.node_relations[node] % 2 == 0).any():
            return False
        return bool(GENERATED_IRI_PATTERN.search(self.ids[node].lower())) or self._is_numbered_relationship(node)

    def _is_numbered_relationship(self, node: int) -> bool:
        """Return whether `node` is like `:marriage_12 a :Marriage`, with several values and at most one parent."""
        name = "".join(tokenize_text(self.ids[node]))
        if not name[-1:].isdecimal() or not len(self.types[node]) or not 2 <= self.degree[node] <= MAX_BLANK_NODE_FACTS:
            return False
        type_names = ("".join(tokenize_text(derive_entity_label(self.ids[t]))) for t in self.types[node].tolist())
        is_named_by_type = name.rstrip("0123456789").endswith(tuple(filter(None, type_names)))
        incoming_count = np.count_nonzero(self._get_relation_ids(node) % 2)
        return is_named_by_type and bool(incoming_count <= 1 < self.degree[node] - incoming_count)

    def _build_content_label(self, node: int, language: str) -> str:
        """Name `node` by its type and first values, or else by the edge that leads to it."""
        type_label = next(iter(self._get_type_labels(node, language)), "")
        if values := self._collect_value_labels(node, language, CONTENT_LABEL_DEPTH):
            is_numbered = not self._is_blank(node) and self._is_numbered_relationship(node)
            prefix = derive_entity_label(self.ids[node]) if is_numbered else type_label
            return f"{prefix}: " * bool(prefix) + ", ".join(values)
        for relation_id, parent in self._get_sorted_edges(node, self._get_relation_ids(node) % 2 == 1)[:1]:
            name = type_label or self.get_relation(relation_id, language).label
            is_parent_named = self.has_label[parent] or not self._is_anonymous(parent)
            return f"{name} of {self.get_label(parent, language)}" if is_parent_named else name
        return type_label or "blank node"

    def _collect_value_labels(self, node: int, language: str, depth: int) -> list[str]:
        edges = self._get_outgoing_edges(node)[:MAX_BLANK_NODE_FACTS]
        # A reified statement reads in the order subject, predicate, object, which is the reverse of their ids.
        statement_edges = [edge for edge in reversed(edges) if self.ids[edge[0] // 2].startswith(RDF)]
        ends = [end for _, end in statement_edges or edges]
        labels = [
            _truncate_value(self.get_label(end, language))
            for end in ends
            if not self._is_anonymous(end) or self.has_label[end]
        ]
        if not labels and depth > 1:
            labels = [label for end in ends for label in self._collect_value_labels(end, language, depth - 1)]
        return list(dict.fromkeys(labels))[:CONTENT_LABEL_VALUE_COUNT]

    def _describe_anonymous_node(self, node: int, language: str) -> str:
        edges = self._get_outgoing_edges(node)[:MAX_BLANK_NODE_FACTS] if self._is_anonymous(node) else []
        return "; ".join(
            f"{self.get_relation(relation_id, language).label}: {self.get_label(end, language)}"
            for relation_id, end in edges
        )

    def _get_relation_ids(self, node: int) -> IntArray:
        return self.directed_relation_ids[self.edges.get_row_slice(node)]

    def _get_outgoing_edges(self, node: int) -> list[tuple[int, int]]:
        return self._get_sorted_edges(node, self._get_relation_ids(node) % 2 == 0)

    def _get_sorted_edges(self, node: int, mask: BoolArray) -> list[tuple[int, int]]:
        """Return (directed relation id, other end) for the edges of `node` that `mask` selects."""
        return sorted(zip(self._get_relation_ids(node)[mask].tolist(), self.edges[node][mask].tolist(), strict=True))

    def _get_vocabulary_label(self, node: int, language: str) -> str:
        label = self.annotations.get_best_text(node, AnnotationRole.LABEL, language)
        return label or derive_vocabulary_label(self.ids[node])

    def _get_type_labels(self, node: int, language: str) -> tuple[str, ...]:
        named_types = (node_type for node_type in self.types[node].tolist() if not self._is_blank(node_type))
        return tuple(dict.fromkeys(self._get_vocabulary_label(node_type, language) for node_type in named_types))


def _truncate_value(label: str) -> str:
    return label[:CONTENT_LABEL_VALUE_LENGTH] + "…" * (len(label) > CONTENT_LABEL_VALUE_LENGTH)

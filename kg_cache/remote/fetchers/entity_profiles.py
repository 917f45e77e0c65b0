"""Entity profiles: what the page shows of an entity, and the edges by which the ranker compares entities.

A profile takes three sequential queries, whatever the number of entities: summaries, edges, and the labels of
whatever those mention.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from kg_cache.graph.builder import build_graph
from kg_cache.graph.model import Entity, Graph
from kg_cache.rdf.namespaces import DEGREE, LABEL, NOTABILITY, SITELINKS, WDT, XSD
from kg_cache.rdf.terms import RdfLiteral, Triple, is_iri
from kg_cache.remote.dialects import PAGE_LENGTH
from kg_cache.remote.fetchers.facet_store import FacetReader, FacetRequests, FacetTriples
from kg_cache.remote.sparql.blank_nodes import is_blank_node
from kg_cache.remote.sparql.facets import (
    EDGE_COUNT,
    IDENTIFIER_COUNT,
    OUTGOING_COUNT,
    STATEMENT_COUNT,
    Facet,
    NotabilitySource,
)
from kg_cache.remote.sparql.syntax import parse_count

# An entity's edges in one direction are fetched all or not at all, so that no arbitrary subset shapes a similarity.
MAX_OUTGOING_EDGES = 800
MAX_INCOMING_EDGES = 150
ASSUMED_OUTGOING_EDGES = 40
# Beyond this many statements, about half are past values, which are no direct claims.
MAX_CURRENT_STATEMENTS = 100
MAX_EXTRA_LABELS = 1500
MAX_STATEMENT_PROPERTIES = 50
# In kilobytes, page lengths have about the range of sitelink counts.
PAGE_LENGTH_UNIT = 1000
COUNT_PREDICATES = {SITELINKS, PAGE_LENGTH, STATEMENT_COUNT, IDENTIFIER_COUNT, DEGREE, EDGE_COUNT, OUTGOING_COUNT}
DIRECT_CLAIM_PATTERN = re.compile(re.escape(WDT) + "P[0-9]+")


@dataclass(frozen=True)
class EntityCounts:
    notability: int
    degree: int
    outgoing_count: int
    incoming_count: int | None  # None if it was not counted

    @classmethod
    def from_triples(cls, triples: Iterable[Triple]) -> "EntityCounts":
        counts = {predicate: parse_count(value) for _, predicate, value in triples if predicate in COUNT_PREDICATES}
        if DEGREE in counts:
            outgoing_count = counts.get(OUTGOING_COUNT, 0)
            return cls(counts[DEGREE], counts[DEGREE], outgoing_count, counts.get(EDGE_COUNT, 0) - outgoing_count)
        claim_count = max(counts.get(STATEMENT_COUNT, 0) - counts.get(IDENTIFIER_COUNT, 0), 0)
        notability = counts.get(SITELINKS, counts.get(PAGE_LENGTH, 0))
        outgoing_count = min(claim_count, (claim_count + MAX_CURRENT_STATEMENTS) // 2)
        return cls(notability, claim_count, outgoing_count or ASSUMED_OUTGOING_EDGES, None)


@dataclass
class ProfileBuilder:
    """Collects the profiles of one set of entities. Call the `load_` methods in order, then `get_triples`."""

    reader: FacetReader
    redirects: dict[str, str] = field(default_factory=dict)
    summaries: dict[str, list[Triple]] = field(default_factory=dict)
    linked_entities: set[str] = field(default_factory=set)  # those whose outgoing edges are loaded
    _counts: dict[str, EntityCounts] = field(default_factory=dict)
    _fully_linked_entities: set[str] = field(default_factory=set)
    _edges: list[Triple] = field(default_factory=list)
    _annotations: list[Triple] = field(default_factory=list)

    def add_edges(self, edges: Iterable[Triple]) -> None:
        self._edges += edges

    def mark_linked(self, entity: str, is_complete: bool) -> None:
        """Record that `add_edges` has supplied the edges of `entity`: all of them if `is_complete`."""
        self.linked_entities.add(entity)
        if is_complete:
            self._fully_linked_entities.add(entity)

    def load_summaries(self, entities: Collection[str], extra_requests: FacetRequests | None = None) -> FacetTriples:
        """Load the summaries of `entities` and of their redirect targets. Return the results of `extra_requests`."""
        results = self._read_summaries(entities, extra_requests or {})
        if targets := sorted(set(self.redirects.values()) - self.summaries.keys()):
            self._read_summaries(targets, {})
        return results

    def load_edges(self, max_edge_count: int) -> None:
        """Load the edges of the most notable entities, up to about `max_edge_count`, and any missing labels."""
        catalog, requests = self.reader.catalog, defaultdict[Facet, list[str]](list)
        entities = sorted(
            self._counts.keys() - self.linked_entities, key=lambda id_: (-self._counts[id_].notability, id_)
        )
        for entity in entities:
            counts = self._counts[entity]
            edge_counts = {
                catalog.outgoing: counts.outgoing_count if counts.outgoing_count <= MAX_OUTGOING_EDGES else None,
                catalog.incoming: counts.incoming_count if (counts.incoming_count or 0) <= MAX_INCOMING_EDGES else None,
            }
            if (edge_count := sum(filter(None, edge_counts.values()))) <= max_edge_count:
                max_edge_count -= edge_count
                for facet in (facet for facet, count in edge_counts.items() if count is not None):
                    requests[facet].append(entity)
        requests[catalog.fallback_label] = self._list_unlabelled_entities()
        results = self.reader.read_facets(requests)
        self.linked_entities |= results[catalog.outgoing].keys()
        self._fully_linked_entities |= results[catalog.outgoing].keys() & results[catalog.incoming].keys()
        self._edges += flatten_triples(results[catalog.outgoing], results[catalog.incoming])
        self._annotations += (
            (entity, LABEL, RdfLiteral(label.value, "und"))
            for entity, _, label in flatten_triples(results[catalog.fallback_label])
            if isinstance(label, RdfLiteral)
        )

    def retain_edges(self, nodes: Container[str | RdfLiteral]) -> None:
        """Drop the edges that lead to an IRI outside `nodes`."""
        self._edges = [edge for edge in self._edges if all(end in nodes or _is_local(end) for end in edge[::2])]
        self._fully_linked_entities.clear()

    def load_labels(self) -> None:
        """Load the labels of predicates, types and the most shared edge ends, and the units and date precisions."""
        catalog, dialect = self.reader.catalog, self.reader.catalog.dialect
        summary_triples = flatten_triples(self.summaries)
        types = {str(value) for _, predicate, value in summary_triples if predicate in dialect.type_predicates}
        end_counts = Counter(node for edge in dict.fromkeys(self._edges) for node in edge[::2] if isinstance(node, str))
        ends = [node for node in end_counts.keys() - self.summaries.keys() if node.startswith(dialect.entity_namespace)]
        ends.sort(key=lambda node: (-end_counts[node], node))
        predicates = sorted({predicate for _, predicate, _ in self._edges})
        requests = {catalog.label: sorted(types - self.summaries.keys()) + ends[:MAX_EXTRA_LABELS]}
        requests[catalog.predicate] = requests.get(catalog.predicate, []) + predicates
        if dialect.may_be_wikibase:
            requests |= self._list_statement_requests()
        self._annotations += flatten_triples(*self.reader.read_facets(requests).values())

    def get_counted_degree(self, entity: str) -> int:
        """Return the exact neighbour count of `entity`, or 0 if it was not counted."""
        counts = self._counts.get(entity)
        return counts.degree if counts and counts.incoming_count is not None else 0

    def get_triples(self) -> list[Triple]:
        """Return everything loaded, with redirects resolved and counts in the form that `build_graph` reads."""
        redirects = self.redirects
        triples = [(subject, predicate, redirects.get(str(value), value)) for subject, predicate, value in self._edges]
        triples += self._annotations
        for entity, counts in self._counts.items():
            triples += convert_counts(self.summaries[entity])
            if counts.degree and entity not in self._fully_linked_entities:
                triples.append((entity, DEGREE, RdfLiteral(str(counts.degree))))
        return list(dict.fromkeys(triples))

    def build_graph(self) -> Graph:
        return build_graph(self.get_triples(), self.reader.catalog.dialect.label_property)

    def _read_summaries(self, entities: Collection[str], extra_requests: FacetRequests) -> FacetTriples:
        catalog = self.reader.catalog
        is_counted = catalog.notability_source == NotabilitySource.DEGREE
        requests = {catalog.summary: entities, **({catalog.degree: entities} if is_counted else {}), **extra_requests}
        results = self.reader.read_facets(requests)
        for entity, triples in results[catalog.summary].items():
            targets = (value for _, predicate, value in triples if predicate == catalog.dialect.redirect_predicate)
            if target := next(filter(is_iri, targets), None):
                self.redirects[entity] = str(target)
                continue
            self.summaries[entity] = triples
            self._counts[entity] = EntityCounts.from_triples([*triples, *results[catalog.degree].get(entity, ())])
        return results

    def _list_unlabelled_entities(self) -> list[str]:
        label_predicates = self.reader.catalog.dialect.label_predicates
        return [
            entity
            for entity, triples in self.summaries.items()
            if not any(predicate in label_predicates for _, predicate, _ in triples)
        ]

    def _list_statement_requests(self) -> dict[Facet, list[str]]:
        """Request the value nodes of the properties that have dates or quantities, in order of first use."""
        subjects: dict[tuple[str, bool], dict[str, None]] = defaultdict(dict)
        for subject, predicate, value in self._edges:
            if isinstance(value, RdfLiteral) and DIRECT_CLAIM_PATTERN.fullmatch(predicate):
                is_quantity = value.datatype in (XSD + "decimal", XSD + "double", XSD + "int", XSD + "integer")
                if is_quantity or value.datatype == XSD + "dateTime":
                    subjects[predicate, is_quantity][subject] = None
        build_facet = self.reader.catalog.build_statement_facet
        return {build_facet(*key): list(subjects[key]) for key in list(subjects)[:MAX_STATEMENT_PROPERTIES]}


def load_entities(reader: FacetReader, ids: Collection[str], language: str) -> list[tuple[Entity, float]]:
    """Return those of `ids` that exist, after redirects and in order, each with its notability."""
    profiles = ProfileBuilder(reader)
    profiles.load_summaries(ids)
    profiles.load_edges(max_edge_count=-1)
    profiles.load_labels()
    graph = profiles.build_graph()
    nodes = dict.fromkeys(graph.ids.find_index(profiles.redirects.get(entity, entity)) for entity in ids)
    return [(graph.get_entity(node, language), float(graph.notability[node])) for node in nodes if node is not None]


def _is_local(term: str | RdfLiteral) -> bool:
    """Return whether `term` exists only as part of an entity's description: a literal or a blank node."""
    return isinstance(term, RdfLiteral) or is_blank_node(term)


def convert_counts(triples: Iterable[Triple]) -> Iterator[Triple]:
    """Yield `triples` with page lengths converted to notability, and without the counts that `build_graph` ignores."""
    for subject, predicate, value in triples:
        if predicate == PAGE_LENGTH:
            yield subject, NOTABILITY, RdfLiteral(str(parse_count(value) // PAGE_LENGTH_UNIT))
        elif predicate not in (STATEMENT_COUNT, IDENTIFIER_COUNT):
            yield subject, predicate, value


def flatten_triples(*mappings: Mapping[str, list[Triple]]) -> list[Triple]:
    return [triple for mapping in mappings for triples in mapping.values() for triple in triples]

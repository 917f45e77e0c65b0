"""The overview of an endpoint, in three queries that each read a bounded number of triples."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from kg_cache.graph.builder import build_graph
from kg_cache.graph.model import Entity, Graph
from kg_cache.graph.overview import LINKED_CLASS_COUNT, ClassLink, GraphOverview, TermUsage
from kg_cache.rdf.formatting import derive_entity_label, derive_vocabulary_label
from kg_cache.rdf.namespaces import IGNORED_TYPE_PREFIXES
from kg_cache.rdf.terms import is_iri, serialize_term
from kg_cache.remote.cache.disk_cache import DiskCache
from kg_cache.remote.dialects import Dialect
from kg_cache.remote.fetchers.entity_profiles import flatten_triples
from kg_cache.remote.fetchers.facet_store import FacetStore
from kg_cache.remote.http.client import ServiceConnection, SparqlClient
from kg_cache.remote.sparql.syntax import (
    Row,
    build_indexed_union,
    build_query,
    build_subquery,
    group_rows_by_branch,
    parse_count,
)

MAX_SCANNED_TRIPLES = 200_000  # for each count
MAX_GROUP_COUNT = 600  # rows of each count
MAX_CLASS_COUNT = 100
MAX_PREDICATE_COUNT = 300
CLASS_SAMPLE_SIZE = 50  # members of each class whose links are read
MAX_LINK_ROWS = 1900
# Virtuoso keeps its own configuration in the default graph.
ENGINE_NAMESPACE = "http://www.openlinksw.com/"


@dataclass(frozen=True)
class _TermCount:
    iri: str
    count: int
    sample: str  # empty if the endpoint's sample is a blank node
    type_predicate: str = ""  # of a class


class OverviewFetcher:
    def __init__(
        self, connection: ServiceConnection, client: SparqlClient, dialect: Dialect, facet_store: FacetStore
    ) -> None:
        self._client, self._dialect, self._facet_store = client, dialect, facet_store
        self._cache: DiskCache[GraphOverview] = connection.create_cache("overviews", GraphOverview)

    def load_overview(self, language: str) -> GraphOverview:
        """Raises `ServiceError` if the endpoint fails, or times out on the counts."""
        key = self._dialect.get_language_tags(language)[0]
        if overview := self._cache.get_current_record(key):
            return overview
        classes, predicates, is_partial = self._fetch_counts()
        link_counts = self._fetch_link_counts(classes[:LINKED_CLASS_COUNT])
        # An offline reader skips the notability probe, which labels do not need.
        reader = self._facet_store.create_reader(language, is_online=False)
        reader.is_online = True
        labelled = {*(term.iri for term in classes), *(term.sample for term in (*classes, *predicates))} - {""}
        predicate_iris = {*(term.iri for term in predicates), *(iri for pair in link_counts.values() for iri in pair)}
        requests = {reader.catalog.label: sorted(labelled)}
        requests[reader.catalog.predicate] = requests.get(reader.catalog.predicate, []) + sorted(predicate_iris)
        graph = build_graph(flatten_triples(*reader.read_facets(requests).values()), self._dialect.label_property)
        links = [
            ClassLink(source, _get_term_label(graph, counts.most_common(1)[0][0], language), target, counts.total())
            for (source, target), counts in sorted(link_counts.items(), key=lambda item: -item[1].total())
        ]
        notice = f"Links between classes are counted on {CLASS_SAMPLE_SIZE} members of each class."
        if is_partial:
            scope = f"the first {MAX_SCANNED_TRIPLES:,} statements that {self._client.title} returns"
            notice = f"Counts cover only {scope}, which need not be typical. {notice}"
        usages = ([_describe_term(graph, term, language) for term in terms] for terms in (classes, predicates))
        overview = GraphOverview(next(usages), next(usages), links, notice)
        self._cache.put_records({key: overview})
        return overview

    def _fetch_counts(self) -> tuple[list[_TermCount], list[_TermCount], bool]:
        """Return the classes and the predicates, the most frequent first, and whether a scan reached its limit."""
        dialect = self._dialect
        patterns = [*(f"?s <{predicate}> ?term" for predicate in dialect.type_predicates), "?s ?term ?o"]
        scans = [build_subquery("?s ?term", pattern, f"LIMIT {MAX_SCANNED_TRIPLES}") for pattern in patterns]
        columns = "?term (COUNT(*) AS ?count) (SAMPLE(?s) AS ?sample)"
        modifiers = f"GROUP BY ?term ORDER BY DESC(?count) LIMIT {MAX_GROUP_COUNT}"
        body = build_indexed_union(build_subquery(columns, scan, modifiers) for scan in scans)
        groups = group_rows_by_branch(self._client.select(build_query("*", body)), len(scans))
        is_partial = any(
            len(rows) == MAX_GROUP_COUNT or sum(parse_count(row.get("count")) for row in rows) >= MAX_SCANNED_TRIPLES
            for rows in groups
        )
        classes = [
            term
            for predicate, rows in zip(dialect.type_predicates, groups, strict=False)
            for term in _parse_counts(rows, predicate)
            if term.iri.startswith(dialect.type_namespace) and not term.iri.startswith(IGNORED_TYPE_PREFIXES)
        ]
        classes = list({term.iri: term for term in sorted(classes, key=lambda term: term.count)}.values())
        predicates = [term for term in _parse_counts(groups[-1]) if dialect.is_edge_predicate(term.iri)]
        for terms in (classes, predicates):
            terms.sort(key=lambda term: (-term.count, term.iri))
        return classes[:MAX_CLASS_COUNT], predicates[:MAX_PREDICATE_COUNT], is_partial

    def _fetch_link_counts(self, classes: Sequence[_TermCount]) -> dict[tuple[str, str], Counter[str]]:
        """Return the count of each predicate by source and target class. It is empty if the query times out."""
        link_counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        if not classes:
            return link_counts
        members = build_indexed_union(
            build_subquery("?s", f"?s <{term.type_predicate}> {serialize_term(term.iri)}", f"LIMIT {CLASS_SAMPLE_SIZE}")
            for term in classes
        )
        edges = f"{build_subquery('?branch ?s', members)} OPTIONAL {{ ?s ?p ?o }} FILTER(isIRI(?o))"
        targets = ", ".join(serialize_term(term.iri) for term in classes)
        body = (
            f"{build_subquery('?branch ?p ?o', edges)} OPTIONAL {{ ?o <{classes[0].type_predicate}> ?target }} "
            f"FILTER(?target IN ({targets}))"
        )
        modifiers = f"GROUP BY ?branch ?p ?target LIMIT {MAX_LINK_ROWS}"
        rows = self._client.try_select(build_query("?branch ?p ?target (COUNT(*) AS ?count)", body, modifiers)) or []
        for term, class_rows in zip(classes, group_rows_by_branch(rows, len(classes)), strict=True):
            for row in class_rows:
                if self._dialect.is_edge_predicate(str(row["p"])):
                    link_counts[term.iri, str(row["target"])][str(row["p"])] = parse_count(row["count"])
        return link_counts


def _parse_counts(rows: Sequence[Row], type_predicate: str = "") -> list[_TermCount]:
    return [
        _TermCount(str(row["term"]), parse_count(row["count"]), str(sample) * is_iri(sample), type_predicate)
        for row in rows
        if is_iri(row.get("term", "")) and (sample := row.get("sample"))
        if not (str(row["term"]).startswith(ENGINE_NAMESPACE) or str(sample).startswith(ENGINE_NAMESPACE))
    ]


def _describe_term(graph: Graph, term: _TermCount, language: str) -> TermUsage:
    node = graph.ids.find_index(term.sample)
    label = derive_entity_label(term.sample) if node is None else graph.get_label(node, language)
    samples = (Entity(term.sample, label),) if term.sample else ()
    return TermUsage(term.iri, _get_term_label(graph, term.iri, language), term.count, samples)


def _get_term_label(graph: Graph, iri: str, language: str) -> str:
    node = graph.ids.find_index(iri)
    return derive_vocabulary_label(iri) if node is None else graph.get_relation(2 * node, language).label

"""`GraphQueries` on a SPARQL endpoint."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from threading import Lock
from typing import Any

from cachetools import TTLCache, cachedmethod

from kg_cache.graph.builder import build_graph
from kg_cache.graph.model import Graph
from kg_cache.graph.overview import GraphOverview
from kg_cache.graph.queries import GraphQueries, PartialGraph
from kg_cache.rdf.namespaces import DEGREE, LABEL, NOTABILITY, SITELINKS
from kg_cache.rdf.terms import RdfLiteral, Triple, is_iri, serialize_term
from kg_cache.remote.dialects import Dialect
from kg_cache.remote.fetchers.edges import PREFETCH_BATCH_SIZE
from kg_cache.remote.fetchers.entity_profiles import ProfileBuilder, convert_counts, flatten_triples
from kg_cache.remote.fetchers.overview import OverviewFetcher
from kg_cache.remote.http.client import ServiceConnection, SparqlClient
from kg_cache.remote.neighbourhoods import NeighbourhoodLoader
from kg_cache.remote.records import EntityEdges
from kg_cache.remote.sparql.conditions import build_edge_test, build_language_test
from kg_cache.remote.sparql.syntax import (
    build_edge_pattern,
    build_filter,
    build_indexed_union,
    build_prefix_test,
    build_query,
    build_subquery,
    build_values,
    group_rows_by_branch,
    parse_count,
)

MAX_GRAPHS_IN_MEMORY = 64
GRAPH_TTL_SECONDS = 300
MAX_SUMMARIZED_NEIGHBOURS = 200
MAX_BRIDGE_NEIGHBOURS = 80
MAX_LINK_TESTS = 800  # entities that are tested for an edge to one hub
MAX_RELATION_EDGES = 800
MAX_SIBLING_GROUPS = 28
MAX_SIBLING_GROUP_SIZE = 200  # a larger group tells little, and its first rows are arbitrary
MAX_SIBLINGS = 60

SiblingGroup = tuple[str, bool, str]  # a predicate, whether it points at the members, and their shared neighbour


def _cache_graph(name: str) -> Callable[[Any], Any]:
    """Memoize a method: each sort, page or selection in a view asks for the same graph again."""

    def build_key(_self: object, *arguments: object, **options: object) -> object:
        return name, repr(arguments), repr(options)

    return cachedmethod(attrgetter("_graphs"), key=build_key, lock=attrgetter("_lock"))


class RemoteQueries(GraphQueries):
    def __init__(
        self, connection: ServiceConnection, client: SparqlClient, dialect: Dialect, loader: NeighbourhoodLoader
    ) -> None:
        self._client, self._dialect, self._loader = client, dialect, loader
        self._overview_fetcher = OverviewFetcher(connection, client, dialect, loader.facet_store)
        self._graphs: TTLCache[object, object] = TTLCache(MAX_GRAPHS_IN_MEMORY, GRAPH_TTL_SECONDS)
        self._lock = Lock()

    @_cache_graph("facts")
    def get_fact_graph(self, entities: Sequence[str], language: str) -> PartialGraph:
        profiles = self._create_profiles(language)
        outgoing = profiles.reader.catalog.outgoing
        profiles.add_edges(flatten_triples(profiles.load_summaries(entities, {outgoing: entities})[outgoing]))
        profiles.load_labels()
        return PartialGraph(profiles.build_graph(), self._describe_failure(profiles))

    @_cache_graph("links")
    def get_link_graph(self, entities: Sequence[str], language: str, with_bridges: bool = False) -> PartialGraph:
        records = self._load_edges(entities, language)
        profiles = self._create_profiles(language, records.values())
        catalog, targets = profiles.reader.catalog, [record.entity for record in records.values()]
        notabilities = _get_notabilities(records.values())
        neighbour_lists = [
            sorted(_get_neighbours(record), key=lambda node: (notabilities.get(node, 0), node))
            for record in records.values()
        ]
        counts = Counter(node for neighbours in neighbour_lists for node in neighbours)
        shared = [node for node, count in counts.items() if count > 1][:MAX_SUMMARIZED_NEIGHBOURS]
        bridge_count = MAX_BRIDGE_NEIGHBOURS // max(len(records), 1) if with_bridges else 0
        bridges = [node for neighbours in neighbour_lists for node in _take_evenly(neighbours, bridge_count)]
        requests = {catalog.outgoing: [*targets, *bridges]}
        hubs = [record for record in records.values() if record.truncated_directions]
        for hub in hubs:
            others = (node for record in records.values() if record is not hub for node in _get_neighbours(record))
            requests[catalog.build_links_facet(hub.entity)] = [*targets, *sorted(set(others))][:MAX_LINK_TESTS]
        results = profiles.load_summaries([*targets, *shared, *bridges], requests)
        profiles.add_edges(flatten_triples(*(results[facet] for facet in requests)))
        profiles.load_labels()
        profiles.add_edges(edge for record in records.values() for edge in record.outgoing + record.incoming)
        triples = [*profiles.get_triples(), *_list_annotations(records.values())]
        notice = f"Only a sample of the links to the best-known of these was read from {self._client.title}."
        return PartialGraph(self._build_graph(triples, records), notice if hubs else self._describe_failure(profiles))

    @_cache_graph("siblings")
    def get_sibling_graph(self, entities: Sequence[str], language: str) -> Graph:
        # Beyond one request's worth of entities, only those in the cache take part.
        cached = self._loader.edge_fetcher.get_cached_edges(entities, language)
        records = {record.entity: record for record in cached}
        uncached = [entity for entity in entities if entity not in records]
        records |= self._load_edges(uncached[:PREFETCH_BATCH_SIZE], language)
        members_by_group = self._fetch_sibling_groups(list(records.values()))
        weights = Counter[str]()
        for members in members_by_group.values():
            weights.update(dict.fromkeys(members, MAX_SIBLING_GROUP_SIZE // len(members) + 10))
        kept = {record.entity for record in records.values()}
        kept.update(sorted(weights.keys() - kept, key=lambda node: (-weights[node], node))[:MAX_SIBLINGS])
        profiles = self._create_profiles(language)
        profiles.load_summaries(sorted(kept))
        triples = [*profiles.get_triples(), *_list_annotations(records.values())]
        for (predicate, incoming, shared), members in members_by_group.items():
            triples += (_build_edge(member, predicate, shared, incoming) for member in members if member in kept)
            triples.append((shared, DEGREE, RdfLiteral(str(len(members)))))
        return self._build_graph(triples, records)

    @_cache_graph("relation")
    def get_relation_graph(self, entities: Sequence[str], relation: str, incoming: bool, language: str) -> PartialGraph:
        iris, edges = list(filter(is_iri, entities)), list[Triple]()
        if iris and is_iri(relation):
            pattern = build_edge_pattern("?of", serialize_term(relation), "?n", incoming)
            body = f"{build_values('?of', iris)} {pattern} {self._build_neighbour_filter()}"
            rows = self._client.select(build_query("DISTINCT ?of ?n", body, f"LIMIT {MAX_RELATION_EDGES}"))
            edges = [_build_edge(str(row["of"]), relation, str(row["n"]), incoming) for row in rows]
        profiles = self._create_profiles(language)
        profiles.add_edges(edges)
        profiles.load_summaries(sorted({str(edge[0 if incoming else 2]) for edge in edges}))
        notice = f"A step read only the first {MAX_RELATION_EDGES} links." if len(edges) == MAX_RELATION_EDGES else ""
        return PartialGraph(profiles.build_graph(), notice)

    def get_unsampled_graph(self, core: str, language: str) -> PartialGraph:
        target = self._loader.edge_fetcher.load_edges(core, language, accept_expired=True).record
        term, row_limit = serialize_term(target.entity), self._client.config.max_rows - 1
        is_edge = build_edge_test(self._dialect, "?p", is_exhaustive=False)
        language_test = build_language_test(self._dialect, "?label", self._dialect.get_language_tags(language)[:1])
        label = f"OPTIONAL {{ ?n <{self._dialect.label_predicates[0]}> ?label {build_filter(language_test)} }}"
        triples, is_truncated = _list_annotations([target]), False
        for incoming in target.truncated_directions:
            pattern = f"{build_edge_pattern(term, '?p', '?n', incoming)} {self._build_neighbour_filter(is_edge)}"
            body = f"{build_subquery('?p ?n', pattern, f'LIMIT {row_limit}')} {label}"
            rows = self._client.select_within_row_limit("?p ?n ?label", body, allow_truncation=True)
            is_truncated |= len(rows) >= row_limit
            triples += (_build_edge(target.entity, str(row["p"]), str(row["n"]), incoming) for row in rows)
            triples += ((str(row["n"]), LABEL, row["label"]) for row in rows if "label" in row)
        notice = f"{self._client.title} returns {row_limit:,} rows at most; use Copy as SPARQL to get the rest."
        return PartialGraph(self._build_graph(triples, {core: target}), notice if is_truncated else "")

    def get_overview(self, language: str) -> GraphOverview:
        return self._overview_fetcher.load_overview(language)

    def _create_profiles(self, language: str, records: Iterable[EntityEdges] = ()) -> ProfileBuilder:
        redirects = {entity: target for record in records for entity, target in record.redirects.items()}
        return ProfileBuilder(self._loader.facet_store.create_reader(language), redirects)

    def _load_edges(self, entities: Sequence[str], language: str) -> dict[str, EntityEdges]:
        fetcher, iris = self._loader.edge_fetcher, list(filter(is_iri, entities))
        fetcher.prefetch_edges(iris, language)
        return {iri: fetcher.load_edges(iri, language, accept_expired=True).record for iri in iris}

    def _fetch_sibling_groups(self, records: Sequence[EntityEdges]) -> dict[SiblingGroup, list[str]]:
        """Return the members of the groups that most `records` belong to, without the groups that are too large."""
        counts = Counter[SiblingGroup]()
        for record in records:
            counts.update((predicate, False, str(value)) for _, predicate, value in record.outgoing)
            counts.update((predicate, True, subject) for subject, predicate, _ in record.incoming)
        notabilities = _get_notabilities(records)
        groups = [group for group in counts if is_iri(group[0]) and is_iri(group[2])]
        groups.sort(key=lambda group: (-counts[group], group[1], notabilities.get(group[2], 0), group))
        if not (groups := groups[:MAX_SIBLING_GROUPS]):
            return {}
        branches = (
            build_subquery(
                "?n",
                build_edge_pattern("?n", serialize_term(predicate), serialize_term(shared), incoming),
                f"LIMIT {MAX_SIBLING_GROUP_SIZE + 1}",
            )
            for predicate, incoming, shared in groups
        )
        rows = self._client.select_within_row_limit("?branch ?n", build_indexed_union(branches), allow_truncation=True)
        return {
            group: members
            for group, group_rows in zip(groups, group_rows_by_branch(rows, len(groups)), strict=True)
            if len(group_rows) <= MAX_SIBLING_GROUP_SIZE
            and (members := [str(row["n"]) for row in group_rows if is_iri(row["n"])])
        }

    def _build_neighbour_filter(self, condition: str = "") -> str:
        return build_filter(condition, "isIRI(?n)", build_prefix_test("?n", self._dialect.entity_namespace))

    def _build_graph(self, triples: Iterable[Triple], records: dict[str, EntityEdges]) -> Graph:
        """Give the target of each redirect the id that was requested."""
        ids: dict[object, str] = {record.entity: entity for entity, record in records.items()}
        renamed = (
            (ids.get(subject, subject), predicate, ids.get(value, value)) for subject, predicate, value in triples
        )
        return build_graph(renamed, self._dialect.label_property)

    def _describe_failure(self, profiles: ProfileBuilder) -> str:
        return f"Some facts are missing: {self._client.title} timed out on a query." * profiles.reader.has_failed


def _build_edge(entity: str, predicate: str, neighbour: str, incoming: bool) -> Triple:
    return (neighbour, predicate, entity) if incoming else (entity, predicate, neighbour)


def _get_neighbours(record: EntityEdges) -> set[str]:
    return {str(node) for edge in record.outgoing + record.incoming for node in edge[::2]} - {record.entity}


def _list_annotations(records: Iterable[EntityEdges]) -> list[Triple]:
    return list(convert_counts(flatten_triples(*(record.annotations for record in records))))


def _get_notabilities(records: Iterable[EntityEdges]) -> dict[str, int]:
    return {
        subject: parse_count(value)
        for subject, predicate, value in _list_annotations(records)
        if predicate in (SITELINKS, NOTABILITY)
    }


def _take_evenly(items: Sequence[str], count: int) -> Sequence[str]:
    """Return up to `count` of `items`, at even intervals."""
    return items if len(items) <= count else [items[index * len(items) // count] for index in range(count)]

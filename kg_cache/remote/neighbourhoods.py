"""Load the triples of a core's graph: the first stage, the refinement, and the session's other entities."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from kg_cache.rdf.namespaces import DEGREE
from kg_cache.rdf.terms import RdfLiteral, Triple
from kg_cache.remote.cache.disk_cache import CacheEntry, DiskCache
from kg_cache.remote.dialects import Dialect
from kg_cache.remote.fetchers.edges import EdgeFetcher
from kg_cache.remote.fetchers.entity_profiles import ProfileBuilder, convert_counts, flatten_triples
from kg_cache.remote.fetchers.facet_store import FacetReader, FacetStore
from kg_cache.remote.fetchers.hub_sampling import HubSample, HubSampler
from kg_cache.remote.fetchers.wikipedia import WikipediaFetcher
from kg_cache.remote.http.client import FAILURE_CACHE_TTL_SECONDS, ServiceConnection, SparqlClient
from kg_cache.remote.priority import Priority, use_priority
from kg_cache.remote.records import EntityEdges, NeighbourhoodRecord
from kg_cache.remote.single_flight import SingleFlight
from kg_cache.remote.sparql.blank_nodes import get_anchor, is_blank_node
from kg_cache.remote.threads import start_daemon_thread

# With fewer outgoing edges, a hub's first list also draws on the arbitrary incoming ones.
MIN_FIRST_STAGE_EDGES = 10
# How many edges of the core's neighbours, and of the session's other entities, the ranker gets.
MAX_NEIGHBOUR_EDGES = 8000
MAX_SESSION_EDGES = 12_000
MAX_REFINEMENT_SECONDS = 300


class NeighbourhoodLoader:
    def __init__(self, connection: ServiceConnection, client: SparqlClient, dialect: Dialect) -> None:
        self._client, self._dialect = client, dialect
        self.edge_fetcher = EdgeFetcher(connection, client, dialect)
        self.facet_store = FacetStore(connection, client, dialect)
        self.wikipedia = WikipediaFetcher(connection, self.facet_store)
        self._cache: DiskCache[NeighbourhoodRecord] = connection.create_cache("neighbourhoods", NeighbourhoodRecord)
        self._single_flight = SingleFlight(client.title, MAX_REFINEMENT_SECONDS)

    def get_cached_refined(self, core: str, language: str) -> CacheEntry[NeighbourhoodRecord] | None:
        return self._cache.get_entry(self._get_key(core, language))

    def load_first_stage(self, core: str, language: str) -> CacheEntry[NeighbourhoodRecord]:
        """Return the record from the first query alone, which takes one request unless it is cached."""
        entry = self.edge_fetcher.load_edges(core, language, accept_expired=True)
        first, edges = entry.record, entry.record.outgoing
        if True not in first.truncated_directions or len(edges) < MIN_FIRST_STAGE_EDGES:
            edges = edges + first.incoming
        # The label of a redirect's target is not known yet.
        edges = [edge for edge in edges if edge[2] not in first.redirects]
        record = NeighbourhoodRecord(first.entity, _annotate_edges(first, edges), is_refined=False)
        if first.truncated_directions:
            neighbour_count = len(_list_neighbours(first.entity, first.outgoing + first.incoming))
            record = _mark_as_hub(record, max(neighbour_count, 1), is_exact=False)
        return CacheEntry(record, entry.expiry_time, entry.byte_count)

    def load_refined(self, core: str, language: str) -> CacheEntry[NeighbourhoodRecord]:
        """Return the current refined record, fetching whatever the cache lacks."""
        key = self._get_key(core, language)

        def load() -> CacheEntry[NeighbourhoodRecord]:
            if (entry := self._cache.get_entry(key)) and not entry.is_expired:
                return entry
            first = self.edge_fetcher.load_edges(core, language).record
            with use_priority(Priority.REFINEMENT):
                record, has_all_signals = self._refine(first, language)
            is_final = record.triples and has_all_signals and not record.is_partial
            return self._cache.put_records({key: record}, None if is_final else FAILURE_CACHE_TTL_SECONDS)[key]

        return self._single_flight.run_exclusively(key, load)

    def load_other_entities(
        self, record: NeighbourhoodRecord, entities: Collection[str], language: str, is_online: bool
    ) -> tuple[list[Triple], FacetReader]:
        """Return the triples of session `entities` that `record` lacks, and the reader, which tells what is missing."""
        with use_priority(Priority.REFINEMENT):
            reader = self.facet_store.create_reader(language, is_online)
            catalog, profiles = reader.catalog, ProfileBuilder(reader)
            anchors = sorted(set(map(get_anchor, entities)))
            blank_anchors = sorted(set(map(get_anchor, filter(is_blank_node, entities))))
            requests = {catalog.outgoing_blank_nodes: blank_anchors, catalog.incoming_blank_nodes: blank_anchors}
            if record.hub_size and record.is_refined:
                requests[catalog.build_links_facet(record.core)] = anchors
            results = profiles.load_summaries(anchors, requests)
            profiles.add_edges(flatten_triples(*(results[facet] for facet in requests)))
            profiles.load_edges(MAX_SESSION_EDGES)
            if not record.is_refined:
                # The candidates have no edges yet to share with these, which would only delay the first list.
                profiles.retain_edges({*anchors, *(node for triple in record.triples for node in triple[::2])})
            profiles.load_labels()
        triples = profiles.get_triples()
        # The session knows a redirect by its old id.
        for entity, target in profiles.redirects.items():
            triples += convert_counts((entity, *triple[1:]) for triple in profiles.summaries.get(target, ()))
        if reader.has_missing and len(profiles.summaries) + len(profiles.redirects) < len(anchors):
            triples += self._list_first_stage_triples([record.core, *anchors], language)
        return triples, reader

    def _refine(self, first: EntityEdges, language: str) -> tuple[NeighbourhoodRecord, bool]:
        """Return the refined record, and whether its Wikipedia signals are complete."""
        core, reader = first.entity, self.facet_store.create_reader(language)
        catalog, profiles = reader.catalog, ProfileBuilder(reader, redirects=dict(first.redirects))
        complete_directions = [incoming for incoming in (False, True) if incoming not in first.truncated_directions]
        complete_edges = [edge for incoming in complete_directions for edge in first.get_edges(incoming)]
        sample = HubSample([], {}, is_exact=True, is_partial=False)
        if first.truncated_directions:
            sample = HubSampler(self._client, self._dialect, catalog.notability_source, core).sample_edges(first)
        edges = complete_edges + sample.edges
        edge_facets = [catalog.outgoing] if False in complete_directions else []
        if self._dialect.is_generic:
            # Finding the incoming blank nodes reads every incoming triple.
            edge_facets += [catalog.outgoing_blank_nodes, *([catalog.incoming_blank_nodes] if sample.is_exact else [])]
        results = profiles.load_summaries(
            [core, *(first.redirects.get(node, node) for node in _list_neighbours(core, edges))],
            {facet: [core] for facet in (*edge_facets, *self.wikipedia.list_signal_facets(catalog, core))},
        )
        pending_signals = start_daemon_thread(lambda: self.wikipedia.load_signals(reader, core))
        profiles.add_edges([*edges, *flatten_triples(*(results[facet] for facet in edge_facets))])
        profiles.mark_linked(core, is_complete=not first.truncated_directions)
        profiles.load_edges(min(MAX_NEIGHBOUR_EDGES, self._client.config.max_rows))
        profiles.load_labels()
        signals, has_all_signals = pending_signals.result()
        # The first query's labels serve illegal IRIs, which no later query can name.
        annotations = _list_annotations(first, (edge for edge in edges if edge[2] not in first.redirects))
        record = NeighbourhoodRecord(
            core,
            list(dict.fromkeys((*profiles.get_triples(), *annotations))),
            is_refined=True,
            linked_entities=frozenset(profiles.linked_entities),
            relation_sizes=tuple((*relation, count) for relation, count in sample.edge_counts.items()),
            signals=signals,
            is_partial=reader.has_failed or sample.is_partial,
        )
        if not sample.is_exact or len(sample.edges) < sum(sample.edge_counts.values()):
            # Where neighbours were not counted, their number is estimated by that of the edges.
            edge_count = sum(sample.edge_counts.values()) + len(_list_neighbours(core, complete_edges))
            record = _mark_as_hub(record, profiles.get_counted_degree(core) or edge_count, sample.is_exact)
        return record, has_all_signals

    def _list_first_stage_triples(self, entities: Sequence[str], language: str) -> list[Triple]:
        """Return the cached first-stage edges among `entities`, for topics that the user left before refinement."""
        triples, entity_set = list[Triple](), set(entities)
        for first in self.edge_fetcher.get_cached_edges(entities, language):
            edges = [edge for edge in first.outgoing + first.incoming if entity_set.issuperset(edge[::2])]
            triples += _annotate_edges(first, edges)
        return triples

    def _get_key(self, core: str, language: str) -> str:
        return f"{self._dialect.get_language_tags(language)[0]} {self.wikipedia.has_api_signals} {core}"


def _mark_as_hub(record: NeighbourhoodRecord, size: int, is_exact: bool) -> NeighbourhoodRecord:
    triples = [triple for triple in record.triples if triple[:2] != (record.core, DEGREE)]
    triples.append((record.core, DEGREE, RdfLiteral(str(size))))
    return replace(record, triples=triples, hub_size=size, is_hub_size_exact=is_exact)


def _list_neighbours(core: str, edges: Iterable[Triple]) -> list[str]:
    return list(dict.fromkeys(node for edge in edges for node in edge[::2] if isinstance(node, str) and node != core))


def _list_annotations(first: EntityEdges, edges: Iterable[Triple]) -> list[Triple]:
    terms = dict.fromkeys((first.entity, *(term for edge in edges for term in edge if isinstance(term, str))))
    return list(convert_counts(triple for term in terms for triple in first.annotations.get(term, ())))


def _annotate_edges(first: EntityEdges, edges: list[Triple]) -> list[Triple]:
    return edges + _list_annotations(first, edges)

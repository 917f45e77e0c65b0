"""Find neighbours of a hub that are outside its sample, by name or by relation."""

from dataclasses import dataclass

from kg_cache.errors import ServiceError
from kg_cache.graph.model import Graph
from kg_cache.rdf.terms import Triple, is_iri, serialize_term
from kg_cache.remote.fetchers.entity_profiles import ProfileBuilder, flatten_triples
from kg_cache.remote.fetchers.facet_store import FacetReader
from kg_cache.remote.fetchers.hub_sampling import DirectedRelation, HubSampler
from kg_cache.remote.fetchers.search import EXACT_MATCH_NOTICE, MAX_QUERY_LENGTH, EntitySearcher
from kg_cache.remote.fetchers.search_api import MAX_API_HITS
from kg_cache.remote.http.client import SparqlClient
from kg_cache.remote.http.responses import QueryLimitError
from kg_cache.remote.sparql.name_patterns import (
    build_exact_label_pattern,
    build_word_pattern,
    build_word_test,
    split_query_words,
)
from kg_cache.remote.sparql.syntax import build_edge_pattern, build_union
from kg_cache.source import Coverage, NeighbourMatch, NeighbourSearchResult, Subgraph, match_neighbours

MAX_RELATION_MATCHES = 1000
# Reading the labels of more neighbours than this would take Wikidata too long.
MAX_SCANNED_WIKIDATA_NEIGHBOURS = 20_000


@dataclass
class NeighbourSearch:
    """One search among the neighbours of the hub `core`. `relation` is a legal IRI or None."""

    client: SparqlClient
    searcher: EntitySearcher
    reader: FacetReader
    core: str
    relation: str | None
    incoming: bool | None
    language: str
    limit: int
    notice: str = ""

    @property
    def directions(self) -> tuple[bool, ...]:
        return (False, True) if self.incoming is None else (self.incoming,)

    def extend_result(
        self, sample: Subgraph, sample_result: NeighbourSearchResult, query: str
    ) -> NeighbourSearchResult:
        """Merge the matches within `sample` with those that the endpoint finds, the most notable first."""
        graph = self._find_by_name(query, sample.coverage) if query.strip() else self._find_by_relation()
        result = NeighbourSearchResult([])
        if graph.ids.find_index(self.core) is not None:
            result = match_neighbours(graph, self.core, "", self.relation, self.incoming, self.language, self.limit)
        matches, notabilities = dict[str, NeighbourMatch](), dict[str, float]()
        for match_graph, partial_result in ((graph, result), (sample.graph, sample_result)):
            for match in partial_result.matches:
                matches[match.entity.id] = match
                notabilities[match.entity.id] = float(match_graph.notability[match_graph.get_node(match.entity.id)])
        ids = sorted(matches, key=lambda entity: (-notabilities[entity], entity))
        has_more = len(ids) > self.limit or result.has_more or sample_result.has_more
        return NeighbourSearchResult([matches[entity] for entity in ids[: self.limit]], has_more, self.notice)

    def _find_by_relation(self) -> Graph:
        """Return a graph of the core and its most notable neighbours by the relation: one more than `limit`."""
        catalog = self.reader.catalog
        sampler = HubSampler(self.client, catalog.dialect, catalog.notability_source, self.core)
        relations = [DirectedRelation(str(self.relation), incoming) for incoming in self.directions]
        edges = sampler.find_best_edges(relations, min(self.limit + 1, MAX_RELATION_MATCHES))
        if edges is None:
            self.notice = f"Only the sample is listed: {self.client.title} timed out on this relation."
        ids = [node for edge in edges or () for node in edge[::2] if isinstance(node, str) and node != self.core]
        return self._build_graph(ids, edges or [])

    def _find_by_name(self, query: str, coverage: Coverage) -> Graph:
        """Return a graph of the core and its neighbours that match `query`."""
        dialect, text = self.reader.catalog.dialect, query.encode(errors="replace").decode()[:MAX_QUERY_LENGTH]
        words, ids, api_failure = split_query_words(text), list[str](), ""
        if dialect.search_api:
            try:
                ids += (entity.id for entity in self.searcher.api.search_entities(text, self.language, MAX_API_HITS))
                if self.searcher.api.is_wikibase:
                    ids += self.searcher.api.search_linking_items(words, self.core, self.relation)
                    return self._build_graph(ids, [])
            except ServiceError as error:
                api_failure = self.searcher.describe_api_failure(error)
        ids += self.searcher.select_ids(build_exact_label_pattern(dialect, text.strip(), self.language))
        is_too_large = coverage.at_least or coverage.total > MAX_SCANNED_WIKIDATA_NEIGHBOURS
        if dialect.text_search == "exact" and is_too_large:
            self.notice = f"{EXACT_MATCH_NOTICE} outside the sample: {api_failure}"
        elif words:
            try:
                ids += self.searcher.select_ids(self._build_scan_pattern(words))
            except QueryLimitError as error:
                self.notice = f"{EXACT_MATCH_NOTICE} outside the sample: {error}."
        return self._build_graph(ids, [])

    def _build_scan_pattern(self, words: list[str]) -> str:
        dialect, predicate = self.reader.catalog.dialect, serialize_term(self.relation) if self.relation else "?p"
        edges = [
            build_edge_pattern(serialize_term(self.core), predicate, "?n", incoming) for incoming in self.directions
        ]
        patterns = [build_word_pattern(dialect, words, edge) for edge in edges]
        if dialect.is_generic:
            patterns += (f"{edge} FILTER(isIRI(?n) && {build_word_test('?n', words)})" for edge in edges)
        return build_union(patterns)

    def _build_graph(self, candidate_ids: list[str], edges: list[Triple]) -> Graph:
        """Load the candidates' summaries, and their edges to the core, if any."""
        ids, links = sorted(set(filter(is_iri, candidate_ids))), self.reader.catalog.build_links_facet(self.core)
        profiles = ProfileBuilder(self.reader)
        profiles.add_edges([*edges, *flatten_triples(profiles.load_summaries([self.core, *ids], {links: ids})[links])])
        profiles.load_labels()
        return profiles.build_graph()

"""The `Source` for a SPARQL endpoint."""

import logging
from collections.abc import Collection, Sequence
from pathlib import Path

from kg_cache.errors import UnknownEntityError
from kg_cache.graph.model import Entity, Graph
from kg_cache.rdf.terms import is_iri
from kg_cache.remote.config import load_remote_config
from kg_cache.remote.dialects import GENERIC, NAMED_DIALECTS, Dialect
from kg_cache.remote.fetchers.neighbour_search import NeighbourSearch
from kg_cache.remote.fetchers.search import EntitySearcher
from kg_cache.remote.http.client import ServiceConnection, SparqlClient
from kg_cache.remote.http.rate_limiter import MAX_QUEUED_REQUESTS
from kg_cache.remote.job_queue import JobQueue
from kg_cache.remote.neighbourhoods import NeighbourhoodLoader
from kg_cache.remote.priority import Priority
from kg_cache.remote.queries import RemoteQueries
from kg_cache.remote.single_flight import MAX_WAITING_CALLERS
from kg_cache.remote.sparql.blank_nodes import get_anchor
from kg_cache.remote.subgraphs import SubgraphKey, SubgraphProvider
from kg_cache.source import (
    ArticleSummary,
    Coverage,
    NeighbourSearchResult,
    SearchResult,
    Source,
    Subgraph,
    match_neighbours,
)

# How many of a process's threads can wait for one slow endpoint before further calls fail at once.
MAX_BLOCKED_THREADS = MAX_QUEUED_REQUESTS + MAX_WAITING_CALLERS
MAX_PREFETCHED_ENTITIES = 16
MAX_QUEUED_PREFETCHES = 8

logger = logging.getLogger(__name__)


class RemoteSource(Source):
    def __init__(self, key: str, connection: ServiceConnection, dialect: Dialect) -> None:
        self.key, self.title, self.connection, self.dialect = key, connection.title, connection, dialect
        self.client = SparqlClient(connection)
        self.loader = NeighbourhoodLoader(connection, self.client, dialect)
        self.searcher = EntitySearcher(connection, self.client, dialect, self.loader.facet_store)
        self.queries = RemoteQueries(connection, self.client, dialect, self.loader)
        self._subgraphs = SubgraphProvider(self.loader, self.title)
        self._prefetch_queue = JobQueue(Priority.PREFETCH, 1, MAX_QUEUED_PREFETCHES)
        self._urgent_prefetch_queue = JobQueue(Priority.URGENT_PREFETCH, 1, 1)

    def __repr__(self) -> str:
        return f"RemoteSource({self.title!r})"

    @property
    def summary(self) -> str:
        return self.dialect.summary

    @property
    def is_remote(self) -> bool:
        return True

    @property
    def needs_contact(self) -> bool:
        config = self.connection.config
        uses_wikimedia_api = bool(config.wikipedia_url or (self.searcher.api.is_wikibase and config.search_url))
        return uses_wikimedia_api and self.connection.contact_store.get_contact() is None

    def set_contact(self, contact: str) -> None:
        self.connection.contact_store.set_contact(contact)

    def get_languages(self) -> list[str]:
        return list(self.dialect.languages)

    def get_examples(self, language: str = "en") -> list[Entity]:
        return list(self.dialect.examples) or self.searcher.list_examples(language)

    def search(self, query: str, language: str = "en", limit: int = 8) -> list[Entity]:
        result = self.search_with_notice(query, language, limit)
        if result.notice:
            logger.warning("%s", result.notice)
        return result.entities

    def search_with_notice(self, query: str, language: str = "en", limit: int = 8) -> SearchResult:
        return self.searcher.search_entities(query, language, limit)

    def search_neighbours(
        self,
        core: str,
        query: str = "",
        relation: str | None = None,
        incoming: bool | None = None,
        language: str = "en",
        limit: int = 50,
    ) -> NeighbourSearchResult:
        self.wait_for_refinement(core, (), language, self.connection.config.deadline_seconds)
        subgraph = self.get_subgraph(core, (), language, wait=False)
        sample_result = match_neighbours(subgraph.graph, core, query, relation, incoming, language, limit)
        if not subgraph.coverage.sample or not (relation is None or is_iri(relation)):
            return sample_result
        if relation is None and not query.strip():
            return NeighbourSearchResult(sample_result.matches, has_more=True)
        hub = self.loader.edge_fetcher.load_edges(core, language, accept_expired=True).record.entity
        reader = self.loader.facet_store.create_reader(language)
        search = NeighbourSearch(self.client, self.searcher, reader, hub, relation, incoming, language, limit)
        return search.extend_result(subgraph, sample_result, query)

    def get_neighbourhood_graph(self, core: str, others: Collection[str] = (), language: str = "en") -> Graph:
        return self.get_subgraph(core, others, language).graph

    def get_coverage(self, core: str, language: str = "en") -> Coverage:
        return self.get_subgraph(core, (), language).coverage

    def get_subgraph(
        self, core: str, others: Collection[str] = (), language: str = "en", *, wait: bool = True
    ) -> Subgraph:
        key = SubgraphKey.from_arguments(core, others, language)
        try:
            return self._subgraphs.load_refined(key) if wait else self._subgraphs.load_provisional(key)
        except UnknownEntityError:
            # Raises the more helpful error if all data is in named graphs.
            self.searcher.named_graph_probe.get_notice()
            raise

    def wait_for_refinement(
        self, core: str, others: Collection[str] = (), language: str = "en", timeout_seconds: float | None = None
    ) -> bool:
        if not self.get_subgraph(core, others, language, wait=False).coverage.refining:
            return True
        key = SubgraphKey.from_arguments(core, others, language)
        return self._subgraphs.refinement_queue.wait_for_job(key, timeout_seconds)

    def get_article_summary(self, entity: str, language: str = "en", *, wait: bool = True) -> ArticleSummary | None:
        return self.loader.wikipedia.load_summary(entity, language, is_online=wait)

    def prefetch(self, entities: Sequence[str], language: str = "en", *, urgent: bool = False) -> None:
        if anchors := tuple(dict.fromkeys(filter(None, map(get_anchor, entities))))[:MAX_PREFETCHED_ENTITIES]:
            queue = self._urgent_prefetch_queue if urgent else self._prefetch_queue
            queue.submit_job((anchors, language), lambda: self.loader.edge_fetcher.prefetch_edges(anchors, language))

    def wait_for_prefetch(self) -> None:
        for queue in (self._urgent_prefetch_queue, self._prefetch_queue, self._subgraphs.refinement_queue):
            queue.wait_until_idle()


def is_remote_graph(graph: str | Path) -> bool:
    """Return whether `graph` names a public service or is an endpoint's URL."""
    return isinstance(graph, str) and (graph in NAMED_DIALECTS or graph.lower().startswith(("http://", "https://")))


def open_remote_source(graph: str, data_directory: Path) -> RemoteSource:
    """Open `"wikidata"`, `"dbpedia"` or an endpoint's URL, without sending a request."""
    config = load_remote_config(data_directory)
    connection = ServiceConnection(config.get_endpoint_config(graph), config, data_directory)
    dialect = NAMED_DIALECTS.get(graph, GENERIC).with_label_property(connection.config.label_property)
    return RemoteSource(graph if graph in NAMED_DIALECTS else f"endpoint-{connection.service_id}", connection, dialect)

"""Build and memoize subgraphs, and run their refinement in the background."""

import time
from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace
from threading import Lock
from typing import Self

from cachetools import TTLCache

from kg_cache.errors import GraphError, ServiceError, UnknownEntityError
from kg_cache.graph.builder import build_graph
from kg_cache.graph.model import Graph
from kg_cache.rdf.terms import Triple
from kg_cache.remote.cache.disk_cache import CacheEntry
from kg_cache.remote.job_queue import JobQueue
from kg_cache.remote.neighbourhoods import NeighbourhoodLoader
from kg_cache.remote.priority import Priority
from kg_cache.remote.records import NeighbourhoodRecord
from kg_cache.remote.sparql.blank_nodes import get_anchor, is_blank_node
from kg_cache.source import Coverage, Subgraph

MAX_GRAPHS_IN_MEMORY = 64
GRAPH_TTL_SECONDS = 600
# One action asks for the same graph several times, but another process may complete it at any moment.
INCOMPLETE_GRAPH_TTL_SECONDS = 0.5
REFINEMENT_RETRY_SECONDS = 20
MAX_OTHER_ENTITIES = 1000
REFINEMENT_WORKER_COUNT = 3
MAX_QUEUED_REFINEMENTS = 64


@dataclass(frozen=True)
class SubgraphKey:
    core: str
    anchor: str  # the IRI by which the core is queried
    others: frozenset[str]
    language: str

    @classmethod
    def from_arguments(cls, core: str, others: Collection[str], language: str) -> Self:
        """Drop the `others` that need no query of their own: facts, illegal ids, the core and its blank nodes."""
        if not (anchor := get_anchor(core)):
            raise UnknownEntityError(core)
        queried = sorted(entity for entity in set(others) if get_anchor(entity) not in ("", anchor))
        return cls(core, anchor, frozenset(queried[:MAX_OTHER_ENTITIES]), language)


@dataclass(frozen=True)
class _BuiltGraph:
    graph: Graph
    has_missing: bool  # some of the other entities were not in the cache
    has_expired: bool
    build_time: float


class SubgraphProvider:
    def __init__(self, loader: NeighbourhoodLoader, title: str) -> None:
        self._loader, self._title = loader, title
        self.refinement_queue = JobQueue(Priority.REFINEMENT, REFINEMENT_WORKER_COUNT, MAX_QUEUED_REFINEMENTS)
        self._graphs: TTLCache[Hashable, _BuiltGraph] = TTLCache(MAX_GRAPHS_IN_MEMORY, GRAPH_TTL_SECONDS)
        # Error messages by anchor and language.
        self._failures: TTLCache[tuple[str, str], str] = TTLCache(MAX_QUEUED_REFINEMENTS, REFINEMENT_RETRY_SECONDS)
        self._lock = Lock()

    def load_provisional(self, key: SubgraphKey) -> Subgraph:
        """Return the best subgraph that one request allows, and queue its refinement unless it is final."""
        entry = self._loader.get_cached_refined(key.anchor, key.language)
        if entry is None and not is_blank_node(key.core):
            entry = self._loader.load_first_stage(key.anchor, key.language)
        built = entry and self._build_graph(key, entry, is_online=False)
        if not entry or not built or built.graph.ids.find_index(key.core) is None:
            # Only the refinement finds blank nodes, and entities that have nothing but literal facts.
            return self.load_refined(key)
        subgraph = self._create_subgraph(key, entry.record, built.graph)
        is_outdated = entry.is_expired or built.has_expired
        if entry.record.is_refined and not built.has_missing and not is_outdated:
            return subgraph
        if failure := self._get_failure(key):
            notice = "" if is_outdated else f"Some details are missing: {failure}."
            return _update_coverage(subgraph, stale=is_outdated, notice=notice)
        self.refinement_queue.submit_job(key, lambda: self._refine(key))
        return _update_coverage(subgraph, refining=True)

    def load_refined(self, key: SubgraphKey) -> Subgraph:
        """Return the refined subgraph. If the endpoint fails, return a complete but expired one, marked as stale."""
        if self._get_failure(key) and (subgraph := self._get_stale_subgraph(key)):
            return subgraph
        try:
            return self._refine(key)
        except ServiceError:
            if subgraph := self._get_stale_subgraph(key):
                return subgraph
            raise

    def _refine(self, key: SubgraphKey) -> Subgraph:
        try:
            entry = self._loader.load_refined(key.anchor, key.language)
            graph = self._build_graph(key, entry, is_online=True).graph
        except Exception as error:
            # Any failure must end the refining state, or the page would wait for it again and again.
            with self._lock:
                message = str(error) if isinstance(error, GraphError) else "an internal error occurred"
                self._failures[key.anchor, key.language] = message
            raise
        return self._create_subgraph(key, entry.record, graph)

    def _get_failure(self, key: SubgraphKey) -> str | None:
        with self._lock:
            return self._failures.get((key.anchor, key.language))

    def _get_stale_subgraph(self, key: SubgraphKey) -> Subgraph | None:
        entry = self._loader.get_cached_refined(key.anchor, key.language)
        if entry is None or (built := self._build_graph(key, entry, is_online=False)).has_missing:
            return None
        subgraph = self._create_subgraph(key, entry.record, built.graph)
        return _update_coverage(subgraph, stale=entry.is_expired or built.has_expired)

    def _build_graph(self, key: SubgraphKey, entry: CacheEntry[NeighbourhoodRecord], is_online: bool) -> _BuiltGraph:
        record = entry.record
        others = key.others - record.linked_entities
        graph_key = (key.anchor, key.language, record.is_refined, entry.expiry_time, others)
        with self._lock:
            built = self._graphs.get(graph_key)
        if built and not built.has_missing and not built.has_expired:
            return built
        if built and not is_online and time.monotonic() < built.build_time + INCOMPLETE_GRAPH_TTL_SECONDS:
            return built
        other_triples, reader = self._loader.load_other_entities(record, others, key.language, is_online)
        triples = _rename_core([*other_triples, *record.triples], record.core, key.anchor)
        graph = build_graph(triples, reader.catalog.dialect.label_property)
        built = _BuiltGraph(graph, reader.has_missing, reader.has_expired, time.monotonic())
        with self._lock:
            current = self._graphs.get(graph_key)
            # Another thread may have completed the graph meanwhile.
            if current and not current.has_missing and not current.has_expired:
                return current
            self._graphs[graph_key] = built
        return built

    def _create_subgraph(self, key: SubgraphKey, record: NeighbourhoodRecord, graph: Graph) -> Subgraph:
        neighbour_count = len(graph.neighbours[graph.get_node(key.core)])
        coverage = Coverage(neighbour_count)
        if record.hub_size and key.core == key.anchor:
            at_least = not record.is_hub_size_exact
            total = max(record.hub_size, neighbour_count)
            sizes = {(predicate, incoming): size for predicate, incoming, size in record.relation_sizes}
            coverage = Coverage(total, at_least, sample=at_least or total > neighbour_count, relation_sizes=sizes)
        if record.is_partial:
            coverage = replace(coverage, notice=f"Some details are missing: {self._title} timed out on a query.")
        return Subgraph(graph, coverage, record.signals)


def _update_coverage(subgraph: Subgraph, refining: bool = False, stale: bool = False, notice: str = "") -> Subgraph:
    coverage = replace(subgraph.coverage, refining=refining, stale=stale, notice=notice or subgraph.coverage.notice)
    return replace(subgraph, coverage=coverage)


def _rename_core(triples: list[Triple], target: str, redirect: str) -> list[Triple]:
    """Give the `target` of a redirect the id that the session knows."""
    if target == redirect:
        return triples
    return [
        (redirect if subject == target else subject, predicate, redirect if value == target else value)
        for subject, predicate, value in triples
    ]

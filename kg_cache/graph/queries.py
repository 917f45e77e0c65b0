"""Questions on several entities at once. Most return a `Graph`, so one algorithm serves files and endpoints."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from kg_cache.graph.model import Graph
from kg_cache.graph.overview import GraphOverview, compute_overview


@dataclass(frozen=True)
class PartialGraph:
    graph: Graph
    notice: str = ""  # what `graph` lacks of what was requested, as a sentence for the user


class GraphQueries(ABC):
    """On an endpoint, a method sends three sequential requests at most, unless a result exceeds the row limit.

    Entities that do not exist are absent from the returned graph. Every method raises `GraphError` if the graph cannot
    be read.
    """

    @abstractmethod
    def get_fact_graph(self, entities: Sequence[str], language: str) -> PartialGraph:
        """Return a graph with the descriptions, coordinates and outgoing edges of `entities`."""

    @abstractmethod
    def get_link_graph(self, entities: Sequence[str], language: str, with_bridges: bool = False) -> PartialGraph:
        """Return a graph with the edges of up to five `entities` in both directions.

        With `with_bridges`, it also has edges of their neighbours, so that paths of three and four edges exist.
        """

    @abstractmethod
    def get_sibling_graph(self, entities: Sequence[str], language: str) -> Graph:
        """Return a graph with `entities`, and others that have the same relation to one of their neighbours."""

    @abstractmethod
    def get_relation_graph(self, entities: Sequence[str], relation: str, incoming: bool, language: str) -> PartialGraph:
        """Return a graph with the edges of `entities` by the predicate `relation` in one direction."""

    @abstractmethod
    def get_unsampled_graph(self, core: str, language: str) -> PartialGraph:
        """Return a graph with the edges from the hub `core` to other entities, including those outside its sample."""

    @abstractmethod
    def get_overview(self, language: str) -> GraphOverview:
        """Return the overview, which is computed on the first call."""


class InMemoryQueries(GraphQueries):
    """The whole graph contains every requested part."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._overviews: dict[str, GraphOverview] = {}  # by language

    def get_fact_graph(self, entities: Sequence[str], language: str) -> PartialGraph:
        return PartialGraph(self._graph)

    def get_link_graph(self, entities: Sequence[str], language: str, with_bridges: bool = False) -> PartialGraph:
        return PartialGraph(self._graph)

    def get_sibling_graph(self, entities: Sequence[str], language: str) -> Graph:
        return self._graph

    def get_relation_graph(self, entities: Sequence[str], relation: str, incoming: bool, language: str) -> PartialGraph:
        return PartialGraph(self._graph)

    def get_unsampled_graph(self, core: str, language: str) -> PartialGraph:
        return PartialGraph(self._graph)

    def get_overview(self, language: str) -> GraphOverview:
        tags = self._graph.annotations.language_tags
        # A language that the graph lacks gives the English result, so arbitrary tags cannot grow the cache.
        language = language if language in map(tags.__getitem__, range(len(tags))) else "en"
        if language not in self._overviews:
            self._overviews[language] = compute_overview(self._graph, language)
        return self._overviews[language]

"""The graphs that a server offers."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from kg_cache import GraphError, Source, open_graph
from kg_cache.local.identity import find_graph_title

STARTER_KEY = "starter"


class GraphNotServedError(GraphError):
    def __init__(self, title: str, offered_sources: Sequence[Source]) -> None:
        super().__init__(
            f"the graph {title} is not being served; start Topic Trail with it, or attach its sessions to another graph"
        )
        self.title, self.offered_sources = title, offered_sources


class GraphRegistry:
    def __init__(self, sources: Sequence[Source], data_directory: Path) -> None:
        self.data_directory = data_directory
        self.sources = {source.key: source for source in sources}
        self.pinned_sources: dict[str, Source] = {}  # a study's graph, by content hash; not offered to explorers

    def find_source(self, graph_key: str) -> Source | None:
        source = self.pinned_sources.get(graph_key) or self.sources.get(graph_key)
        # The case studies use the starter graph even if it is not offered.
        return self._starter if source is None and graph_key == STARTER_KEY else source

    def get_source(self, graph_key: str | None = None, title: str = "") -> Source:
        """Return the graph with this key, or the first graph if `graph_key` is None.

        Raises:
            GraphNotServedError: If there is no such graph. The message names it by `title`, if given.
        """
        graph_key = graph_key or next(iter(self.sources))
        if source := self.find_source(graph_key):
            return source
        raise GraphNotServedError(self.get_title(graph_key, title), list(self.sources.values()))

    def find_offered_source(self, graph_key: str | None) -> Source | None:
        """Return the offered graph that has `graph_key` as its key or as a former key."""
        renamed_sources = (source for source in self.sources.values() if graph_key in source.former_keys)
        return self.sources.get(graph_key or "") or next(renamed_sources, None)

    def get_offered_source(self, graph_key: str | None) -> Source:
        """Return the graph with this key if it is offered, else the first graph."""
        return self.find_offered_source(graph_key) or self.get_source()

    def add_source(self, source: Source) -> None:
        # The dictionary is replaced, because other threads may be iterating over it.
        self.sources = self.sources | {source.key: source}

    def remove_source(self, graph_key: str) -> None:
        self.sources = {key: source for key, source in self.sources.items() if key != graph_key}

    def get_title(self, graph_key: str, stored_title: str = "") -> str:
        """Return the best available name of a graph, which need not be served."""
        if source := self.find_source(graph_key):
            return source.title
        return stored_title or find_graph_title(graph_key, self.data_directory) or graph_key

    @cached_property
    def _starter(self) -> Source:
        return open_graph(STARTER_KEY, self.data_directory)

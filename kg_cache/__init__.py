"""Access to knowledge graphs in files and behind SPARQL endpoints. `open_graph` returns a `Source`."""

from os import PathLike
from pathlib import Path

from kg_cache.errors import GraphError, ServiceError, TopicTrailError, UnknownEntityError
from kg_cache.graph.model import Direction, Entity, Graph, Relation
from kg_cache.local.objects import open_object
from kg_cache.local.source import open_file, open_starter
from kg_cache.local.uploads import delete_upload, open_uploads, store_upload
from kg_cache.parsers.options import ColumnRole, ReadOptions
from kg_cache.source import (
    ArticleSummary,
    Coverage,
    NeighbourMatch,
    NeighbourSearchResult,
    SearchResult,
    Source,
    Subgraph,
    WikipediaSignals,
)
from kg_cache.storage.filesystem import get_data_directory

__all__ = [
    "ArticleSummary",
    "ColumnRole",
    "Coverage",
    "Direction",
    "Entity",
    "Graph",
    "GraphError",
    "NeighbourMatch",
    "NeighbourSearchResult",
    "ReadOptions",
    "Relation",
    "SearchResult",
    "ServiceError",
    "Source",
    "Subgraph",
    "TopicTrailError",
    "UnknownEntityError",
    "WikipediaSignals",
    "delete_upload",
    "open_graph",
    "open_uploads",
    "store_upload",
]


def open_graph(graph: object, data: Path | str | None = None, options: ReadOptions | None = None) -> Source:
    """Open a graph without sending any network request.

    Args:
        graph: `"starter"`, `"wikidata"`, `"dbpedia"`, the URL of a SPARQL endpoint, a file, a directory of files, or a
            file pattern with `*`. Also an `rdflib.Graph`, a networkx graph or a pandas DataFrame.
        data: The data directory. The default is `$TOPICTRAIL_DATA`, or else the platform's user data directory.
        options: How to read a file. They are stored in the data directory, and apply until others are given.

    Raises:
        GraphError: If the graph cannot be opened.
    """
    if not isinstance(graph, str | PathLike):
        return open_object(graph, options)
    data_directory = get_data_directory(data)
    if graph == "starter":
        return open_starter(data_directory)
    if isinstance(graph, str) and (":" in graph or not Path(graph).suffix):
        # Imported here, because the HTTP client is slow to load and a file does not need it.
        from kg_cache.remote.source import is_remote_graph, open_remote_source

        if is_remote_graph(graph):
            return open_remote_source(graph, data_directory)
    return open_file(Path(graph), data_directory, options)

"""Open a graph that is a Python object. It is read as the equivalent file is, so the same rules apply."""

import json
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kg_cache.errors import GraphError
from kg_cache.local.source import LocalSource, open_file
from kg_cache.parsers.options import ReadOptions


def open_object(graph: Any, options: ReadOptions | None = None) -> LocalSource:
    """Open an `rdflib.Graph`, a networkx graph or a pandas DataFrame. Nothing is stored; equal content has one key.

    Raises:
        GraphError: If `graph` is of another type, or holds no facts.
    """
    options = options or ReadOptions()
    packages = {base.__module__.partition(".")[0] for base in type(graph).__mro__}
    if "rdflib" in packages and hasattr(graph, "triples"):
        file_name, text = "RDF graph.nq", _serialize_rdf(graph)
    elif "networkx" in packages and hasattr(graph, "adj"):
        file_name, text = "Network.json", _serialize_network(graph)
    elif "pandas" in packages and hasattr(graph, "columns"):
        has_header = any(isinstance(column, str) for column in graph.columns)
        file_name, text = "DataFrame.csv", _serialize_dataframe(graph, has_header)
        options = replace(options, has_header=has_header, delimiter=",", encoding="utf-8")
    else:
        raise GraphError(
            f"a {type(graph).__name__} is not a graph; give a name, a path, an rdflib.Graph, a networkx graph or a "
            "pandas DataFrame"
        )
    with TemporaryDirectory() as directory:
        path = Path(directory, file_name)
        path.write_text(text, encoding="utf-8")
        return replace(open_file(path, Path(directory, "data"), options), title=path.stem, paths=())


def _serialize_rdf(graph: Any) -> str:
    """The lines are sorted, since rdflib's order differs between processes."""
    return "\n".join(sorted(graph.serialize(format="nquads" if graph.context_aware else "nt").split("\n"))) + "\n"


def _serialize_network(graph: Any) -> str:
    def convert_attributes(attributes: dict[object, Any]) -> dict[str, Any]:
        return {str(key): value for key, value in attributes.items() if not isinstance(value, float) or value == value}

    nodes = [convert_attributes(attributes) | {"id": str(node)} for node, attributes in graph.nodes(data=True)]
    links = [
        convert_attributes(attributes) | {"source": str(source), "target": str(target)}
        for source, target, attributes in graph.edges(data=True)
    ]
    return json.dumps({"nodes": nodes, "links": links}, default=str)


def _serialize_dataframe(frame: Any, has_header: bool) -> str:
    """A named index is a column, a list is several values, and a year stays an integer beside missing values."""
    frame = frame.reset_index() if any(frame.index.names) else frame
    frame = frame.map(lambda cell: "|".join(map(str, cell)) if isinstance(cell, list | tuple | set) else cell)
    return str(frame.convert_dtypes().to_csv(index=False, header=has_header, lineterminator="\n"))

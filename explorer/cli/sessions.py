"""The commands `export` and `attach`, which work on stored sessions."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from explorer.cli.options import DataDirectoryOption, GraphOption
from kg_cache import TopicTrailError, open_graph
from kg_cache.storage.filesystem import get_data_directory

if TYPE_CHECKING:
    from explorer.storage.event_store import GraphUsage


def export_sessions(graph_name: GraphOption, data_directory: DataDirectoryOption = None) -> None:
    """Print the app's sessions on a graph, as a session file."""
    from explorer.services.session_files import serialize_stored_session
    from explorer.services.sessions import open_session_service

    source = open_graph(graph_name, data_directory)
    store = open_session_service([source], get_data_directory(data_directory)).store
    usages = store.list_graph_usage()
    if all(usage.key != source.key for usage in usages):
        remedy = "; if this graph replaces one of those, run `topictrail attach`" if usages else ""
        raise TopicTrailError(f"there are no sessions on {source.title}. {_describe_usage(usages)}{remedy}")
    for stored in store.iter_graph_sessions(source.key):
        sys.stdout.buffer.write(serialize_stored_session(stored, source))


def attach_sessions(
    old_graph: Annotated[str, typer.Option("--from", help="The name or key of the graph that the sessions are on.")],
    graph_name: GraphOption,
    data_directory: DataDirectoryOption = None,
) -> None:
    """Move every session of one graph to another graph."""
    from explorer.services.sessions import open_session_service

    source = open_graph(graph_name, data_directory)
    store = open_session_service([source], get_data_directory(data_directory)).store
    usages = [usage for usage in store.list_graph_usage() if usage.key != source.key]
    matches = [usage for usage in usages if old_graph in (usage.key, usage.title)]
    if len(matches) != 1:
        raise TopicTrailError(f"--from must name exactly one other graph, not {old_graph!r}. {_describe_usage(usages)}")
    session_count = store.move_sessions([matches[0].key], source.key, source.title)
    print(f"Sessions attached to {source.title}: {session_count:,}")


def _describe_usage(usages: Iterable["GraphUsage"]) -> str:
    graphs = "; ".join(f"{usage.session_count:,} on {usage.title or 'a graph'} (key {usage.key})" for usage in usages)
    return f"Sessions on other graphs: {graphs or 'none'}"

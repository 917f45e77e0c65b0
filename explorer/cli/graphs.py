"""The commands `search`, `doctor` and `snapshot`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from explorer.cli.options import DataDirectoryOption, GraphOption
from kg_cache import GraphError, Source, open_graph
from kg_cache.remote.config import list_configured_graphs, load_remote_config
from kg_cache.remote.contact import ContactStore
from kg_cache.remote.source import is_remote_graph, open_remote_source
from kg_cache.snapshots import save_snapshot
from kg_cache.storage.filesystem import get_data_directory

DepthOption = Annotated[int, typer.Option("--depth", min=1, max=10, help="The number of steps from the start.")]
LanguageOption = Annotated[str, typer.Option("--language", help="The language of labels, beside English.")]
SizeOption = Annotated[int, typer.Option("--size", min=1, help="The most entities whose neighbours are saved.")]


def print_matches(
    words: Annotated[list[str], typer.Argument(metavar="QUERY", help="A name, the start of one, an id or a URL.")],
    graph: GraphOption = "starter",
    limit: Annotated[int, typer.Option("--limit", min=1, max=50, help="The most matches to print.")] = 8,
    language: LanguageOption = "en",
    data_directory: DataDirectoryOption = None,
) -> None:
    """Print the entities that match a name, each as one line of JSON."""
    source, query = open_graph(graph, data_directory), " ".join(words)
    result = source.search_with_notice(query, language, limit)
    if result.notice:
        typer.echo(result.notice, err=True)
    if not result.entities:
        raise GraphError(f"{source.title} has no entity that matches {query!r}")
    for entity in result.entities:
        typer.echo(json.dumps(asdict(entity), ensure_ascii=False).encode())


def check_services(
    graphs: Annotated[
        list[str] | None, typer.Option("--graph", help="A service to check. Default: all that are configured.")
    ] = None,
    data_directory: DataDirectoryOption = None,
) -> None:
    """Check each live service with a few real queries."""
    from kg_cache.remote.diagnostics import run_checks

    data_directory, failed_titles = get_data_directory(data_directory), list[str]()
    config = load_remote_config(data_directory)
    for graph in graphs or list_configured_graphs(config):
        if not is_remote_graph(graph):
            raise GraphError(f"--graph {graph} is not a service; give wikidata, dbpedia or an endpoint's URL")
        source = open_remote_source(graph, data_directory)
        print(source.title, flush=True)
        for result in run_checks(source):
            verdict = "works" if result.passed else "FAILS" if result.is_required else "fails"
            print(f"  {verdict}  {result.name:22}{result.seconds:5.1f} s  {result.detail}", flush=True)
            if result.is_required and not result.passed:
                failed_titles.append(source.title)
    if not ContactStore(data_directory, config.contact).get_contact():
        print(
            "No contact is set, so Wikimedia allows few searches. Set TOPICTRAIL_CONTACT to an e-mail address or URL."
        )
    if failed_titles:
        raise GraphError(f"cannot be explored now: {', '.join(failed_titles)}")


def create_snapshot(
    entities: Annotated[list[str], typer.Argument(help="The entities to start from: ids, URLs or names.")],
    graph: GraphOption,
    output_path: Annotated[Path, typer.Option("--out", help="The file to write, ending in .nt or .nt.gz.")],
    depth: DepthOption = 2,
    size: SizeOption = 200,
    language: LanguageOption = "en",
    data_directory: DataDirectoryOption = None,
) -> None:
    """Save the neighbourhood of some entities as a graph file. After an interruption, run it again to resume."""
    source = open_graph(graph, data_directory)
    seeds = [_find_first_match(source, entity, language) for entity in entities]
    save_with_progress(source, seeds, output_path, depth, size, language)


def save_with_progress(
    source: Source, seeds: list[str], output_path: Path, depth: int, size: int, language: str
) -> None:
    """Call `save_snapshot` with a progress bar on standard error."""
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)) as progress:
        task = progress.add_task("Saving", total=len(seeds))

        def report_progress(saved_count: int, planned_count: int) -> None:
            progress.update(task, completed=saved_count, total=planned_count)

        saved_count = save_snapshot(source, seeds, output_path, depth, size, language, report_progress)
    print(f"{output_path}: the neighbours of {saved_count:,} entities")


def _find_first_match(source: Source, query: str, language: str) -> str:
    for entity in source.search(query, language, 1):
        typer.echo(f"Starting from {entity.label} ({entity.id})", err=True)
        return entity.id
    raise GraphError(f"{source.title} has no entity that matches {query!r}")

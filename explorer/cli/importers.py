"""The `import` command, which converts other data formats to session files."""

import random
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from explorer.cli.options import DataDirectoryOption
from kg_cache import Source, TopicTrailError, open_graph
from recommender import write_sessions
from recommender.importers.corpus import Corpus
from recommender.importers.csqa import read_csqa
from recommender.importers.entity_lists import read_entity_lists
from recommender.importers.kdconv import read_kdconv
from recommender.importers.preprocessing import (
    MIN_SESSIONS_TO_SPLIT,
    add_sampled_negatives,
    compute_dataset_statistics,
    filter_sessions_by_size,
    split_dataset,
)

GRAPH_FILE = "graph.nt.gz"


class ImportFormat(StrEnum):
    KDCONV = "kdconv"
    CSQA = "csqa"
    ENTITY_LIST = "list"


def import_sessions(
    input_format: Annotated[ImportFormat, typer.Argument(metavar="FORMAT", help="kdconv, csqa or list.")],
    input_paths: Annotated[list[Path], typer.Argument(metavar="FILE", help="Files, directories or zip archives.")],
    output_directory: Annotated[Path, typer.Option("--out", file_okay=False, help="The directory to write to.")],
    graph_name: Annotated[
        str | None, typer.Option("--graph", help="The graph of the entities. Default: the triples in the input files.")
    ] = None,
    min_csg_size: Annotated[
        int, typer.Option("--min-csg", min=1, help="Keep the sessions with at least this many topics.")
    ] = 1,
    min_tsg_size: Annotated[
        float, typer.Option("--min-tsg", min=0, help="Keep the sessions with at least this mean of clicks per topic.")
    ] = 0,
    topic_size: Annotated[
        int | None, typer.Option("--topic-size", min=1, help="Add random negatives to each topic, up to this size.")
    ] = None,
    with_splits: Annotated[bool, typer.Option("--split", help="Also write train, valid and test files.")] = False,
    seed: Annotated[int, typer.Option("--seed", min=0, help="The random seed of --topic-size and --split.")] = 0,
    data_directory: DataDirectoryOption = None,
) -> None:
    """Convert KdConv, CSQA or entity lists to a session file, and print its statistics."""
    source = open_graph(graph_name, data_directory) if graph_name else None
    corpus = _read_corpus(input_format, input_paths, source)
    if not corpus.sessions:
        raise TopicTrailError(
            f"found no {input_format} session in {', '.join(map(str, input_paths))}; check the format and the paths"
        )
    sessions = filter_sessions_by_size(corpus.sessions, min_csg_size, min_tsg_size)
    if not sessions:
        raise TopicTrailError(
            f"none of the {len(corpus.sessions):,} sessions reaches --min-csg {min_csg_size} and "
            f"--min-tsg {min_tsg_size:g}; lower these limits"
        )
    if with_splits and len(sessions) < MIN_SESSIONS_TO_SPLIT:
        raise TopicTrailError(
            f"--split needs at least {MIN_SESSIONS_TO_SPLIT} sessions, and the session count is {len(sessions)}; "
            "import more sessions, or omit --split"
        )
    if not source:
        corpus.write_graph(output_directory / GRAPH_FILE)
        source = open_graph(output_directory / GRAPH_FILE, data_directory)
    rng = random.Random(seed)
    if topic_size:
        sessions = [add_sampled_negatives(session, source, topic_size, rng) for session in sessions]
    sessions_by_file = {"sessions": sessions} | (split_dataset(sessions, rng) if with_splits else {})
    for file_stem, file_sessions in sessions_by_file.items():
        write_sessions(output_directory / f"{file_stem}.jsonl.gz", file_sessions)
    for name, value in compute_dataset_statistics(sessions, source).items():
        print(f"{name:24}{value:>10}")


def _read_corpus(input_format: ImportFormat, input_paths: list[Path], source: Source | None) -> Corpus:
    if input_format == ImportFormat.KDCONV:
        return read_kdconv(input_paths)
    if input_format == ImportFormat.CSQA:
        return read_csqa(input_paths)
    if not source:
        raise TopicTrailError("the format list needs --graph, whose edges determine where each topic starts")
    return read_entity_lists(input_paths, source)

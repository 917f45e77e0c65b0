"""The `topictrail cases` command. Slow imports are inside it, after the arguments are validated."""

import logging
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from explorer.cli.options import DataDirectoryOption, GraphOption, ModelDirectoryOption, RankerOption, ShippedOption
from kg_cache import TopicTrailError
from kg_cache.storage.filesystem import get_data_directory

logger = logging.getLogger(__name__)

SUFFIX_BY_FORMAT = {"markdown": "md", "latex": "tex", "csv": "csv", "svg": "svg"}
COMPARE_HELP = (
    "Another column: a ranker, FILE.py:NAME, a model directory, 'shipped' or 'without negatives'. Repeatable."
)


def print_case_table(
    sessions_path: Annotated[
        Path | None, typer.Argument(metavar="[SESSIONS]", help="A session file. Default: the paper's three sessions.")
    ] = None,
    graph_name: GraphOption = "starter",
    output_format: Annotated[Literal["markdown", "latex", "csv", "svg"], typer.Option("--format")] = "markdown",
    model_directory: ModelDirectoryOption = None,
    use_shipped_model: ShippedOption = False,
    ranker_name: RankerOption = None,
    column_names: Annotated[list[str] | None, typer.Option("--compare", help=COMPARE_HELP)] = None,
    data_directory: DataDirectoryOption = None,
) -> None:
    """Print a table of requests beside their Top-3, one row for each session's last topic with clicks."""
    if not sessions_path and graph_name != "starter":
        raise TopicTrailError(f"the paper's sessions are on the starter graph; give a session file for {graph_name}")
    from explorer.case_studies.columns import ColumnRegistry, find_model_directories, is_custom_column
    from explorer.case_studies.export import EXPORTERS
    from explorer.case_studies.paper_examples import build_paper_table
    from explorer.case_studies.results import compute_table_result
    from explorer.case_studies.table import DEFAULT_COLUMN, CaseTable, build_case, list_case_topics
    from explorer.services.graph_registry import GraphRegistry
    from explorer.services.model_registry import ModelRegistry
    from kg_cache import open_graph
    from recommender import read_sessions

    columns: tuple[str, ...] = (DEFAULT_COLUMN, *(column_names or ()))
    directory = get_data_directory(data_directory)
    model_directories, sessions = find_model_directories(columns), read_sessions(sessions_path) if sessions_path else []
    source = open_graph(graph_name, directory)
    cases = [build_case(session, list_case_topics(session)[-1], source.key, source.title) for session in sessions]
    for case in cases:
        # An unknown core is an error here. A remote hub opens on a sample; the refined one makes the table repeatable.
        request = case.request
        source.get_neighbourhood_graph(request.topics[-1].core, request.list_entities(), request.settings.language)
        source.wait_for_prefetch()
    models = ModelRegistry(directory, [source], model_directory, use_shipped_model, ranker_name)
    columns = tuple(models.add_compared_ranker(name) if is_custom_column(name) else name for name in columns)
    table = CaseTable(rows=tuple(cases) if sessions_path else build_paper_table(source).rows, columns=columns)
    registry = ColumnRegistry(models, model_directories)
    for name in columns:
        registry.get_ranker(name, source)  # raises for a column that cannot rank this graph
    logger.info("Ranking with %s.", models.get_model(source).description)
    result = compute_table_result(table, GraphRegistry([source], directory), registry)
    sys.stdout.buffer.write(EXPORTERS[SUFFIX_BY_FORMAT[output_format]](result).encode())
    if errors := [error for row in result.rows for error in (row.error, *(cell.error for cell in row.cells)) if error]:
        raise TopicTrailError(f"part of the table could not be ranked: {errors[0]}")

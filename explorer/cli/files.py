"""`topictrail inspect`"""

from pathlib import Path
from typing import Annotated

import typer

from explorer.cli.options import DataDirectoryOption
from kg_cache import ColumnRole, ReadOptions
from kg_cache.local.source import open_file, preview_file
from kg_cache.storage.filesystem import get_data_directory


def inspect_graph_file(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="A graph file, a directory, or a pattern with *.")],
    columns: Annotated[
        str, typer.Option("--columns", help=f"One role for each column, comma-separated: {', '.join(ColumnRole)}.")
    ] = "",
    has_header: Annotated[
        bool | None, typer.Option("--header/--no-header", help="Whether the table has a header row.")
    ] = None,
    delimiter: Annotated[
        str, typer.Option("--delimiter", help="One character, or comma, tab, semicolon, bar or space.")
    ] = "",
    encoding: Annotated[str, typer.Option("--encoding", help="The table's encoding, such as windows-1250.")] = "",
    label_property: Annotated[
        str, typer.Option("--label-property", help="The IRI or local name of the property that holds the labels.")
    ] = "",
    should_reset: Annotated[bool, typer.Option("--reset", help="Forget the stored options.")] = False,
    data_directory: DataDirectoryOption = None,
) -> None:
    """Show how a graph file is read, and correct it.

    Options are stored in the data directory and replace the earlier ones. Every command then reads the file with them.
    """
    options = ReadOptions.from_dict(
        {
            "columns": columns.split(",") if columns else [],
            "has_header": has_header,
            "delimiter": delimiter,
            "encoding": encoding,
            "label_property": label_property,
        }
    )
    is_changed = should_reset or options != ReadOptions()
    source = open_file(path, get_data_directory(data_directory), options if is_changed else None)
    print(f"{source.title}: {source.summary}")
    for fact in preview_file(path, source.options).facts:
        print("  " + " | ".join(fact))

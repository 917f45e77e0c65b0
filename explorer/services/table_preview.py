"""Show how an uploaded table would be read, before it is stored."""

from dataclasses import dataclass

from explorer.services.auth import Principal
from kg_cache import ReadOptions
from kg_cache.local.uploads import preview_upload
from kg_cache.parsers.options import TableReport, is_node_table_name


@dataclass(frozen=True)
class TablePreview:
    table: TableReport | None  # the table that the options apply to; None if its rows cannot be parsed
    other_tables: tuple[str, ...]  # a one-line summary of each other table in the workbook or archive
    facts: tuple[tuple[str, str, str], ...]  # the labels of subject, relation and object
    problem: str  # why the file cannot be opened with these options; empty if it can


def preview_table(principal: Principal, file_name: str, content: bytes, options: ReadOptions) -> TablePreview | None:
    """Return the preview of an upload under `options`, or None if it holds no table.

    Raises:
        GraphError: If the file cannot be read under any options.
    """
    principal.require_local()
    preview = preview_upload(file_name, content, options)
    if preview is None:
        return None
    table = min(preview.tables, key=lambda table: (bool(table.roles), is_node_table_name(table.name)), default=None)
    other_tables = tuple(other.format_summary() for other in preview.tables if other is not table)
    return TablePreview(table, other_tables, preview.facts, preview.problem)

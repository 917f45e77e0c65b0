"""Reader for Excel and OpenDocument workbooks. Every visible worksheet is a table."""

import datetime
import io
from collections.abc import Iterator
from functools import partial
from itertools import chain

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from kg_cache.parsers.cells import clean_text
from kg_cache.parsers.inputs import InputFile, ReadContext
from kg_cache.parsers.tables.conversion import Table, convert_table
from kg_cache.parsers.tables.layout import Row
from kg_cache.rdf.terms import Triple


def read_workbook(file: InputFile, context: ReadContext) -> Iterator[Triple]:
    try:
        with file.open() as stream:
            workbook = CalamineWorkbook.from_filelike(io.BytesIO(stream.read()))
        sheets = [
            workbook.get_sheet_by_name(sheet.name)
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    except CalamineError as error:
        raise ValueError(f"it is not a valid workbook: {error}") from error
    sheets = [sheet for sheet in sheets if sheet.width > 1]  # a single column holds notes, and no edges
    is_only_table = len(sheets) == context.file_count == 1
    tables = [Table(file.name if len(sheets) == 1 else sheet.name, partial(_read_rows, sheet)) for sheet in sheets]
    return chain.from_iterable([convert_table(table, context, is_only_table) for table in tables])


def _read_rows(sheet: CalamineSheet) -> Iterator[Row]:
    for row_number, values in enumerate(sheet.iter_rows(), 1):
        if any(cells := list(map(_format_cell, values))):
            yield row_number, cells


def _format_cell(value: object) -> str:
    """Return a cell as a CSV file would hold it, with dates in ISO 8601."""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.date):
        return value.isoformat()
    return clean_text(str(value))

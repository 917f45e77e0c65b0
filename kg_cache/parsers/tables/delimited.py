"""Reader for delimited text: CSV, TSV and edge lists. Rows are streamed."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from functools import partial
from itertools import islice

import chardet
from clevercsv import Detector

from kg_cache.errors import TableLayoutError
from kg_cache.parsers.inputs import InputFile, ReadContext
from kg_cache.parsers.tables.conversion import Table, convert_table
from kg_cache.parsers.tables.layout import Row
from kg_cache.rdf.terms import Triple

# Windows-1252 is the only Latin code page here: on short files, chardet mistakes it for the others.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"),
    *("cp1251", "cp1253", "cp932", "gb18030", "cp949"),
)
DELIMITERS = ("\t", ",", ";", "|")
SAMPLE_BYTES = 2**16
SAMPLE_LINE_COUNT = 100
SAMPLE_LINE_LENGTH = 2000
# KGTK and SPARQL's TSV results write strings in double quotes, which are not CSV quoting.
RAW_QUOTES_HEADER_PATTERN = re.compile(r"(?!\")(?=.*\bnode1\b)(?=.*\bnode2\b).*\blabel\b|\?\w+\t\?")


def read_delimited_text(file: InputFile, context: ReadContext) -> Iterator[Triple]:
    encoding = context.options.encoding or _detect_encoding(file)
    lines = list(islice(filter(str.strip, _read_lines(file, encoding)), SAMPLE_LINE_COUNT))
    delimiter = context.options.delimiter or _detect_delimiter(lines)
    has_raw_quotes = delimiter == "\t" and any(map(RAW_QUOTES_HEADER_PATTERN.match, lines[:1]))
    is_quoted = delimiter != "\t" or (not has_raw_quotes and _has_valid_quoting(file, encoding))
    read_rows = partial(_read_rows, file, encoding, delimiter, is_quoted)
    table = Table(file.name, read_rows, delimiter, encoding, has_raw_quotes)
    return convert_table(table, context, is_only_table=context.file_count == 1)


def _detect_encoding(file: InputFile) -> str:
    with file.open() as stream:
        blocks = iter(partial(stream.readlines, SAMPLE_BYTES), [])
        sample = next((text for block in blocks if not (text := b"".join(block)).isascii() or b"\0" in text), b"")
    result = chardet.detect(sample, include_encodings=ENCODINGS, max_bytes=max(len(sample), 1))
    if result["encoding"] is None:
        raise ValueError("it is not text; check that its suffix matches its format")
    return result["encoding"].lower()


def _detect_delimiter(lines: list[str]) -> str:
    data_lines = [line[:SAMPLE_LINE_LENGTH] for line in lines if not line.startswith(("#", "%"))] or lines
    # Names contain commas and spaces, but not tabs.
    has_tabs = 2 * sum("\t" in line.strip() for line in data_lines) >= len(data_lines)
    candidates = [delimiter for delimiter in DELIMITERS if any(delimiter in line for line in data_lines)]
    if has_tabs or len(candidates) < 2:
        return "\t" if has_tabs else (*candidates, " ")[0]
    dialect = Detector().detect("".join(data_lines), delimiters=candidates)
    if dialect is None or not dialect.delimiter:
        raise TableLayoutError("its delimiter is ambiguous; state the delimiter")
    return str(dialect.delimiter)


def _has_valid_quoting(file: InputFile, encoding: str) -> bool:
    """Return whether a TSV file quotes cells as a spreadsheet does. In most, a quote is an ordinary character."""
    rows = csv.reader(_read_lines(file, encoding), delimiter="\t", skipinitialspace=True, strict=True)
    try:
        # A cell that holds both a tab and a line break has swallowed other rows.
        return not any("\n" in cell and "\t" in cell for cells in rows for cell in cells)
    except csv.Error:
        return False


def _read_lines(file: InputFile, encoding: str) -> Iterator[str]:
    with file.open() as stream:
        try:
            for line in io.TextIOWrapper(stream, encoding):
                yield unicodedata.normalize("NFC", line).replace("\0", "")  # fixed-width exports pad with NUL
        except UnicodeError as error:
            raise TableLayoutError(f"it is not {encoding} text; save it as UTF-8, or state its encoding") from error


def _read_rows(file: InputFile, encoding: str, delimiter: str, is_quoted: bool) -> Iterator[Row]:
    lines = _read_lines(file, encoding)
    quote_character = '"' if is_quoted else None
    reader = csv.reader(lines, delimiter=delimiter, quotechar=quote_character, skipinitialspace=True, strict=True)
    line_number = 1
    try:
        for row in reader:
            if any(cells := [" ".join(cell.split()) for cell in row]):
                yield line_number, cells
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise TableLayoutError(f"line {line_number:,}: {error}; check the quotes in that row") from error

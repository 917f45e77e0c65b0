"""The input of a reader: one file, and the state that all files of a graph share."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import count
from typing import IO

from kg_cache.parsers.cells import CellParser
from kg_cache.parsers.options import ReadOptions, TableReport


@dataclass(frozen=True)
class InputFile:
    """A file on disk or a member of an archive."""

    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]  # yields the decompressed content; may be called repeatedly


@dataclass
class ReadContext:
    """The options, and the state that gives equal names the same id in every file of one graph."""

    options: ReadOptions = field(default_factory=ReadOptions)
    blank_numbers: Iterator[int] = field(default_factory=lambda: count(1))
    cells: CellParser = field(default_factory=CellParser)
    tables: list[TableReport] = field(default_factory=list)
    file_count: int = 1

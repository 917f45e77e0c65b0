"""Small SQLite files that all worker processes share, and whose content can be recreated."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from kg_cache.errors import ServiceError

T = TypeVar("T")
CORRUPTION_ERROR_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
BUSY_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class SqliteFile:
    path: Path
    schema: str  # idempotent statements, run before each transaction

    def run_transaction(self, operation: Callable[[sqlite3.Connection], T]) -> T:
        """Call `operation` in one exclusive transaction. A corrupt file is deleted and created again.

        Raises:
            ServiceError: If the file cannot be opened or written.
        """
        try:
            try:
                return self._run_once(operation)
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode not in CORRUPTION_ERROR_CODES:
                    raise
                self.path.unlink(missing_ok=True)
                return self._run_once(operation)
        except (sqlite3.Error, OSError) as error:
            raise ServiceError(f"{self.path.name} in the data directory cannot be used: {error}") from error

    def _run_once(self, operation: Callable[[sqlite3.Connection], T]) -> T:
        connection = sqlite3.connect(self.path, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None)
        with closing(connection), connection:
            connection.executescript(f"PRAGMA synchronous = OFF; BEGIN IMMEDIATE; {self.schema}")
            return operation(connection)

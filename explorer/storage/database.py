"""The database of sessions and studies: SQLite in the data directory, or PostgreSQL by URL."""

import logging
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Lock, Thread

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, exc, make_url
from sqlalchemy.event import listens_for
from sqlalchemy.pool import ConnectionPoolEntry

from kg_cache import TopicTrailError

logger = logging.getLogger(__name__)

DATABASE_VARIABLE = "TOPICTRAIL_DATABASE"
SQLITE_FILE_NAME = "events.sqlite"
DATABASE_TIMEOUT_SECONDS = 5
CHECKPOINT_TIMEOUT_SECONDS = 0.1  # short, because a waiting checkpoint blocks all writers
CHECKPOINT_RETRY_SECONDS = 0.5
# Processes that start at the same time must not both migrate.
MIGRATION_LOCK_BY_DIALECT = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(1)"}


class DatabaseError(TopicTrailError):
    """The database is unavailable or unusable."""


class WriteConflictError(Exception):
    """Another request wrote the same row first. The caller should read again and retry."""


class Database:
    def __init__(self, data_directory: Path) -> None:
        """Connect, and migrate the schema to the latest revision."""
        url = os.environ.get(DATABASE_VARIABLE)
        self._sqlite_path = None if url else data_directory / SQLITE_FILE_NAME
        self._engine = _create_sqlite_engine(self._sqlite_path) if self._sqlite_path else _create_postgresql_engine(url)
        self._purge_lock = Lock()
        self._is_purge_pending = False
        config = Config()
        config.set_main_option("script_location", "explorer.storage:migrations")
        with self.begin_transaction() as connection:
            connection.exec_driver_sql(MIGRATION_LOCK_BY_DIALECT[connection.dialect.name])
            config.attributes["connection"] = connection
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise DatabaseError("the database was written by a later release; upgrade Topic Trail") from error

    @contextmanager
    def begin_transaction(self) -> Iterator[Connection]:
        """Yield a connection, and commit when the block ends. The commit is durable.

        Raises:
            WriteConflictError: If a statement violates a constraint.
            DatabaseError: If the database is unavailable.
        """
        try:
            with self._engine.begin() as connection:
                yield connection
        except exc.IntegrityError as error:
            raise WriteConflictError from error
        except exc.DBAPIError as error:
            raise DatabaseError(f"the database cannot be used: {str(error.orig).splitlines()[0]}") from error
        except exc.TimeoutError as error:
            raise DatabaseError(f"the database had no free connection for {DATABASE_TIMEOUT_SECONDS} s") from error

    def purge_deleted_rows(self) -> None:
        """Remove the copies of deleted rows from SQLite's files. Call it after committing a deletion.

        SQLite zeroes deleted rows, but old pages remain until the write-ahead log is checkpointed and truncated.
        Any open read transaction prevents that, in which case a background thread retries until it succeeds.
        """
        with self._purge_lock:
            was_pending, self._is_purge_pending = self._is_purge_pending, not self._try_checkpoint()
            if self._is_purge_pending and not was_pending:
                logger.warning("%s is in use; deleted rows are erased as soon as it is free.", self._sqlite_path)
                Thread(target=self._retry_purge, daemon=True).start()

    def close_connections(self) -> None:
        """Finish a pending purge if possible, and close idle connections. Later transactions open new ones."""
        with self._purge_lock:
            self._is_purge_pending = self._is_purge_pending and not self._try_checkpoint()
        self._engine.dispose()

    def _retry_purge(self) -> None:
        while True:
            time.sleep(CHECKPOINT_RETRY_SECONDS)
            with self._purge_lock:
                self._is_purge_pending = self._is_purge_pending and not self._try_checkpoint(timeout_seconds=0)
                if not self._is_purge_pending:
                    return

    def _try_checkpoint(self, timeout_seconds: float = CHECKPOINT_TIMEOUT_SECONDS) -> bool:
        """Return whether the write-ahead log is now empty."""
        if self._sqlite_path is None or not self._sqlite_path.exists():
            return True
        try:
            with closing(sqlite3.connect(self._sqlite_path, timeout=timeout_seconds)) as connection:
                is_busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        except sqlite3.Error:
            return False
        return not is_busy


def _create_sqlite_engine(path: Path) -> Engine:
    if not path.exists():  # closing a descriptor of an open database would release this process's POSIX locks on it
        path.touch()
    url = URL.create("sqlite", database=path.resolve().as_uri(), query={"mode": "rw", "uri": "true"})
    timeout = DATABASE_TIMEOUT_SECONDS
    engine = create_engine(url, pool_timeout=timeout, connect_args={"timeout": timeout})

    @listens_for(engine, "connect")
    def configure_connection(connection: sqlite3.Connection, entry: ConnectionPoolEntry) -> None:
        # Write-ahead logging lets readers proceed during a write.
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
        entry.info["file_status"] = path.stat()

    @listens_for(engine, "checkout")
    def check_file_identity(_connection: object, entry: ConnectionPoolEntry, _proxy: object) -> None:
        # SQLite would keep writing to a file that has been deleted or replaced.
        if not (path.exists() and os.path.samestat(path.stat(), entry.info["file_status"])):
            raise exc.DisconnectionError

    return engine


def _create_postgresql_engine(url_text: str | None) -> Engine:
    if not url_text or not url_text.startswith(("postgresql://", "postgres://")):
        raise DatabaseError(f"{DATABASE_VARIABLE} must start with postgresql://")
    timeout = DATABASE_TIMEOUT_SECONDS
    options = {"connect_timeout": timeout, "options": f"-c lock_timeout={timeout}s"}
    try:
        url = make_url(url_text).set(drivername="postgresql+psycopg")
        return create_engine(url, pool_pre_ping=True, pool_timeout=timeout, connect_args=options)
    except (exc.ArgumentError, ValueError) as error:
        raise DatabaseError(f"{DATABASE_VARIABLE} must look like postgresql://user:password@host/name") from error
    except ModuleNotFoundError as error:
        raise DatabaseError("PostgreSQL needs its driver: pip install 'psycopg[binary]'") from error

import sqlite3
import subprocess
import time
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from explorer.storage import schema
from explorer.storage.database import SQLITE_FILE_NAME, Database, DatabaseError
from tests.support.sessions import Tab


def test_migrations_build_the_declared_schema(database, tmp_path):
    with Database(tmp_path).begin_transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_damaged_database_is_reported_and_not_modified(tmp_path):
    (tmp_path / SQLITE_FILE_NAME).write_bytes(b"not a database" * 99)
    with pytest.raises(DatabaseError, match="not a database"):
        Database(tmp_path)
    assert (tmp_path / SQLITE_FILE_NAME).read_bytes() == b"not a database" * 99


def test_database_of_a_later_release_is_rejected(tmp_path):
    Database(tmp_path)
    with closing(sqlite3.connect(tmp_path / SQLITE_FILE_NAME)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(DatabaseError, match="later release"):
        Database(tmp_path)


def read_database_files(directory):
    """Read in another process: closing a descriptor here would release this process's locks on the database."""
    return subprocess.run(["cat", *directory.glob(f"{SQLITE_FILE_NAME}*")], capture_output=True, check=True).stdout


@pytest.mark.parametrize("trigger", ["retry", "shutdown", "restart"])
def test_deleted_rows_are_erased_after_a_concurrent_reader_finishes(service, tmp_path, monkeypatch, trigger):
    monkeypatch.setattr("explorer.storage.database.CHECKPOINT_RETRY_SECONDS", 0.01 if trigger == "retry" else 3600)
    tab = Tab(service)
    tab.send_command("rename", name="a private name")

    with closing(sqlite3.connect(tmp_path / SQLITE_FILE_NAME)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM sessions").fetchall()
        tab.send_command("delete")
        assert b"a private name" in read_database_files(tmp_path)
        reader.rollback()
        if trigger == "shutdown":
            service.store.database.close_connections()
        elif trigger == "restart":
            Database(tmp_path).purge_deleted_rows()

        deadline = time.monotonic() + (30 if trigger == "retry" else 0)
        while b"a private name" in read_database_files(tmp_path):
            assert time.monotonic() < deadline

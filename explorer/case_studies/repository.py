"""Storage of case-study tables."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, delete, func, insert, select, update

from explorer.case_studies.table import Case, CaseTable
from explorer.common.clock import get_current_time
from explorer.domain.errors import InvalidActionError, LimitExceededError
from explorer.storage.database import Database
from explorer.storage.schema import case_rows, case_tables

MAX_TABLE_BYTES = 8_000_000
TABLE_OVERHEAD_BYTES = 1000  # so that empty tables count toward the storage limit too


class TableNotFoundError(InvalidActionError):
    def __init__(self) -> None:
        super().__init__("there is no case-study table at this address; it may have been deleted")


@dataclass(frozen=True)
class StoredTable:
    id: str
    owner: str
    table: CaseTable


@dataclass(frozen=True)
class TableSummary:
    id: str
    row_count: int
    updated_at: datetime


@dataclass(frozen=True)
class CaseTableRepository:
    database: Database
    storage_limit_bytes: int | None = None  # for all tables of one owner

    def read_table(self, table_id: str) -> StoredTable:
        """Raises `TableNotFoundError`."""
        with self.database.begin_transaction() as connection:
            return _select_table(connection, table_id)

    def list_tables(self, owner: str, limit: int) -> list[TableSummary]:
        """Return the owner's most recently edited tables."""
        row_count = select(func.count()).where(case_rows.c.table_id == case_tables.c.id).scalar_subquery()
        query = select(case_tables.c.id, row_count, case_tables.c.updated_at).where(case_tables.c.owner == owner)
        with self.database.begin_transaction() as connection:
            rows = connection.execute(query.order_by(case_tables.c.updated_at.desc()).limit(limit))
            return [TableSummary(*row) for row in rows]

    def create_table(self, table_id: str, owner: str, table: CaseTable) -> None:
        """Raises `WriteConflictError` if the id exists, and `LimitExceededError`."""
        values = {"column_names": table.columns, "last_edit_key": "", "updated_at": get_current_time()}
        with self.database.begin_transaction() as connection:
            connection.execute(insert(case_tables).values(id=table_id, owner=owner, **values))
            self._insert_rows(connection, table_id, owner, table)

    def update_table(self, table_id: str, idempotency_key: str, apply_edit: Callable[[CaseTable], CaseTable]) -> None:
        """Replace the table by the result of `apply_edit`, unless the previous edit had the same key."""
        statement = update(case_tables).filter_by(id=table_id)
        with self.database.begin_transaction() as connection:
            # Writing first locks the table's row, so concurrent edits apply one after the other.
            is_new = case_tables.c.last_edit_key != idempotency_key
            if not connection.execute(statement.where(is_new).values(last_edit_key=idempotency_key)).rowcount:
                return
            stored = _select_table(connection, table_id)
            table = apply_edit(stored.table)
            connection.execute(statement.values(column_names=table.columns, updated_at=get_current_time()))
            connection.execute(delete(case_rows).filter_by(table_id=table_id))
            self._insert_rows(connection, table_id, stored.owner, table)
        if len(table.rows) < len(stored.table.rows):
            self.database.purge_deleted_rows()

    def delete_table(self, table_id: str, owner: str) -> None:
        with self.database.begin_transaction() as connection:
            connection.execute(delete(case_tables).filter_by(id=table_id, owner=owner))
        self.database.purge_deleted_rows()

    def _insert_rows(self, connection: Connection, table_id: str, owner: str, table: CaseTable) -> None:
        contents = [case.model_dump_json() for case in table.rows]
        if (table_bytes := sum(map(len, contents))) > MAX_TABLE_BYTES:
            raise LimitExceededError(
                f"the table would take {table_bytes / 1e6:.1f} MB, and the limit is {MAX_TABLE_BYTES / 1e6:g} MB; "
                "remove a row"
            )
        for position, (case, content) in enumerate(zip(table.rows, contents, strict=True)):
            row = {"table_id": table_id, "position": position, "session_id": case.session_id, "content": content}
            connection.execute(insert(case_rows), row)
        if (
            self.storage_limit_bytes
            and (total_bytes := _sum_stored_bytes(connection, owner)) > self.storage_limit_bytes
        ):
            raise LimitExceededError(
                f"your tables would take {total_bytes / 1e6:.1f} MB, and the limit on this server is "
                f"{self.storage_limit_bytes / 1e6:g} MB per visitor; delete a table"
            )


def _select_table(connection: Connection, table_id: str) -> StoredTable:
    row = connection.execute(select(case_tables).filter_by(id=table_id)).first()
    if row is None:
        raise TableNotFoundError
    contents = connection.scalars(
        select(case_rows.c.content).filter_by(table_id=table_id).order_by(case_rows.c.position)
    )
    return StoredTable(
        row.id, row.owner, CaseTable(rows=tuple(map(Case.model_validate_json, contents)), columns=row.column_names)
    )


def _sum_stored_bytes(connection: Connection, owner: str) -> int:
    row_bytes = func.coalesce(func.sum(func.length(case_rows.c.content)), 0)
    query = select(row_bytes + TABLE_OVERHEAD_BYTES * func.count(case_tables.c.id.distinct()))
    return int(
        connection.scalar(query.select_from(case_tables.outerjoin(case_rows)).where(case_tables.c.owner == owner)) or 0
    )

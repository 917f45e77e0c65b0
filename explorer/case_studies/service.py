"""The use cases of case-study tables: read, edit and replay."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from explorer.case_studies.columns import ColumnRegistry
from explorer.case_studies.paper_examples import build_paper_table
from explorer.case_studies.repository import CaseTableRepository
from explorer.case_studies.results import list_sources
from explorer.case_studies.table import (
    DEFAULT_COLUMN,
    MAX_ROWS,
    Case,
    CaseTable,
    build_case,
    extend_draft,
    list_case_topics,
)
from explorer.domain.errors import InvalidActionError, LimitExceededError
from explorer.domain.events import EntityId, FrozenModel
from explorer.services.auth import Principal, compute_digest
from explorer.services.graph_registry import STARTER_KEY
from explorer.services.requests import QueryText, ShortId
from explorer.services.session_files import find_session_source
from explorer.services.sessions import SessionService
from explorer.storage.database import WriteConflictError
from recommender import Session, Topic

PAPER_TABLE_ID = "paper"
REPLAY_SESSION_NAME = "Replay of a case study"


class AddEntity(FrozenModel):
    """Add a search result to the draft row, or start a draft with it."""

    kind: Literal["core", "context"]
    entity: EntityId


class AddSession(FrozenModel):
    kind: Literal["session"]
    session_id: ShortId


class SetColumn(FrozenModel):
    kind: Literal["column"]
    name: QueryText
    is_enabled: bool


class EditRow(FrozenModel):
    """Remove a row, or finish a draft."""

    kind: Literal["remove", "finish"]
    row_id: ShortId


TableEdit = AddEntity | AddSession | SetColumn | EditRow


@dataclass(frozen=True)
class EditResult:
    table_id: str  # differs from the edited table's if that was the paper's or another visitor's
    warning: str = ""  # names the rows that did not fit


@dataclass(frozen=True)
class CaseStudyService:
    """Anyone who has a table's id can read it. An edit by anyone but its owner applies to a new copy."""

    sessions: SessionService

    @cached_property
    def repository(self) -> CaseTableRepository:
        return CaseTableRepository(self.sessions.store.database, self.sessions.storage_limit_bytes)

    def get_columns(self) -> ColumnRegistry:
        return ColumnRegistry.from_data_directory(self.sessions.models, self.sessions.graphs.data_directory)

    def read_table(self, table_id: str) -> tuple[CaseTable, str | None]:
        """Return the table and its owner. Raises `TableNotFoundError`."""
        if table_id == PAPER_TABLE_ID:
            return build_paper_table(self.sessions.graphs.get_source(STARTER_KEY)), None
        stored = self.repository.read_table(table_id)
        return stored.table, stored.owner

    def list_columns(self, table: CaseTable) -> list[str]:
        """Return the columns on offer, followed by any of the table's that no longer are."""
        return list(
            dict.fromkeys((*self.get_columns().list_names(list_sources(table, self.sessions.graphs)), *table.columns))
        )

    def apply_edit(
        self, principal: Principal, table_id: str, idempotency_key: str, edit: TableEdit, graph_key: str | None
    ) -> EditResult:
        """`graph_key` is the graph that an `AddEntity` was searched in."""
        if isinstance(edit, AddSession):
            stored = self.sessions.get_owned_session(principal, edit.session_id)
            session = stored.to_exported_session()
            topic_indices = list_case_topics(session)
            cases = [
                build_case(session, index, stored.settings.graph, stored.graph_title).model_copy(
                    update={"session_id": stored.id}
                )
                for index in topic_indices[-MAX_ROWS:]
            ]
            return self._add_cases(principal, table_id, idempotency_key, cases, len(topic_indices), keeps_last=True)

        def edit_table(table: CaseTable) -> CaseTable:
            if isinstance(edit, AddEntity):
                return self._add_entity(table, edit, graph_key)
            return self._set_column(table, edit) if isinstance(edit, SetColumn) else _edit_row(table, edit)

        return EditResult(self._update_own_table(principal, table_id, idempotency_key, edit_table))

    def add_file_sessions(
        self, principal: Principal, table_id: str, idempotency_key: str, sessions: list[Session], graph_key: str | None
    ) -> EditResult:
        """Add one row for each session: its last topic with clicks."""
        cases = []
        for session in sessions[:MAX_ROWS]:
            source = find_session_source(self.sessions.graphs, session, graph_key)
            cases.append(build_case(session, list_case_topics(session)[-1], source.key, source.title))
        return self._add_cases(principal, table_id, idempotency_key, cases, len(sessions), keeps_last=False)

    def create_replay_session(self, principal: Principal, case: Case) -> str:
        """Return the id of a session at the row's first step. Replaying the same row again reuses it."""
        source = self.sessions.graphs.get_source(case.graph_key, case.graph_title)
        return self.sessions.import_session(principal, source, case.request, REPLAY_SESSION_NAME, rewound=True)

    def _update_own_table(
        self, principal: Principal, table_id: str, idempotency_key: str, edit_table: Callable[[CaseTable], CaseTable]
    ) -> str:
        table, owner = self.read_table(table_id)
        if owner == principal.visitor_id:
            self.repository.update_table(table_id, idempotency_key, edit_table)
            return table_id
        copy_id = compute_digest(principal.visitor_id, idempotency_key, "case table")[:32]
        with suppress(WriteConflictError):  # a repeat of the request created it already
            self.repository.create_table(copy_id, principal.visitor_id, edit_table(table))
        return copy_id

    def _add_cases(
        self,
        principal: Principal,
        table_id: str,
        idempotency_key: str,
        cases: list[Case],
        offered_count: int,
        keeps_last: bool,
    ) -> EditResult:
        warning = ""

        def add_cases(table: CaseTable) -> CaseTable:
            nonlocal warning
            added_count = min(_count_free_rows(table), len(cases))
            if added_count < offered_count:
                warning = (
                    f"only the {'last' if keeps_last else 'first'} {added_count} of {offered_count:,} rows "
                    f"were added, because a table holds {MAX_ROWS}; `topictrail cases` has no limit"
                )
            return _append_rows(table, cases[-added_count:] if keeps_last else cases[:added_count])

        table_id = self._update_own_table(principal, table_id, idempotency_key, add_cases)
        return EditResult(table_id, warning)

    def _add_entity(self, table: CaseTable, edit: AddEntity, graph_key: str | None) -> CaseTable:
        source = self.sessions.graphs.get_offered_source(graph_key)
        if table.rows and table.rows[-1].is_draft and table.rows[-1].graph_key == source.key:
            return table.with_rows(*table.rows[:-1], extend_draft(table.rows[-1], edit.entity, edit.kind == "core"))
        _count_free_rows(table)
        request = Session(topics=(Topic(core=edit.entity, ignored=()),))
        return _append_rows(
            table, [Case(graph_key=source.key, graph_title=source.title, request=request, is_draft=True)]
        )

    def _set_column(self, table: CaseTable, edit: SetColumn) -> CaseTable:
        names = {*table.columns, edit.name} if edit.is_enabled else {*table.columns} - {edit.name}
        columns = tuple(name for name in self.list_columns(table) if name in names)
        return table.model_copy(update={"columns": columns or (DEFAULT_COLUMN,)})


def find_row(table: CaseTable, row_id: str) -> int:
    """Return the row's index. Raises `InvalidActionError` if the table no longer has it."""
    row_ids = [case.id for case in table.rows]
    if row_id not in row_ids:
        raise InvalidActionError("that row is no longer in the table")
    return row_ids.index(row_id)


def _count_free_rows(table: CaseTable) -> int:
    """Raises `LimitExceededError` if there is none."""
    if len(table.rows) >= MAX_ROWS:
        raise LimitExceededError(f"the table has reached its limit of {MAX_ROWS} rows; remove one first")
    return MAX_ROWS - len(table.rows)


def _append_rows(table: CaseTable, cases: list[Case]) -> CaseTable:
    return table.with_rows(*map(_finish_draft, table.rows), *cases)


def _finish_draft(case: Case) -> Case:
    return case.model_copy(update={"is_draft": False})


def _edit_row(table: CaseTable, edit: EditRow) -> CaseTable:
    index = find_row(table, edit.row_id)
    replacement = [_finish_draft(table.rows[index])] if edit.kind == "finish" else []
    return table.with_rows(*table.rows[:index], *replacement, *table.rows[index + 1 :])

"""Sessions and their event logs. Events are appended and never updated."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any

from cachetools import LRUCache
from pydantic import TypeAdapter
from sqlalchemy import Connection, Row, bindparam, delete, func, insert, select, update

from explorer.common.clock import get_current_time
from explorer.domain.events import Event
from explorer.domain.session_export import compute_arrivals, export_event_log
from explorer.domain.session_state import SessionSettings, SessionState, build_session_state, resolve_undo_redo
from explorer.storage import schema
from explorer.storage.database import Database
from recommender import Session

MAX_CACHED_EVENTS = 60_000
EVENT_OVERHEAD_BYTES = 200  # an event's other columns and its index entries
TITLE_TOPIC_COUNT = 4
EVENT_LIST_ADAPTER = TypeAdapter(list[Event])
COLUMN_BY_EVENT_FIELD = {
    "seq": "seq",
    "idempotency_key": "key",
    "at": "at",
    "topic_index": "topic",
    "impression_seq": "answers",
    "seen_ranks": "seen",
    "body": "body",
}

# Every action executes these statements, and building one takes longer than executing it.
SELECT_SESSION = select(schema.sessions).where(
    (schema.sessions.c.id == bindparam("id_or_token")) | (schema.sessions.c.share == bindparam("id_or_token"))
)
SELECT_EVENTS = (
    select(*(schema.events.c[column].label(name) for name, column in COLUMN_BY_EVENT_FIELD.items()))
    .where(schema.events.c.session == bindparam("session_id"), schema.events.c.seq >= bindparam("first_seq"))
    .order_by(schema.events.c.seq)
)
SELECT_STORED_BYTES = select(func.sum(schema.sessions.c.size_bytes)).filter_by(owner=bindparam("owner"))
INSERT_EVENTS = insert(schema.events)
ADD_SESSION_BYTES = (
    update(schema.sessions)
    .filter_by(id=bindparam("session_id"))
    .values(size_bytes=schema.sessions.c.size_bytes + bindparam("added_bytes"))
)


@dataclass
class StoredSession:
    id: str
    owner: str  # a visitor id, or a participant id in a study
    settings: SessionSettings  # initial settings; `state.settings` has the current ones
    events: list[Event]
    name: str = ""
    share_token: str | None = None
    is_copy: bool = False  # created from a session file or another session, so excluded from learning
    started_at: datetime = field(default_factory=get_current_time)
    participant_id: str | None = None
    graph_title: str = ""  # names the graph when it is not served

    @cached_property
    def state(self) -> SessionState:
        return build_session_state(self.settings, self.events)

    @property
    def title(self) -> str:
        return self.name or " → ".join(topic.label for topic in self.state.topics[:TITLE_TOPIC_COUNT])

    @property
    def has_forgotten_feedback(self) -> bool:
        """Whether the steps that are not undone mention feedback that the owner has since removed."""
        return any(event.body.kind == "forget" for event in resolve_undo_redo(self.events)[0])

    def to_exported_session(self, include_event_log: bool = False) -> Session:
        """Return the session with its topics in opening order, and what `rewind_to_topic` needs to be exact.

        Args:
            include_event_log: Add the actions and lists that are not undone, which makes an import lossless.
        """
        log = export_event_log(self.settings, self.events) if include_event_log else None
        additions = {
            "name": self.name or None,
            "entity_notes": dict(self.state.notes),
            "arrivals": compute_arrivals(self.settings, self.events),
            "event_log": log.model_dump(mode="json", exclude_none=True) if log else None,
        }
        return self.state.to_training_session(self.id).model_copy(update=additions)

    def append_event(self, event: Event) -> None:
        """Add `event` to this object only, not to the database."""
        self.events.append(event)
        if event.body.kind in ("undo", "redo"):
            vars(self).pop("state", None)
        elif "state" in vars(self):
            self.state.apply_event(event)


@dataclass(frozen=True)
class GraphUsage:
    """How many stored sessions belong to one graph."""

    key: str
    title: str
    session_count: int


class EventStore:
    """Every method raises `DatabaseError` if the database is unavailable. Writes are durable on return."""

    def __init__(self, data_directory: Path) -> None:
        self.database = Database(data_directory)
        # Events are immutable, so those of an active session are parsed and folded once.
        self._cache = LRUCache[str, StoredSession](MAX_CACHED_EVENTS, getsizeof=lambda session: len(session.events))
        self._cache_lock = Lock()

    def create_session(self, session: StoredSession) -> None:
        """Raises `WriteConflictError` if the id exists."""
        row = {
            "id": session.id,
            "owner": session.owner,
            "participant": session.participant_id,
            "graph": session.settings.graph,
            "graph_title": session.graph_title,
            "settings": session.settings.model_dump(),
            "name": session.name,
            "share": session.share_token,
            "copied": session.is_copy,
            "started": session.started_at,
            "size_bytes": len(session.settings.model_dump_json()),
        }
        with self.database.begin_transaction() as connection:
            connection.execute(insert(schema.sessions), row)
            _insert_events(connection, session.id, session.events)

    def append_event(self, session_id: str, event: Event) -> None:
        """Raises `WriteConflictError` if the event's `seq` or idempotency key exists, or the session does not."""
        with self.database.begin_transaction() as connection:
            _insert_events(connection, session_id, [event])

    def update_session(self, session_id: str, **columns: str | None) -> None:
        with self.database.begin_transaction() as connection:
            connection.execute(update(schema.sessions).filter_by(id=session_id).values(columns))

    def move_sessions(self, old_keys: Collection[str], graph_key: str, title: str, owner: str | None = None) -> int:
        """Assign the sessions of the graphs `old_keys` to another graph, and return their number.

        Args:
            owner: If given, only this owner's sessions are changed.
        """
        columns = schema.sessions.c
        is_changed = (columns.graph != graph_key) | (columns.graph_title != title)
        statement = update(schema.sessions).where(columns.graph.in_(old_keys), is_changed)
        if owner is not None:
            statement = statement.filter_by(owner=owner)
        with self.database.begin_transaction() as connection:
            return connection.execute(statement.values(graph=graph_key, graph_title=title)).rowcount

    def delete_session(self, session_id: str) -> None:
        with self.database.begin_transaction() as connection:
            connection.execute(delete(schema.sessions).filter_by(id=session_id))
        with self._cache_lock:
            self._cache.pop(session_id, None)
        self.database.purge_deleted_rows()

    def has_session(self, session_id: str) -> bool:
        with self.database.begin_transaction() as connection:
            return connection.scalar(select(schema.sessions.c.id).filter_by(id=session_id)) is not None

    def get_stored_bytes(self, owner: str) -> int:
        """Return the approximate size of all of the owner's sessions."""
        with self.database.begin_transaction() as connection:
            return int(connection.scalar(SELECT_STORED_BYTES, {"owner": owner}) or 0)

    def read_session(self, session_id_or_share_token: str) -> StoredSession | None:
        """Return an object that the caller may modify, or None if there is no such session."""
        with self.database.begin_transaction() as connection:
            row = connection.execute(SELECT_SESSION, {"id_or_token": session_id_or_share_token}).first()
            if row is None:
                return None
            session = _parse_session_row(row)
            self._load_events(connection, session)
        with self._cache_lock:
            self._cache[session.id] = session
        result = replace(session, events=list(session.events))
        result.state = session.state.copy()
        return result

    def list_sessions(self, owner: str, offset: int = 0, limit: int | None = None) -> list[StoredSession]:
        """Return the owner's sessions, newest first."""
        query = select(schema.sessions.c.id).filter_by(owner=owner).order_by(schema.sessions.c.started.desc())
        with self.database.begin_transaction() as connection:
            session_ids = connection.scalars(query.offset(offset).limit(limit)).all()
        return [session for session in map(self.read_session, session_ids) if session]

    def iter_graph_sessions(self, graph_key: str, include_copies: bool = True) -> Iterator[StoredSession]:
        """Yield all owners' sessions on one graph, oldest first, without evicting active sessions from the cache."""
        query = select(schema.sessions).filter_by(graph=graph_key).order_by(schema.sessions.c.started)
        with self.database.begin_transaction() as connection:
            rows = connection.execute(query if include_copies else query.filter_by(copied=False)).all()
        for session in map(_parse_session_row, rows):
            with self.database.begin_transaction() as connection:
                session.events = _select_events(connection, session.id)
            if session.events:  # empty if the session was deleted in the meantime
                yield session

    def list_graph_usage(self) -> list[GraphUsage]:
        """Return the graphs that have sessions, except those of study tasks."""
        columns = schema.sessions.c
        query = select(columns.graph, func.max(columns.graph_title), func.count()).filter_by(participant=None)
        with self.database.begin_transaction() as connection:
            return [
                GraphUsage(*row) for row in connection.execute(query.group_by(columns.graph).order_by(columns.graph))
            ]

    def _load_events(self, connection: Connection, session: StoredSession) -> None:
        with self._cache_lock:
            cached = self._cache.get(session.id)
        if cached and cached.settings == session.settings:
            # The last cached event is read again, because the database may have been restored from a backup.
            latest_events = _select_events(connection, session.id, first_seq=len(cached.events))
            if latest_events[:1] == cached.events[-1:]:
                session.events, session.state = list(cached.events), cached.state.copy()
                for event in latest_events[1:]:
                    session.append_event(event)
                return
        session.events = _select_events(connection, session.id)


def estimate_event_bytes(events: Sequence[Event]) -> int:
    """Return how much `events` add to `EventStore.get_stored_bytes`."""
    return sum(len(json.dumps(event.body.model_dump())) + EVENT_OVERHEAD_BYTES for event in events)


def _parse_session_row(row: Row[Any]) -> StoredSession:
    # The `graph` column changes when a session is attached to another graph, so it overrides the settings.
    settings = SessionSettings.model_validate(row.settings | {"graph": row.graph})
    return StoredSession(
        row.id, row.owner, settings, [], row.name, row.share, row.copied, row.started, row.participant, row.graph_title
    )


def _select_events(connection: Connection, session_id: str, first_seq: int = 1) -> list[Event]:
    rows = connection.execute(SELECT_EVENTS, {"session_id": session_id, "first_seq": first_seq})
    return EVENT_LIST_ADAPTER.validate_python(rows.mappings().all())


def _insert_events(connection: Connection, session_id: str, events: list[Event]) -> None:
    rows = [
        {"session": session_id, **{COLUMN_BY_EVENT_FIELD[name]: value for name, value in fields.items()}}
        for fields in EVENT_LIST_ADAPTER.dump_python(events)
    ]
    connection.execute(INSERT_EVENTS, rows)
    connection.execute(ADD_SESSION_BYTES, {"session_id": session_id, "added_bytes": estimate_event_bytes(events)})

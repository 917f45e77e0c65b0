"""The database schema. A change here needs a migration in `migrations/versions`."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    ForeignKey,
    Integer,
    MetaData,
    String,
    Table,
    Text,
)
from sqlalchemy.schema import UniqueConstraint
from sqlalchemy.types import TypeDecorator

metadata = MetaData()


class UtcDateTime(TypeDecorator[datetime]):
    """A timezone-aware datetime in UTC. SQLite stores no time zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


sessions = Table(
    "sessions",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("owner", String(64), nullable=False, index=True),
    Column("participant", ForeignKey("participants.id", ondelete="CASCADE"), index=True),
    Column("graph", Text, nullable=False, server_default="", index=True),  # `Source.key`
    Column("graph_title", Text, nullable=False, server_default=""),
    Column("size_bytes", BigInteger, nullable=False, server_default="0"),  # counts toward the owner's storage limit
    Column("settings", JSON, nullable=False),
    Column("name", String(200), nullable=False),
    Column("share", String(32), unique=True),  # a token that grants read access
    Column("copied", Boolean, nullable=False),  # see `StoredSession.is_copy`
    Column("started", UtcDateTime, nullable=False),
)

events = Table(
    "events",
    metadata,
    Column("session", ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("key", String(64), nullable=False),
    Column("at", UtcDateTime, nullable=False),
    Column("topic", Integer, nullable=False),
    Column("answers", Integer),
    Column("seen", JSON, nullable=False),
    Column("body", JSON, nullable=False),
    UniqueConstraint("session", "key", name="one_event_for_each_key"),
)

versions = Table(
    "versions",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("study", String(64), nullable=False, index=True),
    Column("content", JSON, nullable=False),
    Column("published", UtcDateTime, nullable=False),
)

# `key=` is the name in Python, where it differs from the stored name. `Participant` describes the columns.
participants = Table(
    "participants",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("version", ForeignKey("versions.id"), nullable=False, index=True, key="version_id"),
    Column("pool", String(16), nullable=False),
    Column("claim", String(64), nullable=False, unique=True),
    Column("key", String(64), unique=True, key="browser_key"),
    Column("arm", Integer, nullable=False, key="arm_index"),
    Column("status", String(16), nullable=False),
    Column("step", Integer, nullable=False, key="step_index"),
    Column("consented", UtcDateTime, key="consented_at"),
    Column("active", UtcDateTime, key="last_active_at"),
    Column("resume_key", String(64), index=True),
    Column("claim_salt", String(32)),
    Column("substituted_from_step", Integer),
)

recruits = Table(
    "recruits",
    metadata,
    Column("participant", ForeignKey("participants.id", ondelete="CASCADE"), primary_key=True),
    Column("parameters", JSON, nullable=False),
)

steps = Table(
    "steps",
    metadata,
    Column("participant", ForeignKey("participants.id", ondelete="CASCADE"), primary_key=True, key="participant_id"),
    Column("number", Integer, primary_key=True, key="step_index"),
    Column("ended", UtcDateTime, nullable=False, key="ended_at"),
    Column("ending", String(16), nullable=False, key="end_reason"),
    Column("answers", JSON, nullable=False),
)

absences = Table(
    "absences",
    metadata,
    Column("participant_id", ForeignKey("participants.id", ondelete="CASCADE"), primary_key=True),
    Column("step_index", Integer, primary_key=True),
    Column("started_at", UtcDateTime, primary_key=True),
    Column("ended_at", UtcDateTime, nullable=False),
)

case_tables = Table(
    "case_tables",
    metadata,
    Column("id", String(32), primary_key=True),  # grants read access
    Column("owner", String(64), nullable=False, index=True),
    Column("column_names", JSON, nullable=False),
    Column("last_edit_key", String(64), nullable=False),  # the idempotency key of the latest edit
    Column("updated_at", UtcDateTime, nullable=False),
)

case_rows = Table(
    "case_rows",
    metadata,
    Column("table_id", ForeignKey("case_tables.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("session_id", ForeignKey("sessions.id", ondelete="CASCADE"), index=True),  # that the row was taken from
    Column("content", Text, nullable=False),  # a `Case` as JSON
)

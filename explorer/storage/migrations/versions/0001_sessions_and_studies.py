"""Studies, sessions and their events."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _create_study_tables()
    _create_session_tables()


def _create_study_tables() -> None:
    op.create_table(
        "versions",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("study", sa.String(64), nullable=False, index=True),
        sa.Column("content", sa.JSON, nullable=False),
        sa.Column("published", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "participants",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("version", sa.String(32), sa.ForeignKey("versions.id"), nullable=False, index=True),
        sa.Column("pool", sa.String(16), nullable=False),
        sa.Column("claim", sa.String(64), nullable=False, unique=True),
        sa.Column("key", sa.String(64), unique=True),
        sa.Column("arm", sa.Integer, nullable=False),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("step", sa.Integer, nullable=False),
        sa.Column("consented", sa.DateTime(timezone=True)),
        sa.Column("active", sa.DateTime(timezone=True)),
    )
    op.create_table(
        "recruits",
        sa.Column("participant", sa.String(32), _build_participant_key(), primary_key=True),
        sa.Column("parameters", sa.JSON, nullable=False),
    )
    op.create_table(
        "steps",
        sa.Column("participant", sa.String(32), _build_participant_key(), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("ended", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ending", sa.String(16), nullable=False),
        sa.Column("answers", sa.JSON, nullable=False),
    )


def _build_participant_key() -> sa.ForeignKey:
    return sa.ForeignKey("participants.id", ondelete="CASCADE")


def _create_session_tables() -> None:
    op.create_table(
        "sessions",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("owner", sa.String(64), nullable=False, index=True),
        sa.Column("participant", sa.String(32), _build_participant_key(), index=True),
        sa.Column("settings", sa.JSON, nullable=False),
        sa.Column("name", sa.String(200), nullable=False),
        sa.Column("share", sa.String(32), unique=True),
        sa.Column("copied", sa.Boolean, nullable=False),
        sa.Column("started", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "events",
        sa.Column("session", sa.String(32), sa.ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("seq", sa.Integer, primary_key=True),
        sa.Column("key", sa.String(64), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("topic", sa.Integer, nullable=False),
        sa.Column("answers", sa.Integer),
        sa.Column("seen", sa.JSON, nullable=False),
        sa.Column("body", sa.JSON, nullable=False),
        sa.UniqueConstraint("session", "key", name="one_event_for_each_key"),
    )

"""Add a participant's second browser, absences and case-study tables, and salt the claims of withdrawn participants."""

import secrets
from hashlib import sha256

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("participants", sa.Column("resume_key", sa.String(64)))
    op.add_column("participants", sa.Column("claim_salt", sa.String(32)))
    op.add_column("participants", sa.Column("substituted_from_step", sa.Integer))
    op.create_index("ix_participants_resume_key", "participants", ["resume_key"])
    op.create_table(
        "absences",
        sa.Column("participant_id", sa.String(32), _build_foreign_key("participants.id"), primary_key=True),
        sa.Column("step_index", sa.Integer, primary_key=True),
        sa.Column("started_at", sa.DateTime(timezone=True), primary_key=True),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=False),
    )
    _salt_withdrawn_claims()
    _create_case_tables()


def _salt_withdrawn_claims() -> None:
    participants = sa.table("participants", *map(sa.column, ("claim", "claim_salt", "status")))
    connection = op.get_bind()
    for claim in connection.scalars(sa.select(participants.c.claim).where(participants.c.status == "withdrawn")).all():
        salt = secrets.token_hex(16)
        values = {"claim": sha256(f"{salt} {claim}".encode()).hexdigest(), "claim_salt": salt}
        connection.execute(participants.update().where(participants.c.claim == claim).values(values))


def _create_case_tables() -> None:
    op.create_table(
        "case_tables",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("owner", sa.String(64), nullable=False, index=True),
        sa.Column("column_names", sa.JSON, nullable=False),
        sa.Column("last_edit_key", sa.String(64), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "case_rows",
        sa.Column("table_id", sa.String(32), _build_foreign_key("case_tables.id"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("session_id", sa.String(32), _build_foreign_key("sessions.id"), index=True),
        sa.Column("content", sa.Text, nullable=False),
    )


def _build_foreign_key(column: str) -> sa.ForeignKey:
    return sa.ForeignKey(column, ondelete="CASCADE")

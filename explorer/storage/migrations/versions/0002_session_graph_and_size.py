"""Add each session's graph key, graph title and stored size as columns."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

EVENT_OVERHEAD_BYTES = 200


def upgrade() -> None:
    op.add_column("sessions", sa.Column("graph", sa.Text, nullable=False, server_default=""))
    op.add_column("sessions", sa.Column("graph_title", sa.Text, nullable=False, server_default=""))
    op.add_column("sessions", sa.Column("size_bytes", sa.BigInteger, nullable=False, server_default="0"))
    op.create_index("ix_sessions_graph", "sessions", ["graph"])

    sessions = sa.table("sessions", *map(sa.column, ("id", "graph", "size_bytes")), sa.column("settings", sa.JSON))
    events = sa.table("events", sa.column("session"), sa.column("body"))
    event_bytes = sa.func.length(sa.cast(events.c.body, sa.Text)) + EVENT_OVERHEAD_BYTES
    session_bytes = sa.select(sa.func.coalesce(sa.func.sum(event_bytes), 0)).where(events.c.session == sessions.c.id)
    connection = op.get_bind()
    connection.execute(sessions.update().values(size_bytes=session_bytes.scalar_subquery()))
    # Parsed in Python: PostgreSQL's JSON operators reject a document that contains \u0000.
    for session_id, settings in connection.execute(sa.select(sessions.c.id, sessions.c.settings)).all():
        connection.execute(sessions.update().where(sessions.c.id == session_id).values(graph=settings["graph"]))

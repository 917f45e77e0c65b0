"""The single clock of the event log and of studies, which tests replace."""

from datetime import UTC, datetime


def get_current_time() -> datetime:
    return datetime.now(UTC)

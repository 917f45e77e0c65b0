from datetime import datetime, timedelta

import pytest

from explorer.common import clock
from tests.support.studies import start_study_server, write_study


@pytest.fixture
def serve_study(tmp_path):
    """Serve the minimal study with overridden keys. A second call is a restart with the same data directory."""
    return lambda **overrides: start_study_server(write_study(tmp_path, **overrides), tmp_path / "data")


@pytest.fixture
def advance_clock(monkeypatch):
    """Advance the clock of servers in this process by `timedelta(**duration)`."""

    class OffsetDatetime(datetime):
        offset = timedelta()

        @classmethod
        def now(cls, zone=None):
            return datetime.now(zone) + cls.offset

    def advance_clock(**duration):
        OffsetDatetime.offset += timedelta(**duration)

    monkeypatch.setattr(clock, "datetime", OffsetDatetime)
    return advance_clock

"""Limits on request rate, query time and concurrency, shared by all processes that use one data directory.

The state is in SQLite because the `limits` package has no storage that processes can share without a server, and
models neither concurrency nor query time.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Semaphore
from uuid import uuid4

from kg_cache.errors import ServiceError
from kg_cache.remote.http.responses import ThrottledError
from kg_cache.remote.priority import Priority, get_priority_holder
from kg_cache.storage.sqlite import SqliteFile

FILE_NAME = "rate-limits.sqlite"
# `start_time` is null while a request is queued. `end_time` is its deadline until it finishes, so the slot of a killed
# process expires.
SCHEMA = """
CREATE TABLE IF NOT EXISTS requests (id TEXT PRIMARY KEY, service TEXT, priority INT, start_time REAL, end_time REAL);
CREATE TABLE IF NOT EXISTS pauses (service TEXT PRIMARY KEY, end_time REAL, reason TEXT);
"""
WINDOW_SECONDS = 60
POLL_SECONDS = 0.025
# A queued request renews its row at each poll.
QUEUE_LEASE_SECONDS = 1
# A longer Retry-After is reported as an error.
MAX_RETRY_AFTER_SECONDS = 5
# Per process. More would leave no request threads for the users of other graphs.
MAX_QUEUED_REQUESTS = 12
# The shares of the per-minute limits that may be in use when a request that is not interactive starts.
BACKGROUND_REQUEST_SHARE = 0.9
BACKGROUND_QUERY_TIME_SHARE = 0.8


@dataclass(frozen=True)
class RateLimits:
    requests_per_minute: int
    concurrency: int
    query_seconds_per_minute: float = 0  # 0 means unlimited


class RequestLimiter:
    """Admits the requests to one service, in order of priority."""

    def __init__(self, data_directory: Path, service_id: str, title: str) -> None:
        self._file = SqliteFile(data_directory / FILE_NAME, SCHEMA)
        self._service_id, self.title = service_id, title
        self._queue_slots = Semaphore(MAX_QUEUED_REQUESTS)

    @contextmanager
    def acquire_slot(self, limits: RateLimits, timeout_seconds: float, max_wait_seconds: float) -> Iterator[float]:
        """Block until `limits` allow a request, then yield its deadline, `timeout_seconds` later, as a Unix time.

        Raises:
            ServiceError: If no slot is available within `max_wait_seconds`, or the service has asked for a long pause.
        """
        is_interactive = get_priority_holder().priority == Priority.INTERACTIVE
        if not self._queue_slots.acquire(blocking=not is_interactive):
            raise ServiceError(f"{self.title} already has {MAX_QUEUED_REQUESTS} requests waiting; try again shortly")
        request_id, wait_deadline = uuid4().hex, time.time() + max_wait_seconds
        try:
            while delay := self._file.run_transaction(
                lambda connection: self._try_start(connection, request_id, limits, timeout_seconds)
            ):
                if time.time() + delay > wait_deadline:
                    raise ThrottledError(self.title, "is at the request limit set for this server", delay)
                time.sleep(POLL_SECONDS)
            yield time.time() + timeout_seconds
        finally:
            self._queue_slots.release()
            statement = "UPDATE requests SET end_time = MIN(end_time, ?) WHERE id = ?"
            self._file.run_transaction(lambda connection: connection.execute(statement, (time.time(), request_id)))

    def pause_requests(self, seconds: float, reason: str) -> None:
        """Admit no request for `seconds`. `reason` completes a sentence that starts with the service's title."""
        statement = (
            "INSERT INTO pauses VALUES (?1, ?2, ?3)"
            " ON CONFLICT DO UPDATE SET end_time = ?2, reason = ?3 WHERE ?2 > end_time"
        )
        values = (self._service_id, time.time() + seconds, reason)
        self._file.run_transaction(lambda connection: connection.execute(statement, values))

    def _try_start(
        self, connection: sqlite3.Connection, request_id: str, limits: RateLimits, timeout_seconds: float
    ) -> float:
        """Start the request and return 0, or queue it and return a lower bound on its wait in seconds."""
        now, priority = time.time(), get_priority_holder().priority
        pause = connection.execute("SELECT end_time, reason FROM pauses WHERE service = ?", (self._service_id,))
        pause_end, pause_reason = pause.fetchone() or (now, "")
        if pause_end - now > MAX_RETRY_AFTER_SECONDS:
            raise ThrottledError(self.title, pause_reason, pause_end - now)
        connection.execute("DELETE FROM requests WHERE end_time < ?", (now - WINDOW_SECONDS,))
        requests = connection.execute(
            "SELECT priority, start_time, end_time FROM requests WHERE service = ? AND id != ?",
            (self._service_id, request_id),
        ).fetchall()
        delay = max(pause_end - now, _compute_delay(requests, priority, limits, now), 0)
        times = (None, now + QUEUE_LEASE_SECONDS) if delay else (now, now + timeout_seconds)
        connection.execute(
            "REPLACE INTO requests VALUES (?, ?, ?, ?, ?)", (request_id, self._service_id, priority, *times)
        )
        return float(delay)


def _compute_delay(
    requests: list[tuple[int, float | None, float]], priority: Priority, limits: RateLimits, now: float
) -> float:
    """Return 0 if a request may start beside `requests`, and otherwise a lower bound on its wait in seconds."""
    window_start = now - WINDOW_SECONDS
    intervals = [(start, end) for _, start, end in requests if start is not None]
    start_times = sorted((start for start, _ in intervals if start > window_start), reverse=True)
    request_share = 1 if priority == Priority.INTERACTIVE else BACKGROUND_REQUEST_SHARE
    max_request_count = max(int(request_share * limits.requests_per_minute), 1)
    if len(start_times) >= max_request_count:
        return start_times[max_request_count - 1] - window_start
    query_seconds = sum(min(end, now) - max(start, window_start) for start, end in intervals)
    query_time_share = 1 if priority == Priority.INTERACTIVE else BACKGROUND_QUERY_TIME_SHARE
    if 0 < query_time_share * limits.query_seconds_per_minute <= query_seconds:
        return POLL_SECONDS
    running = [level for level, start, end in requests if start is not None and end > now]
    is_outranked = any(level > priority and start is None and end > now for level, start, end in requests)
    # Prefetch and refinement leave one slot free for the user's next click.
    background_count = sum(level <= Priority.REFINEMENT for level in running)
    needs_reserved_slot = priority <= Priority.REFINEMENT and background_count >= max(limits.concurrency - 1, 1)
    return POLL_SECONDS if len(running) >= limits.concurrency or is_outranked or needs_reserved_slot else 0

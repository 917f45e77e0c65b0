"""Let concurrent callers share one fetch of the same key."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Lock, Semaphore
from typing import TypeVar

from kg_cache.errors import ServiceError
from kg_cache.remote.priority import Priority, PriorityHolder, get_priority_holder

T = TypeVar("T")
# Per process. More would leave no request threads for the users of other graphs.
MAX_WAITING_CALLERS = 36


@dataclass(frozen=True)
class _Flight:
    holder: PriorityHolder = field(default_factory=get_priority_holder)
    completion: Future[None] = field(default_factory=Future)


class SingleFlight:
    """At most one thread at a time fetches each key."""

    def __init__(self, title: str, max_wait_seconds: float) -> None:
        self._title, self._max_wait_seconds = title, max_wait_seconds
        self._flights: dict[str, _Flight] = {}
        self._lock, self._waiting_slots = Lock(), Semaphore(MAX_WAITING_CALLERS)

    def run_exclusively(self, key: str, load: Callable[[], T]) -> T:
        """Wait for any fetch of `key` in progress, then call `load`, which should read the cache first.

        The fetch in progress inherits the caller's priority. Its error is raised here too, unless it was a prefetch.

        Raises:
            ServiceError: If `MAX_WAITING_CALLERS` others are waiting, or the wait exceeds `max_wait_seconds`.
        """
        while True:
            with self.claim_keys([key]) as claimed_keys:
                if claimed_keys:
                    return load()
            if flight := self._flights.get(key):
                self._wait_for_flight(flight)

    @contextmanager
    def claim_keys(self, keys: Iterable[str]) -> Iterator[list[str]]:
        """Claim and yield those of `keys` that no other thread is fetching."""
        flight = _Flight()
        # A prefetch covers several keys, so its failure may have nothing to do with the one that a caller waits for.
        shares_errors = flight.holder.priority != Priority.PREFETCH
        with self._lock:
            claimed_keys = [key for key in keys if self._flights.setdefault(key, flight) is flight]
        shared_error = None
        try:
            yield claimed_keys
        except ServiceError as error:
            shared_error = error if shares_errors else None
            raise
        finally:
            with self._lock:
                for key in claimed_keys:
                    self._flights.pop(key, None)
            flight.completion.set_exception(shared_error) if shared_error else flight.completion.set_result(None)

    def _wait_for_flight(self, flight: _Flight) -> None:
        if not self._waiting_slots.acquire(blocking=False):
            raise ServiceError(f"{self._title} already has {MAX_WAITING_CALLERS} callers waiting; try again shortly")
        try:
            flight.holder.priority = max(flight.holder.priority, get_priority_holder().priority)
            if wait([flight.completion], self._max_wait_seconds).not_done:
                raise ServiceError(f"{self._title} did not respond within {self._max_wait_seconds:g} seconds")
            flight.completion.result()
        finally:
            self._waiting_slots.release()

"""A bounded queue of background jobs."""

import logging
from collections.abc import Callable, Hashable
from threading import Condition, Thread

from kg_cache.errors import GraphError
from kg_cache.remote.priority import Priority, use_priority

logger = logging.getLogger(__name__)


class JobQueue:
    """Runs the newest job first, and drops the oldest when full: older jobs concern topics that users have left."""

    def __init__(self, priority: Priority, max_workers: int, max_queued_jobs: int) -> None:
        self._priority, self._max_workers, self._max_queued_jobs = priority, max_workers, max_queued_jobs
        self._queued_jobs: dict[Hashable, Callable[[], object]] = {}
        self._running_keys: set[Hashable] = set()
        self._worker_count = 0
        self._condition = Condition()

    def submit_job(self, key: Hashable, job: Callable[[], object]) -> None:
        """Queue `job` in place of any queued job with the same `key`, unless one with that key is running."""
        with self._condition:
            if key in self._running_keys:
                return
            self._queued_jobs.pop(key, None)
            self._queued_jobs[key] = job
            if len(self._queued_jobs) > self._max_queued_jobs:
                del self._queued_jobs[next(iter(self._queued_jobs))]
                self._condition.notify_all()
            if self._worker_count < self._max_workers:
                self._worker_count += 1
                Thread(target=self._run_jobs, daemon=True).start()

    def wait_for_job(self, key: Hashable, timeout_seconds: float | None) -> bool:
        """Block until no job with `key` is queued or running. Return False if `timeout_seconds` elapse first."""
        with self._condition:
            return self._condition.wait_for(
                lambda: key not in self._queued_jobs and key not in self._running_keys, timeout_seconds
            )

    def wait_until_idle(self) -> None:
        with self._condition:
            self._condition.wait_for(lambda: not self._worker_count)

    def _run_jobs(self) -> None:
        while item := self._take_newest_job():
            key, job = item
            try:
                with use_priority(self._priority):
                    job()
            except GraphError as error:
                logger.info("background request failed: %s", error)
            except Exception:
                logger.exception("background job failed")
            with self._condition:
                self._running_keys.remove(key)
                self._condition.notify_all()

    def _take_newest_job(self) -> tuple[Hashable, Callable[[], object]] | None:
        """Mark the newest job as running and return it. If there is none, retire the calling worker."""
        with self._condition:
            if not self._queued_jobs:
                self._worker_count -= 1
                self._condition.notify_all()
                return None
            key, job = self._queued_jobs.popitem()
            self._running_keys.add(key)
            return key, job

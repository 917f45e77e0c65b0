"""Call a custom ranker's code, and turn an exception or a hang into an error that names the ranker."""

import ctypes
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Lock, Thread
from typing import TypeVar

from kg_cache import TopicTrailError

log = logging.getLogger(__name__)

DEFAULT_TIMEOUT_SECONDS = 10.0
Result = TypeVar("Result")


class RankerError(TopicTrailError):
    def __init__(self, ranker_name: str, problem: str) -> None:
        super().__init__(f"the ranker {ranker_name} {problem}")


class _CallAbandoned(BaseException):
    """Raised in a call that timed out. The ranker's own `except Exception` does not catch it."""


@contextmanager
def report_exceptions(ranker_name: str, step: str) -> Iterator[None]:
    """Log an exception's traceback, and raise `RankerError`. That omits the text, since visitors may read it."""
    try:
        yield
    except (Exception, SystemExit) as error:
        log.exception("the ranker %s failed in %s", ranker_name, step)
        raise RankerError(ranker_name, f"raised {type(error).__name__} in {step}; the log has the traceback") from error


@dataclass(frozen=True)
class CallGuard:
    """Runs one call at a time, so the ranker need not be thread-safe."""

    ranker_name: str
    timeout_seconds: float
    _lock: Lock = field(default_factory=Lock)

    def run_call(self, step: str, call: Callable[[], Result]) -> Result:
        """Return the result of `call`, or raise `RankerError` if it raises or exceeds `timeout_seconds`."""
        future: Future[Result] = Future()

        def execute_call() -> None:
            try:
                future.set_result(call())
            except BaseException as error:
                future.set_exception(error)

        thread = Thread(target=execute_call, daemon=True)
        if self._lock.acquire(timeout=self.timeout_seconds):
            try:
                thread.start()
                wait([future], self.timeout_seconds)
            finally:
                is_done = future.done()
                if not is_done:  # stops a loop in Python; a call that is blocked in C stops when it returns
                    thread_id = ctypes.c_ulong(thread.ident or 0)
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(thread_id, ctypes.py_object(_CallAbandoned))
                self._lock.release()
            if is_done:
                with report_exceptions(self.ranker_name, step):
                    return future.result()
        remedy = "make it faster, or set its attribute `timeout_seconds`"
        raise RankerError(self.ranker_name, f"did not finish {step} within {self.timeout_seconds:g} s; {remedy}")

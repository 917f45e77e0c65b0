"""Run a function on a daemon thread, so that an abandoned request cannot delay the exit of the process."""

from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from threading import Thread
from typing import TypeVar

T = TypeVar("T")


def start_daemon_thread(function: Callable[[], T]) -> Future[T]:
    """Call `function` on a new thread, with the caller's context variables, and return its future."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return future

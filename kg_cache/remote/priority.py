"""The priority of the requests that the current thread sends."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import IntEnum


class Priority(IntEnum):
    PREFETCH = 0
    REFINEMENT = 1
    URGENT_PREFETCH = 2
    INTERACTIVE = 3


@dataclass
class PriorityHolder:
    """Mutable, so that a thread that starts to wait for another thread's request can raise its priority."""

    priority: Priority


_current_holder: ContextVar[PriorityHolder] = ContextVar("priority")


def get_priority_holder() -> PriorityHolder:
    return _current_holder.get(None) or PriorityHolder(Priority.INTERACTIVE)


@contextmanager
def use_priority(priority: Priority) -> Iterator[None]:
    token = _current_holder.set(PriorityHolder(priority))
    try:
        yield
    finally:
        _current_holder.reset(token)

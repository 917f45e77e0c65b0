"""Measure and format durations."""

import time
from collections.abc import Callable, Iterable, Iterator

import numpy as np

Timings = Iterator[tuple[str, str]]


def measure_milliseconds(task: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    task(*arguments)
    return 1000 * (time.perf_counter() - start)


def format_durations(durations_ms: Iterable[float]) -> str:
    """Return the median, and from 20 samples also the 95th percentile."""
    samples = list(durations_ms)
    percentiles = np.percentile(samples, [50, 95] if len(samples) >= 20 else [50])
    if percentiles[0] >= 1000:
        return " / ".join(f"{value / 1000:.1f}" for value in percentiles) + " s"
    return " / ".join(f"{value:,.{int(value < 10)}f}" for value in percentiles) + " ms"

"""Run a function in a child process, under limits on memory and CPU time.

A small file can make a parser allocate without bound or overflow its stack. In a child process that ends in an error
message, whatever the cause, and the server keeps running.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Self, TypeVar

from kg_cache.errors import GraphError, TopicTrailError
from kg_cache.parsers.decompression import DECOMPRESSORS, MEGABYTE

Result = TypeVar("Result")

BASE_MEMORY_BYTES = 320 * MEGABYTE
MEMORY_BYTES_PER_FILE_BYTE = 150
BASE_CPU_SECONDS = 5
CPU_SECONDS_PER_MEGABYTE = 6
COMPRESSED_SUFFIXES = (*DECOMPRESSORS, ".zip", ".xlsx", ".xlsm", ".ods")
COMPRESSED_SIZE_FACTOR = 4
# Wall-clock time also passes while other processes use the CPU. It is the only limit on Windows.
WALL_CLOCK_FACTOR = 12
PACKAGE_ROOT = Path(__file__).parents[2]
# BLAS threads count against the memory limit, and a Rust backtrace deadlocks once that limit is reached.
CHILD_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "RUST_BACKTRACE": "0"}
CHILD_COMMAND = "import sys; sys.path[:0] = sys.argv[1:]; from kg_cache.local.limits import serve_call; serve_call()"


@dataclass(frozen=True)
class ResourceLimits:
    memory_bytes: int
    cpu_seconds: int

    @classmethod
    def from_files(cls, paths: Iterable[Path]) -> Self:
        """Return limits that grow with the size on disk, and are far above what a real graph of that size needs."""
        byte_count = sum(
            path.stat().st_size * (COMPRESSED_SIZE_FACTOR if path.suffix.lower() in COMPRESSED_SUFFIXES else 1)
            for path in paths
        )
        return cls(
            BASE_MEMORY_BYTES + MEMORY_BYTES_PER_FILE_BYTE * byte_count,
            BASE_CPU_SECONDS + CPU_SECONDS_PER_MEGABYTE * byte_count // MEGABYTE,
        )


def call_with_limits(function: Callable[[], Result], limits: ResourceLimits, file_name: str) -> Result:
    """Call the picklable `function` in a child process, and return its result.

    Raises:
        TopicTrailError: As `function` raised it.
        GraphError: If the child exceeds a limit or crashes. The message names `file_name`.
    """
    remedy = "the limit grows with the size on disk, so decompress the file or write out its abbreviations"
    timeout_cause = f"it takes longer than the limit of {limits.cpu_seconds:,} s; {remedy}"
    try:
        # multiprocessing would import the caller's main module again, or fork a process that has threads.
        process = subprocess.run(
            [sys.executable, "-P", "-c", CHILD_COMMAND, str(PACKAGE_ROOT)],
            input=pickle.dumps((function, limits)),
            capture_output=True,
            timeout=limits.cpu_seconds * WALL_CLOCK_FACTOR,
            env=os.environ | CHILD_ENVIRONMENT,
        )
    except subprocess.TimeoutExpired as error:
        raise GraphError(f"{file_name} cannot be read: {timeout_cause}") from error
    if process.returncode == 0:
        result: Result | TopicTrailError = pickle.loads(process.stdout)
        if isinstance(result, TopicTrailError):
            raise result
        return result
    error_output = process.stderr.decode(errors="replace").strip()
    if "MemoryError" in error_output or "memory allocation" in error_output:
        cause = f"it needs more than the limit of {limits.memory_bytes // MEGABYTE:,} MB of memory; {remedy}"
    elif process.returncode == -signal.SIGSEGV:
        cause = "it nests too deeply for the parser"
    elif sys.platform != "win32" and process.returncode == -signal.SIGXCPU:
        cause = timeout_cause
    else:
        last_line = error_output.rpartition("\n")[2][:200]
        cause = f"the parser stopped with status {process.returncode} ({last_line or 'it may have run out of memory'})"
    raise GraphError(f"{file_name} cannot be read: {cause}")


def serve_call() -> None:
    """The entry point of the child: read a call from standard input, and write its result to standard output."""
    function, limits = pickle.load(sys.stdin.buffer)
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    _apply_limits(limits)
    gc.disable()  # the process is short-lived, and collections of millions of tuples take a tenth of its time
    try:
        result = function()
    except TopicTrailError as error:
        result = error
    pickle.dump(result, output)
    output.flush()
    os._exit(0)  # skips the deallocation of every object


def _apply_limits(limits: ResourceLimits) -> None:
    if sys.platform == "win32":
        return
    import resource

    values = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: limits.cpu_seconds + ceil(time.process_time())}
    if sys.platform == "linux":  # macOS does not enforce it
        values[resource.RLIMIT_DATA] = limits.memory_bytes
    for limit, value in values.items():
        hard_limit = resource.getrlimit(limit)[1]
        resource.setrlimit(
            limit, (value if hard_limit == resource.RLIM_INFINITY else min(value, hard_limit), hard_limit)
        )

"""The data directory, and atomic file writes."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO
from uuid import uuid4

from platformdirs import user_data_path

if sys.platform != "win32":
    import fcntl

DATA_DIRECTORY_VARIABLE = "TOPICTRAIL_DATA"
PARTIAL_FILE_GLOB = "." + "[0-9a-f]" * 32 + ".part"
# A writer creates its partial file before it can lock it.
EMPTY_FILE_GRACE_SECONDS = 60


def get_data_directory(directory: Path | str | None = None) -> Path:
    """Create and return the directory for indexes, the event log and models.

    Args:
        directory: The directory to use. The default is `$TOPICTRAIL_DATA`, or else the platform's user data directory.
    """
    path = Path(directory or os.environ.get(DATA_DIRECTORY_VARIABLE) or user_data_path("topictrail", appauthor=False))
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def write_atomically(path: Path, content: bytes) -> None:
    with open_replacement(path) as file:
        file.write(content)


@contextmanager
def open_replacement(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file that replaces `path` by a rename, so that neither a reader nor a crash sees partial content."""
    path.parent.mkdir(parents=True, exist_ok=True)
    remove_partial_files(path.parent)
    partial_path = path.with_name(f".{uuid4().hex}.part")
    with ExitStack() as cleanup:
        cleanup.callback(partial_path.unlink, missing_ok=True)
        with partial_path.open("wb") as file:
            if sys.platform != "win32":  # the duplicate descriptor holds the lock until after the rename
                fcntl.flock(file, fcntl.LOCK_EX)
                cleanup.callback(os.close, os.dup(file.fileno()))
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial_path.replace(path)


def remove_partial_files(directory: Path) -> None:
    """Delete the partial files in `directory` that a killed `open_replacement` left, but none that is being written."""
    for path in directory.glob(PARTIAL_FILE_GLOB):
        # A live writer makes this fail: by its lock, or on Windows by keeping the file open.
        with suppress(OSError):
            status = path.stat()
            if status.st_size or time.time() - status.st_mtime > EMPTY_FILE_GRACE_SECONDS:
                if sys.platform != "win32":
                    with path.open("rb") as file:
                        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                path.unlink()

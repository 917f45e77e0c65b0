"""Read and write session files: JSON Lines, plain or compressed."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import ValidationError

from kg_cache import TopicTrailError
from kg_cache.parsers.decompression import open_decompressed
from kg_cache.storage.filesystem import write_atomically
from recommender.data.sessions import Session, SessionList

MAX_LINE_LENGTH = 16_000_000


class SessionFileError(TopicTrailError):
    """A session file is unreadable or invalid."""


def read_sessions(path: Path | str, max_bytes: int | None = None) -> SessionList:
    """Read all sessions in `path`. A session without an id gets its line number as its id.

    Args:
        path: A JSON Lines file.
        max_bytes: The limit on the decompressed size, if any.

    Raises:
        SessionFileError: If the file is unreadable, is empty or has an invalid line.
    """
    return SessionList(read_sessions_by_line(Path(path), max_bytes).values())


def read_sessions_by_line(path: Path, max_bytes: int | None = None) -> dict[int, Session]:
    """Like `read_sessions`, but keyed by line number, starting at 1."""
    if sessions := dict(_iter_sessions(path, max_bytes)):
        return sessions
    raise SessionFileError(f"{path} holds no session")


def write_sessions(path: Path | str, sessions: Iterable[Session]) -> None:
    """Write `sessions` to `path` atomically, with gzip compression if its suffix is `.gz`."""
    path = Path(path)
    content = "".join(serialize_session(session) + "\n" for session in sessions).encode()
    write_atomically(path, gzip.compress(content) if path.suffix.lower() == ".gz" else content)


def serialize_session(session: Session) -> str:
    return session.model_dump_json(exclude_none=True)


def format_validation_error(error: ValidationError) -> str:
    """Return the first issue in `error` as "field.path: message"."""
    issue = error.errors()[0]
    field_path = ".".join(map(str, issue["loc"]))
    message = issue["msg"].removeprefix("Value error, ").replace("at line 1 column", "at column")
    return f"{field_path}: {message}" if field_path else message


def _iter_sessions(path: Path, max_bytes: int | None) -> Iterator[tuple[int, Session]]:
    try:
        with open_decompressed(path, max_bytes) as stream, io.TextIOWrapper(stream, "utf-8") as file:
            for line_number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH), ""), start=1):
                if line.strip():
                    session = _parse_session(line, f"{path}, line {line_number}")
                    if session.id == "":
                        session = session.model_copy(update={"id": str(line_number)})
                    yield line_number, session
    except UnicodeDecodeError as error:
        raise SessionFileError(f"{path} is not UTF-8 text") from error
    except (OSError, EOFError, zlib.error) as error:
        raise SessionFileError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}") from error


def _parse_session(line: str, location: str) -> Session:
    if len(line) >= MAX_LINE_LENGTH:
        raise SessionFileError(f"{location} is longer than {MAX_LINE_LENGTH:,} characters")
    if line.strip() in ("[", "{"):
        raise SessionFileError(f"{location}: write each session on a line of its own (JSON Lines), not as one document")
    try:
        return Session.model_validate_json(line.strip())
    except ValidationError as error:
        raise SessionFileError(f"{location}: {format_validation_error(error)}") from error

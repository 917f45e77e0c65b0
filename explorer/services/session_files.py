"""Import uploaded session files, and write stored sessions in the session format."""

import re
import zlib
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from explorer.domain.errors import InvalidActionError, LimitExceededError
from explorer.domain.session_import import convert_session_to_events, count_import_events
from explorer.domain.validation import MAX_EVENTS
from explorer.services.auth import Principal
from explorer.services.graph_registry import GraphRegistry
from explorer.services.sessions import SessionService
from explorer.storage.event_store import StoredSession
from kg_cache import Source, TopicTrailError
from kg_cache.parsers.decompression import MEGABYTE, open_decompressed
from recommender import Session, read_sessions
from recommender.data.session_files import MAX_LINE_LENGTH, serialize_session

SESSION_FILE_SUFFIXES = (".jsonl", ".jsonl.gz")
MAX_SESSION_FILE_BYTES = 4 * MEGABYTE  # before and after decompression
MAX_UPLOADED_LINES = 1_000
MAX_UPLOADED_KEYS = 200_000  # more than 4 MB of exported sessions hold
MAX_IMPORTED_SESSIONS = 50


def parse_session_upload(file_name: str, content: bytes) -> list[Session]:
    """Raises `InvalidActionError`, naming `file_name`, if `content` is not a session file within the size limit."""
    with TemporaryDirectory() as directory:
        path = Path(directory, "sessions.jsonl.gz" if file_name.lower().endswith(".gz") else "sessions.jsonl")
        path.write_bytes(content)
        try:
            _check_parsing_cost(path)
            return read_sessions(path, MAX_SESSION_FILE_BYTES)
        except TopicTrailError as error:
            raise InvalidActionError(str(error).replace(str(path), file_name).replace(path.name, file_name)) from error


def _check_parsing_cost(path: Path) -> None:
    """Count lines and keys, which is much faster than validating them. `read_sessions` reports an unreadable file."""
    with suppress(OSError, EOFError, zlib.error), open_decompressed(path, MAX_SESSION_FILE_BYTES) as stream:
        content = stream.read()
        line_count = sum(bool(line.strip()) for line in content.splitlines())
        key_count = len(re.findall(rb'"\s*:', content))
        for count, limit, noun in ((line_count, MAX_UPLOADED_LINES, "lines"), (key_count, MAX_UPLOADED_KEYS, "keys")):
            if count > limit:
                raise LimitExceededError(f"{path} has {count:,} {noun}, and the limit is {limit:,}; split the file")


def find_session_source(graphs: GraphRegistry, session: Session, selected_key: str | None) -> Source:
    """Return the graph that `session` names, else the local graph with most of its cores, else the selected one.

    The selected graph wins a tie. Remote graphs are not probed, so that an import sends no session to an endpoint
    that the user did not choose.
    """
    if named_source := graphs.find_offered_source(session.settings.graph):
        return named_source
    selected_source = graphs.get_offered_source(selected_key)

    def count_cores(source: Source) -> int:
        if source.is_remote:
            return 0
        ids = source.get_full_graph().ids
        return sum(ids.find_index(topic.core) is not None for topic in session.topics)

    return (
        selected_source
        if selected_source.is_remote
        else max([selected_source, *graphs.sources.values()], key=count_cores)
    )


def import_sessions(
    service: SessionService, principal: Principal, sessions: list[Session], selected_key: str | None
) -> list[str]:
    """Store `sessions` as the principal's own, and return their ids. If one is invalid, none is stored."""
    if len(sessions) > MAX_IMPORTED_SESSIONS:
        raise LimitExceededError(
            f"the file has {len(sessions):,} sessions, and the limit is {MAX_IMPORTED_SESSIONS}; split the file"
        )
    if (event_count := sum(map(count_import_events, sessions))) > MAX_EVENTS:
        raise LimitExceededError(
            f"the file needs {event_count:,} events, and the limit is {MAX_EVENTS:,} per upload; split the file"
        )
    sources = [find_session_source(service.graphs, session, selected_key) for session in sessions]
    logs = list(map(convert_session_to_events, sources, sessions))
    service.check_storage_limit(principal.visitor_id, [event for _, events in logs for event in events])
    return [
        service.create_copy(principal, settings, events, session.name or "", source.title, origin=str(session.id))
        for source, session, (settings, events) in zip(sources, sessions, logs, strict=True)
    ]


def serialize_stored_session(
    stored: StoredSession, source: Source | None, as_request: bool = False, is_shared: bool = False
) -> bytes:
    """Return one line of a session file.

    Args:
        source: The session's graph, or None if it is not served.
        as_request: List the topics in visit order, so that `recommend` answers the current topic. Otherwise they are
            in opening order.
        is_shared: The recipient holds only a share link, which must reveal neither the session's id nor feedback
            that the owner removed.
    """
    hides_history = is_shared and stored.has_forgotten_feedback
    session = stored.to_exported_session(include_event_log=True)
    changes: dict[str, object] = {"id": ""} if is_shared else {}
    if source and source.content_key:  # `key` depends on the history of this data directory
        changes["settings"] = session.settings.model_copy(update={"graph": source.content_key})
    if as_request:
        changes["topics"] = stored.state.to_ranking_session().topics
    if hides_history:
        changes |= {"arrivals": None, "event_log": None}
    session = session.model_copy(update=changes)
    line = serialize_session(session)
    # A download must stay small enough to be uploaded again, and any line short enough to be read.
    if len(line.encode()) >= (MAX_SESSION_FILE_BYTES if as_request else MAX_LINE_LENGTH):
        line = serialize_session(session.model_copy(update={"event_log": None}))
    return line.encode() + b"\n"

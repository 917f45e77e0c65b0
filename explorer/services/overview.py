"""Use cases outside a session: the start screen and the list of a visitor's sessions."""

from dataclasses import dataclass
from datetime import datetime

from explorer.services.auth import Principal
from explorer.services.sessions import SessionService
from explorer.storage.event_store import StoredSession
from kg_cache import Entity, Source

RECENT_SESSION_COUNT = 3
SESSION_PAGE_SIZE = 12


@dataclass(frozen=True)
class SessionSummary:
    id: str
    title: str
    topic_count: int
    started_at: datetime
    is_shared: bool
    graph_title: str
    is_graph_served: bool


@dataclass(frozen=True)
class SessionPage:
    sessions: list[SessionSummary]  # newest first
    page_index: int
    has_next_page: bool


@dataclass(frozen=True)
class StartResult:
    sources: list[Source]
    source: Source  # the selected one
    examples: list[Entity]
    recent_sessions: list[SessionSummary]


def get_start_result(
    service: SessionService, principal: Principal, graph_key: str | None, language: str
) -> StartResult:
    """Select the graph `graph_key`, or the first graph if that one is not offered."""
    source = service.graphs.get_offered_source(graph_key)
    recent_sessions = list_session_page(service, principal, page_size=RECENT_SESSION_COUNT).sessions
    return StartResult(list(service.graphs.sources.values()), source, source.get_examples(language), recent_sessions)


def list_session_page(
    service: SessionService, principal: Principal, page_index: int = 0, page_size: int = SESSION_PAGE_SIZE
) -> SessionPage:
    sessions = service.store.list_sessions(principal.visitor_id, page_index * page_size, page_size + 1)
    summaries = [_summarize_session(service, stored) for stored in sessions[:page_size]]
    return SessionPage(summaries, page_index, has_next_page=len(sessions) > page_size)


def _summarize_session(service: SessionService, stored: StoredSession) -> SessionSummary:
    return SessionSummary(
        id=stored.id,
        title=stored.title,
        topic_count=len(stored.state.topics),
        started_at=stored.started_at,
        is_shared=bool(stored.share_token),
        graph_title=service.graphs.get_title(stored.settings.graph, stored.graph_title),
        is_graph_served=bool(service.graphs.find_source(stored.settings.graph)),
    )

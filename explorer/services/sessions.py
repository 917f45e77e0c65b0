"""The use cases of a session. One action goes: request → event → session state → ranking → `TopicResult`."""

import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from threading import BoundedSemaphore

from explorer.domain import validation
from explorer.domain.errors import InvalidActionError, LimitExceededError, PermissionDeniedError, SessionNotFoundError
from explorer.domain.events import Event, EventBody, HoverDurations, Impression, NavigationAction, OpenTopicAction
from explorer.domain.session_export import export_event_log
from explorer.domain.session_import import build_rewind_events, convert_session_to_events
from explorer.domain.session_state import SessionSettings, SessionState
from explorer.services.auth import Principal, compute_digest
from explorer.services.graph_registry import GraphRegistry
from explorer.services.model_registry import ModelRegistry
from explorer.services.ranking import rank_current_topic
from explorer.services.requests import MAX_SESSION_NAME_LENGTH, ActionRequest, SessionCommand
from explorer.services.topic_result import TopicResult
from explorer.storage.database import WriteConflictError
from explorer.storage.event_store import EventStore, StoredSession, estimate_event_bytes
from kg_cache import Source
from recommender import Session

SESSION_ID_LENGTH = 20
READING_MS_PER_CARD = 1000
REFINEMENT_TIMEOUT_SECONDS = 20
MAX_REFINEMENT_WAITERS = 32  # per process; each occupies a request thread

_refinement_waiters = BoundedSemaphore(MAX_REFINEMENT_WAITERS)


@dataclass(frozen=True)
class SessionService:
    """Methods raise `RequestRejectedError` for a bad request, and another `TopicTrailError` if a retry may help."""

    graphs: GraphRegistry
    models: ModelRegistry
    store: EventStore
    storage_limit_bytes: int | None = None  # per visitor

    def offer_graph(self, source: Source) -> None:
        """Serve `source`, and record its current key and title in the sessions that have a former one."""
        self.store.move_sessions([source.key, *source.former_keys], source.key, source.title)
        self.graphs.add_source(source)

    def get_readable_session(self, principal: Principal, session_id_or_share_token: str) -> StoredSession:
        """Return the principal's own session by its id, or anyone's by its share token."""
        stored = self.store.read_session(session_id_or_share_token)
        if stored is None or (session_id_or_share_token == stored.id and stored.owner != principal.visitor_id):
            raise SessionNotFoundError
        return stored

    def get_owned_session(self, principal: Principal, session_id: str) -> StoredSession:
        stored = self.get_readable_session(principal, session_id)
        _require_write_access(stored, session_id)
        return stored

    def get_session_source(self, stored: StoredSession) -> Source:
        """Raises `GraphNotServedError`, naming the graph, if it is not served."""
        return self.graphs.get_source(stored.settings.graph, stored.graph_title)

    def start_session(self, principal: Principal, request: ActionRequest) -> str:
        """Create a session on the entity of the request's action, and return its id. A repeat returns the same id."""
        if not isinstance(request.action, OpenTopicAction):
            raise SessionNotFoundError
        source = self.graphs.get_source(request.graph_key)
        jump = OpenTopicAction(kind="jump", entity=request.action.entity)
        body = validation.add_core_label(source, jump, (), request.language)
        events = [Event(seq=1, idempotency_key=request.idempotency_key, topic_index=0, body=body)]
        session_id = compute_digest(principal.visitor_id, request.idempotency_key)[:SESSION_ID_LENGTH]
        settings = SessionSettings(graph=source.key, language=request.language)
        self._create_session(
            StoredSession(session_id, principal.visitor_id, settings, events, graph_title=source.title)
        )
        return session_id

    def import_session(
        self, principal: Principal, source: Source, session: Session, name: str = "", rewound: bool = False
    ) -> str:
        """Store `session` as the principal's own, and return its id.

        Args:
            name: Overrides the session's name.
            rewound: Undo every action, so that redo replays the session step by step.
        """
        settings, events = convert_session_to_events(source, session)
        return self.create_copy(principal, settings, events, name or session.name or "", source.title, rewound)

    def create_copy(
        self,
        principal: Principal,
        settings: SessionSettings,
        events: list[Event],
        name: str,
        graph_title: str,
        rewound: bool = False,
        origin: str = "",
    ) -> str:
        """Store a session that is excluded from learning, and return its id.

        If the principal has an identical copy with no action of their own, its id is returned instead, so a double
        click creates one session.

        Args:
            origin: Distinguishes originals that have the same content, such as two sessions of one file.
        """
        name = name.replace("\x00", "").strip()[:MAX_SESSION_NAME_LENGTH]
        content = export_event_log(settings, events).model_dump_json()
        content_digest = compute_digest(principal.visitor_id, settings.graph, name, str(rewound), origin, content)
        passive_kinds = ("shown", "undo", "redo") if rewound else ("shown",)
        for copy_number in count():
            session_id = compute_digest(content_digest, str(copy_number))[:SESSION_ID_LENGTH]
            existing = self.store.read_session(session_id)
            if existing is None:
                all_events = [*events, *build_rewind_events(events)] if rewound else events
                self._create_session(
                    StoredSession(
                        session_id,
                        principal.visitor_id,
                        settings,
                        all_events,
                        name,
                        is_copy=True,
                        graph_title=graph_title,
                    )
                )
                break
            if all(event.body.kind in passive_kinds for event in existing.events[len(events) :]):
                for _ in range(existing.state.undo_count if rewound else 0):
                    existing = self.append_event(existing, _build_undo_event)
                break
        return session_id

    def apply_command(self, principal: Principal, command: SessionCommand) -> str | None:
        """Return the id of the new session for "copy", and None for other commands."""
        if command.kind == "copy":
            return self._copy_session(principal, command.session_id)
        stored = self.get_owned_session(principal, command.session_id)
        match command.kind:
            case "delete":
                self.store.delete_session(stored.id)
            case "rename":
                self.store.update_session(stored.id, name=command.name.strip())
            case "share":
                self.store.update_session(stored.id, share=stored.share_token or secrets.token_hex(16))
            case "unshare":
                self.store.update_session(stored.id, share=None)
            case "attach":
                self._attach_sessions(stored, self.graphs.get_source(command.graph_key))
        return None

    def apply_action(
        self, principal: Principal, session_id_or_share_token: str, request: ActionRequest
    ) -> StoredSession:
        """Log the request's action, unless it is absent, a repeat or a no-op, and return the resulting session."""
        stored, action = self.get_readable_session(principal, session_id_or_share_token), request.action
        if session_id_or_share_token != stored.id and (action is None or action.kind == "return"):
            # A reader navigates among the topics without writing to the log.
            if request.impression_seq is not None and request.topic_index < len(stored.state.topics):
                stored.state.visit_topic(request.topic_index)
            return stored
        _require_write_access(stored, session_id_or_share_token)

        def build_event(stored: StoredSession) -> Event | None:
            state, key = stored.state, request.idempotency_key
            if action is None or _has_event(stored, key) or validation.is_no_op(state, request.topic_index, action):
                return None
            validation.check_event_count(len(stored.events))
            self.check_storage_limit(stored.owner)
            source = self.get_session_source(stored)
            body = validation.validate_action(source, state, request.topic_index, action, request.impression_seq)
            return _build_event(stored, key, min(request.topic_index, len(state.topics) - 1), body, request)

        return self.append_event(stored, build_event)

    def log_hover_durations(self, stored: StoredSession, request: ActionRequest, body: HoverDurations) -> StoredSession:
        """Log `body` once per request, unless the session is full, and return the resulting session."""
        key = f"{request.idempotency_key} looked"

        def build_event(stored: StoredSession) -> Event | None:
            if len(stored.events) >= validation.MAX_EVENTS or _has_event(stored, key):
                return None
            return _build_event(stored, key, stored.state.current_index, body, request)

        return self.append_event(stored, build_event)

    def rank_and_log_impression(
        self, principal: Principal, stored: StoredSession, request: ActionRequest | None = None, read_only: bool = False
    ) -> TopicResult:
        """Rank the current topic, and log the list unless it equals the topic's latest one.

        Args:
            request: The request that is being answered. A provisional list that its sender displays stays as it is,
                unless the request has `refresh` or an action that affects the ranking.
            read_only: Record the list in `stored` only, not in the database.
        """
        if not read_only and stored.owner != principal.visitor_id:
            raise SessionNotFoundError
        result: TopicResult

        def build_event(stored: StoredSession) -> Event | None:
            nonlocal result
            state, displayed = stored.state, _find_provisional_impression(stored.state, request)
            retained = displayed if request and not request.refresh else None
            result, impression = rank_current_topic(self.models, self.get_session_source(stored), state, retained)
            if impression == state.latest_impression:
                return None
            replaced = _drop_unread_ranks(request) if request and displayed else None
            return _build_event(stored, secrets.token_hex(16), state.current_index, impression, replaced)

        if not read_only:
            self.append_event(stored, build_event)
        elif event := build_event(stored):
            stored.append_event(event)
        result.source.prefetch([suggestion.entity.id for suggestion in result.ranking.suggestions], result.language)
        return result

    def wait_for_refinement(self, principal: Principal, session_id_or_share_token: str) -> bool:
        """Block until a request with `refresh` would return the refined list. Nothing is logged.

        Returns:
            False after `REFINEMENT_TIMEOUT_SECONDS`, or at once if `MAX_REFINEMENT_WAITERS` requests are waiting.
        """
        stored = self.get_readable_session(principal, session_id_or_share_token)
        source, session = self.get_session_source(stored), stored.state.to_ranking_session()
        if not _refinement_waiters.acquire(blocking=False):
            return False
        try:
            core, language = session.topics[-1].core, session.settings.language
            return source.wait_for_refinement(core, session.list_entities(), language, REFINEMENT_TIMEOUT_SECONDS)
        finally:
            _refinement_waiters.release()

    def prefetch_entity(self, principal: Principal, graph_key: str | None, entity: str, language: str) -> None:
        """Start loading an entity that the user points at or has highlighted, without blocking."""
        principal.require_explorer()
        self.graphs.get_source(graph_key).prefetch([entity], language, urgent=True)

    def append_event(
        self, stored: StoredSession, build_event: Callable[[StoredSession], Event | None]
    ) -> StoredSession:
        """Append the event that `build_event` derives from the session, if any, and return the resulting session.

        If another request appends first, the session is read again and `build_event` is called again.
        """
        while event := build_event(stored):
            try:
                self.store.append_event(stored.id, event)
            except WriteConflictError:
                stored = self.get_owned_session(Principal(stored.owner), stored.id)
            else:
                stored.append_event(event)
                break
        return stored

    def _create_session(self, session: StoredSession) -> None:
        self.check_storage_limit(session.owner, session.events)
        with suppress(WriteConflictError):  # a repeat of the request created it already
            self.store.create_session(session)

    def _copy_session(self, principal: Principal, session_id_or_share_token: str) -> str:
        """Copy the current state and the steps to it. Undo in the copy must not reveal what the owner removed."""
        original = self.get_readable_session(principal, session_id_or_share_token)
        if original.has_forgotten_feedback:
            session = original.state.to_ranking_session().model_copy(update={"entity_notes": original.state.notes})
            return self.import_session(principal, self.get_session_source(original), session, original.name)
        events = export_event_log(original.settings, original.events).to_events()
        return self.create_copy(principal, original.settings, events, original.name, original.graph_title)

    def _attach_sessions(self, stored: StoredSession, source: Source) -> None:
        """Move all of the owner's sessions on the missing graph of `stored` to `source`."""
        if self.graphs.find_source(stored.settings.graph):
            raise InvalidActionError("this session's graph is being served, so it cannot be attached to another")
        validation.check_graph_has_cores(source, stored.state.to_ranking_session())
        self.store.move_sessions([stored.settings.graph], source.key, source.title, stored.owner)

    def check_storage_limit(self, owner: str, new_events: Sequence[Event] = ()) -> None:
        """Raise `LimitExceededError` if the owner's sessions and `new_events` exceed `storage_limit_bytes`."""
        if self.storage_limit_bytes is None:
            return
        total_bytes = self.store.get_stored_bytes(owner) + estimate_event_bytes(new_events)
        if total_bytes > self.storage_limit_bytes:
            raise LimitExceededError(
                f"your sessions would take {total_bytes / 1e6:.1f} MB, and the limit on this server is "
                f"{self.storage_limit_bytes / 1e6:g} MB per visitor; delete some under My sessions"
            )


def open_session_service(
    sources: Sequence[Source], data_directory: Path, models: ModelRegistry | None = None
) -> SessionService:
    """Open the database, and offer `sources`. Of two sources with the same key, the later one is offered."""
    graphs = GraphRegistry([], data_directory)
    service = SessionService(graphs, models or ModelRegistry(data_directory), EventStore(data_directory))
    for source in sources:
        service.offer_graph(source)
    return service


def _find_provisional_impression(state: SessionState, request: ActionRequest | None) -> Impression | None:
    """Return the provisional list that the sender displays, unless the request's action has made it obsolete."""
    if request is None or request.impression_seq != state.current_topic.latest_impression_seq:
        return None
    impression, changes_ranking = state.latest_impression, request.action and request.action.kind != "drag"
    return impression if impression and impression.provisional and not changes_ranking else None


def _drop_unread_ranks(request: ActionRequest) -> ActionRequest:
    """Keep only the ranks that the user had time to read before the list was replaced; only those can be ignored."""
    read_count = request.displayed_ms // READING_MS_PER_CARD
    return request.model_copy(update={"seen_ranks": tuple(sorted(set(request.seen_ranks))[:read_count])})


def _require_write_access(stored: StoredSession, session_id_or_share_token: str) -> None:
    if session_id_or_share_token != stored.id:
        raise PermissionDeniedError("this is a shared session, which only its owner can change; continue in a copy")


def _has_event(stored: StoredSession, idempotency_key: str) -> bool:
    return any(event.idempotency_key == idempotency_key for event in stored.events)


def _build_undo_event(stored: StoredSession) -> Event | None:
    undo = NavigationAction(kind="undo")
    return _build_event(stored, secrets.token_hex(16), 0, undo) if stored.state.undo_count else None


def _build_event(
    stored: StoredSession, idempotency_key: str, topic_index: int, body: EventBody, request: ActionRequest | None = None
) -> Event:
    """Return the session's next event, with what the sender of `request` had on screen."""
    impression_seq = request.impression_seq if request else None
    return Event(
        seq=len(stored.events) + 1,
        idempotency_key=idempotency_key,
        topic_index=topic_index,
        impression_seq=impression_seq if impression_seq in stored.state.impressions else None,
        seen_ranks=request.seen_ranks if request else (),
        body=body,
    )

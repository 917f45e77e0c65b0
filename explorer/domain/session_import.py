"""Convert a session from a session file to events."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from pydantic import ValidationError

from explorer.domain.errors import LimitExceededError
from explorer.domain.events import (
    MAX_ENTITY_ID_LENGTH,
    MAX_IMPRESSION_SIZE,
    MAX_LABEL_LENGTH,
    Event,
    EventBody,
    FeedbackAction,
    FilterAction,
    ImportedImpressions,
    Impression,
    NavigationAction,
    NoteAction,
    OpenTopicAction,
)
from explorer.domain.session_export import ExportedLog
from explorer.domain.session_state import SessionSettings, SessionState, resolve_undo_redo
from explorer.domain.validation import (
    MAX_CONTEXT_SIZE,
    MAX_EVENTS,
    MAX_EXPANSIONS,
    check_graph_has_cores,
    get_core_label,
)
from kg_cache import Graph, Source
from kg_cache.rdf.formatting import derive_entity_label
from recommender import Session, Settings, Topic
from recommender.data.sessions import MAX_TOPICS

# Applying an event copies its topic's collections, so this bounds the cost of one event.
MAX_TOPIC_ENTITIES = 5_000


def count_import_events(session: Session) -> int:
    """Return about how many events `convert_session_to_events` creates, without creating them."""
    logged_events = session.event_log.get("events") if session.event_log else None
    feedback_count = sum(2 + len(topic.clicked) + len(topic.dismissed) for topic in session.topics)
    return max(feedback_count, len(logged_events) if isinstance(logged_events, list) else 0)


def convert_session_to_events(source: Source, session: Session) -> tuple[SessionSettings, list[Event]]:
    """Return the initial settings and the events whose fold has the topics of `session`.

    The session's own `event_log` is used if it leads to those topics. If it is absent, or the topics were edited,
    the events are derived from the topics.

    Raises:
        InvalidActionError: If the graph lacks most of the session's cores.
        LimitExceededError: If the session exceeds a limit of stored sessions.
    """
    _check_size(session)
    request = check_graph_has_cores(source, session)
    with suppress(ValidationError):
        log = ExportedLog.model_validate(session.event_log)
        settings, events = _adapt_settings(log.settings, source), log.to_events()
        if _is_log_of(session, settings, events):
            return settings, events

    graph, topics = request.graph, session.topics
    settings = _adapt_settings(session.settings, source)
    state, events = SessionState(settings), []
    notes = ((state.current_index, NoteAction(entity=key, text=text)) for key, text in session.entity_notes.items())
    for seq, (topic_index, body) in enumerate(chain(_derive_actions(graph, topics, state), notes), start=1):
        _check_event_count(seq)
        events.append(Event(seq=seq, idempotency_key=f"imported {seq}", topic_index=topic_index, body=body))
        state.apply_event(events[-1])
        _check_topic_size(len(state.current_topic.clicked), _count_topic_entities(state, state.current_index))
    return settings, events


def build_rewind_events(events: list[Event]) -> list[Event]:
    """Return the undo events that take a session back to its first step, from where redo replays it."""
    action_count = sum(not isinstance(event.body, Impression) for event in resolve_undo_redo(events)[0])
    seqs = range(len(events) + 1, len(events) + action_count)
    _check_event_count(len(events) + len(seqs))
    undo = NavigationAction(kind="undo")
    return [Event(seq=seq, idempotency_key=f"rewound {seq}", topic_index=0, body=undo) for seq in seqs]


def _adapt_settings(settings: Settings, source: Source) -> SessionSettings:
    changes = {"graph": source.key, "k": min(settings.k, MAX_IMPRESSION_SIZE), "trial": None}
    return SessionSettings.model_validate(settings.model_dump() | changes)


def _check_size(session: Session) -> None:
    _check_event_count(count_import_events(session))
    for topic in session.topics:
        entities = {*topic.clicked, *topic.dismissed, *(topic.ignored or ()), *(topic.ranks or ())}
        _check_topic_size(len(set(topic.clicked)), len(entities))
        ids = (topic.core, topic.relation or "", topic.type or "", *entities)
        _check_id_length(max(map(len, ids)))
    keys = (*session.settings.steering, *session.settings.hidden_relations, *session.entity_notes)
    _check_id_length(max(map(len, keys), default=0))


def _check_event_count(event_count: int) -> None:
    if event_count > MAX_EVENTS:
        raise LimitExceededError(f"the session needs {event_count:,} events, and the limit is {MAX_EVENTS:,}; split it")


def _check_topic_size(click_count: int, entity_count: int) -> None:
    if click_count > MAX_CONTEXT_SIZE:
        raise LimitExceededError(
            f"a topic has {click_count:,} explored entities, and the limit is {MAX_CONTEXT_SIZE}; split the topic"
        )
    if entity_count > MAX_TOPIC_ENTITIES:
        raise LimitExceededError(
            f"a topic names {entity_count:,} entities, and the limit is {MAX_TOPIC_ENTITIES:,}; shorten its lists"
        )


def _check_id_length(length: int) -> None:
    if length > MAX_ENTITY_ID_LENGTH:
        raise LimitExceededError(f"an id has {length:,} characters, and the limit is {MAX_ENTITY_ID_LENGTH:,}")


def _count_topic_entities(state: SessionState, topic_index: int) -> int:
    topic = state.topics[topic_index]
    return max(len(topic.seen_ranks), len(topic.dismissed), len(topic.skipped))


def _is_log_of(session: Session, settings: SessionSettings, events: list[Event]) -> bool:
    """Return whether `events`, which are untrusted, form a valid log that ends in the topics of `session`."""
    state = SessionState(settings)
    for event in events:
        body = event.body
        if state.topics:
            is_valid = event.topic_index < len(state.topics) <= MAX_TOPICS and body.kind not in (
                "undo",
                "redo",
                "looked",
            )
        else:
            is_valid = event.topic_index == 0 and body.kind == "jump"
        if not is_valid or (isinstance(body, Impression) and len(body.items) > MAX_IMPRESSION_SIZE):
            return False
        state.apply_event(event)
        if len(state.topics[event.topic_index].expansions) > MAX_EXPANSIONS:
            return False
        entity_count = max(_count_topic_entities(state, event.topic_index), len(state.settings.steering))
        _check_topic_size(len(state.topics[event.topic_index].clicked), entity_count)
    topics = sorted(session.topics, key=lambda topic: topic.number or 0)
    has_same_topics = list(map(vars, state.to_training_session("").topics)) == list(map(vars, topics))
    ignored_fields = {"graph", "trial"}
    final_settings = state.settings.model_dump(exclude=ignored_fields)
    has_same_settings = final_settings == session.settings.model_dump(exclude=ignored_fields)
    return has_same_topics and has_same_settings and state.notes == session.entity_notes


def _derive_actions(graph: Graph, topics: tuple[Topic, ...], state: SessionState) -> Iterator[tuple[int, EventBody]]:
    """Yield each action with its topic index. The caller applies it to `state` before taking the next one."""
    is_numbered = all(topic.number is not None for topic in topics)
    core_by_number = {topic.number: topic.core for topic in topics if is_numbered}
    for topic in sorted(topics, key=lambda topic: topic.number or 0) if is_numbered else topics:
        parent_index = state.find_topic_index(core_by_number.get(topic.parent, ""))
        if parent_index is None:
            parent_index = state.current_index if state.topics else 0
        is_step = bool(state.topics) and topic.core in state.topics[parent_index].clicked
        if graph.ids.find_index(topic.core) is None:
            label = derive_entity_label(topic.core)[:MAX_LABEL_LENGTH]
        else:
            label = get_core_label(graph, topic.core, state.settings.language)
        yield parent_index, OpenTopicAction(kind="core" if is_step else "jump", entity=topic.core, label=label)
        yield from ((state.current_index, body) for body in _derive_feedback(topic, is_open=topic is topics[-1]))
    visit_order = list(dict.fromkeys(state.find_topic_index(topic.core) or 0 for topic in reversed(topics)))[::-1]
    if visit_order != state.visit_order:
        yield from ((topic_index, NavigationAction(kind="return")) for topic_index in visit_order)


def _derive_feedback(topic: Topic, is_open: bool) -> Iterator[EventBody]:
    yield from (FeedbackAction(kind="click", entity=entity) for entity in topic.clicked)
    yield from (FeedbackAction(kind="dismiss", entity=entity) for entity in topic.dismissed)
    ignored = topic.ignored or ()
    if ranks := topic.ranks or {entity: rank for rank, entity in enumerate(ignored, start=1)}:
        yield ImportedImpressions(ranks=ranks, passed=ignored if is_open else ())
    elif topic.ignored is None and not is_open:
        yield ImportedImpressions(ranks={}, passed=(), implicit=True)
    if topic.direction or topic.relation or topic.type:
        yield FilterAction(direction=topic.direction, relation=topic.relation, type=topic.type)

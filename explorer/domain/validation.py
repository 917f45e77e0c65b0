"""Decide whether a session accepts an action, and complete the action for the log."""

from collections.abc import Sequence
from itertools import pairwise

from explorer.domain.errors import InvalidActionError, LimitExceededError, PermissionDeniedError
from explorer.domain.events import (
    MAX_LABEL_LENGTH,
    MAX_PATH_LENGTH,
    Action,
    ExpandAction,
    FeedbackAction,
    FollowPathAction,
    HideRelationAction,
    KeepComparisonAction,
    NavigationAction,
    NoteAction,
    OpenTopicAction,
    RelationLink,
)
from explorer.domain.expansion import compute_expansion
from explorer.domain.graph_access import build_request, find_link
from explorer.domain.session_state import MAX_KEPT_COMPARISONS, SessionState
from explorer.domain.topic_state import TopicState
from kg_cache import Entity, Graph, Source
from recommender import Session
from recommender.data.sessions import MAX_HIDDEN_RELATIONS, MAX_NOTES, MAX_TOPICS
from recommender.ranking.request import Request

MAX_EVENTS = 20_000  # per session
MAX_CONTEXT_SIZE = 500  # clicked entities per topic
MAX_EXPANSIONS = 10  # per topic


def is_no_op(state: SessionState, topic_index: int, action: Action) -> bool:
    """Return whether `action` would leave the state unchanged, as a second click on an entity does."""
    topic_exists = topic_index < len(state.topics)
    match action:
        case FeedbackAction(kind="click", entity=entity):
            return topic_exists and entity in state.topics[topic_index].clicked
        case FeedbackAction(kind="dismiss", entity=entity):
            return topic_exists and entity in state.topics[topic_index].dismissed
        case OpenTopicAction(entity=entity):
            return entity == state.current_topic.core
        case NoteAction(entity=entity, text=text):
            return state.notes.get(entity, "") == text
        case HideRelationAction(relation=relation, is_hidden=is_hidden):
            return (relation in state.settings.hidden_relations) == is_hidden
        case NavigationAction(kind="return"):
            # The browser's Back button can lead to a topic that was undone.
            return not topic_exists or topic_index == state.current_index
        case NavigationAction(kind="undo"):
            return not state.undo_count
        case NavigationAction(kind="redo"):
            return not state.redo_count
    return False


def validate_action(
    source: Source, state: SessionState, topic_index: int, action: Action, impression_seq: int | None = None
) -> Action:
    """Return `action` as it is logged: with the label of each new core, and the link that it follows.

    Args:
        topic_index: The topic that the sender displays, which in a stale tab is not the current one.
        impression_seq: The list that the sender displays.

    Raises:
        RequestRejectedError: If the action is not permitted, does not apply, or exceeds a limit.
        GraphError: If the graph is unavailable or lacks a new core.
    """
    if state.settings.trial and not state.settings.trial.allows_action(action.kind):
        raise PermissionDeniedError("that is not part of this task")
    if action.kind in ("undo", "redo"):
        return action
    if topic_index >= len(state.topics):
        raise InvalidActionError("this session has no such topic; it may have been undone in another tab")
    if isinstance(action, OpenTopicAction | FollowPathAction):
        _check_topic_count(state)
    topic = state.topics[topic_index]
    if isinstance(action, FollowPathAction):
        return _validate_path(source, state, topic, action)
    if isinstance(action, ExpandAction):
        return _validate_expansion(source, state, topic, action)
    if not isinstance(action, FeedbackAction | OpenTopicAction) or action.kind == "forget":
        _check_collection_sizes(state, action)
        return action

    link = state.find_suggested_link(topic_index, action.entity, impression_seq) or topic.links.get(action.entity)
    is_displayed = bool(link) or action.entity in topic.clicked or action.entity in topic.seen_ranks
    if action.kind == "jump" and not is_displayed:
        return add_core_label(source, action, state.get_entity_ids(), state.settings.language)
    if action.link or not link:
        link = _load_link(source, state, topic, action.entity, action.link) or link
    if not link and action.kind == "core" and action.entity in topic.added_labels:
        jump = OpenTopicAction(kind="jump", entity=action.entity)
        return add_core_label(source, jump, state.get_entity_ids(), state.settings.language)
    if not link and not is_displayed and not (action.kind == "dismiss" and action.entity in topic.added_labels):
        raise InvalidActionError(f"that entity is not a neighbour of {topic.label}")
    if isinstance(action, OpenTopicAction):
        # Reaching a suggested entity by search is the same choice as clicking its card.
        step = OpenTopicAction(kind="core", entity=action.entity, link=link)
        return add_core_label(source, step, state.get_entity_ids(), state.settings.language)
    if action.kind == "click":
        check_context_size(topic)
        return FeedbackAction(kind="click", entity=action.entity, link=link)
    if state.find_topic_index(action.entity) is not None:
        raise InvalidActionError("a core of this session cannot be dismissed")
    return FeedbackAction(kind="dismiss", entity=action.entity)


def check_event_count(event_count: int) -> None:
    """Raise `LimitExceededError` if a session with `event_count` events cannot take another action."""
    if event_count >= MAX_EVENTS:
        raise LimitExceededError(
            f"this session has {event_count:,} events, and the limit is {MAX_EVENTS:,}; start a new session"
        )


def check_context_size(topic: TopicState) -> None:
    """Raise `LimitExceededError` if `topic` cannot take another click."""
    if len(topic.clicked) >= MAX_CONTEXT_SIZE:
        raise LimitExceededError(
            f"the topic {topic.label} has reached the limit of {MAX_CONTEXT_SIZE} explored entities; open another topic"
        )


def check_graph_has_cores(source: Source, session: Session) -> Request:
    """Return the session's request on `source`.

    Raises:
        InvalidActionError: If the graph lacks more than half of the session's cores.
    """
    request = build_request(session, source)
    missing_cores = [topic.core for topic in session.topics if topic.core not in request.node_by_entity]
    if 2 * len(missing_cores) > len(session.topics):
        raise InvalidActionError(
            f"{source.title} has no entity {missing_cores[0][:200]!r}; choose the graph that the session was made on"
        )
    return request


def add_core_label(source: Source, action: OpenTopicAction, other_ids: Sequence[str], language: str) -> OpenTopicAction:
    """Return `action` with its entity's label.

    Args:
        other_ids: The session's entities. Passing them loads the graph that ranking needs next, so it is fetched once.
    """
    _check_can_be_core(action.entity)
    graph = source.get_subgraph(action.entity, other_ids, language, wait=False).graph
    label = get_core_label(graph, action.entity, language)
    return action.model_copy(update={"label": label, "link": action.link if action.kind == "core" else None})


def get_core_label(graph: Graph, core: str, language: str) -> str:
    return graph.get_label(graph.get_node(core), language)[:MAX_LABEL_LENGTH]


def _check_topic_count(state: SessionState) -> None:
    limit = MAX_TOPICS - MAX_PATH_LENGTH  # one action can add a whole path
    if len(state.topics) >= limit:
        raise LimitExceededError(
            f"this session has {len(state.topics):,} topics, and the limit is {limit:,}; start a new session"
        )


def _check_collection_sizes(state: SessionState, action: Action) -> None:
    match action:
        case NoteAction(entity=entity, text=text) if text and entity not in state.notes:
            count, limit, noun = len(state.notes), MAX_NOTES, "notes"
        case KeepComparisonAction(is_kept=True):
            count, limit, noun = len(state.comparisons), MAX_KEPT_COMPARISONS, "comparisons"
        case HideRelationAction(is_hidden=True):
            count, limit, noun = len(state.settings.hidden_relations), MAX_HIDDEN_RELATIONS, "hidden relations"
        case _:
            return
    if count >= limit:
        raise LimitExceededError(f"this session has reached the limit of {limit:,} {noun}; remove one first")


def _validate_expansion(source: Source, state: SessionState, topic: TopicState, action: ExpandAction) -> ExpandAction:
    """Recompute the entities, whatever the sender listed."""
    action = compute_expansion(source, state, topic, action).action
    if action.steps and not action.entities:
        raise InvalidActionError(f"that relation leads to no entity from {topic.label}")
    if len(topic.set_expansion(action).expansions) > MAX_EXPANSIONS:
        raise LimitExceededError(
            f"the topic {topic.label} has reached the limit of {MAX_EXPANSIONS} expansions; remove one first"
        )
    return action


def _check_can_be_core(entity: str) -> None:
    if Entity(entity, "").is_literal:
        raise InvalidActionError("a plain value, such as a date, cannot be a core")


def _load_link(
    source: Source, state: SessionState, topic: TopicState, entity: str, requested: RelationLink | None
) -> RelationLink | None:
    """Look for the edge in the graph that is at hand, and wait for a refined graph only if it is not there."""
    if not requested and topic.filter.relation:
        requested = RelationLink(relation=topic.filter.relation)
    other_ids, language = [*state.get_entity_ids(), entity], state.settings.language
    subgraph = source.get_subgraph(topic.core, other_ids, language, wait=False)
    link = find_link(subgraph.graph, topic.core, entity, requested)
    if link is None and subgraph.coverage.refining:
        link = find_link(source.get_neighbourhood_graph(topic.core, other_ids, language), topic.core, entity, requested)
    return link


def _validate_path(source: Source, state: SessionState, topic: TopicState, path: FollowPathAction) -> FollowPathAction:
    """Recompute each step's kind: it is a jump unless the graph links it to the previous step."""
    entities, language = [step.entity for step in path.steps], state.settings.language
    for entity in entities:
        _check_can_be_core(entity)
    graph = source.get_neighbourhood_graph(entities[-1], [*state.get_entity_ids(), *entities], language)
    steps = []
    for (previous, entity), step in zip(pairwise([topic.core, *entities]), path.steps, strict=True):
        link = find_link(graph, previous, entity, step.link) if entity != previous else None
        label = get_core_label(graph, entity, language)
        steps.append(OpenTopicAction(kind="core" if link else "jump", entity=entity, label=label, link=link))
    return FollowPathAction(steps=tuple(steps))

"""The state of a session, computed as a pure fold over its events."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, Self

from explorer.domain.condition import ConditionSettings
from explorer.domain.events import (
    AdjustSettingsAction,
    DragNodeAction,
    Event,
    ExpandAction,
    FeedbackAction,
    FilterAction,
    FollowPathAction,
    HideRelationAction,
    HoverDurations,
    ImportedImpressions,
    Impression,
    KeepComparisonAction,
    NavigationAction,
    NoteAction,
    OpenTopicAction,
    RelationLink,
    SteerIntentAction,
)
from explorer.domain.topic_state import TopicState
from recommender import Session, Settings
from recommender.data.sessions import MAX_HIDDEN_RELATIONS

MAX_KEPT_COMPARISONS = 10


class SessionSettings(Settings):
    graph: str
    trial: ConditionSettings | None = None  # set only for the session of a study task


@dataclass
class SessionState:
    settings: SessionSettings
    topics: list[TopicState] = field(default_factory=list)  # in opening order
    visit_order: list[int] = field(default_factory=list)  # topic indices, the most recently visited last
    impressions: dict[int, tuple[int, Impression]] = field(default_factory=dict)  # by `seq`, with the topic index
    node_positions: dict[str, tuple[float, float]] = field(default_factory=dict)  # of dragged nodes
    notes: dict[str, str] = field(default_factory=dict)  # by entity, or by `SESSION_NOTE_KEY`
    comparisons: list[tuple[str, ...]] = field(default_factory=list)  # the entities of each one in the report
    undo_count: int = 0  # actions that can be undone
    redo_count: int = 0
    # These two indexes make the cost of an event independent of the number of topics.
    _topic_by_core: dict[str, int] = field(default_factory=dict, compare=False)
    _feedback_topics: dict[str, frozenset[int]] = field(default_factory=dict, compare=False)  # by entity

    @property
    def current_index(self) -> int:
        return self.visit_order[-1]

    @property
    def current_topic(self) -> TopicState:
        return self.topics[self.current_index]

    @property
    def latest_impression(self) -> Impression | None:
        """The list that was last displayed in the current topic."""
        seq = self.current_topic.latest_impression_seq
        return None if seq is None else self.impressions[seq][1]

    def find_topic_index(self, core: str) -> int | None:
        return self._topic_by_core.get(core)

    def find_suggested_link(self, topic_index: int, entity: str, impression_seq: int | None) -> RelationLink | None:
        """Return the relation by which `entity` was suggested in list `impression_seq`, or in the topic's latest."""
        for seq in (impression_seq, self.topics[topic_index].latest_impression_seq):
            if seq in self.impressions and self.impressions[seq][0] == topic_index:
                for item in self.impressions[seq][1].items:
                    if item.entity == entity:
                        return RelationLink.model_construct(relation=item.relation, incoming=item.incoming)
        return None

    def to_ranking_session(self, session_id: str = "") -> Session:
        """Return the ranker's request: the topics in visit order, ending with the current one."""
        return self._build_session(session_id, self.visit_order)

    def to_training_session(self, session_id: str) -> Session:
        """Return the final state of each topic, in opening order."""
        return self._build_session(session_id, range(len(self.topics)))

    def get_entity_ids(self) -> list[str]:
        """Return every entity that the session will mention after the user leaves the current topic."""
        topic = self.current_topic
        latest = self.impressions.get(topic.latest_impression_seq or 0)
        suggested = (item.entity for item in latest[1].items) if latest else ()
        return list(dict.fromkeys((*self.to_ranking_session().list_entities(), *topic.seen_ranks, *suggested)))

    def list_collected_entities(self) -> list[str]:
        """Return the cores, and the clicked, added and compared entities."""
        explored = (entity for topic in self.topics for entity in (topic.core, *topic.clicked, *topic.added_labels))
        return list(dict.fromkeys((*explored, *(entity for entities in self.comparisons for entity in entities))))

    def find_added_topic(self, entity: str) -> TopicState | None:
        """Return the most recently visited topic in which an expansion added `entity`."""
        topics = (self.topics[index] for index in reversed(self.visit_order))
        return next((topic for topic in topics if topic.expansions and entity in topic.added_labels), None)

    def copy(self) -> Self:
        """Return an independent state. Copying the containers suffices, because their elements are immutable."""
        return replace(self, **{name: copy(value) for name, value in vars(self).items()})

    def apply_event(self, event: Event) -> None:
        """Apply any event except an undo or a redo, which only `build_session_state` can resolve."""
        body = event.body
        if isinstance(body, HoverDurations):
            return
        self._record_seen_ranks(event)
        if isinstance(body, Impression):
            self.impressions[event.seq] = event.topic_index, body
            self._update_topic(event.topic_index, latest_impression_seq=event.seq)
            return
        if self.topics:
            self.undo_count += 1
        if body.kind != "return":
            self.redo_count = 0
        if isinstance(body, FeedbackAction) and body.kind == "forget":
            self.topics[event.topic_index] = self.topics[event.topic_index].forget_entity(body.entity)
            return
        if self.topics:
            self.visit_topic(event.topic_index)
        self._apply_to_current_topic(event)

    def visit_topic(self, topic_index: int) -> None:
        if topic_index != self.current_index:
            self.visit_order.remove(topic_index)
            self.visit_order.append(topic_index)

    def _apply_to_current_topic(self, event: Event) -> None:
        match event.body:
            case FeedbackAction(kind="click") as action:
                self._click_entity(action, event.impression_seq)
            case FeedbackAction(kind="dismiss", entity=entity):
                self._dismiss_entity(entity)
            case OpenTopicAction() as action:
                self._open_topic(action, event.impression_seq)
            case FollowPathAction(steps=steps):
                for step in steps:
                    self._open_topic(step, event.impression_seq)
            case NavigationAction(kind="more"):
                self._update_topic(self.current_index, skipped=tuple(self.current_topic.seen_ranks))
            case ImportedImpressions(ranks=ranks, passed=skipped, implicit=implicit):
                seen_ranks = {**self.current_topic.seen_ranks, **ranks}
                self._update_topic(self.current_index, seen_ranks=seen_ranks, skipped=skipped, ignores_all=implicit)
            case FilterAction() as action:
                self._update_topic(self.current_index, filter=action)
            case DragNodeAction(node=node, x=x, y=y):
                self.node_positions[node] = x, y
            case ExpandAction() as action:
                self.topics[self.current_index] = self.current_topic.set_expansion(action)
            case NoteAction(entity=entity, text=""):
                self.notes.pop(entity, None)
            case NoteAction(entity=entity, text=text):
                self.notes[entity] = text
            case KeepComparisonAction(entities=entities, is_kept=is_kept):
                others = [other for other in self.comparisons if set(other) != set(entities)]
                self.comparisons = [*others, entities][-MAX_KEPT_COMPARISONS:] if is_kept else others
            case HideRelationAction(relation=relation, is_hidden=is_hidden):
                hidden = [other for other in self.settings.hidden_relations if other != relation]
                hidden = [*hidden, relation][-MAX_HIDDEN_RELATIONS:] if is_hidden else hidden
                self.settings = self.settings.model_copy(update={"hidden_relations": tuple(hidden)})
            case AdjustSettingsAction() as action:
                self.settings = self.settings.model_copy(update=action.model_dump(exclude={"kind"}, exclude_none=True))
            case SteerIntentAction(keys=keys, level=level):
                steering = self.settings.steering | dict.fromkeys(keys, level)
                self.settings = self.settings.model_copy(update={"steering": steering})

    def _build_session(self, session_id: str, topic_indices: Iterable[int]) -> Session:
        current = self.current_topic
        states = (self.topics[index] for index in topic_indices)
        topics = tuple(state.open_topic if state is current else state.finished_topic for state in states)
        return Session.model_construct(id=session_id, topics=topics, settings=self.settings)

    def _update_topic(self, topic_index: int, **changes: Any) -> None:
        self.topics[topic_index] = replace(self.topics[topic_index], **changes)

    def _record_seen_ranks(self, event: Event) -> None:
        if event.impression_seq not in self.impressions or not event.seen_ranks:
            return
        topic_index, impression = self.impressions[event.impression_seq]
        seen_ranks = dict(self.topics[topic_index].seen_ranks)
        for rank, item in enumerate(impression.items, start=1):
            if rank in event.seen_ranks:
                seen_ranks[item.entity] = min(rank, seen_ranks.get(item.entity, rank))
        self._update_topic(topic_index, seen_ranks=seen_ranks, ignores_all=False)

    def _click_entity(self, action: FeedbackAction | OpenTopicAction, impression_seq: int | None) -> None:
        entity, topic_index = action.entity, self.current_index
        self._retract_feedback(entity, keep_clicks=True)
        link = action.link or self.find_suggested_link(topic_index, entity, impression_seq)
        self.topics[topic_index] = self.current_topic.add_click(entity, link)
        self._feedback_topics[entity] = self._feedback_topics.get(entity, frozenset()) | {topic_index}

    def _dismiss_entity(self, entity: str) -> None:
        self._retract_feedback(entity, keep_clicks=False)
        self._update_topic(self.current_index, dismissed=(*self.current_topic.dismissed, entity))
        self._feedback_topics[entity] = frozenset({self.current_index})

    def _retract_feedback(self, entity: str, keep_clicks: bool) -> None:
        """Remove feedback that a new action contradicts. In other topics, the entity must not become ignored."""
        for index in self._feedback_topics.get(entity, ()):
            topic = self.topics[index]
            if entity in topic.dismissed or (entity in topic.clicked and not keep_clicks):
                is_current = index == self.current_index
                self.topics[index] = topic.remove_feedback(entity) if is_current else topic.forget_entity(entity)

    def _open_topic(self, action: OpenTopicAction, impression_seq: int | None) -> None:
        is_jump, topic_index = action.kind == "jump", self.find_topic_index(action.entity)
        if topic_index is not None:
            if action.link:
                self._click_entity(action, impression_seq)
            self.visit_topic(topic_index)
            return
        if is_jump:
            self._retract_feedback(action.entity, keep_clicks=True)
        else:
            self._click_entity(action, impression_seq)
        topic_index, parent_index = len(self.topics), self.current_index if self.topics else None
        self.topics.append(TopicState(topic_index, action.entity, action.label, parent_index, is_jump))
        self.visit_order.append(topic_index)
        self._topic_by_core[action.entity] = topic_index


def build_session_state(settings: SessionSettings, events: Sequence[Event]) -> SessionState:
    """Fold `events` into a state, starting from the session's initial `settings`."""
    state = SessionState(settings)
    effective_events, redo_count = resolve_undo_redo(events)
    for event in effective_events:
        state.apply_event(event)
    state.redo_count = redo_count
    return state


def resolve_undo_redo(events: Sequence[Event]) -> tuple[list[Event], int]:
    """Return the events that are not undone, and the number of actions that can be redone.

    An undo removes the last action together with the impressions that followed it. A new action clears the redo
    stack, except for a "return", which the browser's Back button sends: a later redo discards the return instead.
    """
    steps: list[list[Event]] = []
    redo_stack: list[tuple[int, list[Event]]] = []  # each undone step, with the index that it had in `steps`
    for event in events:
        match event.body.kind:
            case "undo":
                redo_stack.append((len(steps) - 1, steps.pop()))
            case "redo":
                index, step = redo_stack.pop()
                steps[index:] = [step]
            case "shown" | "looked":
                steps[-1].append(event)
            case "return":
                steps.append([event])
            case _:
                steps.append([event])
                redo_stack.clear()
    return [event for step in steps for event in step], len(redo_stack)

"""Convert an event log to the session format. Nothing that was undone is exported."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from explorer.domain.events import (
    MAX_IMPRESSION_SIZE,
    Event,
    EventBody,
    FollowPathAction,
    FrozenModel,
    NoteAction,
    Rank,
)
from explorer.domain.session_state import SessionSettings, SessionState, resolve_undo_redo
from recommender import Settings, Topic
from recommender.data.sessions import Arrival


class ExportedEvent(FrozenModel):
    """An event without its time and idempotency key. Its `seq` is its 1-based position in the log."""

    topic_index: int = Field(ge=0)
    impression_seq: int | None = Field(default=None, ge=1, lt=2**31)
    seen_ranks: tuple[Rank, ...] = Field(default=(), max_length=MAX_IMPRESSION_SIZE)
    body: Annotated[EventBody, Field(discriminator="kind")]


class ExportedLog(FrozenModel):
    """The value of `Session.event_log`."""

    settings: Settings  # before the first event
    events: tuple[ExportedEvent, ...] = Field(min_length=1)

    def to_events(self) -> list[Event]:
        return [
            Event(seq=seq, idempotency_key=f"imported {seq}", **vars(event))
            for seq, event in enumerate(self.events, start=1)
        ]


@dataclass(frozen=True)
class _Snapshot:
    topics: list[Topic]  # in opening order
    visit_order: list[int]
    settings: Settings


def export_event_log(settings: SessionSettings, events: Sequence[Event]) -> ExportedLog:
    """Return the actions and impressions that are not undone, renumbered from 1."""
    effective_events = [event for event in resolve_undo_redo(events)[0] if event.body.kind != "looked"]
    new_seqs: dict[int | None, int] = {event.seq: seq for seq, event in enumerate(effective_events, start=1)}
    # A text that was edited or deleted must not reach the reader of a file or a copy.
    latest_notes = {event.body.entity: event.seq for event in effective_events if isinstance(event.body, NoteAction)}
    exported_events = tuple(
        ExportedEvent(
            topic_index=event.topic_index,
            impression_seq=new_seqs.get(event.impression_seq),
            seen_ranks=tuple(rank for rank in event.seen_ranks if 1 <= rank <= MAX_IMPRESSION_SIZE),
            body=NoteAction(entity=event.body.entity, text="")
            if isinstance(event.body, NoteAction) and latest_notes[event.body.entity] != event.seq
            else event.body,
        )
        for event in effective_events
    )
    return ExportedLog(settings=_get_portable_settings(settings), events=exported_events)


def compute_arrivals(settings: SessionSettings, events: Sequence[Event]) -> tuple[Arrival, ...]:
    """Return what `Session.rewind_to_topic` needs to restore the request at the opening of each topic."""
    arrivals, previous_order = [], list[int]()
    snapshots = _iter_snapshots(settings, events)
    snapshot = next(snapshots)
    for number, later in enumerate(snapshots):
        earlier_topics = zip(snapshot.topics[:number], later.topics, strict=False)
        arrival = Arrival.model_construct(
            number=number,
            revisited=_list_revisited(previous_order, snapshot.visit_order[:-1]),
            topics=tuple(old for old, new in earlier_topics if old is not new and old != new),
            settings=None if snapshot.settings == later.settings else _get_portable_settings(snapshot.settings),
        )
        if arrival.revisited or arrival.topics or arrival.settings:
            arrivals.append(arrival)
        previous_order, snapshot = snapshot.visit_order, later
    return tuple(arrivals)


def _iter_snapshots(settings: SessionSettings, events: Sequence[Event]) -> Iterator[_Snapshot]:
    """Yield the state just after each topic was opened, and then the final state."""
    state = SessionState(settings)

    def take_snapshot() -> _Snapshot:
        return _Snapshot(list(state.to_training_session("").topics), list(state.visit_order), state.settings)

    for event in resolve_undo_redo(events)[0]:
        # A path opens several topics in one event, so its steps are applied one at a time.
        for step_index, body in enumerate(
            event.body.steps if isinstance(event.body, FollowPathAction) else [event.body]
        ):
            topic_count = len(state.topics)
            topic_index = state.current_index if step_index else event.topic_index
            is_step = body is not event.body
            state.apply_event(event.model_copy(update={"body": body, "topic_index": topic_index}) if is_step else event)
            if len(state.topics) > topic_count:
                yield take_snapshot()
    yield take_snapshot()


def _list_revisited(old_order: list[int], new_order: list[int]) -> tuple[int, ...]:
    """Return the shortest sequence of topics that turns `old_order` into `new_order` if each is moved to the end."""
    old_positions = {topic_index: position for position, topic_index in enumerate(old_order)}
    for position in range(1, len(new_order)):
        if old_positions[new_order[position]] < old_positions[new_order[position - 1]]:
            return tuple(new_order[position:])
    return ()


def _get_portable_settings(settings: Settings) -> Settings:
    """Drop the graph key and the study condition, which apply to one server only."""
    return Settings.model_construct(
        **{name: getattr(settings, name) for name in Settings.model_fields if name != "graph"}
    )

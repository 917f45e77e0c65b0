"""The events of a session. Its event log is all that is stored of its content.

The field names of event bodies are stored JSON keys: renaming one needs a migration.
"""

from dataclasses import dataclass, field
from datetime import datetime
from operator import not_
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from explorer.common.clock import get_current_time
from kg_cache import Direction
from recommender.data.sessions import MAX_NOTE_LENGTH, MAX_STEERING, MAX_WINDOW, Language

MAX_IMPRESSION_SIZE = 20
MAX_ENTITY_ID_LENGTH = 4096
MAX_LABEL_LENGTH = 300
MAX_PATH_LENGTH = 8
MAX_EXPANSION_STEPS = 5
MAX_ADDED_ENTITIES = 200  # by one expansion
MAX_COMPARED_ENTITIES = 5
SESSION_NOTE_KEY = ""  # stands for the entity in a note on the whole session

EntityId = Annotated[str, StringConstraints(min_length=1, max_length=MAX_ENTITY_ID_LENGTH)]
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Rank = Annotated[int, Field(ge=1, le=MAX_IMPRESSION_SIZE)]
Milliseconds = Annotated[int, Field(ge=0, le=3_600_000)]


class FrozenModel(BaseModel):
    model_config = ConfigDict(frozen=True)


class RelationLink(FrozenModel):
    """The relation that the user followed from a core to a neighbour."""

    relation: EntityId  # the predicate's IRI
    incoming: bool | None = None  # True if the edge points at the core; None if the log did not record it


class FeedbackAction(FrozenModel):
    """Click or dismiss an entity, or remove ("forget") all feedback on it from the event's topic."""

    kind: Literal["click", "dismiss", "forget"]
    entity: EntityId
    link: RelationLink | None = Field(default=None, exclude_if=not_)


class OpenTopicAction(FrozenModel):
    """Make a neighbour the next core ("core"), or any other entity ("jump")."""

    kind: Literal["core", "jump"] = "core"
    entity: EntityId
    # Stored so that the session can be listed and navigated while its graph is unavailable.
    label: str = Field(default="", max_length=MAX_LABEL_LENGTH)
    link: RelationLink | None = Field(default=None, exclude_if=not_)


class FollowPathAction(FrozenModel):
    """Add a path: each step opens a topic from the previous one."""

    kind: Literal["follow"] = "follow"
    steps: tuple[OpenTopicAction, ...] = Field(min_length=1, max_length=MAX_PATH_LENGTH)


class NavigationAction(FrozenModel):
    """Request more suggestions, return to the event's topic, undo or redo."""

    kind: Literal["more", "return", "undo", "redo"]


class AdjustSettingsAction(FrozenModel):
    """Change the session settings that are not None."""

    kind: Literal["adjust"] = "adjust"
    k: int | None = Field(default=None, ge=1, le=MAX_IMPRESSION_SIZE)
    language: Language | None = None
    csg_size: int | None = Field(default=None, ge=1, le=MAX_WINDOW)
    nf_length: int | None = Field(default=None, ge=0, le=MAX_WINDOW)


class SteerIntentAction(FrozenModel):
    """Set the steering level of the intent that `keys` identify."""

    kind: Literal["steer"] = "steer"
    keys: tuple[EntityId, ...] = Field(min_length=1, max_length=16)
    level: int = Field(ge=-MAX_STEERING, le=MAX_STEERING)


class FilterAction(FrozenModel):
    """Replace the candidate filter of the event's topic."""

    kind: Literal["filter"] = "filter"
    direction: Direction | None = None
    relation: EntityId | None = None
    type: EntityId | None = None


class DragNodeAction(FrozenModel):
    """Pin a node of a graph view at a position, in canvas coordinates."""

    kind: Literal["drag"] = "drag"
    node: str = Field(max_length=2 * MAX_ENTITY_ID_LENGTH)
    x: Coordinate
    y: Coordinate


class AddedEntity(FrozenModel):
    entity: EntityId
    label: str = Field(max_length=MAX_LABEL_LENGTH)
    parent: int | None = Field(default=None, ge=0)  # the index of the entity that leads to it; None for the core


class ExpandAction(FrozenModel):
    """Add what one relation leads to from the core. It is no feedback. `steps=0` removes the earlier expansion."""

    kind: Literal["expand"] = "expand"
    relation: EntityId
    incoming: bool
    steps: int = Field(default=1, ge=0, le=MAX_EXPANSION_STEPS)
    # The server fills in these two, so that a replay does not depend on the graph.
    label: str = Field(default="", max_length=MAX_LABEL_LENGTH)
    entities: tuple[AddedEntity, ...] = Field(default=(), max_length=MAX_ADDED_ENTITIES)

    @model_validator(mode="after")
    def check_parents(self) -> Self:
        depths: list[int] = []
        for index, added in enumerate(self.entities):
            if added.parent is not None and added.parent >= index:
                raise ValueError(f"entity {index} has the parent {added.parent}, which must precede it")
            depths.append(1 if added.parent is None else depths[added.parent] + 1)
        if max(depths, default=0) > self.steps:
            raise ValueError(f"an entity is {max(depths)} steps from the core, and `steps` is {self.steps}")
        return self


class NoteAction(FrozenModel):
    """Set the note on an entity, or on the session. The note on a core is its topic's. Empty text deletes it."""

    kind: Literal["note"] = "note"
    entity: str = Field(default=SESSION_NOTE_KEY, max_length=MAX_ENTITY_ID_LENGTH)
    text: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_NOTE_LENGTH)]


class KeepComparisonAction(FrozenModel):
    """Add a comparison to the session's report, or remove it."""

    kind: Literal["compare"] = "compare"
    entities: tuple[EntityId, ...] = Field(min_length=2, max_length=MAX_COMPARED_ENTITIES)
    is_kept: bool = True


class HideRelationAction(FrozenModel):
    """Hide a predicate throughout the session, or show it again."""

    kind: Literal["hide"] = "hide"
    relation: EntityId
    is_hidden: bool = True


@dataclass(frozen=True, slots=True)  # needs a fifth of a pydantic model's memory, and items are most of a log
class ImpressionItem:
    entity: str
    relation: str
    score: float
    team: str | None = None  # in a study, the condition that contributed the item
    incoming: bool | None = field(default=None, compare=False)  # see `RelationLink`


class Impression(FrozenModel):
    """A suggestion list that was displayed. An item's rank is its 1-based position."""

    kind: Literal["shown"] = "shown"
    ranker: str
    items: tuple[ImpressionItem, ...]
    provisional: bool = Field(default=False, exclude_if=not_)  # ranked before a remote source finished refining


class ImportedImpressions(FrozenModel):
    """What an imported topic had displayed, for a session file that does not hold the lists themselves."""

    kind: Literal["recall"] = "recall"
    ranks: dict[str, int]
    passed: tuple[str, ...]  # becomes `TopicState.skipped`
    implicit: bool = Field(default=False, exclude_if=not_)  # the file had neither `ignored` nor `ranks`


class HoverDurations(FrozenModel):
    """In a study: how long the pointer or the keyboard focus stayed on each entity."""

    kind: Literal["looked"] = "looked"
    hovers: tuple[tuple[EntityId, Milliseconds], ...] = Field(default=(), max_length=200)


Action = (
    FeedbackAction
    | OpenTopicAction
    | FollowPathAction
    | NavigationAction
    | AdjustSettingsAction
    | SteerIntentAction
    | FilterAction
    | DragNodeAction
    | ExpandAction
    | NoteAction
    | KeepComparisonAction
    | HideRelationAction
)
EventBody = Action | Impression | ImportedImpressions | HoverDurations


class Event(FrozenModel):
    seq: int  # 1-based and without gaps within a session
    idempotency_key: str  # chosen by the sender; a request that repeats one is not logged again
    at: datetime = Field(default_factory=get_current_time)
    topic_index: int
    impression_seq: int | None = None  # `seq` of the list that was on screen
    seen_ranks: tuple[int, ...] = ()  # the ranks of that list that had been visible
    body: Annotated[EventBody, Field(discriminator="kind")]

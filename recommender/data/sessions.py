"""Sessions: one user's exploration as a list of topics. The field names are the keys of a session file."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from operator import not_
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator, model_validator

from kg_cache import Direction
from recommender.data.tabular import Record, Tabular

MAX_HIDDEN_RELATIONS = 200
MAX_K = 1000
MAX_NOTES = 500
MAX_NOTE_LENGTH = 4000
MAX_STEERING = 2
MAX_TOPICS = 2000
MAX_WINDOW = 16

EntityId = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Language = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,12}){0,3}$")]


def _is_none(value: object) -> bool:
    return value is None


class LenientModel(BaseModel):
    """Keys are case-insensitive. An unknown key is skipped, unless it is a likely misspelling of an absent key."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _normalize_keys(cls, raw_value: Any) -> Any:
        if not isinstance(raw_value, dict):
            return raw_value
        fields = {key.strip().lower(): value for key, value in raw_value.items() if value is not None}
        known_keys = cls.model_fields.keys()
        absent_keys = [key for key in known_keys if key not in fields]
        for unknown_key in fields.keys() - known_keys:
            for close_key in get_close_matches(unknown_key, absent_keys, n=1, cutoff=0.76):
                raise ValueError(f"unknown key {unknown_key!r}; did you mean {close_key!r}?")
        return fields


class Settings(LenientModel):
    graph: str | None = None  # `Source.key` of the graph that the session was recorded on
    k: int = Field(default=8, ge=1, le=MAX_K)
    language: Language = "en"
    # The number of latest topics that supply positive and negative feedback. None selects the model's default.
    csg_size: int | None = Field(default=None, ge=1, le=MAX_WINDOW)
    nf_length: int | None = Field(default=None, ge=0, le=MAX_WINDOW)
    # The steering level that the user set, by intent key.
    steering: dict[str, Annotated[int, Field(ge=-MAX_STEERING, le=MAX_STEERING)]] = {}
    # Predicates whose edges make no candidates. Omitted if empty: a study hashes the serialized request.
    hidden_relations: tuple[EntityId, ...] = Field(default=(), max_length=MAX_HIDDEN_RELATIONS, exclude_if=not_)


class Topic(LenientModel):
    """A core and the feedback on its neighbours.

    In a finished topic, `ignored=None` means that every candidate not clicked or dismissed was ignored (Eq. 1).
    """

    core: EntityId
    clicked: tuple[EntityId, ...] = ()
    ignored: tuple[EntityId, ...] | None = None
    dismissed: tuple[EntityId, ...] = ()
    # Filters on the candidates.
    direction: Direction | None = None
    relation: EntityId | None = None
    type: EntityId | None = None
    ranks: dict[EntityId, Annotated[int, Field(ge=1)]] | None = None  # the best rank at which each was displayed
    # Topics are listed in the order of their last visit. These two preserve the CSG's tree; rankers do not read them.
    number: int | None = None  # in the order of opening
    parent: int | None = None  # the `number` of the topic that this one was opened from

    @field_validator("direction", mode="before")
    @classmethod
    def _normalize_direction(cls, raw_value: Any) -> Any:
        return (raw_value.strip().lower() or None) if isinstance(raw_value, str) else raw_value


class Arrival(LenientModel):
    """How a session differed from a linear one when the topic `number` was opened.

    Attributes:
        revisited: The numbers of the topics that the user returned to since the previous topic was opened, in order.
        topics: Earlier topics as they were then, if they changed before the next topic was opened or the session ended.
        settings: The settings as they were then, on the same condition.
    """

    number: int
    revisited: tuple[int, ...] = ()
    topics: tuple[Topic, ...] = ()
    settings: Settings | None = None


class Session(LenientModel, Tabular):
    """A sequence of topics. When the session is used as a request, its last topic is the open one."""

    version: Literal[1] = 1
    id: str | int = ""
    topics: tuple[Topic, ...] = Field(min_length=1, max_length=MAX_TOPICS)
    settings: Settings = Settings()
    # The next three are never serialized as null: a study seeds its interleaving with the serialized request.
    name: str | None = Field(default=None, exclude_if=_is_none)
    arrivals: tuple[Arrival, ...] | None = Field(default=None, exclude_if=_is_none)  # by ascending `number`
    event_log: dict[str, Any] | None = Field(default=None, exclude_if=_is_none)  # written and read by the explorer
    # The user's notes by entity id. The note on the whole session has the key "". Rankers do not read them.
    entity_notes: dict[str, Annotated[str, Field(max_length=MAX_NOTE_LENGTH)]] = Field(
        default={}, max_length=MAX_NOTES, exclude_if=not_
    )

    @field_validator("name", mode="before")
    @classmethod
    def _skip_non_text_name(cls, raw_value: Any) -> Any:
        return raw_value if isinstance(raw_value, str) else None

    def iter_explored(self) -> Iterator[str]:
        """Yield every core and clicked entity, in order."""
        for topic in self.topics:
            yield topic.core
            yield from topic.clicked

    def list_entities(self) -> list[str]:
        """Return the distinct cores and clicked, dismissed and ignored entities."""
        negatives = (entity for topic in self.topics for entity in (*topic.dismissed, *(topic.ignored or ())))
        return list(dict.fromkeys((*self.iter_explored(), *negatives)))

    def to_records(self) -> list[Record]:
        """Return a row for each topic's core, and for each entity that the topic lists as feedback."""
        return [
            {
                "session": self.id,
                "topic": index,
                "role": role,
                "entity": entity,
                "rank": (topic.ranks or {}).get(entity),
            }
            for index, topic in enumerate(self.topics)
            for role, entities in (
                ("core", (topic.core,)),
                ("clicked", topic.clicked),
                ("dismissed", topic.dismissed),
                ("ignored", topic.ignored or ()),
            )
            for entity in entities
        ]

    def rewind_to_topic(self, index: int) -> "Session":
        """Return the request on arrival at `topics[index]`: the earlier topics, then its core without feedback.

        With `arrivals`, this is exactly the request that the explorer ranked, even if the user later went back.
        """
        topic, settings = self.topics[index], self.settings
        open_topic = Topic(core=topic.core, direction=topic.direction)
        topic_by_number = {other.number: other for other in self.topics if other.number is not None}
        if topic.number is None or len(topic_by_number) < len(self.topics):
            earlier_topics = list(self.topics[:index])
        elif self.arrivals is None:
            earlier_topics = [other for number, other in topic_by_number.items() if number < topic.number]
        else:
            earlier_topics, settings = self._restore_arrival(topic.number, topic_by_number)
            open_topic = Topic(core=topic.core, ignored=(), ranks={}, number=topic.number, parent=topic.parent)
        changes = {"topics": (*earlier_topics, open_topic), "settings": settings, "arrivals": None, "event_log": None}
        return self.model_copy(update=changes)

    def with_settings(self, **changes: object) -> "Session":
        """Return a copy with `changes` applied to `settings`, and validated."""
        return self.model_copy(update={"settings": Settings.model_validate(self.settings.model_dump() | changes)})

    def _restore_arrival(self, number: int, topic_by_number: dict[int, Topic]) -> tuple[list[Topic], Settings]:
        """Return the earlier topics in visit order, and the settings, as they were when topic `number` was opened."""
        arrivals, settings = self.arrivals or (), self.settings
        earlier = {other: topic for other, topic in sorted(topic_by_number.items()) if other < number}
        for arrival in reversed(arrivals):
            if arrival.number >= number:
                earlier |= {topic.number: topic for topic in arrival.topics if topic.number in earlier}
                settings = arrival.settings or settings
        revisited = {arrival.number: arrival.revisited for arrival in arrivals}
        visits = [visited for opened in (*earlier, number) for visited in (*revisited.get(opened, ()), opened)]
        latest_first = dict.fromkeys(visited for visited in reversed(visits) if visited in earlier)
        return [earlier[visited] for visited in reversed(latest_first)], settings


class SessionList(list[Session], Tabular):
    def to_records(self) -> list[Record]:
        return [record for session in self for record in session.to_records()]


def split_sessions(sessions: Sequence[Session], one_in: int = 7) -> tuple[list[Session], list[Session]]:
    """Return (training, held out), where one session in `one_in` is held out. Two sessions give one of each."""
    return [session for index, session in enumerate(sessions) if index % one_in != 1], list(sessions[1::one_in])

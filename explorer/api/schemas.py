"""The inputs and results of the JSON API. Their docstrings appear in its OpenAPI description."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field

from explorer.domain.events import MAX_IMPRESSION_SIZE, Action, EntityId, Rank
from explorer.services.requests import QueryText, ShortId
from kg_cache import Direction, Entity, Relation
from recommender import Session, Suggestion
from recommender.data.sessions import MAX_K, Language

MAX_SEARCH_RESULTS = 50
MAX_PAGE_SIZE = 1000
MAX_OFFSET = 20_000


class ApiModel(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class NoInput(ApiModel):
    pass


class GraphInput(ApiModel):
    graph: ShortId | None = None
    """A graph's `key`. The default is the first graph."""


class LanguageInput(GraphInput):
    language: Language = "en"


class PageInput(ApiModel):
    limit: int = Field(default=50, ge=1, le=MAX_PAGE_SIZE)
    offset: int = Field(default=0, ge=0, le=MAX_OFFSET)


class SearchInput(LanguageInput):
    query: QueryText
    """A name, the start of one, an id or a URL."""
    limit: int = Field(default=8, ge=1, le=MAX_SEARCH_RESULTS)


class EntityInput(LanguageInput):
    entity: EntityId


class NeighboursInput(EntityInput, PageInput):
    query: QueryText = ""
    """Each word must start a word of the neighbour's name."""
    relation: EntityId | None = None
    """A predicate's IRI."""
    direction: Direction | None = None


class RecommendInput(GraphInput):
    session: Session
    """Its last topic is the open one."""
    k: int | None = Field(default=None, ge=1, le=MAX_K)
    """Overrides the session's setting."""


class RepeatableInput(ApiModel):
    idempotency_key: Annotated[ShortId, Field(min_length=1)] | None = None
    """A request that repeats a key is applied only once."""


class NewSessionInput(EntityInput, RepeatableInput):
    pass


class ActionInput(RepeatableInput):
    action: Annotated[Action, Field(discriminator="kind")]
    topic_index: int | None = Field(default=None, ge=0)
    """The topic that the action applies to, in the order of opening. The default is the open one."""
    seen_ranks: tuple[Rank, ...] | None = Field(default=None, max_length=MAX_IMPRESSION_SIZE)
    """The ranks of the latest list that the user saw, and can therefore have ignored. The default is all."""


class Problem(ApiModel):
    problem: str


class GraphInfo(ApiModel):
    key: str
    title: str
    is_remote: bool


class GraphList(ApiModel):
    graphs: list[GraphInfo]


class EntityInfo(ApiModel):
    id: str
    label: str
    description: str
    types: tuple[str, ...]
    image: str
    """A URL, or empty."""
    degree: int

    @classmethod
    def from_entity(cls, entity: Entity) -> Self:
        return cls.model_validate(entity, from_attributes=True)


class RelationInfo(ApiModel):
    iri: str
    label: str
    direction: Direction
    """`out` if the entity that was asked about is the subject."""

    @classmethod
    def from_relation(cls, relation: Relation) -> Self:
        return cls(iri=relation.iri, label=relation.label, direction=relation.direction)


class SearchResults(ApiModel):
    entities: list[EntityInfo]
    notice: str
    """Why matches may be missing, or empty."""


class Fact(ApiModel):
    relation: RelationInfo
    value: str


class EntityDetails(ApiModel):
    entity: EntityInfo
    facts: list[Fact]


class Neighbour(ApiModel):
    entity: EntityInfo
    relation: RelationInfo


class NeighbourPage(ApiModel):
    neighbours: list[Neighbour]
    has_more: bool
    notice: str
    """Why matches may be missing, or empty."""


class SuggestionInfo(Neighbour):
    score: float
    reason: str

    @classmethod
    def from_suggestion(cls, suggestion: Suggestion) -> Self:
        entity, relation = EntityInfo.from_entity(suggestion.entity), RelationInfo.from_relation(suggestion.relation)
        return cls(entity=entity, relation=relation, score=suggestion.score, reason=suggestion.reason)


class Recommendation(ApiModel):
    suggestions: list[SuggestionInfo]
    """Best first."""


class SessionView(Recommendation):
    id: str
    session: Session
    """In the format of a session file, with the open topic last. A topic's `number` is its `topic_index`."""
    can_undo: bool
    can_redo: bool


class SessionInfo(ApiModel):
    id: str
    title: str
    graph: str
    started_at: datetime


class SessionPage(ApiModel):
    sessions: list[SessionInfo]
    """Newest first."""


class DeletedSession(ApiModel):
    id: str

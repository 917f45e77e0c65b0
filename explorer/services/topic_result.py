"""The result of ranking a session's current topic: the input of every view."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from explorer.domain.events import FrozenModel
from explorer.domain.graph_access import list_directed_relations
from explorer.domain.session_state import SessionState
from explorer.domain.topic_state import TopicState
from kg_cache import Coverage, Entity, Graph, Relation, Source
from kg_cache.rdf.formatting import derive_entity_label
from recommender.ranking.explanations import ScoreExplanation
from recommender.ranking.neighbourhood import Neighbourhood
from recommender.ranking.pipeline import Ranking

MISSING_ENTITY_DESCRIPTION = "No longer in this graph"
P = ParamSpec("P")
T = TypeVar("T")


class SuggestionSummary(FrozenModel):
    entity: str
    label: str
    relation: str  # the predicate's IRI
    reason: str


class TopicSummary(FrozenModel):
    """The serializable part of a `TopicResult`. It omits scores, which would reveal a study's condition."""

    topic_index: int
    core: str
    impression_seq: int | None
    is_refining: bool
    suggestions: tuple[SuggestionSummary, ...]


@dataclass(frozen=True)
class TopicResult:
    state: SessionState
    source: Source
    ranking: Ranking
    model_description: str  # empty in a study task
    is_refining: bool  # the list is provisional, and a request with `refresh` will replace it
    _explanation_cache: dict[str, ScoreExplanation] = field(default_factory=dict, init=False, compare=False)
    _call_cache: dict[object, Any] = field(default_factory=dict, init=False, compare=False)

    @property
    def topic(self) -> TopicState:
        return self.state.current_topic

    @cached_property
    def graph(self) -> Graph:
        return self.ranking.request.graph

    @property
    def coverage(self) -> Coverage:
        return self.ranking.request.coverage

    @property
    def neighbourhood(self) -> Neighbourhood:
        return self.ranking.request.neighbourhood

    @cached_property
    def language(self) -> str:
        return self.state.settings.language

    def find_node(self, entity: str) -> int | None:
        """Return the entity's node in `graph`, or None if it is missing or not loaded yet."""
        return self.graph.ids.find_index(entity)

    def is_missing(self, entity: str) -> bool:
        """Return whether the entity was removed from the graph after the session stored it."""
        return self.find_node(entity) is None and not self.coverage.refining

    def get_entity(self, entity: str) -> Entity:
        node = self.find_node(entity)
        if node is None:
            missing = describe_missing_entity(self.state, entity)
            return missing if self.is_missing(entity) else replace(missing, description="")
        details, condition = self.graph.get_entity(node, self.language), self.state.settings.trial
        # An older session may know the entity by an alias, and views compare ids with the session's.
        image = "" if condition and not condition.images else details.image
        return details if (entity, image) == (details.id, details.image) else replace(details, id=entity, image=image)

    def get_label(self, entity: str) -> str:
        if (node := self.find_node(entity)) is not None:
            return self.graph.get_label(node, self.language)
        return describe_missing_entity(self.state, entity).label

    def explain_suggestion(self, entity: str | None) -> ScoreExplanation | None:
        """Return None unless `entity` is suggested and the ranker explains its scores."""
        explain_score = self.ranking.scores.explain_score
        suggested = (suggestion.entity.id for suggestion in self.ranking.suggestions)
        if explain_score is None or entity is None or entity not in suggested:
            return None
        if entity not in self._explanation_cache:
            candidate_index = int(self.ranking.request.candidates.searchsorted(self.graph.get_node(entity)))
            self._explanation_cache[entity] = explain_score(candidate_index)
        return self._explanation_cache[entity]

    def get_relations(self, core: str, neighbour: str) -> list[Relation]:
        """Return the relations between two entities, as seen from `core`.

        The relation that the user followed, or by which `neighbour` is suggested, comes first.
        """
        relation_ids = self.get_relation_ids(core, neighbour)
        return [self.graph.get_relation(relation_id, self.language) for relation_id in relation_ids]

    def get_relation_ids(self, core: str, neighbour: str) -> list[int]:
        """Return the directed relation ids of `get_relations`."""
        link, topic_index = None, self.state.find_topic_index(core)
        if topic_index is not None:
            followed_link = self.state.topics[topic_index].links.get(neighbour)
            link = followed_link or self.state.find_suggested_link(topic_index, neighbour, None)
        return list_directed_relations(self.graph, core, neighbour, link)

    def is_view_enabled(self, name: str) -> bool:
        """Return False if the session is a study task whose condition does not list the view `name`."""
        condition = self.state.settings.trial
        return condition is None or name in condition.views

    def load_graph_of(self, entity: str) -> Graph:
        """Return `graph` if it has `entity`. An endpoint is asked for any other that the session has not explored."""
        if self.find_node(entity) is not None or entity in self.ranking.request.session.list_entities():
            return self.graph
        return self.source.queries.get_fact_graph([entity], self.language).graph

    def load_entity(self, entity: str) -> Entity:
        """Like `get_entity`, for any entity of the source."""
        graph = self.load_graph_of(entity)
        if graph is self.graph or (node := graph.ids.find_index(entity)) is None:
            return self.get_entity(entity)
        details = graph.get_entity(node, self.language)
        return replace(details, id=entity, image="") if self.state.settings.trial else replace(details, id=entity)

    def summarize(self) -> TopicSummary:
        suggestions = tuple(
            SuggestionSummary(
                entity=suggestion.entity.id,
                label=suggestion.entity.label,
                relation=suggestion.relation.iri,
                reason=suggestion.reason,
            )
            for suggestion in self.ranking.suggestions
        )
        return TopicSummary(
            topic_index=self.topic.index,
            core=self.topic.core,
            impression_seq=self.topic.latest_impression_seq,
            is_refining=self.is_refining,
            suggestions=suggestions,
        )


def cache_per_result(compute: Callable[Concatenate[TopicResult, P], T]) -> Callable[Concatenate[TopicResult, P], T]:
    """Memoize a function of a result and hashable arguments, so that a panel and its drawing share one computation."""

    @wraps(compute)
    def get_value(result: TopicResult, /, *arguments: P.args, **options: P.kwargs) -> T:
        if (key := (compute, arguments, tuple(options.items()))) not in result._call_cache:
            result._call_cache[key] = compute(result, *arguments, **options)
        value: T = result._call_cache[key]
        return value

    return get_value


def describe_missing_entity(state: SessionState, entity: str) -> Entity:
    """Return what is known of an entity that the graph lacks. A core has the label that was stored with it."""
    topic_index = state.find_topic_index(entity)
    if topic_index is None and (topic := state.find_added_topic(entity)):
        return Entity(entity, topic.added_labels[entity])  # an endpoint's ranked graph never has it
    label = derive_entity_label(entity) if topic_index is None else state.topics[topic_index].label
    return Entity(entity, label, MISSING_ENTITY_DESCRIPTION)

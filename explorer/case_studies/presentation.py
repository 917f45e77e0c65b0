"""Step through one row, for a talk: the session's CSG and TSG beside the Top-3."""

from dataclasses import dataclass
from typing import Literal

from explorer.case_studies.columns import WITHOUT_NEGATIVES_COLUMN, ColumnRegistry
from explorer.case_studies.results import get_entity_label, get_suggestion_label, rank_column
from explorer.case_studies.table import DEFAULT_COLUMN, Case
from explorer.domain.graph_access import list_directed_relations
from explorer.web.relation_phrases import describe_relation
from kg_cache import Source
from recommender import Session
from recommender.ranking.pipeline import Ranking


@dataclass(frozen=True)
class CsgNode:
    label: str
    parent_label: str | None  # set if the topic was not opened from the one listed before it
    click_count: int


@dataclass(frozen=True)
class TsgNode:
    kind: Literal["clicked", "dismissed", "suggested"]
    label: str
    relation_label: str  # empty if the graph does not link it to the core
    rank: int | None = None


@dataclass(frozen=True)
class SlideSuggestion:
    label: str
    reason: str
    is_hit: bool  # it is clicked later in this topic
    is_exclusive: bool  # it is not in the Top-3 with the other setting of negative feedback


@dataclass(frozen=True)
class Slide:
    step_index: int
    step_count: int
    has_negative_feedback: bool
    action_text: str
    csg: list[CsgNode]  # ends with the current core
    tsg: list[TsgNode]
    suggestions: list[SlideSuggestion]


def list_steps(request: Session) -> list[tuple[int, int]]:
    """Return a topic index and a click count for the arrival at each topic, and for each click that stays in it."""
    steps = []
    for index, topic in enumerate(request.topics):
        next_cores = [later.core for later in request.topics[index + 1 : index + 2]]
        moves_on_with_last_click = bool(topic.clicked) and [topic.clicked[-1]] == next_cores
        steps += [(index, click_count) for click_count in range(len(topic.clicked) + 1 - moves_on_with_last_click)]
    return steps


def compute_slide(
    case: Case, source: Source, columns: ColumnRegistry, step_index: int, has_negative_feedback: bool
) -> Slide:
    """Rank the row's request as it was at a step. The last step, which any larger index selects, is the row itself."""
    steps = list_steps(case.request)
    step_index = min(step_index, len(steps) - 1)
    topic_index, click_count = steps[step_index]
    topic, session = case.request.topics[topic_index], case.request
    next_clicks = topic.clicked[click_count:]
    if topic_index == len(session.topics) - 1:
        next_clicks += case.next_clicks or ()
    if step_index < len(steps) - 1:
        open_topic = topic.model_copy(
            update={"clicked": topic.clicked[:click_count], "ignored": (), "dismissed": (), "ranks": None}
        )
        session = session.model_copy(update={"topics": (*session.topics[:topic_index], open_topic)})
    names = (
        (DEFAULT_COLUMN, WITHOUT_NEGATIVES_COLUMN)
        if has_negative_feedback
        else (WITHOUT_NEGATIVES_COLUMN, DEFAULT_COLUMN)
    )
    ranking, other_ranking = (rank_column(columns, name, session, source) for name in names)
    other_entities = {suggestion.entity.id for suggestion in other_ranking.suggestions}
    suggestions = [
        SlideSuggestion(
            get_suggestion_label(item), item.reason, item.entity.id in next_clicks, item.entity.id not in other_entities
        )
        for item in ranking.suggestions
    ]
    if click_count:
        action_text = f"Clicked {get_entity_label(ranking.request, topic.clicked[click_count - 1])}"
    else:
        action_text = (
            f"{'Moved on to' if topic_index else 'Started at'} {get_entity_label(ranking.request, topic.core)}"
        )
    return Slide(
        step_index,
        len(steps),
        has_negative_feedback,
        action_text,
        _build_csg(ranking),
        _build_tsg(ranking),
        suggestions,
    )


def _build_csg(ranking: Ranking) -> list[CsgNode]:
    topics = ranking.request.session.topics
    labels = [get_entity_label(ranking.request, topic.core) for topic in topics]
    index_by_number = {topic.number: index for index, topic in enumerate(topics) if topic.number is not None}
    nodes = []
    for index, topic in enumerate(topics):
        parent_index = index - 1 if topic.parent is None else index_by_number.get(topic.parent, index - 1)
        nodes.append(
            CsgNode(labels[index], None if parent_index == index - 1 else labels[parent_index], len(topic.clicked))
        )
    return nodes


def _build_tsg(ranking: Ranking) -> list[TsgNode]:
    request = ranking.request
    graph, topic, language = request.graph, request.session.topics[-1], request.session.settings.language

    def build_node(kind: Literal["clicked", "dismissed"], entity: str) -> TsgNode:
        relation_ids = list_directed_relations(graph, topic.core, entity)
        if not relation_ids:
            return TsgNode(kind, get_entity_label(request, entity), "")
        return TsgNode(
            kind,
            request.get_label(graph.get_node(entity)),
            describe_relation(graph.get_relation(relation_ids[0], language), language),
        )

    ranked = enumerate(ranking.suggestions, start=1)
    return [
        *(build_node("clicked", entity) for entity in topic.clicked),
        *(build_node("dismissed", entity) for entity in topic.dismissed),
        *(
            TsgNode("suggested", suggestion.entity.label, describe_relation(suggestion.relation, language), rank)
            for rank, suggestion in ranked
        ),
    ]

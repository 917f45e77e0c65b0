"""Rank the rows of a case-study table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from explorer.case_studies.columns import WITHOUT_NEGATIVES_COLUMN, ColumnRegistry
from explorer.case_studies.table import DEFAULT_COLUMN, Case, CaseTable
from explorer.common.text import format_sentence
from explorer.services.graph_registry import GraphRegistry
from kg_cache import Source, TopicTrailError
from kg_cache.rdf.formatting import derive_entity_label
from recommender import Session, Suggestion
from recommender.ranking.pipeline import Ranking, rank_request
from recommender.ranking.request import Request

TOP_K = 3
HEAT_MAP_ENTITIES_PER_SIGN = 7
PAPER_COLUMN_HEADING = "The paper's picks"


@dataclass(frozen=True)
class CaseSuggestion:
    text: str
    is_hit: bool = False  # it is among the true next clicks


@dataclass(frozen=True)
class CaseCell:
    suggestions: Sequence[CaseSuggestion] = ()
    error: str = ""  # why the column could not rank the row


@dataclass(frozen=True)
class HeatMap:
    """The contribution of each session entity (a column) to the score of each suggestion (a row)."""

    entity_labels: list[str]
    rows: list[tuple[str, list[float]]]

    @property
    def max_magnitude(self) -> float:
        return max((abs(weight) for _, weights in self.rows for weight in weights), default=0) or 1


@dataclass(frozen=True)
class CaseResult:
    case: Case
    topic_labels: list[list[str]]  # for each topic, its core and then its clicks
    cells: list[CaseCell] = field(default_factory=list)  # one for each heading; none if there is an `error`
    heat_map: HeatMap | None = None
    error: str = ""  # why the row could not be ranked

    @property
    def request_text(self) -> str:
        """The request in the paper's notation: `[(core, context…), …], last core, ?`"""
        *finished_topics, open_topic = self.topic_labels
        topics = self.topic_labels if len(open_topic) > 1 else finished_topics
        return f"[{', '.join('(' + ', '.join(labels) + ')' for labels in topics)}], {open_topic[0]}, ?"


@dataclass(frozen=True)
class TableResult:
    headings: list[str]  # of the columns after the request
    rows: list[CaseResult]


def compute_table_result(table: CaseTable, graphs: GraphRegistry, columns: ColumnRegistry) -> TableResult:
    """Rank every row with every column. A row or cell that fails is kept, with its error."""
    sources = list_sources(table, graphs)
    headings = [columns.get_heading(name, sources) for name in table.columns]
    has_paper_column = any(case.paper_suggestions for case in table.rows)
    rows = []
    for case in table.rows:
        try:
            result = _compute_case_result(case, graphs.get_source(case.graph_key, case.graph_title), table, columns)
        except TopicTrailError as error:
            labels = [[*map(derive_entity_label, (topic.core, *topic.clicked))] for topic in case.request.topics]
            result = CaseResult(case, labels, error=format_sentence(error))
        if has_paper_column and not result.error:
            result.cells.append(CaseCell([CaseSuggestion(text) for text in case.paper_suggestions]))
        rows.append(result)
    return TableResult([*headings, PAPER_COLUMN_HEADING] if has_paper_column else headings, rows)


def list_sources(table: CaseTable, graphs: GraphRegistry) -> list[Source]:
    """Return the served graphs of the table's rows."""
    return [
        source for key in dict.fromkeys(case.graph_key for case in table.rows) if (source := graphs.find_source(key))
    ]


def rank_column(columns: ColumnRegistry, name: str, session: Session, source: Source) -> Ranking:
    """Return the first `TOP_K` suggestions of the list that the explorer would show for `session`."""
    session = session.with_settings(k=max(session.settings.k, TOP_K))
    if name == WITHOUT_NEGATIVES_COLUMN:
        session = session.with_settings(nf_length=0)
    ranking = rank_request(columns.get_ranker(name, source), Request.from_session(session, source))
    return replace(ranking, suggestions=ranking.suggestions[:TOP_K])


def get_entity_label(request: Request, entity: str) -> str:
    """A literal is prefixed with its relation, as in "birth date: 1962"."""
    if entity not in request.node_by_entity:
        return derive_entity_label(entity)
    return _get_node_label(request, request.node_by_entity[entity])


def get_suggestion_label(suggestion: Suggestion) -> str:
    entity = suggestion.entity
    return f"{suggestion.relation.label}: {entity.label}" if entity.is_literal else entity.label


def _compute_case_result(case: Case, source: Source, table: CaseTable, columns: ColumnRegistry) -> CaseResult:
    default_ranking = rank_column(columns, DEFAULT_COLUMN, case.request, source)

    def compute_cell(name: str) -> CaseCell:
        try:
            ranking = default_ranking if name == DEFAULT_COLUMN else rank_column(columns, name, case.request, source)
        except TopicTrailError as error:
            return CaseCell(error=format_sentence(error))
        next_clicks = case.next_clicks or ()
        return CaseCell(
            [CaseSuggestion(get_suggestion_label(item), item.entity.id in next_clicks) for item in ranking.suggestions]
        )

    topic_labels = [
        [get_entity_label(default_ranking.request, entity) for entity in (topic.core, *topic.clicked)]
        for topic in case.request.topics
    ]
    return CaseResult(case, topic_labels, [*map(compute_cell, table.columns)], _build_heat_map(default_ranking))


def _get_node_label(request: Request, node: int) -> str:
    graph = request.graph
    if not graph.is_literal[node]:
        return request.get_label(node)
    relation_id = int(graph.directed_relation_ids[graph.edges.get_row_slice(node)][0])
    return f"{graph.get_relation(relation_id, request.session.settings.language).label}: {request.get_label(node)}"


def _build_heat_map(ranking: Ranking) -> HeatMap | None:
    """Keep the entities with the largest and the smallest total weight, in session order."""
    memory, request = ranking.scores.memory, ranking.request
    if memory is None:
        return None
    indices = (request.candidates.searchsorted(request.graph.get_node(item.entity.id)) for item in ranking.suggestions)
    weights = [memory.get_weights(int(index)) for index in indices]
    session_nodes = list(dict.fromkeys(node for row in weights for node in row))
    by_weight = sorted(session_nodes, key=lambda node: sum(row.get(node, 0) for row in weights))
    extremes = {*by_weight[:HEAT_MAP_ENTITIES_PER_SIGN], *by_weight[-HEAT_MAP_ENTITIES_PER_SIGN:]}
    nodes = [node for node in session_nodes if node in extremes]
    rows = [
        (get_suggestion_label(suggestion), [row.get(node, 0.0) for node in nodes])
        for suggestion, row in zip(ranking.suggestions, weights, strict=True)
    ]
    return HeatMap([_get_node_label(request, node) for node in nodes], rows) if nodes else None


def format_weight(weight: float) -> str:
    return f"{weight:+.2f}".replace("-", "−") if abs(weight) >= 0.005 else "·"

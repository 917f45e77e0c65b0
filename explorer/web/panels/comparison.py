"""The Compare panel: what two to five entities share, and where they differ."""

from collections.abc import Sequence
from string import ascii_uppercase

from explorer.common.text import truncate_text
from explorer.domain.events import MAX_COMPARED_ENTITIES
from explorer.services.comparison import Comparison, SharedFact, compare_entities
from explorer.services.sparql_export import build_comparison_query
from explorer.services.topic_result import TopicResult
from explorer.web.components import Component, Content, html
from explorer.web.graph_views.comparison import draw_comparison
from explorer.web.graph_views.drawing import Drawing
from explorer.web.report.sentences import describe_distinct_cell, describe_shared_relations, format_statement
from explorer.web.tool_widgets import render_chip, render_list_notes, render_sparql_button
from explorer.web.view_state import ViewState
from explorer.web.widgets import (
    VALUE_PLACEHOLDER,
    build_action_attributes,
    build_aria_attributes,
    build_entity_attributes,
    build_view_attributes,
    render_empty_state,
    render_relation_tag,
    render_scroll_area,
    render_search_box,
)

MAX_OFFERED_ENTITIES = 6
FIRST_SHARED_COUNT = 12  # further rows are collapsed


def render_comparison_panel(result: TopicResult, view: ViewState) -> Content:
    comparison = _compare_selection(result, view)
    ids = [entity.id for entity in comparison.entities]
    chips = [
        render_chip(entity.label, letter, **build_view_attributes(compared=[id_ for id_ in ids if id_ != entity.id]))
        if len(ids) > 1
        else render_chip(entity.label, letter)
        for entity, letter in zip(comparison.entities, ascii_uppercase, strict=False)
    ]
    request = {"view": {"compared": [*ids, VALUE_PLACEHOLDER]}}
    search_box = render_search_box("compare", "Compare with…", request) if len(ids) < MAX_COMPARED_ENTITIES else None
    header = [html.Ul(chips, className="chips"), search_box]
    if len(ids) < 2:
        return [
            *header,
            render_empty_state("Compare two to five", "Search for another entity."),
            _render_offers(result, ids),
        ]
    sections = [
        *render_list_notes([comparison.notice]),
        _render_direct_links(comparison, result.language),
        _render_shared_facts(comparison, result.language),
        _render_distinct_facts(comparison, result.language),
    ]
    is_kept = any(set(kept) == set(ids) for kept in result.state.comparisons)
    keep = html.Button(
        "Remove from the report" if is_kept else "Add to the report",
        className="button writes",
        **build_action_attributes("compare", entities=ids, is_kept=not is_kept),
    )
    sparql = render_sparql_button(result, lambda: build_comparison_query(comparison))
    footer = html.Div([keep if result.is_view_enabled("report") else None, sparql], className="button-row tool-footer")
    return [*header, render_scroll_area("comparison", sections), footer]


def build_comparison_drawing(result: TopicResult, view: ViewState) -> Drawing | None:
    comparison = _compare_selection(result, view)
    return draw_comparison(result, comparison, view.narrow) if len(comparison.entities) > 1 else None


def _compare_selection(result: TopicResult, view: ViewState) -> Comparison:
    return compare_entities(result, view.compared or (result.topic.core,))


def _render_offers(result: TopicResult, ids: Sequence[str]) -> Component:
    entities = map(result.get_entity, result.state.list_collected_entities()[::-1][: 3 * MAX_OFFERED_ENTITIES])
    buttons = [
        html.Button(
            f"+ {truncate_text(entity.label, 30)}",
            className="button",
            **build_view_attributes(compared=[*ids, entity.id]),
        )
        for entity in entities
        if entity.id not in ids and not entity.is_literal
    ]
    return html.Div(buttons[:MAX_OFFERED_ENTITIES], className="button-row offers")


def _render_direct_links(comparison: Comparison, language: str) -> Component | None:
    sentences = [
        html.P(truncate_text(format_statement(subject.label, relation, [value.label], language)))
        for subject, relation, value in comparison.direct_links[:FIRST_SHARED_COUNT]
    ]
    return html.Section([html.H3("Direct links"), *sentences], className="tool-section") if sentences else None


def _render_shared_facts(comparison: Comparison, language: str) -> Component:
    if not comparison.shared:
        return html.Section(
            [html.H3("In common"), html.P("Nothing. Connect may find a longer path.")], className="tool-section"
        )
    rows = [_render_shared_row(fact, language) for fact in comparison.shared]
    heading = html.Tr([html.Th(f"In common ({comparison.shared_count:,})"), *_render_letter_headings(comparison)])
    tables = [html.Table([html.Thead(heading), html.Tbody(rows[:FIRST_SHARED_COUNT])], className="shared-facts")]
    if more_rows := rows[FIRST_SHARED_COUNT:]:
        more = html.Table(html.Tbody(more_rows), className="shared-facts")
        tables.append(html.Details([html.Summary(f"The next {len(more_rows)}"), more]))
    return html.Section(tables, className="tool-section")


def _render_shared_row(fact: SharedFact, language: str) -> Component:
    phrase = html.Span(truncate_text(describe_shared_relations(fact, language), 80), className="relation")
    text = [phrase, " ", html.Strong(truncate_text(fact.value.label, 120))]
    if not fact.value.is_literal:
        text = [html.Button(text, **build_view_attributes(focus=fact.value.id))]
    marks = [
        html.Td("●" if relation else "", **build_aria_attributes(label="yes" if relation else "no"))
        for relation in fact.relations
    ]
    return html.Tr([html.Th(text, scope="row"), *marks], **build_entity_attributes(fact.value.id))


def _render_distinct_facts(comparison: Comparison, language: str) -> Component | None:
    bodies = []
    for facts in comparison.distinct:
        heading = html.Th(render_relation_tag(facts.relation, language), colSpan=2, scope="rowgroup")
        rows = [
            html.Tr([html.Th(letter, title=entity.label, scope="row"), html.Td(describe_distinct_cell(cell))])
            for cell, entity, letter in zip(facts.cells, comparison.entities, ascii_uppercase, strict=False)
            if cell.count
        ]
        bodies.append(html.Tbody([html.Tr(heading), *rows]))
    table = html.Table(bodies, className="distinct-facts")
    return html.Section([html.H3("Recorded for one only"), table], className="tool-section") if bodies else None


def _render_letter_headings(comparison: Comparison) -> list[Component]:
    return [
        html.Th(letter, title=entity.label)
        for entity, letter in zip(comparison.entities, ascii_uppercase, strict=False)
    ]

"""The graph overview, inside a session or as a screen of its own."""

from collections.abc import Sequence
from math import sqrt

from explorer.common.text import truncate_text
from explorer.services.topic_result import TopicResult
from explorer.web.components import Component, Content, create_custom_component, html
from explorer.web.graph_views.labels import fit_label
from explorer.web.tool_widgets import render_list_notes
from explorer.web.view_state import ViewState
from explorer.web.widgets import (
    SINGLE_CLICK,
    VALUE_PLACEHOLDER,
    build_action_attributes,
    build_aria_attributes,
    build_view_attributes,
)
from kg_cache import Entity, Source
from kg_cache.graph.overview import GraphOverview, TermUsage

FIRST_TERM_COUNT = 12
ROW_STEP = 100
DIAGRAM_LINK_COUNT = 12
DIAGRAM_WIDTH, DIAGRAM_ROW_HEIGHT = 760, 27
CLASS_LABEL_WIDTH, PREDICATE_LABEL_WIDTH = 165, 190
MAX_LINE_WIDTH = 9


def render_overview_view(result: TopicResult, view: ViewState) -> Content:
    content = render_overview(result.source, result.language, view, result.state.settings.hidden_relations)
    return html.Div(content, className="stage-body", tabIndex=0, key="overview")


def render_overview(
    source: Source, language: str, view: ViewState, hidden_relations: Sequence[str] | None
) -> Component:
    """Render the overview of `source`. Outside a session `hidden_relations` is None, and nothing can be hidden."""
    overview = source.queries.get_overview(language)
    starts = [_render_entity_button(entity, "button") for entity in overview.list_start_entities()]
    search = create_custom_component(
        "QueryInput",
        name="term",
        placeholder="Search predicates and classes…",
        defaultValue=view.term_query,
        request={"view": {"term_query": VALUE_PLACEHOLDER}},
    )
    hidden = hidden_relations or ()
    predicates = sorted(overview.predicates, key=lambda term: term.iri not in hidden)
    children = [
        html.H2([truncate_text(source.title, 80), html.Small(source.summary)]),
        *render_list_notes([overview.notice]),
        html.Section([html.H3("Places to start"), html.Div(starts, className="button-row")]) if starts else None,
        html.Section([html.H3("Which classes link to which"), _render_diagram(overview)])
        if overview.class_links
        else None,
        search,
        _render_terms("Predicates", "Statements", predicates, view, hidden_relations),
        _render_terms("Classes", "Members", overview.classes, view, None) if overview.classes else None,
    ]
    return html.Div(children, id="overview")


def _render_entity_button(entity: Entity, class_name: str) -> Component:
    attributes = build_action_attributes("jump", entity=entity.id) | SINGLE_CLICK
    return html.Button(
        truncate_text(entity.label, 40), className=class_name, title=", ".join(entity.types[:3]), **attributes
    )


def _render_terms(
    heading: str, unit: str, terms: Sequence[TermUsage], view: ViewState, hidden_relations: Sequence[str] | None
) -> Component:
    words = view.term_query.casefold().split()
    matches = [term for term in terms if all(word in f"{term.label} {term.iri}".casefold() for word in words)]
    limit = max(view.term_limit, FIRST_TERM_COUNT)
    rows = [_render_term(term, hidden_relations) for term in matches[:limit]]
    headings = [html.Th(f"{heading} ({len(matches):,})"), html.Th(unit), html.Th("For example", colSpan=2)]
    more = html.Button("Show more", className="button quiet", **build_view_attributes(term_limit=limit + ROW_STEP))
    table = html.Table([html.Thead(html.Tr(headings)), html.Tbody(rows)], className="terms", id=heading.lower())
    return html.Section([table, more if len(matches) > limit else None])


def _render_term(term: TermUsage, hidden_relations: Sequence[str] | None) -> Component:
    samples = [_render_entity_button(entity, "sample") for entity in term.samples]
    is_hidden, toggle = term.iri in (hidden_relations or ()), None
    if hidden_relations is not None:
        verb, action = (
            "Show" if is_hidden else "Hide",
            build_action_attributes("hide", relation=term.iri, is_hidden=not is_hidden),
        )
        label = build_aria_attributes(label=f"{verb} {term.label[:80]}")
        toggle = html.Button(verb, className="button quiet writes", **action, **label, **SINGLE_CLICK)
    cells = [
        html.Th([truncate_text(term.label, 80), html.Code(truncate_text(term.iri, 200))], scope="row"),
        html.Td(f"{term.count:,}"),
        html.Td([*samples, f"→ {truncate_text(term.sample_value, 50)}" if term.sample_value else None]),
        html.Td(toggle),
    ]
    return html.Tr(cells, className="hidden-term" * is_hidden, key=term.iri)


def _render_diagram(overview: GraphOverview) -> Component:
    """One row for each link, from its subjects' class on the left, through its predicate, to the objects' class."""
    label_by_class = {term.iri: term.label for term in overview.classes}
    class_order = list(label_by_class)
    links = overview.class_links[:DIAGRAM_LINK_COUNT]
    max_count, height = links[0].count, len(links) * DIAGRAM_ROW_HEIGHT
    links = sorted(links, key=lambda link: (class_order.index(link.source), class_order.index(link.target)))
    left, right, middle = CLASS_LABEL_WIDTH + 12, DIAGRAM_WIDTH - CLASS_LABEL_WIDTH - 12, DIAGRAM_WIDTH / 2
    shapes, class_ys = [], []
    for iris, x, anchor, offset in (
        ([link.source for link in links], left, "end", -10),
        ([link.target for link in links], right, "start", 10),
    ):
        distinct = list(dict.fromkeys(iris))
        class_ys.append({iri: (index + 0.5) * height / len(distinct) for index, iri in enumerate(distinct)})
        for iri, y in class_ys[-1].items():
            label = fit_label(label_by_class[iri], CLASS_LABEL_WIDTH)
            shapes += [
                html.Circle(cx=x, cy=y, r=6),
                html.Text(label, x=x + offset, y=y, textAnchor=anchor, className="class-name"),
            ]
    flows = []
    for index, link in enumerate(links):
        y, start_y, end_y = (index + 0.5) * DIAGRAM_ROW_HEIGHT, class_ys[0][link.source], class_ys[1][link.target]
        gap_start, gap_end = middle - PREDICATE_LABEL_WIDTH / 2 - 8, middle + PREDICATE_LABEL_WIDTH / 2 + 8
        curves = " ".join(
            f"M{x1},{y1} C{(x1 + x2) / 2},{y1} {(x1 + x2) / 2},{y2} {x2},{y2}"
            for x1, y1, x2, y2 in ((left, start_y, gap_start, y), (gap_end, y, right, end_y))
        )
        ends = f"{label_by_class[link.source]} → {label_by_class[link.target]}"
        sentence = f"{ends}: {link.count:,} links, mostly {link.predicate_label}"
        text = html.Text(
            f"{fit_label(link.predicate_label, PREDICATE_LABEL_WIDTH - 16)} →", x=middle, y=y, textAnchor="middle"
        )
        width = 1 + (MAX_LINE_WIDTH - 1) * sqrt(link.count / max(max_count, 1))
        flows.append(html.G([html.Title(truncate_text(sentence)), html.Path(d=curves, strokeWidth=width), text]))
    svg = html.Svg([*flows, *shapes], viewBox=f"0 0 {DIAGRAM_WIDTH} {height}", id="class-diagram")
    return html.Div(svg, className="diagram", tabIndex=0)

"""The start screen."""

from collections.abc import Sequence

from explorer.common.text import format_count, truncate_text
from explorer.services.overview import StartResult
from explorer.web.components import Component, html
from explorer.web.widgets import (
    SINGLE_CLICK,
    VALUE_PLACEHOLDER,
    build_action_attributes,
    build_aria_attributes,
    build_command_attributes,
    build_request_attributes,
    describe_entity,
    render_search_box,
)
from kg_cache import Source

PUBLIC_GRAPH_KEYS = ("wikidata", "dbpedia")
INTRODUCTION_STEPS = (
    ("Start anywhere", "Search, or pick an example. It becomes the core of your first topic."),
    ("Click or dismiss", "Explore the suggestions that you like and turn down the rest. The list learns as you go."),
    ("Move on", "Make a neighbour the next core. What you chose comes along."),
)


def render_start_screen(start: StartResult, can_upload_graphs: bool) -> Component:
    jump_request = {"action": {"kind": "jump", "entity": VALUE_PLACEHOLDER}}
    examples = [
        _render_card(entity.label, describe_entity(entity), **build_action_attributes("jump", entity=entity.id))
        for entity in start.examples
    ]
    recent_sessions = [
        _render_card(
            session.title,
            format_count(session.topic_count, "topic"),
            **build_request_attributes(screen="session", session_id=session.id),
        )
        for session in start.recent_sessions
    ]
    steps = [html.Li([html.Strong(heading), html.P(text)]) for heading, text in INTRODUCTION_STEPS]
    return html.Div(
        [
            html.H1("Explore a knowledge graph, one topic at a time"),
            html.P("Of thousands of neighbours, see the few that you want.", className="lead"),
            _render_graph_choices(start, can_upload_graphs),
            _render_delete_button(start.source) if can_upload_graphs and start.source.is_upload else None,
            render_search_box(
                "start", f"Search {start.source.title}…", jump_request, graph_key=start.source.key, auto_focus=True
            ),
            _render_card_section("Or start from", examples, "examples"),
            html.Button(
                f"What is in {truncate_text(start.source.title, 40)}?",
                id="show-overview",
                className="button quiet",
                **build_request_attributes(screen="overview"),
            ),
            _render_public_graphs(start),
            _render_card_section("Carry on", recent_sessions, "examples recent"),
            html.Ol(steps, className="steps"),
        ],
        id="start",
        key="start",
    )


def _render_delete_button(source: Source) -> Component:
    attributes = {"value": source.key, "name": source.title, **build_command_attributes("delete-graph")}
    return html.Button(f"Delete {source.title}…", id="delete-graph", className="button quiet", **attributes)


def _render_card(title: str, subtitle: str, **attributes: object) -> Component:
    return html.Button([html.Strong(truncate_text(title, 200)), html.Span(subtitle)], **attributes)


def _render_card_section(heading: str, cards: Sequence[Component], class_name: str) -> Component | None:
    return html.Section([html.H2(heading), html.Div(cards, className=class_name)]) if cards else None


def _render_public_graphs(start: StartResult) -> Component | None:
    """Offer the examples of the public graphs that are not selected. Those examples need no request."""
    rows = []
    for source in start.sources:
        if source.key in PUBLIC_GRAPH_KEYS and source is not start.source:
            buttons = [
                html.Button(
                    entity.label,
                    title=entity.description,
                    **build_request_attributes(graph_key=source.key, action={"kind": "jump", "entity": entity.id}),
                    **SINGLE_CLICK,
                )
                for entity in source.get_examples()
            ]
            label = build_aria_attributes(label=f"Examples in {source.title}")
            rows.append(html.Div([html.Strong(source.title), *buttons], role="group", **label))
    return html.Section([html.H2("Or explore live"), *rows], className="public-graphs") if rows else None


def _render_graph_choices(start: StartResult, can_upload_graphs: bool) -> Component:
    buttons = [
        _render_card(
            source.title,
            source.summary,
            **build_aria_attributes(pressed=source is start.source),
            **build_request_attributes(graph_key=source.key),
        )
        for source in start.sources
    ]
    if can_upload_graphs:
        upload_command = build_command_attributes("open-file")
        buttons.append(_render_card("Your own file", "Drop RDF or CSV here", id="upload", **upload_command))
    return html.Div(
        buttons, id="graphs", className="graph-choices", role="group", **build_aria_attributes(label="Graph")
    )

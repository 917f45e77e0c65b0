"""The entity card under the graph."""

from dataclasses import dataclass
from typing import Self

from explorer.common.text import format_count, truncate_text
from explorer.services.topic_result import TopicResult
from explorer.web.components import Component, Content, create_custom_component, html
from explorer.web.tool_widgets import render_note_button
from explorer.web.widgets import (
    WEB_URL_PREFIXES,
    build_action_attributes,
    build_aria_attributes,
    build_command_attributes,
    render_relation_tag,
)
from kg_cache import Entity

MAX_TEXT_LENGTH = 4000
MAX_RELATION_COUNT = 3
MAX_TYPE_COUNT = 3


@dataclass(frozen=True)
class Selection:
    """The entity that the card shows."""

    entity: Entity
    topic_index: int  # the most recently visited topic whose context contains it, else its own topic
    is_collected: bool = True  # false for an entity that only a tool shows

    @classmethod
    def from_focus(cls, result: TopicResult, focus: str | None, accepts_any: bool = False) -> Self:
        """Select `focus` if the session has it or if `accepts_any`, else the core of the open topic."""
        state = result.state
        for index in reversed(state.visit_order):
            if focus and focus in state.topics[index].clicked:
                return cls(result.get_entity(focus), index)
        if focus and (own_index := state.find_topic_index(focus)) is not None:
            return cls(result.get_entity(focus), own_index)
        if focus and ((topic := state.find_added_topic(focus)) or accepts_any):
            return cls(result.load_entity(focus), (topic or result.topic).index, is_collected=bool(topic))
        return cls(result.get_entity(result.topic.core), state.current_index)


def render_entity_details(result: TopicResult, focus: str | None, accepts_any: bool = False) -> Content:
    selection = Selection.from_focus(result, focus, accepts_any)
    entity = selection.entity
    description = html.P(truncate_text(entity.description, MAX_TEXT_LENGTH)) if entity.description else None
    has_article = result.source.is_remote and not entity.is_literal and not result.state.settings.trial
    summary = create_custom_component(
        "ArticleSummary", graphKey=result.source.key, entity=entity.id, language=result.language
    )
    text = [
        _render_relations(result, selection),
        _render_heading(entity),
        html.P(note, className="entity-note") if (note := result.state.notes.get(entity.id)) else None,
        description,
        summary if has_article else None,
    ]
    return [
        html.Img(src=entity.image, alt="", key=entity.image) if entity.image.startswith(WEB_URL_PREFIXES) else None,
        html.Div(text, className="text", tabIndex=0, key=entity.id),
        _render_facts(result, entity),
        html.Div([*_render_buttons(result, selection), _render_links(result, entity)], className="actions"),
    ]


def _render_heading(entity: Entity) -> Component:
    neighbour_count = () if entity.is_literal or not entity.degree else (format_count(entity.degree, "neighbour"),)
    types = html.Span(" · ".join(entity.types[:MAX_TYPE_COUNT] + neighbour_count), className="types")
    return html.Div([html.H2(truncate_text(entity.label, MAX_TEXT_LENGTH)), types], className="heading")


def _render_relations(result: TopicResult, selection: Selection) -> Component | None:
    """Render "<core> <relations>", which the heading below it completes to a sentence."""
    entity_id, core = selection.entity.id, result.state.topics[selection.topic_index].core
    relations = [] if entity_id == core else result.get_relations(core, entity_id)
    tags = [render_relation_tag(relation, result.language) for relation in relations[:MAX_RELATION_COUNT]]
    return html.P([truncate_text(result.get_label(core), 60), *tags], className="relations") if tags else None


def _render_facts(result: TopicResult, entity: Entity) -> Component | None:
    graph, hidden_relations = result.load_graph_of(entity.id), result.state.settings.hidden_relations
    node = graph.ids.find_index(entity.id)
    facts = [] if node is None else graph.get_literal_facts(node, result.language)
    facts = [(relation, value) for relation, value in facts if relation.iri not in hidden_relations]
    rows = [html.Div([html.Dt(relation.label), html.Dd(truncate_text(value, 120))]) for relation, value in facts]
    label = build_aria_attributes(label="Key facts")
    return html.Section(html.Dl(rows), className="facts", tabIndex=0, **label) if rows else None


def _render_buttons(result: TopicResult, selection: Selection) -> list[Component]:
    entity = selection.entity
    own_topic_index = result.state.find_topic_index(entity.id)
    buttons = []
    kind = "core" if selection.is_collected or result.get_relations(result.topic.core, entity.id) else "jump"
    condition = result.state.settings.trial
    can_open = not entity.is_literal and (condition is None or condition.allows_action(kind))
    if can_open and own_topic_index != result.state.current_index:
        if own_topic_index is None:
            label, action = "Make it the core", build_action_attributes(kind, selection.topic_index, entity=entity.id)
        else:
            label, action = "Go to its topic", build_action_attributes("return", own_topic_index)
        buttons.append(html.Button(label, className="button primary", **action))
    if own_topic_index is None and selection.is_collected:
        action = build_action_attributes("dismiss", selection.topic_index, entity=entity.id)
        buttons.append(html.Button("Dismiss", className="button quiet", **action))
    return buttons


def _render_links(result: TopicResult, entity: Entity) -> Component | None:
    """A study participant gets no link that leaves the task."""
    can_write = result.is_view_enabled("notes")
    links = [render_note_button(result, entity.id, entity.label, "Note", className="writes")] if can_write else []
    if result.state.settings.trial or entity.is_literal:
        return html.Div(links, className="links") if links else None
    links.append(html.Button("Copy link", value=entity.id, **build_command_attributes("link")))
    if entity.id.startswith(WEB_URL_PREFIXES):
        links.append(html.A("Source", href=entity.id, target="_blank", rel="noreferrer"))
    return html.Div(links, className="links")

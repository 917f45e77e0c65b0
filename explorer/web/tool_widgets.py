"""Controls that the tools share: entity chips, notes, SPARQL and downloads."""

from collections.abc import Callable, Sequence

from explorer.common.text import truncate_text
from explorer.services.topic_result import TopicResult
from explorer.web.components import Component, html
from explorer.web.relation_phrases import describe_relation
from explorer.web.view_state import DownloadName
from explorer.web.widgets import (
    build_command_attributes,
    build_view_attributes,
    render_icon_button,
    render_relation_tag,
)
from kg_cache import Relation
from recommender.ranking.path_search import EntityPath


def format_group_key(relation: Relation) -> str:
    """Return the value of `ViewState.group` or `ViewState.scope` for a relation of the core."""
    return f"{'in' if relation.incoming else 'out'} {relation.iri}"


def parse_group_key(result: TopicResult, key: str | None) -> Relation | None:
    """Return the relation that `format_group_key` gave `key`, or None if the graph has no such predicate."""
    direction, _, iri = (key or "").partition(" ")
    predicate = result.find_node(iri) if iri else None
    if predicate is None:
        return None
    return result.graph.get_relation(2 * predicate + (direction == "in"), result.language)


def describe_group(result: TopicResult, relation: Relation) -> str:
    return f"{truncate_text(result.get_label(result.topic.core), 40)}: {describe_relation(relation, result.language)}"


def render_chip(label: str, marker: str = "", **removal_attributes: object) -> Component:
    """Render an entity of a selection, with a button to remove it if `removal_attributes` are given."""
    remove = render_icon_button("dismiss", f"Remove {label[:80]}", **removal_attributes) if removal_attributes else None
    return html.Li([html.B(marker) if marker else None, html.Span(truncate_text(label, 40)), remove], className="chip")


def render_path_steps(path: EntityPath, language: str) -> Component:
    first, *rest = path.entities
    steps = [html.Li(html.Strong(truncate_text(first.label, 80)))]
    for relation, entity in zip(path.relations, rest, strict=True):
        steps.append(html.Li([render_relation_tag(relation, language), html.Strong(truncate_text(entity.label, 80))]))
    return html.Ol(steps)


def render_sparql_button(result: TopicResult, build_query: Callable[[], str | None]) -> Component | None:
    """Return None if the study condition lacks the feature, or if there is no query."""
    if not result.is_view_enabled("sparql") or not (query := build_query()):
        return None
    return html.Button("Copy as SPARQL", value=query, className="button quiet", **build_command_attributes("sparql"))


def render_download_button(label: str, name: DownloadName, class_name: str = "button quiet") -> Component:
    return html.Button(label, className=class_name, **build_view_attributes(download=name))


def render_note_button(result: TopicResult, entity: str, subject: str, label: str, **props: object) -> Component:
    """Render a button that opens the editor of the note on `entity`, whose heading names `subject`."""
    data = {"data-subject": truncate_text(subject, 80), "data-text": result.state.notes.get(entity, "")}
    return html.Button(label, value=entity, **data, **build_command_attributes("note"), **props)


def render_list_notes(notices: Sequence[str]) -> list[Component]:
    return [html.P(notice, className="list-note", role="status") for notice in notices if notice]

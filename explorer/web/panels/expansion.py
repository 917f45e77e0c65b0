"""Expand by relation: the buttons of a neighbour group, and the panel that follows a relation for several steps."""

from dataclasses import replace

from explorer.common.text import format_count, truncate_text
from explorer.domain.events import MAX_ADDED_ENTITIES, MAX_EXPANSION_STEPS, ExpandAction
from explorer.domain.expansion import Expansion, compute_expansion
from explorer.services.topic_result import TopicResult, cache_per_result
from explorer.web.components import Component, Content, create_custom_component, html
from explorer.web.graph_views.drawing import Drawing
from explorer.web.graph_views.trees import draw_expansions
from explorer.web.relation_phrases import describe_relation
from explorer.web.tool_widgets import format_group_key, parse_group_key, render_list_notes
from explorer.web.view_state import ViewState
from explorer.web.widgets import (
    SINGLE_CLICK,
    Attributes,
    build_action_attributes,
    build_aria_attributes,
    build_request_attributes,
    build_view_attributes,
    render_empty_state,
    render_scroll_area,
)
from kg_cache import Relation
from kg_cache.graph.arrays import IntArray


def render_group_actions(result: TopicResult, relation: Relation, nodes: IntArray) -> Component | None:
    """Render the tools for the neighbours `nodes`, which the core has by `relation`."""
    dismissed = {result.find_node(entity) for topic in result.state.topics for entity in topic.dismissed}
    count = len(set(nodes[~result.graph.is_literal[nodes]].tolist()) - dismissed)
    key, buttons = format_group_key(relation), []
    if count and result.is_view_enabled("expand"):
        is_partial = count > MAX_ADDED_ENTITIES or result.coverage.sample
        label = f"Add the top {min(count, MAX_ADDED_ENTITIES)}" if is_partial else f"Add all {count}"
        follow = build_view_attributes(panel="expand", group=key, loaded_steps=1)
        buttons += [
            html.Button(label if count > 1 else "Add", className="button writes", **_build_add_attributes(relation, 1)),
            html.Button("Follow…", className="button", title="Follow this relation for several steps", **follow),
        ]
    views = [name for name in ("table", "timeline", "map") if result.is_view_enabled(name)]
    if count and views:
        attributes = build_view_attributes(canvas=views[0], scope=key, columns=None, sort=None)
        buttons.append(html.Button(views[0].title(), className="button", **attributes))
    return html.Div(buttons, className="button-row group-actions") if buttons else None


def render_expansion_panel(result: TopicResult, view: ViewState) -> Content:
    relation = parse_group_key(result, view.group)
    if relation is None:
        return _render_existing_expansions(result)
    steps = _get_loaded_steps(result, view)
    expansion = _preview_expansion(result, relation, steps)
    is_loading, count = steps < view.steps and not expansion.is_exhausted, len(expansion.action.entities)
    directions = [
        _render_choice(
            describe_relation(option, result.language),
            option == relation,
            group=format_group_key(option),
            loaded_steps=1,
        )
        for option in (replace(relation, incoming=False), replace(relation, incoming=True))
    ]
    step_choices = [
        _render_choice(str(option), option == view.steps, steps=option) for option in range(1, MAX_EXPANSION_STEPS + 1)
    ]
    sizes = [html.Li([f"Step {step}", html.B(f"{size:,}")]) for step, size in enumerate(expansion.step_sizes, start=1)]
    if is_loading:
        next_step = create_custom_component(
            "AutoRequest", request={"view": {"loaded_steps": steps + 1}}, panel="expand", key=f"{view.group} {steps}"
        )
        sizes.append(html.Li([f"Step {steps + 1}", html.Span("Loading…"), next_step], role="status"))
    add_label = f"Add {count:,} to the session" if count else "Nothing to add"
    cancel = build_view_attributes(panel="neighbours", loaded_steps=1)
    buttons = [
        html.Button(
            add_label, className="button primary writes", disabled=not count, **_build_add_attributes(relation, steps)
        ),
        html.Button("Cancel", className="button", **cancel),
    ]
    form = [
        html.H3(f"From {truncate_text(result.get_label(result.topic.core), 60)}, follow"),
        html.Div(directions, className="tabs", role="group", **build_aria_attributes(label="Direction")),
        html.H3("Steps"),
        html.Div(step_choices, className="tabs", role="group", **build_aria_attributes(label="Steps")),
        html.Ol(sizes, className="step-sizes"),
        html.Div(buttons, className="button-row"),
    ]
    is_short = expansion.is_exhausted and not expansion.notice and len(expansion.step_sizes) < view.steps
    notes = render_list_notes([expansion.notice, "The relation leads no further." * is_short])
    return render_scroll_area("expansion", [html.Div(form, className="tool-section"), notes])


def build_preview_drawing(result: TopicResult, view: ViewState) -> Drawing | None:
    if (relation := parse_group_key(result, view.group)) is None:
        return None
    action = _preview_expansion(result, relation, _get_loaded_steps(result, view)).action
    return draw_expansions(f"preview {result.topic.index} {view.group}", result, [action], view.narrow)


@cache_per_result
def _preview_expansion(result: TopicResult, relation: Relation, steps: int) -> Expansion:
    action = ExpandAction(relation=relation.iri, incoming=relation.incoming, steps=steps)
    return compute_expansion(result.source, result.state, result.topic, action)


def _get_loaded_steps(result: TopicResult, view: ViewState) -> int:
    """On an endpoint each step is a request of its own, so that the user sees it and can cancel before the next."""
    return min(view.steps, view.loaded_steps) if result.source.is_remote else view.steps


def _render_existing_expansions(result: TopicResult) -> Content:
    rows = []
    for expansion in result.topic.expansions:
        phrase = describe_relation(Relation(expansion.relation, expansion.label, expansion.incoming), result.language)
        remove = build_action_attributes("expand", relation=expansion.relation, incoming=expansion.incoming, steps=0)
        size = f"{len(result.topic.list_added_links(expansion)):,} in {format_count(expansion.steps, 'step')}"
        text = html.Span([html.Strong(truncate_text(phrase, 80)), " ", size])
        rows.append(html.Li([text, html.Button("Remove", className="button quiet writes", **remove, **SINGLE_CLICK)]))
    if not rows:
        return render_empty_state("Choose a relation", "Open a group under All neighbours, then add or follow it.")
    choose = html.Button("Expand another relation", className="button", **build_view_attributes(panel="neighbours"))
    return html.Div(
        [html.Ul(rows, className="step-sizes"), html.Div(choose, className="button-row")], className="tool-section"
    )


def _render_choice(label: str, is_selected: bool, **view_fields: object) -> Component:
    return html.Button(
        truncate_text(label, 40), **build_aria_attributes(pressed=is_selected), **build_view_attributes(**view_fields)
    )


def _build_add_attributes(relation: Relation, steps: int) -> Attributes:
    action = {"kind": "expand", "relation": relation.iri, "incoming": relation.incoming, "steps": steps}
    return build_request_attributes(action=action, view={"canvas": "expand", "panel": "neighbours"}) | SINGLE_CLICK

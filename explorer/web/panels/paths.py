"""The Connect panel: short paths from the selected entity to up to four others."""

from explorer.common.text import truncate_text
from explorer.domain.events import MAX_COMPARED_ENTITIES
from explorer.services.comparison import connect_entities
from explorer.services.sparql_export import build_path_query
from explorer.services.topic_result import TopicResult
from explorer.web.components import Component, Content, html
from explorer.web.graph_views.drawing import Drawing
from explorer.web.graph_views.paths import DrawnPath, draw_paths
from explorer.web.graph_views.trees import draw_joining_paths
from explorer.web.panels.entity_details import Selection
from explorer.web.relation_phrases import describe_relation
from explorer.web.tool_widgets import render_chip, render_list_notes, render_path_steps, render_sparql_button
from explorer.web.view_state import ViewState
from explorer.web.widgets import (
    SINGLE_CLICK,
    VALUE_PLACEHOLDER,
    build_action_attributes,
    build_view_attributes,
    render_empty_state,
    render_scroll_area,
    render_search_box,
)
from recommender.ranking.path_search import EntityPath


def select_path_start(result: TopicResult, view: ViewState) -> Selection:
    """Return the entity of the details panel, or the open topic's core if that entity is a literal."""
    selection = Selection.from_focus(result, view.focus)
    return Selection.from_focus(result, None) if selection.entity.is_literal else selection


def list_path_ends(result: TopicResult, view: ViewState) -> tuple[str, ...]:
    """Return the start, followed by the distinct goals."""
    goals = (view.goal, *view.other_goals) if view.goal else ()
    return tuple(dict.fromkeys((select_path_start(result, view).entity.id, *goals)))


def build_connect_drawing(result: TopicResult, view: ViewState) -> Drawing | None:
    """Return the paths of the Connect panel, or None while it has none."""
    start, ends = select_path_start(result, view).entity, list_path_ends(result, view)
    found_paths = connect_entities(result, ends) if len(ends) > 1 else []
    if len(ends) > 2 and found_paths:
        return draw_joining_paths(result, ends, found_paths, view.narrow)
    paths = [
        DrawnPath(path.entities[1:], [describe_relation(relation, result.language) for relation in path.relations])
        for path in found_paths
    ]
    hint = "Read each path from top to bottom"
    return draw_paths(f"connect {start.id} {view.goal}", hint, result, start, paths, view.narrow) if paths else None


def render_paths_panel(result: TopicResult, view: ViewState) -> Content:
    start, ends = select_path_start(result, view), list_path_ends(result, view)
    label, goals = truncate_text(start.entity.label, 60), ends[1:]
    paths = connect_entities(result, ends) if goals else []
    content: Content = [_render_path(result, path, start.topic_index) for path in paths]
    if not goals:
        content = render_empty_state(f"From {label} to…", "Search for the other end. Paths through hubs come last.")
    elif not paths:
        content = render_empty_state("No short path", f"None was found within a few steps of {label}.")
    elif len(paths) < len(goals):
        content = [content, *render_list_notes(["No short path joins the others."])]
    labels = {entity.id: entity.label for path in paths for entity in path.entities}
    chips = [render_chip(start.entity.label)] + [
        render_chip(
            labels.get(goal) or result.load_entity(goal).label,
            **build_view_attributes(**_build_goal_fields([other for other in goals if other != goal])),
        )
        for goal in goals
    ]
    request = {"view": _build_goal_fields([*goals, VALUE_PLACEHOLDER])}
    search_box = render_search_box("connect", "And to…" if goals else "How is it connected to…", request)
    return [
        html.Ul(chips, className="chips") if goals else None,
        search_box if len(ends) < MAX_COMPARED_ENTITIES else None,
        render_scroll_area("paths", content),
    ]


def _build_goal_fields(goals: list[str]) -> dict[str, object]:
    return {"goal": next(iter(goals), None), "other_goals": goals[1:]}


def _render_path(result: TopicResult, path: EntityPath, topic_index: int) -> Component:
    action = build_action_attributes("follow", topic_index, steps=[{"entity": entity.id} for entity in path.entities])
    add = html.Button("Add to the session", className="button", **action, **SINGLE_CLICK)
    sparql = render_sparql_button(result, lambda: build_path_query(path))
    return html.Div([render_path_steps(path, result.language), add, sparql], className="path")

"""The table, the timeline and the map. They share a bar that chooses the entities and switches among the three."""

import os
from collections.abc import Sequence
from dataclasses import asdict

from explorer.common.text import format_count, truncate_text
from explorer.services.entity_collections import EntityCollection, list_map_points, load_collection, sample_collection
from explorer.services.entity_table import LABEL_COLUMN, EntityTable, build_table
from explorer.services.neighbours import group_neighbours
from explorer.services.timeline import build_timeline, iter_dates
from explorer.services.topic_result import TopicResult
from explorer.web.components import Component, Content, create_custom_component, html
from explorer.web.tool_widgets import (
    describe_group,
    format_group_key,
    parse_group_key,
    render_download_button,
    render_list_notes,
)
from explorer.web.view_state import MAX_COLUMN_COUNT, ViewState
from explorer.web.widgets import (
    VALUE_PLACEHOLDER,
    build_aria_attributes,
    build_entity_attributes,
    build_view_attributes,
    render_empty_state,
    render_icon_button,
    render_select,
)

TILE_URL_VARIABLE = "TOPICTRAIL_TILE_URL"
TILE_CREDIT_VARIABLE = "TOPICTRAIL_TILE_CREDIT"
MAX_SCOPE_OPTIONS = 40
MAX_CELL_VALUES = 4
MAX_TIMELINE_ROWS = 300
ROW_STEP = 100


def has_dates(result: TopicResult) -> bool:
    return _has_unloaded_entities(result) or any(iter_dates(sample_collection(result)))


def has_positions(result: TopicResult) -> bool:
    return _has_unloaded_entities(result) or any(
        map(result.graph.get_position, sample_collection(result).nodes.tolist())
    )


def load_table(result: TopicResult, view: ViewState) -> EntityTable:
    return build_table(_load_scope(result, view), view.columns, view.sort, view.is_descending)


def render_table_view(result: TopicResult, view: ViewState) -> Content:
    table = load_table(result, view)
    column_iris = [column.relation.iri for column in table.columns]
    options = {
        option.relation.iri: f"{truncate_text(option.relation.label, 40)} ({option.row_count:,})"
        for option in table.properties
        if option.relation.iri not in column_iris
    }
    request = {"view": {"columns": [*column_iris, VALUE_PLACEHOLDER]}}
    add_column = render_select(
        {"": "Add a column…"} | options, "", request, **build_aria_attributes(label="Add a column")
    )
    controls = [
        add_column if options and len(column_iris) < MAX_COLUMN_COUNT else None,
        render_download_button("CSV", "table"),
    ]
    headings = [_render_heading(view, "name", LABEL_COLUMN)]
    headings += (
        _render_heading(view, column.relation.label, column.relation.iri, column_iris) for column in table.columns
    )
    rows = [_render_row(table, row, view.focus) for row in table.rows[: view.row_limit]]
    more = None
    if (remaining_count := len(table.rows) - len(rows)) > 0:
        attributes = build_view_attributes(row_limit=view.row_limit + ROW_STEP)
        more = html.Button(f"Show more ({remaining_count:,} left)", className="button fetch-more", **attributes)
    content = [html.Table([html.Thead(html.Tr(headings)), html.Tbody(rows)], id="entity-table"), more]
    return _render_frame(result, view, table.collection, content, controls)


def render_timeline_view(result: TopicResult, view: ViewState) -> Content:
    collection = _load_scope(result, view)
    entries = build_timeline(collection)
    if not entries:
        return _render_frame(result, view, collection, render_empty_state("No dates", "Choose other entities above."))
    rows = [{**asdict(entry), "label": truncate_text(entry.label, 120)} for entry in entries[:MAX_TIMELINE_ROWS]]
    chart = create_custom_component("Chart", kind="timeline", items=rows, selected=view.focus, label="Timeline")
    notes = [_describe_missing(collection, len(entries), "date")]
    notes.append(f"The earliest {MAX_TIMELINE_ROWS} are drawn; the table has all." * (len(entries) > len(rows)))
    return _render_frame(result, view, collection, chart, notes=notes)


def render_map_view(result: TopicResult, view: ViewState) -> Content:
    collection = _load_scope(result, view)
    points = [{**asdict(point), "label": truncate_text(point.label, 120)} for point in list_map_points(collection)]
    if not points:
        return _render_frame(
            result, view, collection, render_empty_state("No coordinates", "Choose other entities above.")
        )
    tile_url = os.environ.get(TILE_URL_VARIABLE, "")
    chart = create_custom_component(
        "Chart", kind="map", items=points, selected=view.focus, tileUrl=tile_url, label="Map"
    )
    credit = os.environ.get(TILE_CREDIT_VARIABLE, "") if tile_url else "Coastlines: Natural Earth."
    return _render_frame(
        result, view, collection, chart, notes=[_describe_missing(collection, len(points), "coordinates"), credit]
    )


def _has_unloaded_entities(result: TopicResult) -> bool:
    """An endpoint's ranked graph lacks the facts of added entities, and a menu is not worth a request."""
    return result.source.is_remote and any(topic.expansions for topic in result.state.topics)


def _load_scope(result: TopicResult, view: ViewState) -> EntityCollection:
    return load_collection(result, parse_group_key(result, view.scope))


def _describe_missing(collection: EntityCollection, shown_count: int, noun: str) -> str:
    missing_count = len(collection.nodes) - shown_count
    return f"{missing_count:,} of {len(collection.nodes):,} have no {noun}." if missing_count else ""


def _render_frame(
    result: TopicResult,
    view: ViewState,
    collection: EntityCollection,
    content: Content,
    controls: Sequence[Component | None] = (),
    notes: Sequence[str] = (),
) -> Content:
    is_supported = {
        "table": True,
        "timeline": any(iter_dates(collection)),
        "map": any(map(collection.graph.get_position, collection.nodes.tolist())),
    }
    tabs = [
        html.Button(
            name.title(), **build_aria_attributes(pressed=name == view.canvas), **build_view_attributes(canvas=name)
        )
        for name in is_supported
        if name == view.canvas or (is_supported[name] and result.is_view_enabled(name))
    ]
    bar = [html.Div(tabs, className="tabs"), _render_scope_select(result, view), *controls]
    body = html.Div(content, className="stage-body", tabIndex=0, key=f"{view.canvas} {view.scope}")
    return [
        html.Div(bar, className="stage-bar"),
        body,
        render_list_notes([" ".join(filter(None, (collection.notice, *notes)))]),
    ]


def _render_scope_select(result: TopicResult, view: ViewState) -> Component:
    groups, options = group_neighbours(result), dict[str, str | None]({"": "This session"})
    for index in range(len(groups)):
        relation, members = groups.get_relation(index), groups.members[index]
        is_listed = len(options) <= MAX_SCOPE_OPTIONS or format_group_key(relation) == view.scope
        if is_listed and (count := int((~result.graph.is_literal[members]).sum())):
            options[format_group_key(relation)] = f"{truncate_text(describe_group(result, relation), 80)} ({count:,})"
    request = {"view": {"scope": VALUE_PLACEHOLDER, "columns": None, "sort": None}}
    return render_select(
        options, view.scope or "", request, id="scope", **build_aria_attributes(label="Entities to show")
    )


def _render_heading(view: ViewState, label: str, key: str, column_iris: Sequence[str] = ()) -> Component:
    is_sorted, label = view.sort == key, truncate_text(label, 60)
    sort = html.Button(label, **build_view_attributes(sort=key, is_descending=is_sorted and not view.is_descending))
    remaining = build_view_attributes(columns=[iri for iri in column_iris if iri != key])
    remove = render_icon_button("dismiss", f"Remove the column {label}", **remaining) if column_iris else None
    order = ("descending" if view.is_descending else "ascending") if is_sorted else "none"
    return html.Th(html.Div([sort, remove]), scope="col", **build_aria_attributes(sort=order))


def _render_row(table: EntityTable, row: int, focus: str | None) -> Component:
    entity = table.collection.entities[row]
    name = html.Button(truncate_text(table.collection.get_label(row), 120), **build_view_attributes(focus=entity))
    cells = []
    for values in table.get_cells(row):
        rest = (
            html.Small(f" and {format_count(len(values) - MAX_CELL_VALUES, 'other')}")
            if len(values) > MAX_CELL_VALUES
            else None
        )
        cells.append(html.Td(["; ".join(truncate_text(value, 80) for value in values[:MAX_CELL_VALUES]), rest]))
    return html.Tr(
        [html.Th(name, scope="row"), *cells],
        className="selected" * (entity == focus),
        **build_entity_attributes(entity),
    )

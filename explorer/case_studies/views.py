"""The case-study screen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from explorer.case_studies.presentation_view import SlideAddress
from explorer.case_studies.repository import TableSummary
from explorer.case_studies.results import CaseCell, CaseResult, HeatMap, TableResult, format_weight
from explorer.case_studies.service import PAPER_TABLE_ID
from explorer.common.text import format_count, truncate_text
from explorer.storage.event_store import StoredSession
from explorer.web.components import Component, html
from explorer.web.widgets import (
    VALUE_PLACEHOLDER,
    Attributes,
    build_aria_attributes,
    build_command_attributes,
    build_request_attributes,
    render_empty_state,
    render_icon_button,
    render_menu,
    render_search_box,
)

IMAGE_FORMAT_LABELS = {"svg": "SVG", "png": "PNG"}
EXPORT_FORMAT_LABELS = {"md": "Markdown", "tex": "LaTeX", "csv": "CSV", **IMAGE_FORMAT_LABELS}
MAX_COLUMNS_BESIDE_REQUEST = 3  # with more, the request gets a line of its own
MAX_LABEL_LENGTH = 120
MAX_HEAT_PERCENT = 55


@dataclass(frozen=True)
class CaseScreen:
    """Everything that the screen shows."""

    table_id: str
    is_owned: bool
    result: TableResult
    enabled_columns: Sequence[str]
    column_labels: Mapping[str, str]  # of the columns on offer, by name
    model_description: str
    saved_sessions: Sequence[StoredSession]
    saved_tables: Sequence[TableSummary]


def render_case_screen(screen: CaseScreen) -> Component:
    search_box = render_search_box(
        "case",
        "Put a row together: search for its next core…",
        {"edit": {"kind": "core", "entity": VALUE_PLACEHOLDER}},
        secondary_action=("As context", {"edit": {"kind": "context", "entity": VALUE_PLACEHOLDER}}),
        keeps_focus=True,
    )
    lead = f"Each row is a request, [topics], last core, ?, beside its Top-3 from {screen.model_description}."
    if screen.table_id != PAPER_TABLE_ID:
        lead += " Anyone with this page's address can see the table."
    return html.Div(
        [
            html.H1("Case studies"),
            html.P(lead, className="lead"),
            html.Div([search_box, *_render_menus(screen)], className="case-toolbar"),
            _render_column_toggles(screen),
            html.Div(_render_table(screen), id="case-table"),
        ],
        id="cases",
        className="content-page",
        key="cases",
    )


def _build_edit_attributes(kind: str, **fields: object) -> Attributes:
    return build_request_attributes(edit={"kind": kind, **fields})


def _render_menus(screen: CaseScreen) -> list[Component]:
    row_sources = [
        html.Button(truncate_text(session.title, 60), **_build_edit_attributes("session", session_id=session.id))
        for session in screen.saved_sessions
    ]
    row_sources.append(html.Button("From a session file…", **build_command_attributes("open-file")))
    tables = [html.Button("The paper's three rows", **build_request_attributes(table_id=PAPER_TABLE_ID))]
    tables += [
        html.Button(
            f"{format_count(table.row_count, 'row')}, edited {table.updated_at:%Y-%m-%d %H:%M} UTC",
            **build_aria_attributes(current=table.id == screen.table_id),
            **build_request_attributes(table_id=table.id),
        )
        for table in screen.saved_tables
    ]
    if screen.is_owned:
        tables += [html.Hr(), html.Button("Delete this table…", **build_command_attributes("delete-case-table"))]
    exports = [
        html.Button(label, **build_request_attributes(export={"format": suffix}))
        for suffix, label in EXPORT_FORMAT_LABELS.items()
    ]
    return [render_menu("Add rows", row_sources), render_menu("Tables", tables), render_menu("Export", exports)]


def _render_column_toggles(screen: CaseScreen) -> Component:
    toggles = [
        html.Button(
            label,
            className="toggle-chip",
            **build_aria_attributes(pressed=name in screen.enabled_columns),
            **_build_edit_attributes("column", name=name, is_enabled=name not in screen.enabled_columns),
        )
        for name, label in screen.column_labels.items()
    ]
    attributes = build_aria_attributes(label="Rankers")
    return html.Div([html.Span("Compare"), *toggles], className="column-toggles", role="group", **attributes)


def _render_table(screen: CaseScreen) -> Component:
    headings, rows = screen.result.headings, screen.result.rows
    if not rows:
        return render_empty_state("No rows", "Add a saved session or a session file, or put a row together by search.")
    is_wide = len(headings) > MAX_COLUMNS_BESIDE_REQUEST
    header = html.Tr([html.Th(text, scope="col") for text in (headings if is_wide else ("Request", *headings))])
    bodies = [_render_row(screen, index, is_wide) for index in range(len(rows))]
    class_name, style = "cases wide" if is_wide else "cases", {"--column-count": len(headings)}
    return html.Table([html.Thead(header), *bodies], className=class_name, style=style)


def _render_row(screen: CaseScreen, index: int, is_wide: bool) -> Component:
    row, headings = screen.result.rows[index], screen.result.headings
    column_count = len(headings) if is_wide else len(headings) + 1
    request = html.Td(_render_request(row), className="case-request", colSpan=column_count if is_wide else 1)
    cells = [_render_cell(heading, cell) for heading, cell in zip(headings, row.cells, strict=False)]
    if row.error:
        cells = [html.Td(f"Not ranked: {row.error}", className="case-error", colSpan=len(headings))]
    lines = [html.Tr(request), html.Tr(cells)] if is_wide else [html.Tr([request, *cells])]
    footer = html.Td(html.Div(_render_row_actions(screen, index), className="case-actions"), colSpan=column_count)
    return html.Tbody([*lines, html.Tr(footer)])


def _render_request(row: CaseResult) -> list[Component]:
    def render_topic(labels: list[str], suffix: Component | None = None) -> Component:
        core, *clicks = labels
        return html.P(
            [html.Strong(truncate_text(core, MAX_LABEL_LENGTH)), " ", truncate_text(" · ".join(clicks), 400), suffix]
        )

    *finished_topics, open_topic = row.topic_labels
    return [*map(render_topic, finished_topics), render_topic(open_topic, html.Span("?", className="query-mark"))]


def _render_cell(heading: str, cell: CaseCell) -> Component:
    if cell.error:
        return html.Td([html.H2(heading), f"Not ranked: {cell.error}"], className="case-error")
    texts = ((truncate_text(suggestion.text, MAX_LABEL_LENGTH), suggestion.is_hit) for suggestion in cell.suggestions)
    return html.Td([html.H2(heading), html.Ol([html.Li(html.B(text) if is_hit else text) for text, is_hit in texts])])


def _render_row_actions(screen: CaseScreen, index: int) -> list[Component | None]:
    row = screen.result.rows[index]
    row_id = row.case.id
    remove = render_icon_button("dismiss", f"Remove row {index + 1}", **_build_edit_attributes("remove", row_id=row_id))
    if row.error:
        return [html.Span(), remove]
    note = "The true next clicks are not known." if row.case.next_clicks is None else "True next clicks are in bold."
    finish = html.Button(
        "Finish this row", className="button primary", **_build_edit_attributes("finish", row_id=row_id)
    )
    slide = SlideAddress(table_id=screen.table_id, row=index + 1)
    return [
        _render_heat_map(row.heat_map, row_id) if row.heat_map else html.Span(),
        html.Span(note, className="case-note"),
        finish if row.case.is_draft else None,
        html.Button("Present", className="button", **slide.build_link_attributes()),
        html.Button("Replay in the explorer", className="button", **build_request_attributes(replay_row_id=row_id)),
        remove,
    ]


def _render_heat_map(heat_map: HeatMap, row_id: str) -> Component:
    def render_weight(weight: float) -> Component:
        style = {"--heat": f"{abs(weight) / heat_map.max_magnitude * MAX_HEAT_PERCENT:.0f}%"}
        return html.Td(format_weight(weight), className="positive" if weight > 0 else "negative", style=style)

    header = [html.Th(truncate_text(label, 36), scope="col", title=label) for label in heat_map.entity_labels]
    rows = [
        html.Tr([html.Th(truncate_text(label, MAX_LABEL_LENGTH), scope="row"), *map(render_weight, weights)])
        for label, weights in heat_map.rows
    ]
    caption = html.Caption("What each entity of the session added to a suggestion's score, or took from it")
    table = html.Table([caption, html.Thead(html.Tr([html.Td(), *header])), html.Tbody(rows)])
    downloads = [
        html.Button(
            f"Save as {label}",
            className="button quiet",
            **build_request_attributes(export={"format": suffix, "heat_map_row_id": row_id}),
        )
        for suffix, label in IMAGE_FORMAT_LABELS.items()
    ]
    return html.Details([html.Summary("Attention"), html.Div(table, className="heat-map", tabIndex=0), *downloads])

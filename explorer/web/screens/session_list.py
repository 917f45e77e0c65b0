"""The "My sessions" screen."""

from explorer.common.text import format_count, truncate_text
from explorer.services.overview import SessionPage, SessionSummary
from explorer.web.components import Component, Content, html
from explorer.web.widgets import (
    PAGE_START,
    build_command_attributes,
    build_request_attributes,
    render_empty_state,
    render_page_button,
)


def render_session_list_screen(page: SessionPage) -> Component:
    import_button = html.Button("Import a session file…", className="button", **build_command_attributes("open-file"))
    return html.Div(
        [
            html.Div([html.H1("My sessions"), import_button], className="title"),
            html.P("They belong to this browser. Drop a session file here to import it.", className="lead"),
            html.Div(_render_page(page), id="session-list"),
        ],
        id="sessions",
        className="content-page",
        **PAGE_START,
    )


def _render_page(page: SessionPage) -> Content:
    index = page.page_index
    if not page.sessions and not index:
        return render_empty_state("No sessions yet", "Everything that you explore is kept here.")
    rows = html.Ul([_render_row(session) for session in page.sessions], className="session-list")
    buttons = [
        render_page_button("Newer", index - 1, index > 0),
        render_page_button("Older", index + 1, page.has_next_page),
    ]
    return [rows, html.Div(buttons, className="pager") if index or page.has_next_page else None]


def _render_row(session: SessionSummary) -> Component:
    title = truncate_text(session.title, 200)
    notes = [
        session.graph_title if session.is_graph_served else f"{session.graph_title} (not available)",
        format_count(session.topic_count, "topic"),
        f"{session.started_at.day} {session.started_at:%B %Y}",
        *(["shared"] if session.is_shared else []),
    ]
    resume = html.Button(
        [html.Strong(title), html.Span(" · ".join(notes))],
        className="resume",
        **build_request_attributes(screen="session", session_id=session.id),
    )
    buttons = [
        html.Button(label, className="button quiet", value=session.id, name=title, **build_command_attributes(command))
        for command, label in (("rename", "Name"), ("delete", "Delete"))
    ]
    return html.Li([resume, *buttons], key=session.id)

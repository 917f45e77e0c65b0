"""The page header: navigation, search, undo and the menus."""

from explorer.web.components import Component, Content, html
from explorer.web.responses import ActionResponse, SessionStatus
from explorer.web.screen_registry import ScreenRegistry
from explorer.web.tool_widgets import render_download_button
from explorer.web.widgets import (
    VALUE_PLACEHOLDER,
    build_action_attributes,
    build_aria_attributes,
    build_command_attributes,
    build_request_attributes,
    render_icon_button,
    render_menu,
    render_search_box,
    render_select,
)

EXPORT_FORMATS = {
    "png": "Picture (PNG)",
    "svg": "Drawing (SVG)",
    "ttl": "Turtle",
    "graphml": "GraphML",
    "csv": "CSV",
    "jsonl": "Session file",
}


def render_header(registry: ScreenRegistry, response: ActionResponse) -> Content:
    """A study participant gets no link that leaves the task."""
    session = response.session
    screen_action = registry.get_screen(response.screen).header_action if response.screen else None
    if session and session.condition_views is not None:
        tools = [*_render_session_tools(response, session), screen_action]
        return [
            html.Span("Topic Trail", className="brand"),
            html.Div(tools, className="session-tools"),
            _render_main_menu([], []),
        ]
    links = [
        html.A(screen.navigation_label, href=screen.paths[0], **build_request_attributes(screen=screen.name))
        for screen in registry.screens.values()
        if screen.navigation_label
    ]
    brand = html.A("Topic Trail", href="/", className="brand", **build_request_attributes(screen="start"))
    if session is None:
        navigation = html.Nav([*links, screen_action], **build_aria_attributes(label="Pages"))
        return [brand, navigation, _render_main_menu([], links)]
    tools = [*_render_session_tools(response, session), *_render_sharing_tools(session), screen_action]
    return [
        brand,
        html.Span(response.graph and response.graph.title, id="graph-title"),
        html.Div(tools, className="session-tools"),
        _render_main_menu(_render_session_menu_items(session), links),
    ]


def _render_session_tools(response: ActionResponse, session: SessionStatus) -> list[Component | None]:
    jump_request = {"action": {"kind": "jump", "entity": VALUE_PLACEHOLDER}}
    can_search = session.is_view_enabled("search") and not session.is_read_only
    return [
        render_search_box("jump", "Jump to anything…", jump_request) if can_search else None,
        render_icon_button("undo", "Undo", id="undo", disabled=not session.can_undo, **build_action_attributes("undo")),
        render_icon_button("redo", "Redo", id="redo", disabled=not session.can_redo, **build_action_attributes("redo")),
    ]


def _render_sharing_tools(session: SessionStatus) -> list[Component | None]:
    share = html.Button("Share", id="share", className="button", **build_command_attributes("share"))
    exports = [
        html.Button(label, value=suffix, **build_command_attributes("export"))
        for suffix, label in EXPORT_FORMATS.items()
    ]
    exports[:0] = [
        render_download_button("Report (HTML)", "report-html", ""),
        render_download_button("Report (Markdown)", "report-markdown", ""),
    ]
    return [None if session.is_read_only else share, render_menu("Export", exports, id="export")]


def _render_session_menu_items(session: SessionStatus) -> list[Component]:
    items = [html.Button("New session", **build_request_attributes(screen="start"))]
    if not session.is_read_only:
        language_select = render_select(
            dict.fromkeys(session.language_choices or [session.language]),
            session.language,
            {"action": {"kind": "adjust", "language": VALUE_PLACEHOLDER}},
            id="language",
        )
        items += [
            html.Button(
                "Name this session…", value=session.id, name=session.name, **build_command_attributes("rename")
            ),
            html.Label(["Labels in", language_select]),
        ]
    return [*items, html.Hr()]


def _render_main_menu(session_items: list[Component], links: list[Component]) -> Component:
    theme_labels = [html.Span("Dark theme", className="if-light"), html.Span("Light theme", className="if-dark")]
    items = [
        *session_items,
        *links,
        html.Button(theme_labels, **build_command_attributes("theme")),
        html.Button("Help and keys", **build_command_attributes("help")),
    ]
    return render_menu("Menu", items, icon="menu", id="main-menu")

"""Build the response for an open session: the graph, the toolbar, the entity card and the sidebar."""

from collections.abc import Callable
from dataclasses import replace

from explorer.domain.events import FilterAction
from explorer.services.credits import get_data_credit
from explorer.services.graph_registry import GraphNotServedError
from explorer.services.topic_result import TopicResult
from explorer.storage.event_store import StoredSession
from explorer.web.components import Component, Content, html
from explorer.web.downloads import attach_download
from explorer.web.graph_views.drawing import ORIGIN, WIDE_EXTENT, Drawing
from explorer.web.panels.banner import render_banner
from explorer.web.panels.breadcrumbs import render_breadcrumbs
from explorer.web.panels.entity_details import render_entity_details
from explorer.web.panels.filters import render_filter_bar
from explorer.web.panels.missing_graph import render_missing_graph_panel
from explorer.web.responses import ActionResponse, GraphStatus, Notice, SessionStatus
from explorer.web.tools_menu import build_canvas_fields, render_tool_heading, render_tools_menu
from explorer.web.view_registry import CONTENT_VIEWS, DEFAULT_PANEL, GRAPH_VIEWS, PANELS
from explorer.web.view_state import ViewState
from explorer.web.widgets import build_aria_attributes, build_view_attributes, render_empty_state, render_icon_button
from kg_cache import TopicTrailError


def build_session_response(
    stored: StoredSession, view: ViewState, rank_topic: Callable[[], TopicResult], is_read_only: bool = False
) -> ActionResponse:
    """Render a session. In a study, only the views of the session's condition are rendered, whatever `view` asks for.

    Args:
        stored: The session, after the request's action.
        view: The view that the page asks for.
        rank_topic: Ranks the open topic. If it raises a `TopicTrailError`, the response has the error as its notice,
            with the parts of the page that the event log alone determines.
        is_read_only: Whether to render the session as the reader of a shared link sees it.
    """
    state = stored.state
    topic = state.current_topic
    session = SessionStatus(
        id=stored.share_token if is_read_only and stored.share_token else stored.id,
        name=stored.name,
        share_token=stored.share_token,
        language=state.settings.language,
        topic_index=state.current_index,
        core=topic.core,
        is_read_only=is_read_only,
        can_undo=state.undo_count > 0 and not is_read_only,
        can_redo=state.redo_count > 0 and not is_read_only,
        condition_views=state.settings.trial.views if state.settings.trial else None,
    )
    outline = ActionResponse(screen="session", title=topic.label, session=session)
    outline = outline.with_regions(banner=render_banner(stored, is_read_only))
    try:
        result, view = rank_topic(), _restrict_view(view, session)
        return _add_tools_or_fall_back(outline, session, result, view)
    except TopicTrailError as error:
        outline = outline.with_regions(toolbar=render_breadcrumbs(state))
        if isinstance(error, GraphNotServedError) and not (is_read_only or state.settings.trial):
            return outline.with_regions(sidebar=render_missing_graph_panel(error, stored.id))
        placeholder = render_empty_state(
            "This topic cannot be shown now", "Your session is safe. Try again, or go back."
        )
        return replace(outline, notice=Notice.from_error(error)).with_regions(sidebar=placeholder)


def _add_tools_or_fall_back(
    outline: ActionResponse, session: SessionStatus, result: TopicResult, view: ViewState
) -> ActionResponse:
    """If a tool's own request to the graph fails, show the topic without the tool, and the error as the notice."""
    try:
        return attach_download(_add_topic(outline, session, result, view), result, view, session.name)
    except TopicTrailError as error:
        response = _add_topic(outline, session, result, _restrict_view(ViewState(narrow=view.narrow), session))
        return replace(response, notice=Notice.from_error(error))


def _restrict_view(view: ViewState, session: SessionStatus) -> ViewState:
    tab_names = [name for name, entry in GRAPH_VIEWS.items() if not entry.tool and session.is_view_enabled(name)]
    return view.model_copy(
        update={
            "canvas": view.canvas if session.is_view_enabled(view.canvas) else next(iter(tab_names), "topic"),
            "panel": view.panel if session.is_view_enabled(view.panel) else DEFAULT_PANEL,
            "interests": view.interests and session.is_view_enabled("interests"),
            "filters": view.filters and session.is_view_enabled("filters"),
        }
    )


def _add_topic(outline: ActionResponse, session: SessionStatus, result: TopicResult, view: ViewState) -> ActionResponse:
    languages = {tag.partition("-")[0] for tag in result.source.get_languages()} - {"", "mul"}
    response = replace(
        outline,
        graph=GraphStatus.from_source(result.source),
        session=replace(
            session,
            topic_index=result.state.current_index,
            language_choices=sorted({result.language, *languages}),
            credit=get_data_credit(result.source, (result.topic.core,)),
        ),
        topic=result.summarize(),
    ).with_regions(
        toolbar=[
            render_breadcrumbs(result.state, result.get_label),
            _render_graph_tabs(session, view),
            render_tools_menu(result, view),
        ],
        details=render_entity_details(
            result, view.focus, bool(PANELS[view.panel].tool) or view.canvas in CONTENT_VIEWS
        ),
        sidebar=_render_sidebar(session, result, view),
    )
    if not session.is_view_enabled(view.canvas):
        return response
    build_panel_drawing = PANELS[view.panel].build_drawing
    drawing = build_panel_drawing(result, view) if build_panel_drawing else None
    if drawing is None and view.canvas in CONTENT_VIEWS:
        response = response.with_regions(stage=CONTENT_VIEWS[view.canvas].render(result, view))
        drawing = Drawing(result, "empty", (ORIGIN, WIDE_EXTENT), ORIGIN, hint="")
    return _add_drawing(response, result, drawing or GRAPH_VIEWS[view.canvas].build_drawing(result, view))


def _add_drawing(response: ActionResponse, result: TopicResult, drawing: Drawing) -> ActionResponse:
    drawing.move_nodes(result.state.node_positions)
    viewport = drawing.describe_viewport()
    return replace(response, elements=drawing.elements, viewport=viewport).with_regions(hint=drawing.hint)


def _render_tab(
    name: str, label: Content, is_selected: bool, view_fields: dict[str, object], **props: str
) -> Component:
    pressed = build_aria_attributes(pressed=is_selected)
    return html.Button(label, id=f"tab-{name}", **pressed, **build_view_attributes(**view_fields), **props)


def _render_graph_tabs(session: SessionStatus, view: ViewState) -> Component | None:
    tabs = [
        _render_tab(
            name,
            [graph_view.label, graph_view.paper_term and html.Small(graph_view.paper_term)],
            name == view.canvas,
            build_canvas_fields(view, name),
            title=graph_view.description,
        )
        for name, graph_view in GRAPH_VIEWS.items()
        if session.is_view_enabled(name) and (name == view.canvas or not graph_view.tool)
    ]
    return html.Div(tabs, className="tabs") if tabs else None


def _render_sidebar(session: SessionStatus, result: TopicResult, view: ViewState) -> Content:
    tabs = [
        _render_tab(name, panel.label, name == view.panel, {"panel": name, "page": 0})
        for name, panel in PANELS.items()
        if not panel.tool and (name == DEFAULT_PANEL or session.is_view_enabled(name))
    ]
    if session.is_view_enabled("filters") and not session.is_read_only:
        toggle = build_aria_attributes(expanded=view.filters) | build_view_attributes(filters=not view.filters)
        tabs.append(render_icon_button("filter", "Filter", id="show-filters", **toggle))
    shows_filters = view.filters or result.topic.filter != FilterAction()
    return [
        render_tool_heading(PANELS[view.panel].label)
        if PANELS[view.panel].tool
        else html.Div(tabs, className="panel-tabs"),
        render_filter_bar(result) if shows_filters and not result.is_missing(result.topic.core) else None,
        html.Div(PANELS[view.panel].render(result, view), className="panel", key=view.panel),
    ]

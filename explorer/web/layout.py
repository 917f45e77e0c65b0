"""The Dash layout: the graph, and the regions that each response fills."""

import json
from typing import Any

from dash import dcc, html
from dash_cytoscape import Cytoscape

from explorer.web.components import Component, Content, create_custom_component
from explorer.web.screen_registry import ScreenRegistry
from explorer.web.widgets import build_command_attributes, render_icon_button, render_notice

OFFLINE_MESSAGES = {
    "unreachable": "The server does not answer. What you did is kept here until it does.",
    "rate-limited": "That is too many actions at once. Wait a few seconds; nothing is lost.",
}


def build_layout(registry: ScreenRegistry) -> html.Div:
    screen_by_path = {path: screen.name for screen in registry.screens.values() for path in screen.paths}
    routes: dict[str, Any] = {"data-routes": json.dumps(screen_by_path)}
    offline_notices = [
        render_notice(text, is_retryable=True, className=f"toast {name}") for name, text in OFFLINE_MESSAGES.items()
    ]
    alerts: list[Any] = [_build_region("notice"), _build_region("offline", content=offline_notices)]
    screen: list[Any] = [_build_region("screen"), _build_operator_panel()]
    children: list[Any] = [
        _build_region("header", "header"),
        html.Main([html.Div(screen, id="screen-container"), _build_workspace()]),
        _build_region("prompt"),
        html.Div(alerts, className="alerts", role="alert"),
        html.Div(id="live-region", className="visually-hidden", role="status"),
        dcc.Store(id="graph-key"),
        create_custom_component("ResponseChannel", id="response-channel", renderCount=0),
    ]
    return html.Div(children, id="app", **routes)


def _build_region(region_id: str, tag: str = "div", content: Content = None, **attributes: object) -> Component:
    return create_custom_component("Region", id=region_id, tag=tag, content=content, attributes=attributes)


def _build_operator_panel() -> html.Section:
    about = "Train on what people did in this graph. The new model serves only if it does better on held-out sessions."
    status = html.P(about, id="retraining-status", role="status")
    button = html.Button("Learn from the log", id="retrain", className="button")
    return html.Section([html.H2("Operator"), html.Div([status, button])], id="operator")


def _build_workspace() -> html.Div:
    graph_column: list[Any] = [
        _build_region("banner"),
        _build_region("toolbar"),
        _build_graph_container(),
        _build_region("details"),
    ]
    children: list[Any] = [
        html.H1("Exploring", className="visually-hidden"),
        html.Div(graph_column, className="graph-column"),
        _build_region("sidebar", "section", None, **{"aria-label": "Suggestions and tools"}),
    ]
    return html.Div(children, id="workspace")


def _build_graph_container() -> html.Div:
    graph = Cytoscape(
        id="canvas",
        elements=[],
        layout={"name": "preset", "fit": False},
        style={"width": "100%", "height": "100%"},
        autoRefreshLayout=False,
        autounselectify=True,
        minZoom=0.15,
        maxZoom=2.5,
    )
    node_tools = [
        render_icon_button("core", "Make this the core", **build_command_attributes("node-core")),
        render_icon_button("dismiss", "Dismiss this", **build_command_attributes("node-dismiss")),
    ]
    zoom_tools = [
        render_icon_button("minus", "Zoom out", **build_command_attributes("zoom-out")),
        render_icon_button("plus", "Zoom in", **build_command_attributes("zoom-in")),
        render_icon_button("fit", "Fit to the window", **build_command_attributes("fit")),
    ]
    children: list[Any] = [
        _build_region("stage"),  # covers the graph while it has content
        graph,
        _build_region("node-tools", content=node_tools),
        _build_region("hint", "p"),
        _build_region("zoom-tools", content=zoom_tools),
    ]
    return html.Div(children, id="graph-container")

"""Register the page with a Dash app."""

from collections.abc import Iterable
from importlib.resources import files

from dash import Dash
from flask import Flask, Response, send_file

from explorer.services.sessions import SessionService
from explorer.web.actions import register_action_endpoint
from explorer.web.callbacks import register_rendering_callback, register_retraining_callback
from explorer.web.handlers import build_explorer_screens
from explorer.web.layout import build_layout
from explorer.web.remote_routes import register_remote_routes
from explorer.web.screen_registry import Screen, ScreenRegistry
from explorer.web.search import register_search_endpoint


def register_page(app: Dash, service: SessionService, feature_screens: Iterable[Screen]) -> None:
    """Set the layout, callbacks and endpoints of `app`, for the explorer's own screens and `feature_screens`."""
    registry = ScreenRegistry([*build_explorer_screens(service), *feature_screens])
    app.layout = build_layout(registry)
    register_rendering_callback(app)
    register_retraining_callback(app, service)
    register_action_endpoint(app.server, registry)
    register_search_endpoint(app.server, registry)
    register_remote_routes(app.server, service)
    _register_plotly_route(app.server)


def _register_plotly_route(server: Flask) -> None:
    @server.get("/assets/plotly/plotly.min.js")
    def send_plotly_script() -> Response:
        """assets/modules/charts.mjs requests this when the first chart is shown."""
        return send_file(str(files("plotly") / "package_data" / "plotly.min.js"))

"""The sidebar of a session whose graph is not served. It offers to attach the session to another graph."""

from explorer.common.text import truncate_text
from explorer.services.graph_registry import GraphNotServedError
from explorer.web.components import Component, html
from explorer.web.widgets import build_request_attributes


def render_missing_graph_panel(error: GraphNotServedError, session_id: str) -> Component:
    buttons = [
        html.Div(
            html.Button(
                f"Attach to {truncate_text(source.title, 40)}",
                className="button",
                **build_request_attributes(
                    command={"kind": "attach", "session_id": session_id, "graph_key": source.key}
                ),
            )
        )
        for source in error.offered_sources
    ]
    advice = "Your sessions on it are safe. Open that graph again to go on, or attach them all to another graph."
    heading = html.H2(f"{truncate_text(error.title, 80)} is not available")
    return html.Div([heading, html.P(advice), *buttons], id="missing-graph", className="empty")

"""The toolbar's Tools menu, which lists the registered views and panels that have no tab."""

from collections.abc import Mapping

from explorer.services.topic_result import TopicResult
from explorer.web.components import Component, html
from explorer.web.view_registry import CONTENT_VIEWS, DEFAULT_PANEL, GRAPH_VIEWS, PANELS, ContentView, GraphView, Panel
from explorer.web.view_state import ViewState
from explorer.web.widgets import build_aria_attributes, build_view_attributes, render_icon_button, render_menu


def render_tools_menu(result: TopicResult, view: ViewState) -> Component | None:
    """List the tools that the study condition enables and that the data supports."""
    items = []
    registries: dict[str, Mapping[str, Panel | GraphView | ContentView]] = {
        "panel": PANELS,
        "canvas": GRAPH_VIEWS | CONTENT_VIEWS,
    }
    for field, registry in registries.items():
        for name, entry in registry.items():
            if entry.tool and result.is_view_enabled(name) and entry.tool.is_available(result):
                fields = build_canvas_fields(view, name) if field == "canvas" else {"panel": name, "group": None}
                current = build_aria_attributes(current=name == getattr(view, field))
                text = [html.Strong(entry.label), html.Span(entry.tool.description)]
                items.append(html.Button(text, id=f"tool-{field}-{name}", **current, **build_view_attributes(**fields)))
    return render_menu("Tools", items, id="tools") if items else None


def render_tool_heading(label: str) -> Component:
    """Render what replaces the sidebar's tabs while a tool's panel is open."""
    close = render_icon_button("dismiss", f"Close {label}", **build_view_attributes(panel=DEFAULT_PANEL))
    return html.Div([html.H2(label), close], className="panel-tabs tool-heading")


def build_canvas_fields(view: ViewState, name: str) -> dict[str, object]:
    """Return the view change that shows `name`, and closes whatever draws over it."""
    panel = PANELS[view.panel]
    closing = {"panel": DEFAULT_PANEL} if panel.tool and panel.build_drawing else {}
    return {"canvas": name, "why": None, "goal": None, **closing}

"""The graph views and the sidebar panels. Tabs, request validation and study conditions read these tables.

A new view is one module in `graph_views/`, `content_views/` or `panels/`, and one entry here.
"""

from collections.abc import Callable
from dataclasses import dataclass

from explorer.services.similar_entities import list_seeds
from explorer.services.topic_result import TopicResult
from explorer.web.components import Content
from explorer.web.content_views import collection
from explorer.web.content_views.overview import render_overview_view
from explorer.web.graph_views.chain import build_chain_view
from explorer.web.graph_views.drawing import Drawing
from explorer.web.graph_views.paths import build_explanation_drawing
from explorer.web.graph_views.session import build_session_view
from explorer.web.graph_views.topic import build_topic_view
from explorer.web.graph_views.trees import build_expansion_view
from explorer.web.panels.comparison import build_comparison_drawing, render_comparison_panel
from explorer.web.panels.expansion import build_preview_drawing, render_expansion_panel
from explorer.web.panels.memory import render_memory_panel
from explorer.web.panels.neighbours import render_neighbours_panel
from explorer.web.panels.notes import render_notes_panel
from explorer.web.panels.paths import build_connect_drawing, render_paths_panel
from explorer.web.panels.similar import build_similar_drawing, render_similar_panel
from explorer.web.panels.suggestions import render_suggestions_panel
from explorer.web.view_state import ViewState


@dataclass(frozen=True)
class Tool:
    """Lists a view or a panel in the Tools menu instead of the tabs."""

    description: str
    is_available: Callable[[TopicResult], object] = lambda _result: True  # runs for every response; sends no request


@dataclass(frozen=True)
class GraphView:
    label: str
    description: str
    build_drawing: Callable[[TopicResult, ViewState], Drawing]
    paper_term: str | None = None  # shown beside the label
    tool: Tool | None = None


@dataclass(frozen=True)
class ContentView:
    """A view that replaces the graph."""

    label: str
    render: Callable[[TopicResult, ViewState], Content]
    tool: Tool


@dataclass(frozen=True)
class Panel:
    label: str
    render: Callable[[TopicResult, ViewState], Content]
    is_condition_option: bool = True  # a study condition may list it among its views
    # While it returns a drawing, that replaces the graph view.
    build_drawing: Callable[[TopicResult, ViewState], Drawing | None] | None = None
    tool: Tool | None = None


GRAPH_VIEWS = {
    "topic": GraphView("Topic", "This topic, what you explored in it, and the suggestions", build_topic_view, "TSG"),
    "chain": GraphView("Chain", "The route from topic to topic", build_chain_view, "CSG"),
    "session": GraphView("Session", "Everything that you have explored", build_session_view),
    "expand": GraphView(
        "Tree",
        "",
        build_expansion_view,
        tool=Tool("What you added by relation", lambda result: result.topic.expansions),
    ),
}

CONTENT_VIEWS = {
    "table": ContentView("Table", collection.render_table_view, Tool("Entities with properties that you choose")),
    "timeline": ContentView("Timeline", collection.render_timeline_view, Tool("Dates and spans", collection.has_dates)),
    "map": ContentView("Map", collection.render_map_view, Tool("Where things are", collection.has_positions)),
    "overview": ContentView("Graph overview", render_overview_view, Tool("Its classes and predicates")),
}

DEFAULT_PANEL = "suggestions"  # every study condition has it
PANELS = {
    DEFAULT_PANEL: Panel(
        "Suggestions", render_suggestions_panel, is_condition_option=False, build_drawing=build_explanation_drawing
    ),
    "neighbours": Panel("All neighbours", render_neighbours_panel),
    "memory": Panel("Memory", render_memory_panel, is_condition_option=False),  # it would reveal the condition
    "connect": Panel("Connect", render_paths_panel, build_drawing=build_connect_drawing),
    "expand": Panel(
        "Expand by relation",
        render_expansion_panel,
        build_drawing=build_preview_drawing,
        tool=Tool("Add or remove whole relations", lambda result: result.topic.expansions),
    ),
    "compare": Panel(
        "Compare",
        render_comparison_panel,
        build_drawing=build_comparison_drawing,
        tool=Tool("What two to five entities share"),
    ),
    "similar": Panel(
        "More like these",
        render_similar_panel,
        build_drawing=build_similar_drawing,
        tool=Tool("Entities that resemble your clicks", lambda result: list_seeds(result.state)),
    ),
    "notes": Panel("Notes and report", render_notes_panel, tool=Tool("Write up what you found")),
}

# The names that a study condition may list in `views`.
CONDITION_VIEWS = (
    *GRAPH_VIEWS,
    *CONTENT_VIEWS,
    *(name for name, panel in PANELS.items() if panel.is_condition_option and name not in GRAPH_VIEWS),
    "sparql",
    "report",
    "interests",
    "filters",
    "search",
)

"""The filter bar, which restricts the open topic's candidates by relation, direction or type."""

import numpy as np

from explorer.common.text import truncate_text
from explorer.domain.events import FilterAction
from explorer.services.topic_result import TopicResult
from explorer.web.components import Component, html
from explorer.web.widgets import (
    VALUE_PLACEHOLDER,
    build_action_attributes,
    build_aria_attributes,
    render_icon_button,
    render_select,
)
from kg_cache.graph.arrays import IntArray, sort_distinct
from recommender.ranking.neighbourhood import Neighbourhood

MAX_OPTION_COUNT = 150


def render_filter_bar(result: TopicResult) -> Component:
    active_filter = result.topic.filter
    unfiltered = Neighbourhood.from_core(result.graph, result.neighbourhood.core)
    # A neighbour that a predicate links in both directions counts once.
    neighbour_predicate_pairs = sort_distinct(unfiltered.links.get_row_indices() << 32 | unfiltered.links.values // 2)
    options_by_field = {
        "relation": _build_options(result, neighbour_predicate_pairs & 0xFFFFFFFF),
        "direction": {"out": "Outgoing →", "in": "← Incoming"},
        "type": _build_options(result, result.graph.types.take_rows(unfiltered.nodes).values),
    }
    selects = [_render_field(active_filter, name, options) for name, options in options_by_field.items()]
    is_empty = active_filter == FilterAction()
    clear = render_icon_button("dismiss", "Clear the filter", disabled=is_empty, **build_action_attributes("filter"))
    return html.Div([*selects, clear], id="filters")


def _build_options(result: TopicResult, nodes: IntArray) -> dict[str, str]:
    """Map the IRI of each predicate or class in `nodes` to its label and count, the most frequent first."""
    distinct_nodes, counts = np.unique(nodes, return_counts=True)
    options = {}
    for index in np.argsort(-counts, kind="stable")[:MAX_OPTION_COUNT]:
        term = result.graph.get_relation(2 * int(distinct_nodes[index]), result.language)
        options[term.iri] = f"{truncate_text(term.label, 40)} ({counts[index]:,})"
    return options


def _render_field(active_filter: FilterAction, name: str, options: dict[str, str]) -> Component:
    values = active_filter.model_dump()
    return render_select(
        {"": f"Any {name}"} | options,
        values[name] or "",
        {"action": values | {name: VALUE_PLACEHOLDER}, "view": {"page": 0}},
        name=name,
        className="active" if values[name] else None,
        **build_aria_attributes(label=f"Filter by {name}"),
    )

"""The breadcrumbs above the graph: one button for each core on the current branch."""

from collections.abc import Callable

from explorer.common.text import truncate_text
from explorer.domain.session_state import SessionState
from explorer.web.components import Component, html
from explorer.web.widgets import build_action_attributes, build_aria_attributes


def render_breadcrumbs(state: SessionState, get_label: Callable[[str], str] | None = None) -> Component:
    """Without `get_label`, the labels come from the event log, which needs no access to the graph."""
    buttons = []
    for index in _find_current_branch(state):
        topic = state.topics[index]
        buttons.append(
            html.Button(
                truncate_text(get_label(topic.core) if get_label else topic.label, 60),
                className="jump" if topic.is_jump else None,
                **build_aria_attributes(current=index == state.current_index),
                **build_action_attributes("return", index),
            )
        )
    return html.Nav(buttons, id="breadcrumbs", **build_aria_attributes(label="Your trail"))


def _find_current_branch(state: SessionState) -> list[int]:
    """Return the topic indices from the root to the open topic, then on through the most recently visited children."""
    branch = [state.current_index]
    while (parent_index := state.topics[branch[0]].parent_index) is not None:
        branch.insert(0, parent_index)
    latest_child_by_parent = {state.topics[index].parent_index: index for index in state.visit_order}
    while branch[-1] in latest_child_by_parent:
        branch.append(latest_child_by_parent[branch[-1]])
    return branch

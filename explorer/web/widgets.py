"""Components and attributes that several screens and panels share."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from explorer.common.text import format_count, truncate_text
from explorer.web.components import Component, Content, create_custom_component, html
from explorer.web.relation_phrases import describe_relation
from kg_cache import Entity, Relation

Attributes = dict[str, Any]

WEB_URL_PREFIXES = ("http://", "https://")  # the page follows no other URL from a graph
# In a request template, the page replaces this with the selected entity id, the option's value or the typed text.
VALUE_PLACEHOLDER = "$value"
# The second click of a double click on such an element is ignored.
SINGLE_CLICK: Attributes = {"data-single-click": ""}
# After a change of `ViewState.page`, the page scrolls to this element.
PAGE_START: Attributes = {"data-page-start": ""}


def build_request_attributes(**fields: object) -> Attributes:
    """Make a click on the element send a `PageRequest` with `fields`."""
    return {"data-request": json.dumps(fields)}


def build_action_attributes(kind: str, topic_index: int | None = None, **fields: object) -> Attributes:
    """Make a click apply the action `kind` to the topic at `topic_index`, or to the open topic if that is None."""
    topic_field = {} if topic_index is None else {"topic_index": topic_index}
    return build_request_attributes(action={"kind": kind, **fields}, **topic_field)


def build_view_attributes(**fields: object) -> Attributes:
    """Make a click set `fields` of this tab's `ViewState`."""
    return build_request_attributes(view=fields)


def build_command_attributes(command: str) -> Attributes:
    """Make a click run a JavaScript handler that was passed to `registerCommands`."""
    return {"data-command": command}


def build_entity_attributes(entity_id: str) -> Attributes:
    """Link a list item to the entity's node, so that hovering over either highlights both, and give it a React key."""
    return {"data-entity": entity_id, "key": entity_id}


def build_aria_attributes(**attributes: object) -> Attributes:
    return {f"aria-{name}": value for name, value in attributes.items()}


def render_icon_button(icon: str, title: str, **attributes: Any) -> Component:
    return html.Button(className=f"icon icon-{icon}", title=title, **build_aria_attributes(label=title), **attributes)


def render_stepper(setting: str, text: str, value: int, minimum: int, maximum: int, noun: str) -> list[Component]:
    """Render `text` between buttons that decrement and increment the session setting `setting`."""
    decrement, increment = (build_action_attributes("adjust", None, **{setting: value + step}) for step in (-1, 1))
    return [
        render_icon_button("minus", f"Fewer {noun}", disabled=value <= minimum, **decrement),
        html.Span(text),
        render_icon_button("plus", f"More {noun}", disabled=value >= maximum, **increment),
    ]


def render_page_button(label: str, page_index: int, is_enabled: bool, **view_fields: object) -> Component:
    return html.Button(
        label,
        className="button quiet",
        disabled=not is_enabled,
        **build_view_attributes(page=page_index, **view_fields),
    )


def paginate_items(
    item_count: int, page_index: int, page_size: int, **view_fields: object
) -> tuple[range, Component | None]:
    """Return the item indices of the page, and the Previous and Next buttons if there are other pages.

    A `page_index` past the end selects the last page. The buttons also set `view_fields`.
    """
    last_index = max(item_count - 1, 0) // page_size
    page_index = min(page_index, last_index)
    indices = range(page_index * page_size, min((page_index + 1) * page_size, item_count))
    controls = [
        render_page_button("Previous", page_index - 1, page_index > 0, **view_fields),
        html.Span(f"{indices.start + 1:,}–{indices.stop:,} of {item_count:,}"),
        render_page_button("Next", page_index + 1, page_index < last_index, **view_fields),
    ]
    return indices, html.Div(controls, className="pager", key="pager") if last_index else None


def render_menu(title: str, items: Sequence[Component], icon: str = "", **attributes: object) -> Component:
    if icon:
        summary = html.Summary(className=f"icon icon-{icon}", title=title, **build_aria_attributes(label=title))
    else:
        summary = html.Summary(title, className="button")
    return html.Details([summary, html.Div(items)], className="menu", **attributes)


def render_search_box(
    name: str,
    placeholder: str,
    request: Mapping[str, object],
    *,
    graph_key: str | None = None,
    secondary_action: tuple[str, Mapping[str, object]] | None = None,
    keeps_focus: bool = False,
    auto_focus: bool = False,
) -> Component:
    """Render an entity search box over the graph that `Screen.get_source` returns.

    Args:
        name: The prefix of the element ids `{name}-search` and `{name}-results`.
        request: The template of the request that selecting a match sends. See `VALUE_PLACEHOLDER`.
        graph_key: When this changes, the box repeats its search.
        secondary_action: The label and the request template of a second button on each match.
        keeps_focus: Whether the box keeps the keyboard focus after a selection.
    """
    return create_custom_component(
        "SearchBox",
        name=name,
        placeholder=placeholder,
        request=request,
        graphKey=graph_key,
        secondaryAction=secondary_action and {"label": secondary_action[0], "request": secondary_action[1]},
        keepsFocus=keeps_focus,
        autoFocus=auto_focus,
    )


def render_select(
    labels: Mapping[str, str | None], value: str, request: Mapping[str, object], **attributes: object
) -> Component:
    """Render a drop-down list that sends the template `request`.

    `labels` maps each option's value to its label. For None, the browser names the language whose code is the value.
    """
    return create_custom_component("Select", options=list(labels.items()), value=value, request=request, **attributes)


def render_play_button(**attributes: object) -> Component:
    """Render a button that clicks the element with the id `next-step` repeatedly."""
    labels = [html.Span("Play", className="if-paused"), html.Span("Pause", className="if-playing")]
    return html.Button(labels, className="button", **build_command_attributes("play"), **attributes)


def render_neighbour_actions(entity: Entity, can_dismiss: bool = True, **action_fields: object) -> Component:
    """Render the "make core" and "dismiss" buttons. `action_fields` are added to the "core" action."""
    label = truncate_text(entity.label, 80)
    core_action = build_action_attributes("core", None, entity=entity.id, **action_fields)
    dismiss_action = build_action_attributes("dismiss", entity=entity.id)
    buttons = [
        None if entity.is_literal else render_icon_button("core", f"Make {label} the core", **core_action),
        render_icon_button("dismiss", f"Dismiss {label}", **dismiss_action) if can_dismiss else None,
    ]
    return html.Div(buttons, className="item-actions")


def render_relation_tag(relation: Relation, language: str) -> Component:
    """Render the phrase that precedes a neighbour's name. Its tooltip has the graph's own label."""
    title = f"“{relation.label}”, {'incoming' if relation.incoming else 'outgoing'}"
    return html.Span(truncate_text(describe_relation(relation, language), 80), className="relation", title=title)


def render_scroll_area(element_id: str, content: Content) -> Component:
    return html.Div(content, id=element_id, className="scroll-area", tabIndex=-1)


def render_empty_state(heading: str, advice: str) -> Component:
    return html.Div([html.H2(heading), html.P(advice)], className="empty")


def render_notice(text: str, is_retryable: bool = False, **attributes: object) -> Component:
    retry = html.Button("Try again", className="button", **build_command_attributes("retry")) if is_retryable else None
    close = render_icon_button("dismiss", "Close", **build_command_attributes("close-notice"))
    return html.Div([html.P(text), retry, close], **{"className": "toast", **attributes})


def describe_entity(entity: Entity) -> str:
    """Return the entity's description, else its types, else its neighbour count, in at most 200 characters."""
    neighbour_count = format_count(entity.degree, "neighbour") if entity.degree and not entity.is_literal else ""
    return truncate_text(entity.description or ", ".join(entity.types[:3]) or neighbour_count, 200)

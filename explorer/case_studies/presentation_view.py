"""The presentation screen: one step of one row, in large type."""

from typing import Literal

from pydantic import Field

from explorer.case_studies.presentation import CsgNode, Slide, SlideSuggestion, TsgNode
from explorer.common.text import format_count, truncate_text
from explorer.domain.events import FrozenModel
from explorer.services.requests import ShortId
from explorer.web.components import Component, html
from explorer.web.widgets import Attributes, build_aria_attributes, build_request_attributes

PRESENTATION_PATH = "/cases/{table_id}/row/{row}/step/{step}/negatives/{negatives}"
MAX_CSG_NODES = 6
MAX_TSG_NODES = 7
MAX_LABEL_LENGTH = 60


class SlideAddress(FrozenModel):
    """The parameters of `PRESENTATION_PATH`. Rows and steps count from 1."""

    table_id: ShortId
    row: int = Field(default=1, ge=1)
    step: int = Field(default=1, ge=1)
    negatives: Literal["on", "off"] = "on"

    @property
    def path(self) -> str:
        return PRESENTATION_PATH.format(**self.model_dump())

    def build_link_attributes(self, **changes: object) -> Attributes:
        return build_request_attributes(screen="presentation", **self.model_dump() | changes)


def render_presentation_screen(address: SlideAddress, row_count: int, slide: Slide) -> Component:
    return html.Div(
        [
            _render_controls(address, row_count, slide),
            html.H1([html.Small(f"Step {address.step} of {slide.step_count}"), truncate_text(slide.action_text, 90)]),
            html.Div(
                [
                    _render_section("Topics so far", "CSG", _render_csg(slide.csg)),
                    _render_section("This topic", "TSG", _render_tsg(slide.csg[-1].label, slide.tsg)),
                    _render_section("Suggestions", "Top-3", _render_suggestions(slide)),
                ],
                className="slide-columns",
            ),
        ],
        id="presentation",
        key="presentation",
    )


def _render_controls(address: SlideAddress, row_count: int, slide: Slide) -> Component:
    def render_button(label: str, shortcut: str, is_enabled: bool, class_name: str, **changes: object) -> Component:
        attributes = address.build_link_attributes(**changes) | build_aria_attributes(keyshortcuts=shortcut)
        return html.Button(label, className=class_name, disabled=not is_enabled, **attributes)

    is_on = slide.has_negative_feedback
    toggle = address.build_link_attributes(negatives="off" if is_on else "on")
    toggle |= build_aria_attributes(pressed=is_on, keyshortcuts="N")
    table_link = build_request_attributes(screen="cases", table_id=address.table_id)
    controls = [
        html.Button(
            "Back to the table", className="button quiet", **table_link, **build_aria_attributes(keyshortcuts="Escape")
        ),
        render_button("Previous row", "ArrowUp", address.row > 1, "button", row=address.row - 1, step=1),
        html.Span(f"Row {address.row} of {row_count}"),
        render_button("Next row", "ArrowDown", address.row < row_count, "button", row=address.row + 1, step=1),
        html.Button(f"Negative feedback {address.negatives}", className="toggle-chip", **toggle),
        render_button("Previous step", "ArrowLeft PageUp", address.step > 1, "button", step=address.step - 1),
        render_button(
            "Next step", "ArrowRight PageDown", address.step < slide.step_count, "button primary", step=address.step + 1
        ),
    ]
    return html.Div(controls, className="slide-controls")


def _render_section(title: str, paper_term: str, content: Component) -> Component:
    return html.Section([html.H2([title, html.Small(paper_term)]), content])


def _render_csg(nodes: list[CsgNode]) -> Component:
    def render_node(node: CsgNode) -> Component:
        details = [format_count(node.click_count, "click")] if node.click_count else []
        if node.parent_label:
            details.append(f"from {truncate_text(node.parent_label, MAX_LABEL_LENGTH)}")
        children = [html.Strong(truncate_text(node.label, MAX_LABEL_LENGTH)), html.Small(" · ".join(details))]
        return html.Li(children, className="is-branch" if node.parent_label else None)

    hidden_count = len(nodes) - MAX_CSG_NODES
    summary = [html.Li(html.Small(format_count(hidden_count, "earlier topic")))] if hidden_count > 0 else []
    return html.Ol([*summary, *map(render_node, nodes[-MAX_CSG_NODES:])], className="slide-csg")


def _render_tsg(core_label: str, nodes: list[TsgNode]) -> Component:
    """The neighbours fan out from the core. The edges' SVG has one unit of height per neighbour."""
    if len(nodes) > MAX_TSG_NODES:
        summary = TsgNode("clicked", f"{len(nodes) - MAX_TSG_NODES + 1} more", "")
        nodes = [summary, *nodes[1 - MAX_TSG_NODES :]]
    middle = len(nodes) / 2
    edges = [
        html.Path(d=f"M 0 {middle} C 0.5 {middle} 0.5 {index + 0.5} 1 {index + 0.5}", className=node.kind)
        for index, node in enumerate(nodes)
        if node.relation_label
    ]
    neighbours = [
        html.Li(
            [
                html.B(str(node.rank)) if node.rank else None,
                html.Span([html.Small(node.relation_label), truncate_text(node.label, MAX_LABEL_LENGTH)]),
            ],
            className=node.kind,
        )
        for node in nodes
    ]
    drawing = html.Svg(
        edges, viewBox=f"0 0 1 {max(len(nodes), 1)}", preserveAspectRatio="none", **build_aria_attributes(hidden=True)
    )
    core = html.Strong(truncate_text(core_label, MAX_LABEL_LENGTH))
    return html.Div([core, html.Div(drawing), html.Ul(neighbours)], className="slide-tsg")


def _render_suggestions(slide: Slide) -> Component:
    exclusive_note = f"only {'with' if slide.has_negative_feedback else 'without'} negative feedback"

    def render_suggestion(suggestion: SlideSuggestion) -> Component:
        return html.Li(
            [
                html.Strong(truncate_text(suggestion.label, MAX_LABEL_LENGTH)),
                html.Small(suggestion.reason),
                html.Mark("clicked next", className="hit") if suggestion.is_hit else None,
                html.Mark(exclusive_note) if suggestion.is_exclusive else None,
            ]
        )

    return html.Ol([*map(render_suggestion, slide.suggestions)], className="slide-suggestions")

"""Dash components in their JSON form. Dash's own classes take ten times as long to construct and serialize."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

Component: TypeAlias = dict[str, Any]
Content: TypeAlias = "Component | str | Sequence[Content] | None"

# The components that assets/components.js and assets/main.mjs define.
CUSTOM_NAMESPACE = "topic_trail"


class _HtmlFactory:
    """`html.Div(children, **props)`, and likewise for every other tag. Props have React's names."""

    def __getattr__(self, tag: str) -> Callable[..., Component]:
        def create_component(children: object = None, **props: object) -> Component:
            return {"type": tag, "namespace": "dash_html_components", "props": props | {"children": children}}

        return create_component


html = _HtmlFactory()


def create_custom_component(type_name: str, **props: object) -> Component:
    return {"type": type_name, "namespace": CUSTOM_NAMESPACE, "props": props}

"""How a feature adds a screen to the page. `create_app` passes every `Screen` to `register_page`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from explorer.domain.errors import InvalidActionError
from explorer.services.auth import Principal
from explorer.web.components import Component
from explorer.web.responses import ActionResponse
from explorer.web.schemas import GraphRequest, PageRequest
from kg_cache import Source


@dataclass(frozen=True)
class Screen:
    """A named request handler and its URLs.

    Attributes:
        name: The value of `PageRequest.screen` that selects this screen.
        paths: The URL paths that open it. A segment such as `{session_id}` becomes that field of the request.
        handle_request: Returns the response, and checks the principal's permissions. A `TopicTrailError` that it
            raises becomes a notice over the current screen.
        get_source: Returns the graph that the principal may search on this screen, given the page's graph key.
            None if the screen has no search box.
        navigation_label: The text of a link to `paths[0]` in the header, or None for no link.
        header_action: A control that the header shows on this screen only.
    """

    name: str
    paths: tuple[str, ...]
    handle_request: Callable[[Principal, PageRequest], ActionResponse]
    get_source: Callable[[Principal, str | None], Source] | None = None
    navigation_label: str | None = None
    header_action: Component | None = None


class ScreenRegistry:
    def __init__(self, screens: Iterable[Screen]) -> None:
        self.screens = {screen.name: screen for screen in screens}

    def get_screen(self, name: str) -> Screen:
        if name not in self.screens:
            raise InvalidActionError(f"this server has no screen “{name}”; reload the page")
        return self.screens[name]

    def get_source(self, principal: Principal, request: GraphRequest) -> Source:
        """Return the graph that `principal` may search on the request's screen."""
        get_source = self.get_screen(request.screen).get_source
        if get_source is None:
            raise InvalidActionError(f"the screen “{request.screen}” has no search")
        return get_source(principal, request.graph_key)

"""The action endpoint, which answers each request of the page with an `ActionResponse`."""

import logging
from dataclasses import replace

from flask import Flask, Response, request
from pydantic import TypeAdapter, ValidationError

from explorer.common.text import format_sentence
from explorer.domain.errors import SessionNotFoundError
from explorer.services.auth import Principal
from explorer.web.header import render_header
from explorer.web.responses import REGION_IDS, ActionResponse, Notice
from explorer.web.schemas import PageRequest
from explorer.web.screen_registry import ScreenRegistry
from explorer.web.security import get_current_principal
from explorer.web.widgets import render_notice
from kg_cache import TopicTrailError

logger = logging.getLogger(__name__)

ACTIONS_PATH = "/actions"
RESPONSE_ADAPTER = TypeAdapter(ActionResponse)


def register_action_endpoint(server: Flask, registry: ScreenRegistry) -> None:
    # A server-side Dash callback cannot replace this route: Dash drops the result of a callback that is triggered
    # again, and does not retry a failed one, whereas every action must be applied once and in order.
    @server.post(ACTIONS_PATH)
    def post_action() -> Response:
        response = handle_action_request(registry, get_current_principal(), request.get_json())
        return Response(RESPONSE_ADAPTER.dump_json(response), mimetype="application/json")


def handle_action_request(registry: ScreenRegistry, principal: Principal, body: object) -> ActionResponse:
    """Pass `body`, the JSON of a `PageRequest`, to its screen. Every exception becomes the response's notice."""
    try:
        response = _dispatch_request(registry, principal, PageRequest.model_validate(body))
    except ValidationError:
        response = ActionResponse(notice=Notice("The page sent a request that the server cannot read. Reload it."))
    except TopicTrailError as error:
        response = ActionResponse(notice=Notice.from_error(error))
    except Exception:
        # Without a response, the page would retry this request before it sends any other.
        logger.exception("an action request failed")
        response = ActionResponse(notice=Notice("Something went wrong on the server. Its log has the details."))
    if response.screen:
        regions = dict.fromkeys(REGION_IDS) | {"header": render_header(registry, response), **response.regions}
        response = replace(response, is_operator=principal.is_operator, regions=regions)
    notice = response.notice
    return response.with_regions(notice=notice and render_notice(notice.text, notice.is_retryable))


def _dispatch_request(registry: ScreenRegistry, principal: Principal, page_request: PageRequest) -> ActionResponse:
    problem = page_request.problem
    try:
        response = registry.get_screen(page_request.screen).handle_request(principal, page_request)
    except SessionNotFoundError as error:
        start_request = PageRequest(idempotency_key="", screen="start", language=page_request.language)
        response, problem = registry.get_screen("start").handle_request(principal, start_request), str(error)
    return replace(response, notice=Notice(format_sentence(problem))) if problem and not response.notice else response

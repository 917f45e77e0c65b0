"""The request handlers of the explorer's own screens: start, session, and the session list."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from explorer.services.auth import Principal
from explorer.services.overview import get_start_result, list_session_page
from explorer.services.sessions import SessionService
from explorer.services.uploads import delete_uploaded_graph
from explorer.web.content_views.overview import render_overview
from explorer.web.panels.contact import render_contact_prompt
from explorer.web.responses import ActionResponse, GraphStatus
from explorer.web.schemas import PageRequest
from explorer.web.screen_registry import Screen
from explorer.web.screens.session_list import render_session_list_screen
from explorer.web.screens.start import render_start_screen
from explorer.web.workspace import build_session_response
from kg_cache import Source


def build_explorer_screens(service: SessionService) -> list[Screen]:
    get_source = partial(get_explorer_source, service)
    handle_start = partial(_handle_with_contact_prompt, handle_start_request, service)
    handle_session = partial(_handle_with_contact_prompt, handle_session_request, service)
    return [
        Screen("start", ("/",), handle_start, get_source),
        Screen("session", ("/s/{session_id}",), handle_session, get_source),
        Screen("overview", ("/overview",), partial(handle_overview_request, service)),
        Screen("sessions", ("/sessions",), partial(handle_list_request, service), navigation_label="My sessions"),
    ]


def get_explorer_source(service: SessionService, principal: Principal, graph_key: str | None) -> Source:
    principal.require_explorer()
    return service.graphs.get_source(graph_key)


def handle_start_request(service: SessionService, principal: Principal, request: PageRequest) -> ActionResponse:
    """An action on the start screen starts a session."""
    principal.require_explorer()
    if request.action:
        return open_session(service, principal, service.start_session(principal, request), request)
    if request.delete_graph and request.graph_key:
        delete_uploaded_graph(service, principal, request.graph_key)
    start = get_start_result(service, principal, request.graph_key, request.language)
    response = ActionResponse(screen="start", path="/", graph=GraphStatus.from_source(start.source))
    return response.with_regions(screen=render_start_screen(start, can_upload_graphs=principal.is_local))


def handle_session_request(service: SessionService, principal: Principal, request: PageRequest) -> ActionResponse:
    principal.require_explorer()
    copy_id = service.apply_command(principal, request.command) if request.command else None
    if session_id := copy_id or request.session_id:
        return open_session(service, principal, session_id, request)
    return handle_start_request(service, principal, request)


def handle_overview_request(service: SessionService, principal: Principal, request: PageRequest) -> ActionResponse:
    """As on the start screen, an action starts a session."""
    if request.action:
        return handle_start_request(service, principal, request)
    principal.require_explorer()
    source = service.graphs.get_offered_source(request.graph_key)
    response = ActionResponse(
        screen="overview", path="/overview", title=source.title, graph=GraphStatus.from_source(source)
    )
    return response.with_regions(screen=render_overview(source, request.language, request.view, hidden_relations=None))


def handle_list_request(service: SessionService, principal: Principal, request: PageRequest) -> ActionResponse:
    principal.require_explorer()
    if request.command:
        service.apply_command(principal, request.command)
    page = list_session_page(service, principal, request.view.page)
    response = ActionResponse(screen="sessions", path="/sessions", title="My sessions")
    return response.with_regions(screen=render_session_list_screen(page))


def open_session(
    service: SessionService, principal: Principal, session_id_or_share_token: str, request: PageRequest
) -> ActionResponse:
    """Apply the request's action, if any, and respond with the session screen."""
    stored = service.apply_action(principal, session_id_or_share_token, request)
    is_read_only = session_id_or_share_token != stored.id
    rank_topic = partial(service.rank_and_log_impression, principal, stored, request, read_only=is_read_only)
    response = build_session_response(stored, request.view, rank_topic, is_read_only)
    return replace(response, path=f"/s/{session_id_or_share_token}")


def _handle_with_contact_prompt(
    handle_request: Callable[[SessionService, Principal, PageRequest], ActionResponse],
    service: SessionService,
    principal: Principal,
    request: PageRequest,
) -> ActionResponse:
    """Store the request's contact, if any, and prompt for one while the response's graph lacks it.

    On a server that listens on loopback only, the user is its operator, with or without the operator's key.
    """
    is_local_user = principal.is_local and principal.can_explore
    if request.contact is not None:
        if not is_local_user:
            principal.require_operator()
        service.graphs.get_source(request.graph_key).set_contact(request.contact)
    response = handle_request(service, principal, request)
    source = response.graph and service.graphs.find_source(response.graph.key)
    if source and (is_local_user or principal.is_operator) and source.needs_contact:
        return response.with_regions(prompt=render_contact_prompt(source.title))
    return response

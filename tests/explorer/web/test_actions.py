"""The action endpoint with the screen and view registries, without a browser."""

from dataclasses import replace

import pytest

from explorer.services.auth import Principal
from explorer.web.actions import RESPONSE_ADAPTER, handle_action_request
from explorer.web.handlers import build_explorer_screens
from explorer.web.responses import ActionResponse
from explorer.web.screen_registry import Screen, ScreenRegistry
from explorer.web.view_registry import PANELS, Panel
from kg_cache import GraphError
from kg_cache.starter import build_iri
from tests.support.components import find_components
from tests.support.sessions import create_service

VISITOR = Principal("visitor")
JUMP = {"kind": "jump", "entity": build_iri("Tom Hanks")}


@pytest.fixture
def send_request(starter, tmp_path):
    screens = build_explorer_screens(create_service([starter], tmp_path))

    def send_request(principal=VISITOR, feature_screens=(), **fields):
        registry = ScreenRegistry([*screens, *feature_screens])
        return handle_action_request(registry, principal, {"idempotency_key": "key", **fields})

    return send_request


def test_typed_suggestions_match_the_cards_and_survive_serialization(send_request):
    response = send_request(action=JUMP)
    card_entities = [card["props"]["data-entity"] for card in find_components(response.regions["sidebar"], "Li")]
    decoded = RESPONSE_ADAPTER.validate_json(RESPONSE_ADAPTER.dump_json(response))

    assert len(card_entities) == 8
    assert [suggestion.entity for suggestion in decoded.topic.suggestions] == card_entities
    assert decoded.session.id == response.session.id


def test_registry_entry_adds_a_panel_with_its_tab(send_request, monkeypatch):
    assert "cannot read" in send_request(action=JUMP, view={"panel": "timeline"}).notice.text
    monkeypatch.setitem(PANELS, "timeline", Panel("Timeline", lambda result, view: f"Years of {result.topic.label}"))

    sidebar = send_request(action=JUMP, view={"panel": "timeline"}).regions["sidebar"]

    assert "Timeline" in [button["props"]["children"] for button in find_components(sidebar, "Button")]
    assert "Years of Tom Hanks" in repr(sidebar)


def test_feature_screen_gets_its_requests_and_a_navigation_link(send_request):
    screen = Screen("help", ("/help",), lambda *_: ActionResponse("help", title="Help"), navigation_label="Help")

    response = send_request(feature_screens=[screen], screen="help")

    assert response.title == "Help"
    assert "/help" in [link["props"]["href"] for link in find_components(response.regions["header"], "A")]


def test_unexpected_exception_becomes_a_notice_that_keeps_the_screen(send_request, caplog):
    screen = Screen("broken", ("/broken",), lambda *_: {}["private detail"])

    response = send_request(feature_screens=[screen], screen="broken")

    assert (response.screen, list(response.regions)) == (None, ["notice"])
    assert "private detail" in caplog.text
    assert "private detail" not in response.notice.text


def test_ranking_failure_keeps_the_breadcrumbs_and_offers_a_retry(send_request, monkeypatch):
    def raise_graph_error(*_, **__):
        raise GraphError("the endpoint does not answer")

    monkeypatch.setattr("explorer.services.sessions.SessionService.rank_and_log_impression", raise_graph_error)

    response = send_request(action=JUMP)

    assert (response.topic, response.notice.is_retryable) == (None, True)
    assert "Tom Hanks" in repr(response.regions["toolbar"])


def test_visitor_of_a_public_server_cannot_set_the_contact(send_request):
    response = send_request(replace(VISITOR, is_local=False), screen="start", contact="visitor@example.org")

    assert "Only the operator" in response.notice.text

import pytest

from kg_cache import GraphError, open_graph
from tests.support.wikidata_ids import GUMP


@pytest.fixture
def anonymous(wikidata_proxy, open_source, monkeypatch):
    monkeypatch.delenv("TOPICTRAIL_CONTACT")
    return open_source("wikidata")


def test_configured_contact_is_in_every_user_agent(wikidata, wikidata_proxy):
    wikidata.get_neighbourhood_graph(wikidata.search("forrest")[0].id)
    (user_agent,) = {request.headers["User-Agent"] for request in wikidata_proxy.requests}
    assert user_agent.startswith("TopicTrail/0.1 (operator@example.org) ")
    assert not wikidata.needs_contact


def test_contact_set_in_one_process_applies_in_another(anonymous, wikidata_proxy):
    assert anonymous.needs_contact
    open_graph("wikidata").set_contact(" https://example.org/~ada ")
    anonymous.search("forrest")
    assert "(https://example.org/~ada)" in wikidata_proxy.requests[0].headers["User-Agent"]
    assert not anonymous.needs_contact


def test_operator_who_declines_is_not_asked_again(anonymous):
    anonymous.set_contact("")
    assert not open_graph("wikidata").needs_contact


@pytest.mark.parametrize("contact", ["ada", "a@example.org\r\nX-Other: b", "a@example.org) (b", "ä@example.org"])
def test_invalid_contact_is_rejected(anonymous, contact):
    with pytest.raises(GraphError, match="e-mail address or an http"):
        anonymous.set_contact(contact)
    assert anonymous.needs_contact


def test_anonymous_client_keeps_under_ten_api_requests_and_says_so(anonymous, wikidata_proxy):
    anonymous.get_neighbourhood_graph(GUMP)
    results = [anonymous.search_with_notice(f"Town {number}") for number in range(12)]
    assert sum(not request.path.endswith("/sparql") for request in wikidata_proxy.requests) == 9
    assert [bool(result.notice) for result in results] == [False] * 9 + [True] * 3
    assert "Only exact names" in results[-1].notice and "contact" in results[-1].notice
    assert [entity.label for entity in results[-1].entities] == ["Town 11"]

    anonymous.set_contact("ada@example.org")
    assert not anonymous.search_with_notice("Town 11").notice

"""Naming, sharing, deleting, exporting and importing sessions, and two tabs on one."""

import csv
import io
import json
from unittest.mock import ANY
from xml.etree import ElementTree

import networkx
import pytest
from playwright.sync_api import expect
from pyoxigraph import NamedNode, RdfFormat, parse

from explorer.storage.event_store import EventStore
from kg_cache.starter import build_iri
from tests.support.browser import run_server


@pytest.fixture
def two_topics(explorer):
    explorer.search_and_select("Forrest Gump")
    explorer.explore_neighbour("Academy Award for Best Picture")
    explorer.open_neighbour_topic("Tom Hanks")
    explorer.dismiss_neighbour("Cast Away")
    return explorer


def test_session_is_renamed_resumed_and_permanently_deleted(two_topics, indexes):
    session, page = two_topics.session_id, two_topics.page
    two_topics.click_menu_item("Name this session")
    page.fill("dialog input", "Zanzibar <shrimp>")
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_have_count(0)
    two_topics.click_menu_item("My sessions")
    two_topics.click_button("Zanzibar <shrimp>")
    assert two_topics.get_breadcrumbs() == ["Forrest Gump", "Tom Hanks"]
    page.go_back()
    two_topics.click_button("Delete")
    two_topics.click_button("Delete for good")
    expect(page.locator("#session-list")).to_contain_text("No sessions yet")
    assert EventStore(indexes).read_session(session) is None
    assert not any(b"Zanzibar" in path.read_bytes() for path in indexes.glob("events.sqlite*"))


def test_shared_session_is_read_only_until_copied(two_topics, visit, indexes):
    two_topics.click_button("Share")
    two_topics.click_button("Cancel")
    assert EventStore(indexes).read_session(two_topics.session_id).share_token is None
    two_topics.click_button("Share")
    two_topics.click_button("Create link")
    link = two_topics.page.input_value("dialog input")
    events = EventStore(indexes).read_session(two_topics.session_id).events
    assert two_topics.session_id not in link

    reader = visit(link)
    assert reader.get_suggestion_labels() == two_topics.get_suggestion_labels()
    reader.click_button("Forrest Gump", within="#breadcrumbs")
    assert [node["title"] for node in reader.get_nodes(".core")] == ["Forrest Gump"]
    reader.page.locator(".card .explore").first.click()
    expect(reader.page.locator("#notice")).to_contain_text("only its owner can change")
    reader.page.get_by_role("button", name="Continue in a copy").dblclick(delay=120)
    reader.wait_until_idle()
    assert len(EventStore(indexes).list_sessions(EventStore(indexes).read_session(reader.session_id).owner)) == 1
    reader.click_button("More suggestions")
    assert reader.get_suggestion_labels() != two_topics.get_suggestion_labels()
    assert EventStore(indexes).read_session(two_topics.session_id).events == events

    two_topics.click_button("Stop sharing")
    two_topics.page.wait_for_function("!document.querySelector('dialog')")
    two_topics.wait_until_idle()
    expect(visit(link).page.locator("#notice")).to_contain_text("no such session")


def test_entity_link_starts_a_session(two_topics, visit, server):
    two_topics.click_button("Copy link")
    other_visitor = visit(two_topics.page.input_value("dialog input"))
    assert other_visitor.get_breadcrumbs() == ["Tom Hanks"]
    expect(visit(f"{server.url}?entity=urn:nobody").page.locator("#notice")).to_contain_text("urn:nobody")


def test_exports_contain_the_explored_graph(two_topics):
    export_as = two_topics.export_session
    gump, hanks = build_iri("Forrest Gump"), build_iri("Tom Hanks")
    assert len(export_as("PNG")) > 20_000
    assert "Tom Hanks" in "".join(ElementTree.fromstring(export_as("SVG")).itertext())
    triples = {(quad.subject, quad.object) for quad in parse(export_as("Turtle"), RdfFormat.TURTLE)}
    assert (NamedNode(gump), NamedNode(hanks)) in triples
    graph = networkx.read_graphml(io.BytesIO(export_as("GraphML")))
    assert (len(graph), graph.has_edge(gump, hanks), graph.nodes[hanks]["role"]) == (3, True, "core")
    rows = list(csv.DictReader(io.StringIO(export_as("CSV").decode("utf-8-sig"))))
    assert {row["object label"] for row in rows} == {"Tom Hanks", "Academy Award for Best Picture"}


def test_exported_session_file_round_trips(two_topics, visit, server):
    two_topics.search_and_select("Akira Kurosawa")
    two_topics.click_button("Tom Hanks", within="#breadcrumbs")
    two_topics.click_button("More suggestions")
    text = two_topics.export_session("Session file").decode()
    other_visitor = visit(server.url)
    other_visitor.drop_file("mine.jsonl", text)
    other_visitor.page.wait_for_url("**/s/*")
    assert (other_visitor.get_breadcrumbs(), other_visitor.get_suggestion_labels()) == (
        two_topics.get_breadcrumbs(),
        two_topics.get_suggestion_labels(),
    )
    assert json.loads(other_visitor.export_session("Session file")) == {**json.loads(text), "id": ANY}
    assert other_visitor.page.request.get(f"{server.url}export/{two_topics.session_id}.csv").status == 404


def test_rapid_clicks_in_a_stale_tab_are_each_logged_once(two_topics, visit, read_topics, indexes):
    stale = visit(two_topics.page.url, beside=two_topics)
    first, second, *_ = [
        node["entity"] for node in sorted(stale.get_nodes(".suggestion"), key=lambda node: node["rank"])
    ]
    two_topics.search_and_select("Akira Kurosawa")
    stale.page.evaluate("[0, 0, 1].forEach(rank => document.querySelectorAll('.card .explore')[rank].click())")
    stale.wait_until_idle()
    assert [topic.clicked for topic in read_topics(two_topics)[1:]] == [(first, second), ()]
    kinds = [event.body.kind for event in EventStore(indexes).read_session(two_topics.session_id).events]
    assert kinds.count("click") == 3


def test_svg_export_is_well_formed_with_a_control_character_in_a_label(explorer):
    explorer.drop_file(
        "control.ttl", r'<urn:a> <http://www.w3.org/2000/01/rdf-schema#label> "Bell\u0007s"; <urn:p> <urn:b> .'
    )
    explorer.click_button("Bell", within=".examples")
    explorer.page.click("#export summary")

    svg = explorer.capture_download(lambda: explorer.page.get_by_role("button", name="SVG").click())

    assert "Bell" in "".join(ElementTree.fromstring(svg).itertext())


def test_upload_is_deleted_and_its_session_is_attached_to_another_graph(explorer, indexes):
    page = explorer.page
    explorer.drop_file("doomed.ttl", "<urn:Ann> <urn:knows> <urn:Bob>, <urn:Cy>, <urn:Di>, <urn:Ed> .")
    explorer.click_button("Ann", within=".examples")
    session_url = page.url
    page.click(".brand")
    explorer.click_button("Delete doomed.ttl")
    explorer.click_button("Delete for good")
    expect(page.locator("#graphs")).not_to_contain_text("doomed.ttl")
    assert not list(indexes.glob("imports/*/doomed.ttl"))

    explorer.drop_file("successor.ttl", "<urn:Ann> <urn:likes> <urn:Zoe> .")
    page.goto(session_url)
    expect(page.locator("#missing-graph")).to_contain_text("doomed.ttl is not available")
    explorer.click_button("Attach to successor.ttl")

    expect(page.locator("#suggestions .card")).to_contain_text("Zoe")


def test_uploaded_graph_opens_and_survives_a_restart(visit, tmp_path):
    with run_server(tmp_path, "--graph", "starter") as server:
        explorer = visit(server.url)
        explorer.drop_file("broken.ttl", "<urn:a> <urn:b> <urn:c> .\n<urn:a> oops")
        expect(explorer.page.locator("#notice")).to_contain_text("line 2")
        assert str(tmp_path) not in explorer.page.inner_text("#notice")
        explorer.drop_file("family.csv", "subject;relation;object\nAda;parent;Byron\nAda;friend;Babbage\n")
        explorer.page.get_by_role("button", name="Open graph").click()
        expect(explorer.page.locator("#graphs [aria-pressed=true]")).to_contain_text("family.csv")
        explorer.search_and_select("Ada")
        assert sorted(explorer.get_suggestion_labels()) == ["Babbage", "Byron"]
    with run_server(tmp_path, "--graph", "starter") as server:
        assert visit(f"{server.url}s/{explorer.session_id}", beside=explorer).get_breadcrumbs() == ["Ada"]

from urllib.parse import urlsplit

from playwright.sync_api import expect

from explorer.services.auth import load_operator_key
from kg_cache.starter import build_iri
from tests.support.browser import run_server


def test_example_starts_a_session_and_back_returns_to_the_previous_topic(explorer):
    explorer.click_button("Spirited Away")
    first = explorer.get_suggestion_labels()[0]
    explorer.click_button(f"Make {first} the core")
    explorer.page.go_back()
    expect(explorer.page.locator("#breadcrumbs [aria-current=true]")).to_have_text("Spirited Away")
    explorer.page.go_back()
    expect(explorer.page.locator(".recent")).to_contain_text(f"Spirited Away → {first}")


def test_enter_before_results_arrive_selects_the_best_match(explorer):
    explorer.page.keyboard.type("kurosawa")
    explorer.page.keyboard.press("Enter")
    expect(explorer.page.locator("#breadcrumbs")).to_have_text("Akira Kurosawa")


def test_search_without_matches_shows_a_message(explorer):
    explorer.page.keyboard.type("zzzz")
    expect(explorer.page.locator("#start-results")).to_contain_text("Nothing here is called “zzzz”")


def test_hover_highlights_both_card_and_node(explorer):
    explorer.search_and_select("Tom Hanks")
    first, second, *_ = explorer.get_suggestion_labels()
    explorer.get_card(first).hover()
    assert [node["title"] for node in explorer.get_nodes(".marked")] == [first]
    explorer.hover_node(second)
    expect(explorer.page.locator(".card[data-highlighted] strong")).to_have_text(second)
    explorer.click_button("Make this the core")
    assert explorer.get_breadcrumbs() == ["Tom Hanks", second]


def test_click_is_painted_before_its_response_arrives(explorer):
    explorer.search_and_select("Tom Hanks")
    label, held_routes = explorer.get_suggestion_labels()[0], []
    with explorer.page.expect_request("**/actions"):
        explorer.page.route("**/actions", lambda route: held_routes.append(route))
        explorer.get_card(label).locator(".explore").click()
    expect(explorer.page.locator(".card[data-pending=click] strong")).to_have_text(label)
    held_routes[0].continue_()
    explorer.wait_until_idle()
    expect(explorer.page.locator("[data-pending]")).to_have_count(0)


def test_search_tolerates_a_typo(explorer):
    explorer.search_and_select("Akira Kurosowa", label="Akira Kurosawa")
    assert explorer.get_breadcrumbs() == ["Akira Kurosawa"]


def test_reload_keeps_the_view_and_back_keeps_redo(explorer):
    page = explorer.page
    explorer.search_and_select("Forrest Gump")
    explorer.open_neighbour_topic("Tom Hanks")
    explorer.explore_neighbour("Cast Away")
    explorer.click_button("Undo")
    explorer.click_button("Chain", within=".tabs")
    explorer.click_button("Memory")
    explorer.reload()
    assert page.locator("[id^=tab-][aria-pressed=true]").evaluate_all("tabs => tabs.map(tab => tab.id)") == [
        "tab-chain",
        "tab-memory",
    ]
    page.go_back()
    expect(page.locator("#breadcrumbs [aria-current=true]")).to_have_text("Forrest Gump")
    explorer.wait_until_idle()
    explorer.click_button("Redo")
    page.click("#tab-memory")  # Back restored the panel that was open in the first topic
    expect(page.locator("#memory .entry.clicked", has_text="Cast Away")).to_be_visible()


def test_cards_outside_the_viewport_are_not_logged_as_ignored(explorer, read_topics):
    explorer.search_and_select("United States")
    explorer.click_button("CSG")
    for _ in range(8):
        explorer.click_button("More at a time")
    listed = explorer.get_suggestion_labels()
    explorer.click_button("More suggestions")
    assert len(listed) == 16
    assert 5 <= len(read_topics(explorer)[0].ignored) <= 10
    assert set(listed[10:]) & set(explorer.get_suggestion_labels())


def test_double_click_on_a_card_logs_one_click(explorer, read_topics):
    explorer.search_and_select("Tom Hanks")
    explorer.page.locator(".card .explore").first.dblclick(delay=120)
    explorer.wait_until_idle()
    assert len(read_topics(explorer)[0].clicked) == 1


def test_tabs_and_visitors_have_separate_sessions(explorer, visit, server):
    explorer.search_and_select("Tom Hanks")
    tab = visit(server.url, beside=explorer)
    tab.search_and_select("Akira Kurosawa")
    explorer.reload()
    assert (explorer.get_breadcrumbs(), tab.get_breadcrumbs()) == (["Tom Hanks"], ["Akira Kurosawa"])
    other_visitor = visit(explorer.page.url)
    expect(other_visitor.page.locator("#notice")).to_contain_text("no such session")
    assert other_visitor.get_breadcrumbs() == []


def test_queued_click_is_applied_after_a_server_restart(visit, read_topics, indexes):
    with run_server(indexes, "--graph", "starter") as server:
        explorer = visit(server.url)
        explorer.search_and_select("Tom Hanks")
        explorer.explore_neighbour("Rita Wilson")
        queued_card = explorer.page.locator(".card").first
        queued_entity = queued_card.get_attribute("data-entity")
    queued_card.locator(".explore").click()
    expect(explorer.page.locator("#offline .unreachable")).to_be_visible()
    with run_server(indexes, "--graph", "starter", port=urlsplit(server.url).port):
        explorer.page.wait_for_selector("body:not([data-offline])")  # the queue retries by itself
        explorer.wait_until_idle()
        labels = explorer.get_suggestion_labels()
        explorer.reload()
        assert explorer.get_suggestion_labels() == labels
    assert read_topics(explorer)[0].clicked == (build_iri("Rita Wilson"), queued_entity)


def test_markup_in_graph_labels_is_rendered_as_text(visit, tmp_path):
    label = "<img src=x onerror=alert(1)> 'quoted' & co"
    (tmp_path / "odd.ttl").write_text(f"""
        <javascript:alert(1)> <http://www.w3.org/2000/01/rdf-schema#label> "{label}"; <urn:says> "<b>bold</b>" .
    """)
    with run_server(tmp_path, "--graph", tmp_path / "odd.ttl") as server:
        explorer = visit(server.url)
        explorer.search_and_select("quoted")
        assert (explorer.get_breadcrumbs(), explorer.get_suggestion_labels()) == ([label], ["<b>bold</b>"])
        assert explorer.page.locator("#app img, #app b:text('bold'), #workspace a").count() == 0
        explorer.click_button("More suggestions")
        expect(explorer.page.locator("#suggestions")).to_contain_text("You have seen every neighbour")


def test_only_the_operator_can_start_retraining(explorer, visit, server, indexes):
    expect(explorer.page.locator("#retrain")).to_be_hidden()
    explorer.page.locator("#retrain").dispatch_event("click")
    expect(explorer.page.locator("#retraining-status")).to_contain_text("Only the operator can do this")
    operator = visit(f"{server.url}?key={load_operator_key(indexes)}")
    operator.click_button("Learn from the log")
    expect(operator.page.locator("#retraining-status")).to_contain_text("too few")

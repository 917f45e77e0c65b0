"""The page on remote graphs, which here are real SPARQL engines on loopback."""

import pytest
from playwright.sync_api import expect

from explorer.cli.main import main
from explorer.storage.event_store import EventStore
from tests.support import graphs
from tests.support.browser import run_server
from tests.support.wikidata_ids import GUMP, REFINEMENT_QUERY, list_citizen_numbers


@pytest.fixture
def all_graphs(wikidata_proxy, dbpedia_proxy, visit, tmp_path):
    """The page of a server that was started without options."""
    with run_server(tmp_path) as server:
        yield visit(server.url)


@pytest.fixture
def wikidata(wikidata_proxy, visit, tmp_path):
    with run_server(tmp_path, "--graph", "wikidata") as server:
        yield visit(server.url)


def measure_cards(explorer):
    script = "cards => cards.map(card => [card.dataset.entity, card.getBoundingClientRect().top])"
    return explorer.page.locator(".card").evaluate_all(script)


@pytest.mark.parametrize("service", ["Wikidata", "DBpedia"])
def test_session_reaches_a_hub_and_any_of_its_neighbours(all_graphs, service):
    explorer, page = all_graphs, all_graphs.page
    explorer.click_button(service, within="#graphs")
    explorer.reload()
    expect(page.locator("#graphs [aria-pressed=true]")).to_contain_text(service)
    explorer.search_and_select("forrest g", label="Forrest Gump")
    explorer.wait_for_refinement()
    expect(page.locator("#details")).to_contain_text("1994 film")
    assert "Special:FilePath" in page.get_attribute("#details img", "src")
    explorer.explore_neighbour("Robert Zemeckis")
    explorer.click_button("Connect", within=".panel-tabs")
    page.fill("#connect-search", "Rita Wilson")
    page.keyboard.press("Enter")
    expect(page.locator("#paths .path").first).to_contain_text("Tom Hanks")

    explorer.open_neighbour_topic("Tom Hanks")
    explorer.open_neighbour_topic("United States")
    explorer.wait_for_refinement()
    expect(page.locator("#coverage")).to_contain_text("A sample of")
    citizen_numbers = list_citizen_numbers(explorer.get_suggestion_labels())
    assert citizen_numbers and min(citizen_numbers) >= graphs.HUB_MEMBER_COUNT - 50

    explorer.click_button("All neighbours")
    explorer.click_button("Citizen", within="#neighbours")
    sample_range = page.inner_text(".group .pager span")
    explorer.click_button("Load more from")
    assert page.inner_text(".group .pager span") != sample_range
    explorer.explore_neighbour("Citizen 777")
    expect(page.locator("#details h2")).to_have_text("Citizen 777")
    assert explorer.export_session("PNG").startswith(b"\x89PNG")


def test_start_screen_opens_a_wikidata_example_with_its_wikipedia_summary(wikidata_proxy, visit, tmp_path):
    with run_server(tmp_path, "--graph", "starter", "--graph", "wikidata") as server:
        explorer = visit(server.url)
        explorer.click_button("Forrest Gump", within=".public-graphs")
        article = explorer.page.locator("#details .article")
        expect(explorer.page.locator("#graph-title")).to_have_text("Wikidata")
        expect(article).to_contain_text("Forrest Gump is")
        assert article.get_by_role("link", name="Forrest Gump").get_attribute("href").endswith("/Forrest_Gump")
        expect(article.get_by_role("link", name="CC BY-SA")).to_contain_text("Wikipedia")


@pytest.mark.parametrize("input_device", ["pointer", "keyboard"])
def test_refined_list_waits_while_a_card_is_in_use(wikidata, wikidata_proxy, tmp_path, input_device):
    page = wikidata.page

    def list_provisional_flags():
        impressions = EventStore(tmp_path).read_session(wikidata.session_id).state.impressions
        return [impression.provisional for _, impression in impressions.values()]

    with wikidata_proxy.hold_responses(REFINEMENT_QUERY):
        wikidata.search_and_select("Forrest Gump")
        expect(page.locator("#coverage")).to_contain_text("More is on its way from Wikidata")
        first_cards = measure_cards(wikidata)
        if input_device == "pointer":
            page.locator(".card").nth(1).hover()
        else:
            page.mouse.move(0, 0)
            page.keyboard.press("j")
    expect(page.locator(".refinement-ready")).to_be_visible()
    expect(page.locator("#details img")).to_be_visible()
    assert first_cards and measure_cards(wikidata) == first_cards
    assert list_provisional_flags() == [True]

    if input_device == "keyboard":
        page.keyboard.press("n")
    wikidata.wait_for_refinement()
    assert list_provisional_flags() == [True, False]


def test_list_in_a_hidden_tab_reports_no_display_time(wikidata, wikidata_proxy):
    page = wikidata.page
    set_hidden = """hidden => {
        Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"));
    }"""
    page.evaluate(set_hidden, True)
    with wikidata_proxy.hold_responses(REFINEMENT_QUERY):
        wikidata.search_and_select("Forrest Gump")
    expect(page.locator(".refinement-ready")).to_be_visible()
    with page.expect_request(lambda request: request.url.endswith("/actions")) as request_info:
        page.keyboard.press("n")
    body = request_info.value.post_data_json
    assert body["seen_ranks"]
    assert body["displayed_ms"] == 0


def test_highlighted_search_result_and_hovered_card_are_prefetched(wikidata):
    page = wikidata.page

    def expect_prefetch(entity):
        return page.expect_response(
            lambda response: response.url.endswith("/prefetch") and response.request.post_data_json["entity"] == entity
        )

    with expect_prefetch(GUMP) as response_info:
        page.fill("#start-search", "Forrest Gump")
    assert response_info.value.ok
    wikidata.search_and_select("Forrest Gump")
    wikidata.wait_for_refinement()
    card = page.locator(".card").last
    with expect_prefetch(card.get_attribute("data-entity")) as response_info:
        card.hover()
    assert response_info.value.ok


def test_contact_is_requested_once_when_wikidata_is_chosen(wikidata_proxy, visit, tmp_path, monkeypatch):
    monkeypatch.delenv("TOPICTRAIL_CONTACT")
    with run_server(tmp_path, "--graph", "starter", "--graph", "wikidata") as server:
        explorer = visit(server.url)
        prompt = explorer.page.locator("#prompt")
        expect(prompt).to_be_empty()
        explorer.click_button("Wikidata", within="#graphs")
        prompt.get_by_role("textbox").fill("not an address")
        explorer.click_button("Save")
        expect(explorer.page.locator("#notice")).to_contain_text("e-mail address")
        prompt.get_by_role("textbox").fill("operator@example.org")
        explorer.click_button("Save")
        expect(prompt).to_be_empty()
        explorer.search_and_select("Forrest Gump")
        expect(prompt).to_be_empty()
    assert "operator@example.org" in wikidata_proxy.requests[-1].headers["User-Agent"]


def test_outages_of_search_and_of_the_endpoint_are_reported(wikidata, wikidata_proxy):
    page = wikidata.page
    wikidata.search_and_select("Forrest Gump")
    wikidata.wait_for_refinement()
    wikidata_proxy.inject_failure("overloaded", path="/sparql")
    wikidata.search_and_select("Town 7")
    expect(page.locator("#notice")).to_contain_text("Wikidata")
    assert wikidata.get_breadcrumbs() == ["Forrest Gump"]
    wikidata_proxy.clear_failures()
    wikidata.click_button("Try again", within="#notice")
    assert wikidata.get_breadcrumbs() == ["Forrest Gump", "Town 7"]
    expect(page.locator("#notice")).to_be_empty()

    wikidata_proxy.inject_failure("overloaded", path="/w/api.php")
    page.fill("#jump-search", "Tom Han")
    expect(page.locator("#jump-results [role=status]")).to_contain_text("exact")


def test_labels_use_the_browser_language(wikidata_proxy, visit, tmp_path):
    with run_server(tmp_path, "--graph", "wikidata") as server:
        explorer = visit(server.url, locale="de-AT")
        explorer.search_and_select("Sally Feld")
        assert explorer.get_breadcrumbs() == ["Sally Feld"]
        expect(explorer.page.locator("#suggestions")).to_contain_text("Film von 1994")


def test_snapshot_boundary_is_reported(wikidata_proxy, visit, tmp_path):
    snapshot_path = tmp_path / "hanks.nt"
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["snapshot", "--graph", "wikidata", "--depth", "1", "--out", str(snapshot_path), "Q2263"])
    with run_server(tmp_path, "--graph", snapshot_path) as server:
        explorer = visit(server.url)
        explorer.search_and_select("Tom Hanks")
        expect(explorer.page.locator("#coverage")).to_be_empty()
        explorer.open_neighbour_topic("Cast Away")
        expect(explorer.page.locator("#coverage")).to_contain_text("The snapshot ends here")

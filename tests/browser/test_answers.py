"""Each tool, on houses.ttl as a file and behind an endpoint."""

from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.support import engines
from tests.support.browser import run_server
from tests.support.houses import HOUSES_FILE, MARKUP_LABEL, build_iri

CHILDREN = sorted(["Ben Stone", MARKUP_LABEL, "=Dan Stone"])


@pytest.fixture(scope="module")
def houses_server(get_proxy, tmp_path_factory):
    url = get_proxy(engines.run_oxigraph, HOUSES_FILE).url
    with run_server(tmp_path_factory.mktemp("houses"), "--graph", HOUSES_FILE, "--graph", url) as process:
        yield process


@pytest.fixture(params=["file", "endpoint"])
def tab(request, houses_server, visit):
    tab = visit(houses_server.url, permissions=["clipboard-read", "clipboard-write"])
    tab.click_button("houses.ttl" if request.param == "file" else "SPARQL endpoint", within="#graphs")
    return tab


def start_session(tab, label):
    tab.search_and_select(label)
    tab.wait_for_refinement()


def open_tool(tab, label):
    tab.page.click("#tools summary")
    tab.click_button(label, within="#tools")


def open_group(tab, phrase):
    tab.click_button("All neighbours")
    tab.page.locator(".group-heading", has=tab.page.get_by_text(phrase, exact=True)).click()
    tab.wait_until_idle()


def select_match(tab, box_name, label):
    tab.page.fill(f"#{box_name}-search", label)
    tab.page.locator(f"#{box_name}-results [data-query] button", has_text=label).first.click()
    tab.wait_until_idle()


def copy_sparql(tab):
    tab.click_button("Copy as SPARQL")
    tab.click_button("Copy", within="dialog")
    return tab.page.evaluate("navigator.clipboard.readText()")


def get_titles(tab):
    return sorted(node["title"] for node in tab.get_nodes())


def test_relation_is_added_followed_cancelled_and_undone(tab):
    start_session(tab, "Ada Stone")
    open_group(tab, "child")
    assert f"<{build_iri('ada')}> ?relation ?neighbour" in copy_sparql(tab)
    assert b"'=Dan Stone" in tab.capture_download(lambda: tab.click_button("Download all"))
    tab.click_button("Follow…")
    tab.click_button("Cancel")
    expect(tab.page.locator("#undo")).to_be_disabled()
    tab.click_button("Add all 3")
    assert get_titles(tab) == sorted(["Ada Stone", *CHILDREN])
    tab.click_button("Follow…")
    tab.click_button("Add 5 to the session")
    assert ("Eve Stone", "child", "Finn Stone") in tab.get_edges()
    tab.click_node("Finn Stone")
    expect(tab.page.locator("#details h2")).to_have_text("Finn Stone")
    tab.click_button("Undo")
    assert get_titles(tab) == sorted(["Ada Stone", *CHILDREN])


def test_compare_connect_and_more_like_these(tab):
    start_session(tab, "Ada Stone")
    open_tool(tab, "Compare")
    for label in ("Ben Stone", "Gil Marsh"):
        select_match(tab, "compare", label)
    expect(tab.page.locator(".shared-facts tbody tr").first).to_contain_text("Masons Guild")
    assert ("Gil Marsh", "member of", "Masons Guild") in tab.get_edges()
    assert "COUNT(DISTINCT ?entity)" in copy_sparql(tab)
    tab.click_button("Close Compare")

    tab.click_button("Connect")
    for label in ("Gil Marsh", "Eve Stone"):
        select_match(tab, "connect", label)
    expect(tab.page.locator(".path")).to_have_count(2)
    assert {"Ada Stone", "Gil Marsh", "Eve Stone"} < set(get_titles(tab))
    assert "?entity1" in copy_sparql(tab)

    tab.explore_neighbour("Ben Stone")
    open_tool(tab, "More like these")
    expect(tab.page.locator("#similar .row").first).to_contain_text("Gil Marsh")
    tab.click_button("Go to Gil Marsh")
    assert tab.get_breadcrumbs()[-1] == "Gil Marsh"


def test_table_timeline_and_map_share_the_selection(tab):
    start_session(tab, "Long War")
    expect(tab.page.locator("#tool-canvas-map, #tool-canvas-timeline")).to_have_count(0)
    open_group(tab, "has part")
    tab.click_button("Table", within=".group-actions")
    tab.click_button("name", within="#entity-table")
    tab.click_button("name", within="#entity-table")
    names = ["Siege of Southby", "Battle of the Hill", "Battle of the Ford"]
    expect(tab.page.locator("#entity-table tbody th")).to_have_text(names)
    tab.page.get_by_label("Add a column").select_option(index=1)
    expect(tab.page.locator("#entity-table thead th")).to_have_count(6)
    assert b"1 June 1812" in tab.capture_download(lambda: tab.click_button("CSV", within=".stage-bar"))
    tab.click_button("Siege of Southby", within="#entity-table")
    expect(tab.page.locator("#details h2")).to_have_text("Siege of Southby")
    assert not any(url.endswith("plotly.min.js") for url in tab.request_urls)

    tab.click_button("Timeline", within=".stage-bar")
    tab.page.wait_for_selector("#timeline-chart[data-drawn]")
    expect(tab.page.locator("#timeline-chart .ytick")).to_have_text([names[1], names[2], names[0]])
    tab.click_button("Map", within=".stage-bar")
    points = tab.page.locator("#map-chart[data-drawn] .point")
    points.first.wait_for()
    expect(points).to_have_count(2)
    points.first.hover(force=True)
    tab.page.wait_for_selector("#map-chart .hovertext")
    points.first.click(force=True)
    expect(tab.page.locator("#details h2")).to_contain_text("Battle of the")


def test_overview_starts_a_session_and_hides_a_predicate(tab):
    tab.click_button("What is in")
    expect(tab.page.locator("#classes tbody tr").first).to_contain_text("Person")
    expect(tab.page.locator("#class-diagram")).to_contain_text("birth place")
    tab.page.locator("#classes .sample").first.click()
    tab.page.wait_for_selector("body[data-session]")
    tab.wait_for_refinement()
    tab.load_more_until_suggested("The Realm")
    open_tool(tab, "Graph overview")
    tab.page.fill("#term-search", "citizen")
    expect(tab.page.locator("#predicates tbody tr")).to_have_count(1)
    tab.click_button("Hide citizenship")
    assert "The Realm" not in tab.get_suggestion_labels()


def test_notes_and_labels_reach_the_report_and_the_image_as_text(tab):
    note = "<script>window.injected = true</script> $value"
    start_session(tab, "Ada Stone")
    open_group(tab, "child")
    tab.click_button("Add all 3")
    tab.click_button("Note", within="#details")
    tab.page.fill("dialog textarea", note)
    tab.click_button("Save")
    expect(tab.page.locator("#details .entity-note")).to_have_text(note)
    open_tool(tab, "Timeline")
    tab.page.wait_for_selector("#timeline-chart[data-drawn]")
    expect(tab.page.locator("#timeline-chart")).to_contain_text("Cleo <img src=x")
    tab.click_button("Topic", within="#toolbar .tabs")
    svg_text = " ".join(ElementTree.fromstring(tab.export_session("SVG")).itertext())
    assert f"Source: {tab.page.inner_text('#graph-title')}" in svg_text

    open_tool(tab, "Notes and report")
    assert rb"\<script\>" in tab.capture_download(lambda: tab.click_button("Report (Markdown)", within="#sidebar"))
    report = tab.page.context.new_page()
    report.set_content(tab.export_session("Report (HTML)").decode())
    expect(report.locator("blockquote")).to_have_text(note)
    expect(report.locator("li", has_text="children include")).to_contain_text(MARKUP_LABEL)
    expect(report.locator("script, img")).to_have_count(0)

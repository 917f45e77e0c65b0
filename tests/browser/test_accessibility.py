"""Keyboard, screen reader, and small screens."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def test_keyboard_alone_completes_the_exploration_loop(explorer, read_topics):
    page = explorer.page

    def press_keys(*names):
        for name in names:
            page.keyboard.press(name)
            explorer.wait_until_idle()

    page.keyboard.type("tom hanks")
    press_keys("Enter")
    page.wait_for_url("**/s/*")
    explorer.wait_until_idle()
    press_keys("j", "j", "Enter", "d", "m", "u")
    next_core = page.locator(".card:focus-within strong").inner_text()
    press_keys("c")
    assert explorer.get_breadcrumbs() == ["Tom Hanks", next_core]
    expect(page.locator("#live-region")).to_contain_text(f"Topic: {next_core}.")
    expect(page.locator(".card:focus-within")).to_have_count(1)
    hanks, _ = read_topics(explorer)
    assert (len(hanks.clicked), len(hanks.dismissed)) == (2, 1)
    press_keys("[", "2")
    assert [node["title"] for node in explorer.get_nodes(".current")] == ["Tom Hanks"]
    press_keys("?")
    expect(page.get_by_role("dialog")).to_contain_text("Make it the core")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_reports_no_serious_violation(visit, server, scheme):
    explorer, serious_violations = visit(server.url, color_scheme=scheme, reduced_motion="reduce"), []

    def collect_violations():
        violations = Axe().run(explorer.page).response["violations"]
        serious_violations.extend(
            (violation["id"], violation["nodes"][0]["html"])
            for violation in violations
            if violation["impact"] in ("serious", "critical")
        )

    collect_violations()
    explorer.search_and_select("Forrest Gump")
    explorer.open_neighbour_topic("Tom Hanks")
    for buttons in (["Interests", "Filter", "Why"], ["All neighbours", "appears in"], ["Memory"], ["Connect"]):
        for button in buttons:
            explorer.click_button(button, within="#sidebar")
        collect_violations()
    explorer.click_menu_item("My sessions")
    collect_violations()
    explorer.click_menu_item("Case studies")
    collect_violations()
    assert serious_violations == []


@pytest.mark.parametrize(("width", "height"), [(375, 740), (800, 1100)])
def test_touch_screen_fits_the_page_and_accepts_taps(visit, server, width, height):
    explorer = visit(server.url, viewport={"width": width, "height": height}, has_touch=True, is_mobile=True)
    page = explorer.page
    page.get_by_role("button", name="Forrest Gump").tap()
    explorer.wait_until_idle()
    assert all(0 <= node["box"][0] < node["box"][2] <= width for node in explorer.get_nodes())
    tapped_label = explorer.get_suggestion_labels()[0]
    page.touchscreen.tap(*explorer.hover_node(tapped_label))
    explorer.wait_until_idle()
    page.get_by_role("button", name="Make it the core").tap()
    explorer.wait_until_idle()
    assert explorer.get_breadcrumbs() == ["Forrest Gump", tapped_label]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for button_name, selector in (("Interests", "#interests"), ("Filter", "#filters"), ("Connect", "#connect-search")):
        page.locator("#sidebar").get_by_role("button", name=button_name).tap()
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.9)

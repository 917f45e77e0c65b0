import json
import struct

import pytest
from playwright.sync_api import expect

from kg_cache.starter import build_iri

# Returns the words of the table's suggestions and headings that span more than one line.
FIND_BROKEN_WORDS_JS = """() => [...document.querySelectorAll('.cases li, .cases > thead th')].flatMap(element => {
    const node = element.firstChild.firstChild ?? element.firstChild;
    return [...node.data.matchAll(/\\p{L}+/gu)].filter(word => {
        const range = document.createRange();
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        return range.getClientRects().length > 1;
    }).map(word => word[0]);
})"""


@pytest.fixture
def tab(visit, server):
    return visit(server.url + "cases")


def get_rows(tab):
    return tab.page.locator(".cases > tbody")


def get_suggestion_labels(row, column_index=0):
    return row.locator("ol").nth(column_index).locator("li").all_inner_texts()


def export_table(tab, format_label):
    tab.page.get_by_text("Export", exact=True).click()
    return tab.capture_download(lambda: tab.click_button(format_label, within=".menu[open]"))


def test_url_of_an_edited_table_shows_its_columns_to_another_visitor(tab, visit):
    expect(get_rows(tab)).to_have_count(3)
    assert get_suggestion_labels(get_rows(tab).nth(1), -1) == ["Harvard University", "Cambridge", "Good Will Hunting"]
    tab.click_button("Without negative feedback")
    tab.click_button("degree")

    reader = visit(tab.page.url)

    expected_headings = ["Topic Trail", "Without negative feedback", "degree", "The paper's picks"]
    assert reader.page.locator(".cases > thead th").all_inner_texts() == expected_headings
    row = get_rows(reader).last
    row.get_by_text("Attention").click()
    assert row.locator(".heat-map tbody th").all_inner_texts() == get_suggestion_labels(row)
    expect(row.locator(".heat-map thead")).to_contain_text("Robin Wright")
    assert b"Robin Wright" in reader.capture_download(row.get_by_role("button", name="Save as SVG").click)


def test_table_with_every_ranker_fits_1280_px_and_exports_as_png(tab):
    # All are clicked before the first response, which moves the edits to a new table.
    tab.page.locator(".toggle-chip[aria-pressed=false]").evaluate_all("chips => chips.forEach(chip => chip.click())")
    tab.wait_until_idle()

    assert tab.page.locator(".cases > thead th").count() == tab.page.locator(".toggle-chip").count() + 1 >= 7
    assert tab.page.evaluate(FIND_BROKEN_WORDS_JS) == []
    assert tab.page.locator("#case-table").evaluate("element => element.scrollWidth <= element.clientWidth + 1")
    png = export_table(tab, "PNG")
    assert (png[1:4], struct.unpack(">I", png[16:20])[0] > 2000) == (b"PNG", True)


def test_rows_from_a_session_and_a_large_file_are_exported_with_hits_in_bold(explorer):
    explorer.search_and_select("Forrest Gump")
    explorer.click_button("Make Tom Hanks the core")
    best_label = explorer.get_suggestion_labels()[0]
    explorer.click_button(best_label, within="#suggestions")
    explorer.click_menu_item("Case studies")
    explorer.page.get_by_text("Add rows").click()
    explorer.click_button("Forrest Gump → Tom Hanks")
    expect(get_rows(explorer).last.locator("li b")).to_have_text(best_label)
    first_topic = {
        "core": build_iri("Spirited Away"),
        "ignored": [f"urn:example:{index:0200}" for index in range(2000)],
    }
    topics = [first_topic, {"core": build_iri("Hayao Miyazaki"), "clicked": [build_iri("Studio Ghibli")]}]

    explorer.drop_file("log.jsonl", json.dumps({"topics": topics}))

    expect(get_rows(explorer)).to_have_count(5)
    assert f"**{best_label}**" in export_table(explorer, "Markdown").decode()
    explorer.click_button("Remove row 1")
    explorer.click_menu_item("My sessions")
    explorer.click_menu_item("Case studies")
    expect(get_rows(explorer)).to_have_count(4)
    explorer.page.get_by_text("Tables", exact=True).click()
    explorer.click_button("Delete this table")
    explorer.click_button("Delete for good")
    expect(get_rows(explorer)).to_have_count(3)


def test_row_is_built_by_search(tab):
    for query, button_name in (("Akira Kurosawa",) * 2, ("Rashomon", "As context"), ("Toshiro Mifune", "Mifune")):
        tab.page.fill("#case-search", query)
        tab.page.wait_for_selector(f"#case-results [data-query='{query}']")
        tab.click_button(button_name, within="#case-results")

    row = get_rows(tab).last
    assert row.locator(".case-request p").all_inner_texts() == [
        "Akira Kurosawa Rashomon · Toshiro Mifune",
        "Toshiro Mifune ?",
    ]
    assert len(get_suggestion_labels(row)) == 3


def test_replay_ends_with_the_rows_suggestions(tab):
    row = get_rows(tab).nth(1)
    expected_labels = get_suggestion_labels(row)

    row.get_by_role("button", name="Replay").click()
    tab.wait_until_idle()

    assert (tab.get_breadcrumbs(), tab.get_node_labels(".context")) == (["Julia Stiles"], [])
    tab.click_button("Next step")
    assert tab.get_node_labels(".context") == ["10 Things I Hate About You"]
    tab.click_button("Play")
    expect(tab.page.locator("#banner")).to_contain_text("step 3 of")
    tab.click_button("Pause")
    while tab.page.locator("#next-step").count():
        tab.click_button("Next step")
    assert tab.get_breadcrumbs()[-1] == "Matt Damon"
    assert tab.get_suggestion_labels()[:3] == [label.rpartition(": ")[2] for label in expected_labels]


def test_presentation_is_driven_by_keys_and_restored_by_its_url(tab):
    expected_labels = get_suggestion_labels(get_rows(tab).nth(1))
    tab.click_button("Present")

    for key in ("ArrowDown", *["ArrowRight"] * 5):
        tab.page.keyboard.press(key)
        tab.wait_until_idle()

    expect(tab.page.locator("#presentation h1")).to_contain_text("Moved on to Matt Damon")
    assert tab.page.locator(".slide-suggestions strong").all_inner_texts() == expected_labels
    tab.page.keyboard.press("n")
    tab.wait_until_idle()
    tab.reload()
    assert tab.page.url.endswith("/cases/paper/row/2/step/6/negatives/off")
    expect(tab.page.locator(".slide-csg li")).to_have_count(3)
    tab.page.keyboard.press("Escape")
    expect(get_rows(tab)).to_have_count(3)

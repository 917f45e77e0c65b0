"""The sidebar's panels, undo, and the display settings."""

import pytest
from playwright.sync_api import expect

from kg_cache.starter import build_iri
from tests.support.browser import CYTOSCAPE_JS, run_server


def select_filter(explorer, name, option_text):
    select = explorer.page.locator(f"#filters [name={name}]")
    select.select_option(select.locator("option", has_text=option_text).first.get_attribute("value"))
    explorer.wait_until_idle()


def test_paging_reaches_every_neighbour_of_a_hub_and_starts_each_page_at_its_top(explorer, starter):
    explorer.search_and_select("India")
    explorer.click_button("All neighbours")
    page, listed_entities = explorer.page, set()
    for group_index in range(page.locator(".group").count()):
        page.locator(".group-heading").nth(group_index).click()
        explorer.wait_until_idle()
        while True:
            listed_entities.update(page.locator(".row").evaluate_all("rows => rows.map(row => row.dataset.entity)"))
            expect(page.locator(".row").first).to_be_in_viewport()
            if not page.locator(".pager button:enabled", has_text="Next").count():
                break
            explorer.click_button("Next", within=".pager")
    graph = starter.get_full_graph()
    assert listed_entities == {graph.ids[node] for node in graph.neighbours[graph.get_node(build_iri("India"))]}
    assert len(listed_entities) > 100


def test_neighbour_with_two_relations_is_in_both_groups(explorer):
    explorer.drop_file(
        "roles.ttl", "<urn:Film> <urn:director> <urn:Ann>, <urn:Bob> ; <urn:writer> <urn:Ann>, <urn:Cy> ."
    )
    explorer.search_and_select("Film")
    explorer.click_button("All neighbours")
    for relation, expected in (("director", ["Ann", "Bob"]), ("writer", ["Ann", "Cy"])):
        explorer.click_button(relation, within="#neighbours")
        assert sorted(explorer.page.locator(".row strong").all_inner_texts()) == expected


def test_neighbour_search_reports_a_match_that_the_filter_hides(explorer):
    explorer.search_and_select("Forrest Gump")
    explorer.click_button("Filter")
    select_filter(explorer, "relation", "award")
    explorer.click_button("All neighbours")
    explorer.page.fill("#neighbour-search", "Zemeckis")
    expect(explorer.page.locator("#neighbours")).to_contain_text("The filter hides 1 matching neighbour")
    explorer.click_button("Clear the filter", within="#neighbours")
    expect(explorer.page.locator(".row strong")).to_have_text("Robert Zemeckis")


def test_connect_starts_from_an_entity_selected_in_another_topic(explorer):
    explorer.search_and_select("Forrest Gump")
    explorer.explore_neighbour("Robert Zemeckis")
    explorer.open_neighbour_topic("Tom Hanks")
    explorer.click_button("Session", within=".tabs")
    explorer.click_node("Robert Zemeckis")
    explorer.click_button("Connect", within=".panel-tabs")
    explorer.page.fill("#connect-search", "Sean Penn")
    explorer.page.keyboard.press("Enter")
    expect(explorer.page.locator("#paths .path strong").first).to_have_text("Robert Zemeckis")


@pytest.mark.parametrize(
    ("name", "choice", "relations"),
    [("relation", "award", {"award"}), ("type", "award", {"award"}), ("direction", "← Incoming", {"appears in"})],
)
def test_filter_applies_before_top_k_selection(explorer, name, choice, relations):
    explorer.search_and_select("Julia Stiles" if name == "direction" else "Forrest Gump")
    before = explorer.get_suggestion_labels()
    explorer.click_button("Filter")
    select_filter(explorer, name, choice)
    assert set(explorer.page.locator(".card .relation").all_inner_texts()) == relations
    assert explorer.get_suggestion_labels() != before
    explorer.click_button("Clear the filter")
    assert explorer.get_suggestion_labels() == before
    expect(explorer.page.locator(f"#filters [name={name}]")).to_have_value("")


def test_memory_panel_lists_and_forgets_feedback(explorer, read_topics):
    explorer.search_and_select("Forrest Gump")
    explorer.open_neighbour_topic("Tom Hanks")
    before = explorer.get_suggestion_labels()
    explorer.click_button(f"Dismiss {before[0]}")
    explorer.click_button("Memory")
    memory = explorer.page.locator("#memory")
    expect(memory).to_contain_text("2 topics CSG size, with 0.5 explored in each")
    expect(memory.locator(".entry.clicked")).to_have_text("Tom Hanks")
    expect(memory.locator(".entry.ignored")).to_have_count(len(read_topics(explorer)[0].ignored))
    expect(memory.locator(".entry.dismissed")).to_have_count(1)
    explorer.click_button(f"Forget {before[0]}")
    assert read_topics(explorer)[1].dismissed == ()
    explorer.click_button("Suggestions", within=".panel-tabs")
    assert explorer.get_suggestion_labels() == before


def test_smaller_memory_windows_deactivate_the_feedback_of_earlier_topics(explorer):
    explorer.search_and_select("Forrest Gump")
    explorer.open_neighbour_topic("Tom Hanks")
    explorer.click_button("Memory")
    expect(explorer.page.locator(".entry.inactive")).to_have_count(0)
    for noun in ("topics whose clicks count", "topics whose rejections count"):
        stepper = explorer.page.locator(".windows div", has_text=noun)
        while stepper.locator(".icon + span").inner_text() != "1":
            explorer.click_button(f"Fewer {noun}")
    expect(explorer.page.locator(".topic-feedback").last).to_contain_text("too long ago")
    expect(explorer.page.locator(".entry.ignored.inactive").first).to_be_visible()


def test_undo_and_redo_restore_the_lists(explorer, read_topics):
    explorer.search_and_select("Tom Hanks")
    expect(explorer.page.locator("#undo")).to_be_disabled()
    states = [(explorer.get_breadcrumbs(), explorer.get_suggestion_labels())]
    for button in ("Dismiss", "More suggestions", "More at a time", "the core"):
        explorer.click_button(button, within="#sidebar")
        states.append((explorer.get_breadcrumbs(), explorer.get_suggestion_labels()))
    for state in states[-2::-1]:
        explorer.click_button("Undo")
        assert (explorer.get_breadcrumbs(), explorer.get_suggestion_labels()) == state
    (topic,) = read_topics(explorer)
    assert topic.clicked == topic.ignored == topic.dismissed == ()
    for state in states[1:]:
        explorer.click_button("Redo")
        assert (explorer.get_breadcrumbs(), explorer.get_suggestion_labels()) == state


def test_followed_path_branch_and_jump_appear_in_the_csg(explorer):
    explorer.search_and_select("Sean Penn")
    explorer.click_button("Connect", within=".panel-tabs")
    explorer.page.fill("#connect-search", "Robert Zemeckis")
    explorer.page.keyboard.press("Enter")
    path = explorer.page.locator("#paths .path").first
    path.wait_for()
    steps = path.locator("strong").all_inner_texts()
    assert (steps[0], steps[-1]) == ("Sean Penn", "Robert Zemeckis")
    assert not {"United States", "Film director", "Actor"} & set(steps)
    explorer.click_button("Add to the session")
    assert explorer.get_breadcrumbs() == steps

    explorer.click_button("Sean Penn", within="#breadcrumbs")
    explorer.find_neighbour("Mystic River").locator(".icon-core").click()
    explorer.wait_until_idle()
    explorer.search_and_select("Spirited Away")
    explorer.click_button("CSG")
    assert {("Sean Penn", "appears in", "Mystic River"), ("Mystic River", "jumped to", "Spirited Away")} < set(
        explorer.get_edges()
    )


def test_dragged_node_keeps_its_position_after_reload(explorer):
    explorer.search_and_select("Tom Hanks")
    explorer.explore_neighbour("Forrest Gump")
    (before,) = explorer.get_nodes(".context")
    x, y = explorer.hover_node("Forrest Gump")
    explorer.page.mouse.down()
    explorer.page.mouse.move(x, y + 50, steps=4)
    explorer.page.mouse.up()
    explorer.wait_until_idle()
    explorer.reload()
    assert explorer.get_nodes(".context")[0]["position"]["y"] > before["position"]["y"] + 30


def test_fit_restores_the_zoom_level(explorer):
    explorer.search_and_select("Tom Hanks")
    fitted = explorer.page.evaluate(f"{CYTOSCAPE_JS}.zoom()")
    explorer.click_button("Zoom in")
    assert explorer.page.evaluate(f"{CYTOSCAPE_JS}.zoom()") > fitted
    explorer.click_button("Fit to the window")
    assert explorer.page.evaluate(f"{CYTOSCAPE_JS}.zoom()") == pytest.approx(fitted, rel=0.02)


def test_theme_persists_after_reload(explorer):
    explorer.click_menu_item("Dark theme")
    explorer.reload()
    expect(explorer.page.locator("html")).to_have_attribute("data-theme", "dark")


def test_language_select_changes_the_labels(visit, tmp_path):
    (tmp_path / "cities.ttl").write_text(
        """@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        <urn:m> rdfs:label "Munich"@en, "München"@de; <urn:in> <urn:b> .
        <urn:b> rdfs:label "Bavaria"@en, "Bayern"@de .""",
        encoding="utf-8",
    )
    with run_server(tmp_path, "--graph", tmp_path / "cities.ttl") as server:
        explorer = visit(server.url)
        explorer.search_and_select("Munich")
        explorer.page.click("#main-menu summary")
        explorer.page.select_option("#language", label="German")
        explorer.wait_until_idle()
        assert (explorer.get_breadcrumbs(), explorer.get_suggestion_labels()) == (["München"], ["Bayern"])

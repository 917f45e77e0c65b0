"""The intents panel and the explanation of a suggestion."""

from playwright.sync_api import expect

from explorer.storage.event_store import EventStore


def count_cast_cards(explorer):
    return explorer.page.locator(".card .relation", has_text="cast member").count()


def test_click_creates_an_intent_and_steering_it_down_changes_the_list(explorer, indexes):
    explorer.search_and_select("Forrest Gump")
    explorer.click_button("Interests")
    expect(explorer.page.locator("#interests")).to_contain_text("Explore a suggestion")
    explorer.explore_neighbour("Tom Hanks")
    expect(explorer.page.locator("#interests li", has_text="cast members")).to_be_visible()
    initial_count = count_cast_cards(explorer)

    explorer.click_button("Turn down cast members")
    explorer.click_button("Turn down cast members")
    explorer.reload()

    assert count_cast_cards(explorer) < initial_count
    events = EventStore(indexes).read_session(explorer.session_id).events
    assert [event.body.level for event in events if event.body.kind == "steer"] == [-1, -2]


def test_explanation_lists_attributions_and_draws_their_paths(explorer):
    explorer.search_and_select("Forrest Gump")
    explorer.explore_neighbour("Robert Zemeckis")
    explorer.open_neighbour_topic("Tom Hanks")
    explorer.load_more_until_suggested("Cast Away")
    explorer.click_button("Why Cast Away")

    raising_entities = explorer.page.locator(".explanation dd:has(.positive) > span").all_inner_texts()
    path_ends = [node["title"] for node in explorer.get_nodes(".path-end")]
    assert any(text.startswith(("Forrest Gump", "Robert Zemeckis")) for text in raising_entities)
    assert {"Forrest Gump", "Robert Zemeckis"} & set(path_ends)

    explorer.click_button("Why Cast Away")
    assert not explorer.get_nodes(".path-end")

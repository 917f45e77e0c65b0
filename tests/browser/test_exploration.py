"""Whole sessions, checked against the event log."""

from itertools import pairwise

from kg_cache.rdf.namespaces import WD
from kg_cache.starter import build_iri
from tests.support.browser import run_server


def get_titles(explorer, selector=".entity"):
    return sorted(node["title"] for node in explorer.get_nodes(selector))


def get_suggested_entities(explorer):
    return explorer.page.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.entity)")


def test_feedback_on_the_canvas_is_logged(explorer, read_topics):
    explorer.search_and_select("sean p", label="Sean Penn")
    displayed, acted_on = set(), []
    for button in ("left", "right", "left"):
        displayed.update(suggested := get_suggested_entities(explorer))
        acted_on.append(suggested[0])
        explorer.click_node(suggested[0], button=button)
    displayed.update(get_suggested_entities(explorer))
    explorer.click_button("Make it the core", within="#details")

    first_topic, second_topic = read_topics(explorer)
    assert (first_topic.clicked, first_topic.dismissed) == ((acted_on[0], acted_on[2]), (acted_on[1],))
    assert set(first_topic.ignored) == displayed - set(acted_on)
    assert (second_topic.core, second_topic.clicked, second_topic.ignored) == (acted_on[2], (), ())


def test_session_appears_in_every_graph_view(explorer, read_topics):
    cores = ["Sean Penn", "Robin Wright", "Forrest Gump", "Tom Hanks"]
    explorer.search_and_select("Sean Penn")
    explorer.open_neighbour_topic("Robin Wright")
    explorer.open_neighbour_topic("Forrest Gump")
    explorer.explore_neighbour("Robert Zemeckis")
    assert explorer.page.inner_text("#details .relations").startswith("Forrest Gump")
    assert explorer.page.inner_text("#details h2") == "Robert Zemeckis"
    explorer.open_neighbour_topic("Tom Hanks")

    assert explorer.get_breadcrumbs() == cores
    assert [topic.core for topic in read_topics(explorer)] == list(map(build_iri, cores))
    nodes_by_rank = sorted(explorer.get_nodes(".suggestion"), key=lambda node: node["rank"])
    assert [node["title"] for node in nodes_by_rank] == explorer.get_suggestion_labels()
    explorer.click_button("Session", within=".tabs")
    assert get_titles(explorer) == sorted([*cores, "Robert Zemeckis"])
    explorer.click_button("Chain", within=".tabs")
    assert [(source, target) for source, _, target in explorer.get_edges()] == list(pairwise(cores))
    explorer.click_node("Forrest Gump")
    assert get_titles(explorer, ".core") == ["Forrest Gump"]
    assert get_titles(explorer, ".context") == ["Robert Zemeckis", "Tom Hanks"]


def test_feedback_changes_later_suggestions_on_the_wikidata_extract(visit, read_topics, real_data, indexes):
    with run_server(indexes, "--graph", real_data / "wikidata.nt.gz") as server:
        explorer = visit(server.url)
        explorer.search_and_select("Forrest Gump")
        explorer.dismiss_neighbour("drama")
        explorer.explore_neighbour("Robert Zemeckis")
        explorer.load_more_until_suggested("Tom Hanks")
        explorer.click_node("Tom Hanks", click_count=2)
        assert explorer.get_breadcrumbs() == ["Forrest Gump", "Tom Hanks"]

        other_visitor = visit(server.url)
        other_visitor.search_and_select("Tom Hanks")
        labels, labels_without_feedback = explorer.get_suggestion_labels(), other_visitor.get_suggestion_labels()
        assert labels != labels_without_feedback
        assert {"Cast Away", "The Polar Express"} & set(labels)
    first_topic, _ = read_topics(explorer)
    assert (first_topic.clicked, first_topic.dismissed) == ((WD + "Q187364", WD + "Q2263"), (WD + "Q130232",))
    assert first_topic.ignored

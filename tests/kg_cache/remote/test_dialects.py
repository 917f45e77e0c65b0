"""DBpedia on Virtuoso, and the label settings of other endpoints."""

import pytest

from kg_cache import GraphError
from kg_cache.rdf.namespaces import DBR
from tests.support import engines, graphs
from tests.support.graph_queries import get_entity, get_links, get_neighbours_by_label

GUMP, HANKS = DBR + "Forrest_Gump", DBR + "Tom_Hanks"


def test_dbpedia_first_stage_takes_one_request_to_its_named_graph(dbpedia, dbpedia_proxy):
    with dbpedia_proxy.hold_responses("wikiPageLength> ?count"):
        graph = dbpedia.get_subgraph(HANKS, wait=False).graph
        assert len(dbpedia_proxy.request_intervals) == 1
    film = graph.get_entity(graph.get_node(GUMP))
    assert (film.label, film.description) == ("Forrest Gump", "1994 film")
    assert dbpedia_proxy.requests[0].parameters["default-graph-uri"] == "http://dbpedia.org"


def test_dbpedia_core_has_no_noise_or_repeated_values(dbpedia):
    assert get_links(dbpedia, GUMP) == {
        ("cast member", False, "Tom Hanks"),
        ("cast member", False, "Sally Field"),
        ("director", False, "Robert Zemeckis"),
        ("country", False, "United States"),
        ("music", False, "Alan Silvestri"),
        ("release date", False, "6 July 1994"),
    }


def test_dbpedia_entity_is_described_without_an_abstract(dbpedia):
    film = get_entity(dbpedia, GUMP)
    assert (film.description, film.types) == ("1994 film", ("movie",))
    assert film.image == "https://commons.wikimedia.org/wiki/Special:FilePath/Gump.jpg?width=330"


def test_wiki_links_count_neither_as_edges_nor_towards_a_hub(dbpedia):
    neighbours = get_neighbours_by_label(dbpedia, GUMP)
    assert (neighbours["Tom Hanks"].degree, neighbours["United States"].degree) == (4, graphs.HUB_MEMBER_COUNT + 3)
    assert get_neighbours_by_label(dbpedia, HANKS).keys() == {
        "Forrest Gump",
        "Cast Away",
        "Rita Wilson",
        "United States",
    }
    assert not dbpedia.get_coverage(HANKS).sample


def test_redirect_is_followed_and_a_loop_is_rejected(dbpedia):
    assert get_links(dbpedia, DBR + "Thomas_Hanks") == get_links(dbpedia, HANKS)
    with pytest.raises(GraphError, match="more than 3 redirects"):
        dbpedia.get_neighbourhood_graph(DBR + "Loop")


def test_label_property_takes_precedence_from_the_first_stage(get_proxy, open_source, monkeypatch):
    proxy = get_proxy(engines.run_oxigraph, graphs.write_edge_case_graph)
    monkeypatch.setenv("TOPICTRAIL_ENDPOINT_URL", proxy.url)
    monkeypatch.setenv("TOPICTRAIL_ENDPOINT_LABEL_PROPERTY", "http://example.org/born")
    source = open_source(proxy.url)
    for wait in (False, True):
        graph = source.get_subgraph("http://example.org/hub", wait=wait).graph
        assert graph.get_label(graph.get_node("http://example.org/ada")) == "1815"

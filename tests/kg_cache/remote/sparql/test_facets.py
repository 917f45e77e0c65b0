"""The rules for ontologies and thesauri give the same graph from an endpoint as from a file."""

import pytest

from kg_cache import open_graph
from tests.support import engines, graphs
from tests.support.graph_queries import get_edges, search_labels

EX = "http://example.org/"
ONTOLOGY = graphs.GRAPH_DIRECTORY / "ontology.ttl"


@pytest.fixture(params=[engines.run_oxigraph, engines.run_virtuoso])
def endpoint(request, get_proxy, open_source, monkeypatch):
    proxy = get_proxy(request.param, ONTOLOGY)
    if request.param is engines.run_virtuoso:
        monkeypatch.setenv("TOPICTRAIL_ENDPOINT_URL", proxy.url)
        monkeypatch.setenv("TOPICTRAIL_ENDPOINT_GRAPH", engines.DBPEDIA_GRAPH)
    return open_source(proxy.url)


def describe_core(source, core):
    graph = source.get_neighbourhood_graph(core)
    entity = graph.get_entity(graph.get_node(core))
    links = {(relation.label, relation.incoming, end.label) for relation, end in get_edges(graph, core)}
    return entity.label, entity.description, links


@pytest.mark.parametrize("name", ["Kettle", "Samovar", "Spout", "Tap", "Tin", "route", "s2", "s8", "c1", "c2", "assam"])
def test_core_has_the_same_links_as_in_the_file(endpoint, indexes, name):
    assert describe_core(endpoint, EX + name) == describe_core(open_graph(ONTOLOGY, indexes), EX + name)


@pytest.mark.parametrize(("query", "expected"), [("oolo", "oolong"), ("pouring", "spout"), ("kyakh", "Kyakhta")])
def test_search_matches_skos_xl_labels_synonyms_and_own_names(endpoint, query, expected):
    assert search_labels(endpoint, query) == [expected]

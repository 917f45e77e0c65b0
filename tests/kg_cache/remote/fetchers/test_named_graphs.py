import pytest

from kg_cache import GraphError, open_graph
from tests.support import engines
from tests.support.endpoint_proxy import run_endpoint_proxy
from tests.support.graph_queries import get_links, search_labels

NAMED_GRAPH = """<urn:stops> {
    <urn:alder> <http://www.w3.org/2000/01/rdf-schema#label> "Alder Quay"; <urn:ferry> <urn:birch> .
}"""


def run_store(directory, trig):
    (directory / "store.trig").write_text(trig)
    return run_endpoint_proxy(engines.run_oxigraph, directory / "store.trig", directory)


def test_empty_default_graph_is_an_error_that_names_the_setting(tmp_path):
    with run_store(tmp_path, NAMED_GRAPH) as proxy:
        source = open_graph(proxy.url, tmp_path)
        for call in (source.get_examples, lambda: source.search("Alder"), lambda: source.get_subgraph("urn:alder")):
            with pytest.raises(GraphError, match=r'graphs\.toml with its url and graph = "urn:stops"'):
                call()

        (tmp_path / "graphs.toml").write_text(f'[stops]\nurl = "{proxy.url}"\ngraph = "urn:stops"')
        assert get_links(open_graph(proxy.url, tmp_path), "urn:alder") == {("ferry", False, "birch")}


def test_search_without_matches_mentions_a_hidden_named_graph(tmp_path):
    with run_store(tmp_path, f"<urn:juice> <urn:has> <urn:pear> . {NAMED_GRAPH}") as proxy:
        source = open_graph(proxy.url)
        assert 'graph = "urn:stops"' in source.search_with_notice("Alder").notice
        assert source.search_with_notice("juice").notice == ""


def test_only_the_configured_named_graph_is_read(dbpedia_proxy, monkeypatch):
    monkeypatch.setenv("TOPICTRAIL_ENDPOINT_URL", dbpedia_proxy.url)
    for graph, expected in ((engines.DBPEDIA_GRAPH, ["Cast Away"]), ("urn:another", [])):
        monkeypatch.setenv("TOPICTRAIL_ENDPOINT_GRAPH", graph)
        assert search_labels(open_graph(dbpedia_proxy.url), "Cast Away") == expected

import json
import threading

import pytest

from kg_cache import open_graph
from kg_cache.rdf.namespaces import WD
from kg_cache.remote import neighbourhoods
from kg_cache.remote.fetchers import edges
from tests.support import engines
from tests.support.endpoint_proxy import run_endpoint_proxy
from tests.support.failures import make_fixed_failure
from tests.support.graph_queries import get_edges, get_links
from tests.support.wikidata_ids import (
    APOLLO,
    CAST_AWAY,
    FIRST_QUERY,
    FUTURE,
    GUMP,
    HANKS,
    RITA,
    RITA_LINKS,
    USA,
    ZEMECKIS,
)


def list_first_queries(proxy):
    return [query for query in proxy.queries if FIRST_QUERY in query]


@pytest.mark.parametrize("core", [GUMP, USA])
@pytest.mark.parametrize("is_generic", [False, True])
def test_first_stage_is_one_get_without_count_or_order(wikidata_proxy, open_source, core, is_generic):
    source = open_source(wikidata_proxy.url if is_generic else "wikidata")
    with wikidata_proxy.hold_responses("?count"):
        graph = source.get_subgraph(core, language="de-AT", wait=False).graph
        assert len(wikidata_proxy.request_intervals) == 1
    request = wikidata_proxy.requests[0]
    assert request.method == "GET" and "COUNT" not in request.query and "ORDER BY" not in request.query
    assert len(get_edges(graph, core)) >= 7


def test_first_stage_has_labels_descriptions_and_notability(wikidata, wikidata_proxy):
    with wikidata_proxy.hold_responses("?count"):
        graph = wikidata.get_subgraph(GUMP, language="de", wait=False).graph
    links = {(relation.label, end.label, end.description) for relation, end in get_edges(graph, GUMP, "de")}
    assert links > {("cast member", "Tom Hanks", "American actor"), ("Regisseur", "Robert Zemeckis", "")}
    assert graph.notability[graph.get_node(HANKS)] == 150


def test_hub_with_enough_outgoing_edges_leaves_out_arbitrary_incoming_ones(wikidata, monkeypatch):
    monkeypatch.setattr(neighbourhoods, "MIN_FIRST_STAGE_EDGES", 1)
    subgraph = wikidata.get_subgraph(USA, wait=False)
    assert {end.id for _, end in get_edges(subgraph.graph, USA)} == {USA}
    assert subgraph.coverage.at_least and subgraph.coverage.total >= edges.HUB_EDGE_COUNT - 1


def test_entity_with_more_incoming_triples_than_the_scan_limit_loses_no_edge(wikidata, monkeypatch):
    monkeypatch.setattr(edges, "MAX_SCANNED_TRIPLES", 1)
    assert wikidata.get_subgraph(HANKS, wait=False).coverage.sample
    films = {label for _, incoming, label in get_links(wikidata, HANKS) if incoming}
    assert films == {"Forrest Gump", "Cast Away", "Apollo 13"}
    assert not wikidata.get_coverage(HANKS).sample


def test_first_query_that_times_out_is_retried_without_labels(wikidata, wikidata_proxy):
    wikidata_proxy.inject_failure("qlever time estimate", query_text="?v0")
    assert get_links(wikidata, RITA) == RITA_LINKS


def test_prefetch_sends_only_first_queries_in_rank_order(wikidata, wikidata_proxy):
    entities = [FUTURE, "fact:0", RITA, APOLLO, CAST_AWAY, ZEMECKIS]
    wikidata.prefetch(entities)
    wikidata.wait_for_prefetch()
    assert [(f"<{FUTURE}>" in query, f"<{ZEMECKIS}>" in query) for query in wikidata_proxy.queries] == [
        (True, False),
        (False, True),
    ]
    wikidata.prefetch(entities)
    for entity in (FUTURE, RITA, ZEMECKIS):
        wikidata.get_subgraph(entity, wait=False)
    wikidata.wait_for_prefetch()
    assert len(list_first_queries(wikidata_proxy)) == 2
    assert get_links(wikidata, RITA) == RITA_LINKS


@pytest.mark.parametrize("urgent", [False, True])
def test_click_joins_the_prefetch_in_progress(wikidata, wikidata_proxy, urgent):
    has_arrived = threading.Event()
    wikidata_proxy.inject_failure(
        lambda response: has_arrived.set() or wikidata_proxy.wait_unless_closing(0.1) or response, times=1
    )
    wikidata.prefetch([RITA], urgent=urgent)
    assert has_arrived.wait(60)
    wikidata.get_subgraph(RITA, wait=False)
    assert len(list_first_queries(wikidata_proxy)) == 1


def test_failed_prefetch_does_not_affect_the_click(wikidata, wikidata_proxy):
    wikidata_proxy.inject_failure("v2 timeout", times=1)
    wikidata.prefetch([RITA])
    wikidata.wait_for_prefetch()
    assert get_links(wikidata, RITA) == RITA_LINKS


def test_neighbour_with_an_illegal_iri_is_listed_and_never_queried(tmp_path):
    path = tmp_path / "juice.nt"
    path.write_text(
        "<urn:juice> <urn:has> <http://example.org/100%_apple> .\n<urn:juice> <urn:has> <urn:pear> .\n"
        '<http://example.org/100%_apple> <http://www.w3.org/2000/01/rdf-schema#label> "apple" .\n'
    )
    with run_endpoint_proxy(engines.run_oxigraph, path, tmp_path) as proxy:
        assert get_links(open_graph(proxy.url), "urn:juice") == {("has", False, "apple"), ("has", False, "pear")}
    assert not any("apple" in query for query in proxy.queries)


def test_iri_with_query_syntax_stays_out_of_queries(wikidata, wikidata_proxy):
    terms = {"branch": ("literal", "0"), "p": ("uri", WD.replace("entity/", "prop/direct/a b"))}
    terms["n"] = ("uri", WD + "Q1> } bad {iri\ud800")

    def add_row(response):
        content = json.loads(response.body)
        content["results"]["bindings"].append({name: {"type": kind, "value": v} for name, (kind, v) in terms.items()})
        return make_fixed_failure(200, content)(response)

    wikidata_proxy.inject_failure(add_row, times=1)
    assert get_links(wikidata, RITA) == RITA_LINKS | {("a b", False, "Q1> } bad {iri\ufffd")}
    assert not any("bad" in query for query in wikidata_proxy.queries)

"""The first stage, its refinement, and what is served when the endpoint fails."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from kg_cache import ServiceError
from tests.support.graph_queries import get_edges, get_links, search_labels
from tests.support.wikidata_ids import FIRST_QUERY, GUMP, HANKS, REFINEMENT_QUERY, RITA, RITA_LINKS, ZEMECKIS


def list_labels(subgraph, core):
    return {neighbour.label for _, neighbour in get_edges(subgraph.graph, core)}


def test_first_stage_is_served_until_the_refinement_arrives(wikidata, wikidata_proxy):
    with wikidata_proxy.hold_responses(REFINEMENT_QUERY):
        first = wikidata.get_subgraph(GUMP, wait=False)
        assert not wikidata.wait_for_refinement(GUMP, timeout_seconds=0.05)
    assert wikidata.wait_for_refinement(GUMP, timeout_seconds=60)
    refined = wikidata.get_subgraph(GUMP, wait=False)
    assert (first.coverage.refining, refined.coverage.refining) == (True, False)
    assert list_labels(refined, GUMP) - list_labels(first, GUMP) == {"July 1994", "Gary Sinise", "Новогодний актёр"}
    assert refined.graph is wikidata.get_neighbourhood_graph(GUMP)


def test_refinement_takes_three_queries(wikidata, wikidata_proxy):
    wikidata.get_neighbourhood_graph(RITA)  # finds where the sitelink counts are
    wikidata_proxy.reset()
    wikidata.get_neighbourhood_graph(GUMP)
    assert [REFINEMENT_QUERY in query for query in wikidata_proxy.queries] == [False, True, True, True]


def test_another_process_sees_the_finished_refinement(wikidata, wikidata_proxy, open_source):
    other_process = open_source("wikidata")
    with wikidata_proxy.hold_responses(REFINEMENT_QUERY):
        wikidata.get_subgraph(GUMP, wait=False)
        assert other_process.get_subgraph(GUMP, wait=False).coverage.refining
    wikidata.wait_for_prefetch()
    assert not other_process.get_subgraph(GUMP, wait=False).coverage.refining


def test_click_on_a_neighbour_reuses_the_graph(wikidata):
    graph = wikidata.get_neighbourhood_graph(GUMP, [GUMP])
    assert wikidata.get_subgraph(GUMP, [GUMP, HANKS, "fact:0"], wait=False).graph is graph


def test_topic_left_before_its_refinement_stays_in_the_graph(wikidata, wikidata_proxy):
    with wikidata_proxy.hold_responses(REFINEMENT_QUERY):
        wikidata.get_subgraph(GUMP, wait=False)
        subgraph = wikidata.get_subgraph(RITA, [GUMP, ZEMECKIS], wait=False)
    assert list_labels(subgraph, GUMP) == {"Robert Zemeckis"}


def test_concurrent_callers_share_the_requests_for_one_core(wikidata, wikidata_proxy):
    wikidata_proxy.delay_seconds = 0.05
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(wikidata.get_neighbourhood_graph, [GUMP] * 4))) == 1
    assert len(set(wikidata_proxy.queries)) == len(wikidata_proxy.queries)


def test_failed_refinement_keeps_the_first_stage_and_reports_the_cause(wikidata, wikidata_proxy):
    wikidata_proxy.inject_failure("overloaded", query_text=REFINEMENT_QUERY)
    assert wikidata.wait_for_refinement(GUMP)
    subgraph = wikidata.get_subgraph(GUMP, wait=False)
    assert "Tom Hanks" in list_labels(subgraph, GUMP)
    assert not subgraph.coverage.refining and "unavailable" in subgraph.coverage.notice
    with pytest.raises(ServiceError, match="unavailable"):
        wikidata.get_neighbourhood_graph(GUMP)


def test_refinement_that_times_out_is_partial_and_not_repeated(wikidata, wikidata_proxy, open_source):
    wikidata_proxy.inject_failure("qlever out of memory", query_text="timePrecision")
    assert ("director", False, "Robert Zemeckis") in get_links(wikidata, GUMP)
    assert "Some details are missing" in open_source("wikidata").get_coverage(GUMP).notice
    assert sum("timePrecision" in query for query in wikidata_proxy.queries) == 1


def test_expired_entries_are_served_as_stale_during_an_outage(wikidata, wikidata_proxy, open_source, monkeypatch):
    assert (get_links(wikidata, RITA), search_labels(wikidata, "rita")) == (RITA_LINKS, ["Rita Wilson"])
    monkeypatch.setenv("TOPICTRAIL_CACHE_DAYS", "1e-12")
    wikidata_proxy.inject_failure("overloaded")
    source = open_source("wikidata")
    assert (get_links(source, RITA), search_labels(source, "rita")) == (RITA_LINKS, ["Rita Wilson"])
    assert source.get_coverage(RITA).stale and source.get_subgraph(RITA, wait=False).coverage.stale
    with pytest.raises(ServiceError, match="unavailable"):
        source.get_subgraph(HANKS, wait=False)

    wikidata_proxy.reset()
    assert not open_source("wikidata").get_coverage(RITA).stale
    assert FIRST_QUERY in wikidata_proxy.queries[0]

import pytest

from kg_cache.rdf.namespaces import DBR, WDT
from kg_cache.remote.fetchers import edges, hub_sampling
from tests.support import graphs
from tests.support.graph_queries import get_entity, get_links, get_neighbours_by_label
from tests.support.graphs import HUB_MEMBER_COUNT
from tests.support.wikidata_ids import GUMP, HUMAN, USA, list_citizen_numbers

USA_RELATIONS = {"country", "country of citizenship", "country of origin"}


@pytest.mark.parametrize("write_graph", [graphs.write_wikidata_graph, graphs.write_wikidata_dump_graph])
def test_sample_has_every_relation_and_the_most_notable_members(mock_service, open_source, write_graph):
    mock_service("wikidata", write_graph)
    source = open_source("wikidata")
    links = get_links(source, USA)
    assert {relation for relation, _, _ in links} == USA_RELATIONS
    assert sum(label.startswith("Town") for _, _, label in links) == 40
    assert set(list_citizen_numbers(label for _, _, label in links)) >= set(range(HUB_MEMBER_COUNT)[-200:])
    coverage = source.get_coverage(USA)
    assert (coverage.sample, coverage.at_least) == (True, False)
    assert coverage.total == get_entity(source, USA).degree == pytest.approx(HUB_MEMBER_COUNT + 43, abs=2)
    assert coverage.relation_sizes[WDT + "P27", True] == HUB_MEMBER_COUNT + 2


@pytest.mark.parametrize("write_graph", [graphs.write_wikidata_graph, graphs.write_wikidata_dump_graph])
def test_hub_beyond_every_scan_limit_still_gets_its_most_notable_members(
    mock_service, open_source, monkeypatch, write_graph
):
    monkeypatch.setattr(hub_sampling, "MAX_COUNTED_TRIPLES", 100)
    monkeypatch.setattr(hub_sampling, "MAX_SORTED_EDGES", 100)
    mock_service("wikidata", write_graph)
    source = open_source("wikidata")
    labels = get_neighbours_by_label(source, HUMAN).keys()
    assert "Tom Hanks" in labels and set(list_citizen_numbers(labels)) >= set(range(HUB_MEMBER_COUNT)[-280:])
    assert source.get_coverage(HUMAN).at_least


def test_relations_beyond_the_sorted_ones_are_represented(wikidata, monkeypatch):
    monkeypatch.setattr(hub_sampling, "SORTED_RELATION_COUNT", 1)
    monkeypatch.setattr(hub_sampling, "MAX_UNSORTED_EDGES", 5)
    assert {relation for relation, _, _ in get_links(wikidata, USA)} == USA_RELATIONS


def test_hub_opens_when_counting_and_sorting_time_out(wikidata, wikidata_proxy):
    wikidata_proxy.inject_failure("v2 timeout", query_text="AS ?count")
    wikidata_proxy.inject_failure("v2 timeout", query_text="ORDER BY")
    assert len(get_neighbours_by_label(wikidata, USA)) > 200
    coverage = wikidata.get_coverage(USA)
    assert (coverage.sample, coverage.at_least, "timed out" in coverage.notice) == (True, True, True)
    assert len(set(wikidata_proxy.queries)) == len(wikidata_proxy.queries)


def test_outgoing_hub_keeps_its_literal_facts(wikidata, monkeypatch):
    monkeypatch.setattr(edges, "MAX_OUTGOING_EDGES", 2)
    assert get_neighbours_by_label(wikidata, GUMP).keys() >= {"Tom Hanks", "Robert Zemeckis", "July 1994"}


@pytest.mark.parametrize(
    ("write_graph", "expected"),
    [
        (graphs.write_dbpedia_graph, range(HUB_MEMBER_COUNT)[-10:]),
        (graphs.write_dbpedia_graph_with_page_lengths, range(200)),
    ],
)
def test_dbpedia_hub_is_sampled_by_page_length_or_else_by_degree(mock_service, open_source, write_graph, expected):
    mock_service("dbpedia", write_graph)
    source = open_source("dbpedia")
    links = get_links(source, DBR + "United_States")
    assert {relation for relation, _, _ in links} == {"birth place", "country", "residence"}
    assert set(list_citizen_numbers(label for _, _, label in links)) >= set(expected)
    coverage = source.get_coverage(DBR + "United_States")
    assert (coverage.total, coverage.sample) == (HUB_MEMBER_COUNT + 3, True)

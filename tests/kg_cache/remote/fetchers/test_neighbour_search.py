import pytest

from kg_cache.rdf.namespaces import DBR, WDT
from kg_cache.remote.fetchers import neighbour_search
from tests.support.graph_queries import get_edges, get_neighbours_by_label
from tests.support.graphs import HUB_MEMBER_COUNT
from tests.support.wikidata_ids import GUMP, USA, get_citizen, list_citizen_numbers


def list_labels(result):
    return [match.entity.label for match in result.matches]


def test_ordinary_core_is_searched_without_a_request(wikidata, wikidata_proxy):
    wikidata.get_neighbourhood_graph(GUMP)
    wikidata_proxy.reset()
    assert list_labels(wikidata.search_neighbours(GUMP, "sal")) == ["Sally Field"]
    assert wikidata_proxy.requests == []


@pytest.mark.parametrize("method", ["api", "sparql", "generic"])
def test_neighbour_outside_the_sample_is_found_by_name_and_then_linked(wikidata_proxy, open_source, method):
    source = open_source(wikidata_proxy.url if method == "generic" else "wikidata")
    if method == "sparql":
        wikidata_proxy.inject_failure("api error", path="/w/api.php")
    assert "Citizen 777" not in get_neighbours_by_label(source, USA)
    result = source.search_neighbours(USA, "citizen 777")
    (match,) = result.matches
    assert (match.entity.id, match.relation.label, result.notice) == (get_citizen(777), "country of citizenship", "")
    graph = source.get_neighbourhood_graph(USA, [match.entity.id])
    assert match.entity.id in {end.id for _, end in get_edges(graph, USA)}


def test_search_excludes_entities_that_are_not_linked_as_requested(wikidata):
    assert list_labels(wikidata.search_neighbours(USA, "Sally Field")) == []
    assert list_labels(wikidata.search_neighbours(USA, "citizen 777", relation=WDT + "P17")) == []
    assert list_labels(wikidata.search_neighbours(USA, "citizen 777", incoming=False)) == []


def test_relation_is_listed_beyond_the_sample_by_notability(wikidata):
    result = wikidata.search_neighbours(USA, relation=WDT + "P27", incoming=True, limit=401)
    assert list_labels(result)[0] == "Tom Hanks" and result.has_more
    assert set(list_citizen_numbers(list_labels(result))) == set(range(HUB_MEMBER_COUNT)[-400:])


def test_large_hub_without_the_api_matches_exact_names_and_says_so(wikidata, wikidata_proxy, monkeypatch):
    monkeypatch.setattr(neighbour_search, "MAX_SCANNED_WIKIDATA_NEIGHBOURS", 100)
    wikidata_proxy.inject_failure("api error", path="/w/api.php")
    result = wikidata.search_neighbours(USA, "Citizen 77")
    assert list_labels(result) == ["Citizen 77"] and "Only exact names" in result.notice


@pytest.mark.parametrize("is_lookup_up", [True, False])
def test_dbpedia_neighbour_is_found_by_name(dbpedia, dbpedia_proxy, is_lookup_up):
    if not is_lookup_up:
        dbpedia_proxy.inject_failure("overloaded", path="/api/search")
    assert list_labels(dbpedia.search_neighbours(DBR + "United_States", "999 citizen")) == ["Citizen 999"]
    assert list_labels(dbpedia.search_neighbours(DBR + "United_States", '") } # \ud800')) == []

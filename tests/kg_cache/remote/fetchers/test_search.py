import pytest

from kg_cache import open_graph
from kg_cache.remote.sparql import name_patterns
from tests.support.graph_queries import search_labels
from tests.support.wikidata_ids import GUMP


@pytest.mark.parametrize("is_api_up", [True, False])
@pytest.mark.parametrize(
    "query",
    [
        "forrest gump",
        "q134773",
        GUMP,
        "https://www.wikidata.org/wiki/Q134773#P57",
        "https://en.m.wikipedia.org/wiki/Forrest_Gump#Plot",
        "https://dbpedia.org/page/Forrest_Gump",
    ],
)
def test_wikidata_search_accepts_names_ids_and_urls(wikidata, wikidata_proxy, query, is_api_up):
    if not is_api_up:
        wikidata_proxy.inject_failure("api error", path="/w/api.php")
    assert [(entity.id, entity.description) for entity in wikidata.search(query)] == [(GUMP, "1994 film")]


def test_prefix_search_is_one_request_and_is_cached(wikidata, wikidata_proxy):
    assert search_labels(wikidata, "forr") == search_labels(open_graph("wikidata"), "forr") == ["Forrest Gump"]
    assert [request.path for request in wikidata_proxy.requests] == ["/w/api.php"]


def test_degraded_search_has_a_notice_and_is_not_cached(wikidata, wikidata_proxy, caplog):
    wikidata_proxy.inject_failure("api error", path="/w/api.php")
    assert wikidata.search("Town 1")[0].label == "Town 1"
    assert "Only exact names are matched: the search API returned the error maxlag" in caplog.text
    wikidata_proxy.clear_failures()
    result = wikidata.search_with_notice("Town 1")
    assert (len(result.entities), result.notice) == (8, "")


def test_language_that_the_api_rejects_falls_back_to_its_base(wikidata, wikidata_proxy):
    assert [entity.label for entity in wikidata.search("sally f", "de-LU")] == ["Sally Feld"]
    wikidata.search("forr", "de-LU")
    assert [request.parameters["language"] for request in wikidata_proxy.requests] == ["de-lu", "de", "de"]


def test_name_with_a_typing_error_is_found_by_fuzzy_search(wikidata, wikidata_proxy):
    assert search_labels(wikidata, "Zemekcis") == ["Robert Zemeckis"]
    assert wikidata_proxy.requests[1].parameters["srsearch"] == "zemekcis~"


def test_store_with_more_labels_than_the_scan_limit_has_a_notice(wikidata_proxy, monkeypatch):
    monkeypatch.setattr(name_patterns, "MAX_SCANNED_LABELS", 10)
    result = open_graph(wikidata_proxy.url).search_with_notice("Town 39")
    assert [entity.label for entity in result.entities] == ["Town 39"] and "Partial names" in result.notice


def test_label_scan_that_times_out_leaves_exact_matches_and_a_notice(wikidata_proxy):
    wikidata_proxy.inject_failure("v1 timeout", query_text="REGEX(LCASE")
    result = open_graph(wikidata_proxy.url).search_with_notice("Town 1")
    assert [entity.label for entity in result.entities] == ["Town 1"] and "timed out" in result.notice


@pytest.mark.parametrize("is_lookup_up", [True, False])
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("tom hank", "Tom Hanks"),
        ("AC/DC", "AC/DC"),
        ("Q134773", "Forrest Gump"),
        ("https://dbpedia.org/page/Thomas_Hanks", "Tom Hanks"),
        ("https://en.wikipedia.org/wiki/Paul_Erd%C5%91s", "Paul Erdős"),
        ("http://dbpedia.org/resource/AC/DC", "AC/DC"),
    ],
)
def test_dbpedia_search_accepts_names_ids_and_urls(dbpedia, dbpedia_proxy, query, expected, is_lookup_up):
    if not is_lookup_up:
        dbpedia_proxy.inject_failure("overloaded", path="/api/search")
    assert search_labels(dbpedia, query) == [expected]


@pytest.mark.parametrize("query", ["zz", "zz 'or' \"x\" AND", "a", "ж*"])
def test_virtuoso_text_index_accepts_any_text(dbpedia, dbpedia_proxy, query):
    dbpedia_proxy.inject_failure("overloaded", path="/api/search")
    assert search_labels(dbpedia, query) == []

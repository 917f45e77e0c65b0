import json

import pytest

from kg_cache import WikipediaSignals, open_graph
from kg_cache.rdf.namespaces import DBR
from kg_cache.remote.fetchers.wikipedia import parse_lead_titles
from tests.support.failures import make_fixed_failure
from tests.support.wikidata_ids import CAST_AWAY, GUMP, HANKS, RITA, ZEMECKIS


def list_wikipedia_requests(proxy):
    return [request for request in proxy.requests if request.path.startswith("/wikipedia")]


def test_wikidata_signals_keep_their_order_and_follow_redirects(wikidata):
    assert wikidata.get_subgraph(GUMP).signals == WikipediaSignals((ZEMECKIS, HANKS), (CAST_AWAY, HANKS))
    assert wikidata.get_subgraph(RITA).signals == WikipediaSignals()


def test_dbpedia_signals_are_lead_links_and_mutual_wiki_links(dbpedia):
    expected = WikipediaSignals((DBR + "Robert_Zemeckis", DBR + "Tom_Hanks"), (DBR + "Tom_Hanks",))
    assert dbpedia.get_subgraph(DBR + "Forrest_Gump").signals == expected


@pytest.mark.parametrize("failure", ["overloaded", "api error", make_fixed_failure(200, {"parse": 1, "query": []})])
def test_wikipedia_failure_leaves_the_graph_complete(wikidata, wikidata_proxy, failure):
    wikidata_proxy.inject_failure(failure, path="/wikipedia")
    subgraph = wikidata.get_subgraph(GUMP)
    assert (subgraph.signals, subgraph.coverage.total, subgraph.coverage.notice) == (WikipediaSignals(), 9, "")
    assert wikidata.get_article_summary(GUMP) is None


@pytest.mark.parametrize(("name", "entity"), [("wikidata", HANKS), ("dbpedia", DBR + "Thomas_Hanks")])
def test_summary_has_text_link_and_credit_and_is_cached(request, name, entity):
    source, proxy = request.getfixturevalue(name), request.getfixturevalue(f"{name}_proxy")
    assert source.get_article_summary(entity, "de", wait=False) is None
    summary = source.get_article_summary(entity, "de")
    assert (summary.text, summary.url) == ("Tom Hanks is an American actor.", "https://en.wikipedia.org/wiki/Tom_Hanks")
    assert "CC BY-SA" in summary.credit
    assert open_graph(name).get_article_summary(entity, "de", wait=False) == summary
    assert [request.path for request in list_wikipedia_requests(proxy)] == ["/wikipedia/en/api.php"]


def test_wikipedia_is_not_requested_without_its_url(wikidata_proxy, open_source, monkeypatch):
    monkeypatch.delenv("TOPICTRAIL_WIKIDATA_WIKIPEDIA_URL")
    source = open_source("wikidata")
    assert (source.get_subgraph(GUMP).signals, source.get_article_summary(GUMP)) == (WikipediaSignals(), None)
    assert list_wikipedia_requests(wikidata_proxy) == []


def test_recorded_lead_section_gives_its_links_in_reading_order(real_data):
    lead = json.loads((real_data / "replies/signals/wikipedia-lead-douglas-adams.json").read_text("utf-8"))
    titles = parse_lead_titles(lead["sections"][0]["text"])
    assert titles.index("The Hitchhiker's Guide to the Galaxy") < titles.index("Doctor Who")
    assert "Highgate Cemetery" not in titles  # linked only from the infobox

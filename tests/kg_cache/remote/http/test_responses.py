"""No failure may pass for a result."""

import pytest

from kg_cache import ServiceError, open_graph
from kg_cache.rdf.namespaces import DBR, WD, XSD
from kg_cache.rdf.terms import RdfLiteral
from kg_cache.remote.http.responses import parse_json, parse_rows
from kg_cache.remote.http.transport import HttpResponse
from tests.support.failures import FAILURES, make_fixed_failure
from tests.support.graph_queries import get_links
from tests.support.wikidata_ids import HANKS, RITA, RITA_LINKS

EXPECTED_MESSAGES = {
    **dict.fromkeys((name for name in FAILURES if "time" in name or "partial" in name), "timed out"),
    **dict.fromkeys(("v1 syntax error", "v2 bad query", "qlever bad query"), "rejected the query"),
    **dict.fromkeys(("trickles", "hangs"), "did not respond within 0.3 seconds"),
    "closes early": "closed the connection",
    "resets": "cannot be reached",
    "qlever error while streaming": "timed out",
    "qlever out of memory": "out of memory",
    "virtuoso row cap": "truncated a result",
    "v2 unlisted client": "refused",
    "bad gateway": "unavailable",
    "overloaded": "unavailable",
    "not found": "not found",
    "html page": "an HTML page",
    "api error": "not a SPARQL result",
}


@pytest.mark.parametrize("failure", EXPECTED_MESSAGES)
def test_failure_names_its_cause_and_is_not_cached(wikidata_proxy, open_source, monkeypatch, failure):
    with monkeypatch.context() as patch:
        if "within" in EXPECTED_MESSAGES[failure]:
            patch.setenv("TOPICTRAIL_WIKIDATA_DEADLINE_SECONDS", "0.3")
        wikidata_proxy.inject_failure(failure)
        with pytest.raises(ServiceError, match=f"^Wikidata .*{EXPECTED_MESSAGES[failure]}"):
            open_source("wikidata").get_neighbourhood_graph(RITA)
    wikidata_proxy.clear_failures()
    assert get_links(open_source("wikidata"), RITA) == RITA_LINKS


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b"\xef\xbb\xbf# stops\n@prefix : <urn:> .\n:a :b :c .", "an RDF file: .*download"),
        (b"<urn:a> <urn:b> <urn:c> .", "an RDF file"),
        (b'<?xml version="1.0"?>\n<rdf:RDF></rdf:RDF>', "an RDF file"),
        (b'{"@context": {}, "@graph": []}', "an RDF file"),
        (b"\n<!DOCTYPE html>\n<title>Query editor</title>", "an HTML page: .*not a SPARQL endpoint"),
        (b'<?xml version="1.0"?>\n<sparql xmlns="http://www.w3.org/2005/sparql-results#">', "SPARQL results in XML"),
        (b'{"head": {"vars": [', "incomplete or invalid JSON"),
    ],
)
def test_url_that_serves_a_document_is_identified(wikidata_proxy, body, expected):
    wikidata_proxy.inject_failure(make_fixed_failure(200, body))
    with pytest.raises(ServiceError, match=expected):
        open_graph(wikidata_proxy.url).search("Coast")


def test_virtuoso_row_limit_is_detected(dbpedia):
    with pytest.raises(ServiceError, match="10,000 rows"):
        dbpedia.client.select(f"SELECT * {{ ?a ?p <{DBR}United_States> . ?b ?p <{DBR}United_States> }}")


def test_qlever_integers_and_raw_control_characters_are_parsed(wikidata, wikidata_proxy):
    def imitate_qlever(response):
        body = response.body.replace(b"#integer", b"#int").replace(b"Tom Hanks", b"Tom\tHanks")
        return make_fixed_failure(200, b'{"meta": {},' + body.lstrip()[1:])(response)

    wikidata_proxy.inject_failure(imitate_qlever)
    graph = wikidata.get_neighbourhood_graph(RITA)
    assert (graph.get_label(graph.get_node(HANKS)), graph.notability[graph.get_node(HANKS)]) == ("Tom\tHanks", 150)


def test_recorded_results_are_parsed(real_data):
    def read_rows(path):
        response = HttpResponse(200, {}, path.read_text("utf-8"))
        return parse_rows(parse_json(response, ""), response, "")

    for name in ("literal", "typed-literal"):
        (row,) = read_rows(real_data / "replies" / f"dbpedia-sparql-{name}.json")
        assert (row["date"], row["timezone"]) == (RdfLiteral("1921-02-01", "", XSD + "date"), RdfLiteral("+06:00"))
    with_labels, with_optional_values, with_statements = map(read_rows, sorted(real_data.glob("replies/wdqs-*")))
    assert with_labels[0]["itemLabel"] == RdfLiteral("Daniel Rojo", "en")
    assert with_optional_values[0]["label"] == RdfLiteral("Tarzan", "fr")
    assert with_statements[0]["statement"].startswith(WD + "statement/")

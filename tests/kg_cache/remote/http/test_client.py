import base64

import pytest

from kg_cache import ServiceError, open_graph
from tests.support import engines, graphs
from tests.support.failures import make_fixed_failure
from tests.support.graph_queries import get_links
from tests.support.wikidata_ids import RITA, RITA_LINKS

ADA = "http://example.org/ada"
QUERY = "SELECT ?s { ?s ?p ?o } LIMIT 1"
BASIC_HEADER = "Basic " + base64.b64encode(b"ada:s3cr@t").decode()


@pytest.fixture
def endpoint(get_proxy):
    return get_proxy(engines.run_oxigraph, graphs.write_edge_case_graph)


def test_sequential_queries_share_one_connection(wikidata, wikidata_proxy):
    wikidata.get_neighbourhood_graph(RITA)
    assert len(wikidata_proxy.requests) > 3
    assert len({request.client_port for request in wikidata_proxy.requests}) == 1


def test_connection_reset_is_retried_once(wikidata, wikidata_proxy):
    wikidata_proxy.inject_failure("resets", times=1)
    assert get_links(wikidata, RITA) == RITA_LINKS


@pytest.mark.parametrize(("engine", "expected"), [("blazegraph", "20"), ("qlever", "20s"), ("virtuoso", "20000")])
def test_timeout_is_sent_in_the_syntax_of_the_engine(wikidata_proxy, monkeypatch, engine, expected):
    monkeypatch.setenv("TOPICTRAIL_WIKIDATA_ENGINE", engine)
    open_graph("wikidata").client.select(QUERY)
    assert wikidata_proxy.requests[0].parameters["timeout"] == expected


def test_unknown_engine_is_identified_from_its_first_response(dbpedia, dbpedia_proxy):
    for _ in range(2):
        dbpedia.client.select(QUERY)
    assert [request.parameters.get("timeout") for request in dbpedia_proxy.requests] == [None, "20000"]
    assert dbpedia_proxy.requests[0].headers["X-BIGDATA-MAX-QUERY-MILLIS"] == "20000"


@pytest.mark.parametrize(
    ("failure", "expected"),
    [
        ("v1 throttled", "in (8.|90) seconds"),
        ("v1 too many connections", "in (5.|60) seconds"),
        ("overloaded with retry-after", "overloaded"),
        ("v1 banned", "banned"),
    ],
)
def test_retry_after_applies_to_every_process(wikidata_proxy, failure, expected):
    wikidata_proxy.inject_failure(failure, times=1)
    for _ in range(2):
        with pytest.raises(ServiceError, match=expected):
            open_graph("wikidata").get_neighbourhood_graph(RITA)
    assert len(wikidata_proxy.requests) == 1


@pytest.mark.parametrize(
    "failure",
    ["v2 unlisted client", "v2 bad query", "resets", "bad gateway", "overloaded", "overloaded with retry-after"],
)
def test_fallback_url_takes_over_while_the_first_is_unavailable(wikidata_proxy, monkeypatch, failure):
    monkeypatch.setenv("TOPICTRAIL_WIKIDATA_FALLBACK_URL", wikidata_proxy.origin + "/v1/sparql")
    wikidata_proxy.inject_failure(failure, path="/sparql")
    assert open_graph("wikidata").client.select(QUERY)
    wikidata_proxy.reset()
    assert open_graph("wikidata").client.select(QUERY)
    assert [request.path for request in wikidata_proxy.requests] == ["/v1/sparql"]


def test_short_retry_after_is_awaited_without_using_the_fallback(wikidata_proxy, monkeypatch):
    monkeypatch.setenv("TOPICTRAIL_WIKIDATA_FALLBACK_URL", wikidata_proxy.origin + "/v1/sparql")
    wikidata_proxy.inject_failure("v1 briefly throttled", times=1)
    assert open_graph("wikidata").client.select(QUERY)
    assert [request.path for request in wikidata_proxy.requests] == ["/sparql"] * 2


@pytest.mark.parametrize(
    ("settings", "header"), [('user = "ada"\npassword = "s3cr@t"', BASIC_HEADER), ('token = "s3cr@t"', "Bearer s3cr@t")]
)
def test_credentials_go_only_to_their_endpoint(endpoint, tmp_path, settings, header):
    endpoint.authorization = header
    (tmp_path / "graphs.toml").write_text(f'[mine]\nurl = "{endpoint.url}"\ntitle = "Mine"\n{settings}')
    source = open_graph(endpoint.url, tmp_path)
    assert source.title == "Mine"
    assert ("near", False, "Hub") in get_links(source, ADA)
    with pytest.raises(ServiceError, match="requires valid credentials"):
        open_graph(endpoint.origin + "/other/sparql", tmp_path).get_neighbourhood_graph(ADA)


@pytest.mark.parametrize("failure", [make_fixed_failure(500, b"echo: s3cr"), "resets"])
def test_secrets_in_a_url_are_sent_but_never_shown_or_stored(endpoint, tmp_path, failure):
    endpoint.authorization = BASIC_HEADER
    source = open_graph(endpoint.url.replace("//", "//ada:s3cr%40t@") + "?key=s3cr", tmp_path)
    source.get_neighbourhood_graph(ADA)
    assert {request.parameters["key"] for request in endpoint.requests} == {"s3cr"}
    endpoint.inject_failure(failure)
    with pytest.raises(ServiceError) as error:
        source.search("hub")
    assert "s3cr" not in f"{source!r} {source.key} {source.summary} {error.value} {source.connection.config!r}"
    assert not any(b"s3cr" in path.read_bytes() for path in tmp_path.glob("*.sqlite"))


def test_redirect_to_another_host_keeps_the_query_and_drops_the_credentials(endpoint, wikidata_proxy):
    endpoint.inject_failure(make_fixed_failure(301, b"", Location=wikidata_proxy.url))
    source = open_graph(endpoint.url.replace("//", "//ada:pw@"))
    assert ("spouse", True, "Tom Hanks") in get_links(source, RITA)
    assert {request.method for request in wikidata_proxy.requests} == {"GET", "POST"}
    assert all("Authorization" in request.headers for request in endpoint.requests)
    assert not any("Authorization" in request.headers for request in wikidata_proxy.requests)

"""Every query that the product sends keeps to the shapes that Blazegraph and QLever evaluate without a scan."""

import re

import pytest

from kg_cache.rdf.namespaces import WDT
from kg_cache.remote.diagnostics import run_checks
from kg_cache.remote.fetchers import hub_sampling
from tests.support import graphs
from tests.support.query_shapes import find_shape_violations, shorten_query
from tests.support.wikidata_ids import FUTURE, GUMP, HANKS, RITA, USA


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("{ SELECT ?n { <urn:a> ?p ?n } LIMIT 9 } ?n <urn:label> ?l", "share a group"),
        ("VALUES ?n { <urn:a> } { ?n ?p ?x } UNION { ?x ?p ?n }", "VALUES is not in the group"),
        ("{ SELECT ?p (SAMPLE(?x) AS ?n) { VALUES ?p { <urn:p> } ?x ?p <urn:hub> } GROUP BY ?p }", "nothing restricts"),
        ("<urn:a> ?p ?n OPTIONAL { ?other <urn:label> ?l }", "nothing restricts"),
        ("<urn:a> ?p ?n OPTIONAL { ?page <urn:about> ?n . ?page <urn:count> ?c }", "several triple patterns"),
        ('<urn:a> ?p ?n OPTIONAL { ?n <urn:label> ?l FILTER(LANG(?l) IN ("en", "mul")) }', "a filter other than"),
    ],
)
def test_guard_rejects_shapes_that_scan(body, expected):
    assert any(expected in violation for violation in find_shape_violations(f"SELECT * {{ {body} }}"))


@pytest.mark.parametrize(
    ("is_generic", "write_graph"),
    [
        (False, graphs.write_wikidata_graph),
        (False, graphs.write_wikidata_dump_graph),
        (True, graphs.write_wikidata_graph),
    ],
)
def test_no_query_has_a_scanning_shape(mock_service, open_source, monkeypatch, is_generic, write_graph):
    monkeypatch.setattr(hub_sampling, "MAX_COUNTED_TRIPLES", 1000)
    monkeypatch.setattr(hub_sampling, "MAX_UNSORTED_EDGES", 5)
    proxy = mock_service("wikidata", write_graph)
    proxy.inject_failure("api error", path="/w/api.php")
    source = open_source(proxy.url if is_generic else "wikidata")
    source.prefetch([RITA, HANKS])
    source.get_subgraph(GUMP, [FUTURE], "de-AT")
    source.get_subgraph(USA, [RITA])
    source.search_neighbours(USA, "citizen 7")
    source.search_neighbours(USA, relation=WDT + "P27")
    source.get_article_summary(HANKS)
    source.queries.get_link_graph([GUMP, USA], "en", with_bridges=True)
    source.queries.get_sibling_graph([GUMP, FUTURE], "en")
    source.queries.get_relation_graph([HANKS], WDT + "P161", True, "en")
    source.queries.get_unsampled_graph(USA, "en")
    source.queries.get_overview("en")
    for text in ("no such name", "https://en.wikipedia.org/wiki/Forrest_Gump"):
        source.search(text)
    list(run_checks(source))
    source.wait_for_prefetch()

    queries = set(map(shorten_query, proxy.queries))
    assert len(queries) > 15
    assert {
        query: violations for query in queries if (violations := find_shape_violations(query, not is_generic))
    } == {}
    assert not any(re.search("SERVICE|hint:|NOT EXISTS|COUNT.DISTINCT", query) for query in queries)

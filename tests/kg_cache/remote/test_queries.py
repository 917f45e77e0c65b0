import pytest

from kg_cache import open_graph
from tests.support import engines
from tests.support.houses import HOUSES_FILE, build_iri
from tests.support.query_shapes import find_shape_violations

ADA, BEN, GIL = map(build_iri, ("ada", "ben", "gil"))


@pytest.fixture(params=[engines.run_oxigraph, engines.run_virtuoso])
def proxy(request, get_proxy):
    return get_proxy(request.param, HOUSES_FILE)


def test_each_question_takes_three_requests_of_safe_shapes(proxy, open_source):
    source = open_source(proxy.url)
    source.get_subgraph(build_iri("war"))  # a session has probed the endpoint by then
    for ask in (
        lambda: source.queries.get_link_graph([ADA, BEN], "en", with_bridges=True),
        lambda: source.queries.get_sibling_graph([GIL], "en"),
        lambda: source.queries.get_fact_graph([build_iri("hal"), build_iri("choir")], "en"),
        lambda: source.queries.get_relation_graph([build_iri("eve")], build_iri("child"), True, "en"),
        lambda: source.queries.get_overview("en"),
    ):
        proxy.reset()
        ask()
        queries = [request.query for request in proxy.requests]
        assert 1 <= len(queries) <= 3
        assert [violation for query in queries for violation in find_shape_violations(query, False)] == []
        ask()
        assert len(proxy.requests) == len(queries)


def test_overview_agrees_with_that_of_the_file(proxy, open_source, indexes):
    remote = open_source(proxy.url).queries.get_overview("en")
    local = open_graph(HOUSES_FILE, indexes).queries.get_overview("en")
    assert (local.classes[0].label, local.classes[0].count) == ("Person", 8)
    for name in ("classes", "predicates"):
        local_counts, remote_counts = ({term.iri: term.count for term in getattr(o, name)} for o in (local, remote))
        assert local_counts.items() <= remote_counts.items()
    assert set(local.class_links) <= set(remote.class_links)
    assert len({entity.types for entity in local.list_start_entities()}) == len(local.classes)

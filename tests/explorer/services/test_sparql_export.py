"""Each query runs on a real engine, and must return what the page showed."""

import csv

import pytest

from explorer.services.comparison import compare_entities, connect_entities
from explorer.services.sparql_export import (
    build_comparison_query,
    build_neighbourhood_query,
    build_path_query,
    export_neighbours,
)
from kg_cache import open_graph
from kg_cache.rdf.namespaces import WD
from tests.support import engines, graphs
from tests.support.houses import HOUSES_FILE, build_iri
from tests.support.sessions import Tab, create_service


@pytest.fixture(params=[engines.run_oxigraph, engines.run_virtuoso])
def select_rows(request, get_proxy, tmp_path):
    return open_graph(get_proxy(request.param, HOUSES_FILE).url, tmp_path).client.select


def list_shown_edges(result):
    graph, links = result.graph, result.neighbourhood.links
    nodes = result.neighbourhood.nodes[links.get_row_indices()].tolist()
    return {
        (graph.ids[relation_id // 2], graph.get_literal(node).value if graph.is_literal[node] else graph.ids[node])
        for relation_id, node in zip(links.values.tolist(), nodes, strict=True)
    }


def test_queries_return_what_the_page_showed(open_houses, select_rows):
    tab = open_houses("ben")
    for fields in ({}, {"direction": "in"}, {"relation": build_iri("memberOf")}, {"type": build_iri("Person")}):
        tab.send_action("filter", **fields)
        rows = select_rows(build_neighbourhood_query(tab.result))
        edges = {(row["relation"], getattr(row["neighbour"], "value", row["neighbour"])) for row in rows}
        assert edges == list_shown_edges(tab.result) != set()

    ids = tuple(map(build_iri, ("ada", "ben", "gil")))
    comparison = compare_entities(tab.result, ids)
    counts = {row["neighbour"]: int(row["entities"].value) for row in select_rows(build_comparison_query(comparison))}
    assert counts == {
        fact.value.id: sum(map(bool, fact.relations)) for fact in comparison.shared if not fact.value.is_literal
    }

    path = connect_entities(tab.result, ids[::2])[0]
    (row,) = select_rows(build_path_query(path))
    assert [row[variable] for variable in sorted(row)] == [entity.id for entity in path.entities]


def test_download_has_a_remote_hubs_neighbours_beyond_its_sample(wikidata_proxy, tmp_path):
    source = open_graph("wikidata", tmp_path)
    source.get_subgraph(WD + "Q30")
    export = export_neighbours(Tab(create_service([source], tmp_path), WD + "Q30").result)
    source.wait_for_prefetch()
    rows = [row for row in csv.DictReader(export.csv_text.splitlines()) if row["neighbour label"].startswith("Citizen")]
    assert len(rows) == graphs.HUB_MEMBER_COUNT and not export.notice
    assert {row["relation label"] for row in rows} == {"country of citizenship"}

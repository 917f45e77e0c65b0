import csv
import io

import networkx
import pytest
from pyoxigraph import BlankNode, RdfFormat, parse

from explorer.services.graph_export import export_session
from explorer.services.graph_registry import GraphNotServedError
from kg_cache import open_graph
from recommender import Session
from tests.support.sessions import OWNER, Tab, create_service

XSD = "http://www.w3.org/2001/XMLSchema#"
TURTLE = r"""
    @prefix : <http://e/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
    :a <http://www.w3.org/2000/01/rdf-schema#label> "=cmd() \"<x>\" \u0001";
        :address [ :street "High Street"; :location [ :height 12 ] ];
        :says "@x", "bonjour"@fr;
        :born "1956-07-09"^^xsd:date;
        :temperature -26.0;
        :mass "1.234567890123e0"^^xsd:double;
        :cites <http://e/item[1]>, <http://e/100%>, <http://e/end.> .
"""


@pytest.fixture
def tab(tmp_path):
    """A session in which every neighbour of `:a` is clicked."""
    (tmp_path / "graph.ttl").write_text(TURTLE)
    tab = Tab(create_service([open_graph(tmp_path / "graph.ttl")], tmp_path), "http://e/a")
    for entity in [tab.result.graph.ids[node] for node in tab.result.neighbourhood.nodes]:
        tab.send_action("click", entity=entity)
    return tab


def export(tab, suffix):
    return export_session(tab.service, OWNER, tab.session_id, suffix)


def read_csv(tab):
    return list(csv.DictReader(io.StringIO(export(tab, "csv").decode("utf-8-sig"))))


def test_turtle_keeps_literals_and_escapes_illegal_iris(tab):
    values = {str(quad.object) for quad in parse(export(tab, "ttl"), RdfFormat.TURTLE)}

    assert values >= {
        f'"1956-07-09"^^<{XSD}date>',
        f'"-26.0"^^<{XSD}decimal>',
        f'"1.234567890123e0"^^<{XSD}double>',
        '"bonjour"@fr',
        r'"=cmd() \"<x>\" \u0001"',
        "<http://e/item%5B1%5D>",
        "<http://e/100%25>",
        "<http://e/end.>",
    }


def test_turtle_keeps_the_contents_of_blank_nodes(tab):
    quads = list(parse(export(tab, "ttl"), RdfFormat.TURTLE))

    def get_value(subject, name):
        return next(q.object for q in quads if q.predicate.value == f"http://e/{name}" and subject in (None, q.subject))

    address = get_value(None, "address")
    assert isinstance(address, BlankNode)
    assert get_value(address, "street").value == "High Street"
    assert get_value(get_value(address, "location"), "height").value == "12"


def test_graphml_is_well_formed_despite_control_characters(tab):
    graph = networkx.read_graphml(io.BytesIO(export(tab, "graphml")))

    assert graph.nodes["http://e/a"]["label"].startswith('=cmd() "<x>"')


def test_csv_escapes_formulas_but_not_negative_numbers(tab):
    rows = read_csv(tab)

    assert {"'@x", "-26.0"} <= {row["object label"] for row in rows}
    assert all(row["subject label"].startswith("'=cmd") for row in rows)


def test_exports_hold_every_edge_among_the_entities_and_mark_the_followed_ones(tmp_path):
    (tmp_path / "award.ttl").write_text(
        "@prefix : <urn:> . :actor :received :award; :actedIn :film . :award :winner :actor . :film :won :award ."
    )
    tab = Tab(create_service([open_graph(tmp_path / "award.ttl")], tmp_path), "urn:actor")
    tab.send_action("click", entity="urn:film")
    tab.send_action("core", entity="urn:award", link={"relation": "urn:winner", "incoming": True})

    followed_by_edge = {(row["subject"], row["relation"], row["object"]): row["followed"] for row in read_csv(tab)}

    assert followed_by_edge == {
        ("urn:actor", "urn:actedIn", "urn:film"): "yes",
        ("urn:award", "urn:winner", "urn:actor"): "yes",
        ("urn:actor", "urn:received", "urn:award"): "no",
        ("urn:film", "urn:won", "urn:award"): "no",
    }


@pytest.mark.usefixtures("database")
def test_session_exports_after_its_core_is_removed(tab, tmp_path):
    (tmp_path / "graph.ttl").write_text("<urn:x> <urn:p> <urn:y> .")
    tab.service = create_service([open_graph(tmp_path / "graph.ttl")], tmp_path)

    graph = networkx.read_graphml(io.BytesIO(export(tab, "graphml")))

    assert graph.nodes["http://e/a"]["description"] == "No longer in this graph"
    assert Session.model_validate_json(export(tab, "jsonl")).topics[0].core == "http://e/a"


@pytest.mark.usefixtures("database")
def test_session_file_keeps_the_name_and_needs_no_graph(tab, starter, tmp_path):
    tab.send_command("rename", name="My notes")
    tab.service = create_service([starter], tmp_path)

    assert Session.model_validate_json(export(tab, "jsonl")).name == "My notes"
    with pytest.raises(GraphNotServedError, match=r"graph\.ttl"):
        export(tab, "ttl")


def test_turtle_export_of_real_entities_parses_strictly(real_data, indexes, tmp_path):
    for name in ("wikidata-real.nt.gz", "dbpedia-2015-sample.nt.gz"):
        source = open_graph(real_data / "real" / name, indexes)
        graph, service = source.get_full_graph(), create_service([source], tmp_path)
        for core in source.get_examples():
            clicked = [graph.ids[node] for node in graph.neighbours[graph.get_node(core.id)][:300]]
            session_id = service.import_session(OWNER, source, Session(topics=[{"core": core.id, "clicked": clicked}]))

            quads = list(parse(export_session(service, OWNER, session_id, "ttl"), RdfFormat.TURTLE))

            assert len(quads) >= len(clicked)

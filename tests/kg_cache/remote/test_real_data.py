"""Real entities read the same from an endpoint as from their file."""

import pytest

from kg_cache import open_graph
from kg_cache.rdf.namespaces import DBR, WD
from tests.support.graph_queries import get_edges


def describe_edges(source, core):
    edges = get_edges(source.get_neighbourhood_graph(core), core)
    return {(relation, end.id, end.label, bool(end.image)) for relation, end in edges}


def get_descriptions(source, core):
    edges = get_edges(source.get_neighbourhood_graph(core), core)
    return {(end.id, end.description) for _, end in edges if end.description}


@pytest.mark.parametrize(
    ("name", "file_name", "cores"),
    [
        ("wikidata", "real/wikidata-real.nt.gz", [WD + "Q42", WD + "Q34433", WD + "Q145"]),
        ("dbpedia", "real/dbpedia-2015-sample.nt.gz", [DBR + "Colosseum", DBR + "KLM", DBR + "Rome"]),
    ],
)
def test_real_entities_have_the_same_edges_as_in_the_file(
    real_data, indexes, mock_service, open_source, name, file_name, cores
):
    mock_service(name, real_data / file_name)
    endpoint, file = open_source(name), open_graph(real_data / file_name, indexes)
    for core in cores:
        assert describe_edges(endpoint, core) == describe_edges(file, core)
        # Only a file falls back to a description in any language.
        assert get_descriptions(endpoint, core) <= get_descriptions(file, core)


@pytest.mark.parametrize(
    ("name", "core", "hub"),
    [("wikidata", WD + "Q134773", WD + "Q30"), ("dbpedia", DBR + "Tom_Hanks", DBR + "United_States")],
)
def test_extract_has_the_same_edges_and_hub_relations(real_data, indexes, mock_service, open_source, name, core, hub):
    mock_service(name, real_data / f"{name}.nt.gz")
    endpoint, file = open_source(name), open_graph(real_data / f"{name}.nt.gz", indexes)
    assert describe_edges(endpoint, core) == describe_edges(file, core)
    sampled, expected = ({edge[0].iri for edge in describe_edges(source, hub)} for source in (endpoint, file))
    # A dbp: relation disappears where its sampled neighbours repeat it under dbo:.
    assert len(expected - sampled) <= 0.02 * len(expected) * (name == "dbpedia")

"""A graph of edge cases gives the same results from a file and from both engines."""

import pytest

from kg_cache import UnknownEntityError
from tests.support import engines, graphs
from tests.support.graph_queries import EX, get_edges, get_entity, get_links, get_neighbours_by_label, search_labels

MARKUP = "<b>Bold</b> \"quoted\" 'twice' \\u0022 } #"


@pytest.fixture(params=["file", "oxigraph", "virtuoso"])
def graph_name(request, get_proxy, tmp_path, monkeypatch):
    if request.param == "file":
        yield graphs.write_edge_case_graph(tmp_path)
        return
    proxy = get_proxy(getattr(engines, f"run_{request.param}"), graphs.write_edge_case_graph)
    if request.param == "virtuoso":
        monkeypatch.setenv("TOPICTRAIL_ENDPOINT_URL", proxy.url)
        monkeypatch.setenv("TOPICTRAIL_ENDPOINT_GRAPH", engines.DBPEDIA_GRAPH)
    yield proxy.url
    assert not any("_:" in received.query or "nodeID" in received.query for received in proxy.requests)


@pytest.fixture
def source(graph_name, open_source):
    return open_source(graph_name)


def test_every_kind_of_label_is_read(source):
    assert get_neighbours_by_label(source, EX + "hub").keys() >= {
        *("By SKOS", "By Schema", "By FOAF", "By Dublin Core"),
        *("Nur Deutsch", "Colour", "Ada", "no label", MARKUP),
    }


@pytest.mark.parametrize(
    ("iri", "label"),
    [
        ("urn:isbn:0451450523", "A Book"),
        (EX + "Москва", "Москва"),
        (EX + "a+b&c@d'e(f),g", "Punctuated"),
        (EX + "100%25_caf%C3%A9", "Percent"),
        (EX + "no_label", "no label"),
    ],
)
def test_unusual_id_works_as_neighbour_search_result_and_core(source, iri, label):
    assert get_neighbours_by_label(source, EX + "hub")[label].id == iri
    assert [entity.id for entity in source.search(iri)] == [iri]
    assert search_labels(source, label) == [label]
    assert get_links(source, iri) == {("near", False, "Hub")}


def test_an_entity_has_any_number_of_types(source):
    neighbours = get_neighbours_by_label(source, EX + "hub")
    assert (neighbours["Typed"].types, neighbours["Ada"].types) == (("Mathematician", "Poet"), ())


def test_a_self_loop_is_an_edge_but_no_neighbour(source):
    assert ("admires", False, "Narcissus") in get_links(source, EX + "narcissus")
    assert source.get_coverage(EX + "narcissus").total == get_entity(source, EX + "narcissus").degree == 1


def test_several_edges_join_one_pair(source):
    assert get_links(source, EX + "twice") == {("near", False, "Hub"), ("likes", False, "Hub"), ("likes", True, "Hub")}
    assert get_entity(source, EX + "twice").degree == 1


def test_long_literal_is_not_truncated(source):
    assert ("says", False, graphs.LONG_TEXT) in get_links(source, EX + "wordy")


def test_search_query_is_escaped(source):
    assert search_labels(source, MARKUP) == [MARKUP]
    assert search_labels(source, '") } DROP ALL # \\') == search_labels(source, "zebra\x00\ud800") == []


def test_blank_nodes_are_described_by_their_contents_and_can_be_traversed(source):
    blank_ids = {
        end.description: end.id
        for _, end in get_edges(source.get_neighbourhood_graph(EX + "ada"), EX + "ada")
        if end.id[0] == "_"
    }
    assert blank_ids.keys() == {
        "street: Main Street; town: Ockham",
        "street: Side Street",
        "praises: Ada; stars: five",
    }
    current_id = blank_ids["street: Main Street; town: Ockham"]
    for step in ("town", "county", "seat"):
        (current_id,) = (
            end.id
            for relation, end in get_edges(source.get_neighbourhood_graph(current_id), current_id)
            if relation.label == step and not relation.incoming
        )
    assert current_id == EX + "guildford"


def test_fact_and_blank_node_ids_are_stable_across_topics_and_data_directories(
    graph_name, source, open_source, tmp_path
):
    labels_by_id = {end.id: end.label for _, end in get_edges(source.get_neighbourhood_graph(EX + "ada"), EX + "ada")}
    for reopened_source in (open_source(graph_name), open_source(graph_name, tmp_path / "elsewhere")):
        graph = reopened_source.get_neighbourhood_graph(EX + "narcissus", [EX + "ada", *labels_by_id])
        assert {end.id: end.label for _, end in get_edges(graph, EX + "ada")} == labels_by_id


@pytest.mark.parametrize("entity", [EX + "nobody", "not an IRI", "urn:a> } #", "_:gone", "fact:0"])
def test_missing_entity_raises_as_a_core_and_is_skipped_otherwise(source, entity):
    with pytest.raises(UnknownEntityError):
        source.get_neighbourhood_graph(entity)
    assert source.get_neighbourhood_graph(EX + "hub", [entity]).ids.find_index(entity) is None


def test_examples_include_the_hub(source):
    assert "Hub" in [entity.label for entity in source.get_examples()]

import networkx
import pandas
import pytest
import rdflib

from kg_cache import GraphError, open_graph

TURTLE = '@prefix : <urn:x:>. :Danube :country :Austria, :Germany; :length 2850; :source [:name "Breg"].'


def list_facts(source, name):
    matches = source.search_neighbours(source.search(name)[0].id).matches
    return sorted((match.relation.label, match.entity.label) for match in matches)


@pytest.mark.parametrize("graph_class", [rdflib.Graph, rdflib.Dataset])
def test_rdflib_graph_equals_its_file(graph_class, tmp_path):
    (tmp_path / "rivers.ttl").write_text(TURTLE)
    graph = graph_class()
    graph.parse(data=TURTLE, format="turtle")

    assert list_facts(open_graph(graph), "Danube") == list_facts(open_graph(tmp_path / "rivers.ttl"), "Danube")


def test_networkx_graph_keeps_labels_relations_and_attributes():
    graph = networkx.MultiDiGraph()
    graph.add_node((0, 1), label="Danube", founded=float("nan"), mouth="Black Sea")
    graph.add_edge((0, 1), "Austria", relation="country")

    assert list_facts(open_graph(graph), "Danube") == [("country", "Austria"), ("mouth", "Black Sea")]


def test_dataframe_reads_its_index_lists_and_years_beside_missing_values():
    columns = {"film": ["Ran", "Ikiru"], "genre": [["war", "drama"], None], "year": [1985, None]}
    frame = pandas.DataFrame(columns).set_index("film")

    source = open_graph(frame)

    assert list_facts(source, "Ran") == [("genre", "drama"), ("genre", "war"), ("year", "1985")]
    assert source.key == open_graph(frame.copy()).key
    assert repr(source) == "<Source DataFrame: 3 entities, 3 facts>"


def test_other_object_is_rejected():
    with pytest.raises(GraphError, match="a list is not a graph"):
        open_graph([("a", "b")])

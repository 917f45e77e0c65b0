import json
from contextlib import suppress

import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg_cache import GraphError
from tests.support.graph_queries import get_facts, read_source

ROUTE = {"Oban | ferry | Mull"}


def write_node_link(graph, path):
    path.write_text(json.dumps(networkx.node_link_data(graph, edges="links")))


@pytest.mark.parametrize(
    ("name", "write_graph"),
    [
        ("isles.graphml", networkx.write_graphml),
        ("isles.xml", networkx.write_graphml),
        ("isles.gexf", networkx.write_gexf),
        ("isles.json", write_node_link),
    ],
)
def test_network_keeps_its_labels_attributes_and_parallel_edges(tmp_path, name, write_graph):
    graph = networkx.MultiDiGraph()
    graph.add_node(1, name="Oban", population=8490, council="Argyll", x=0.5)
    graph.add_node(2, label="Mull")
    graph.add_edges_from([(1, 2, {"label": "ferry"}), (1, 2, {"weight": 2.0})])
    write_graph(graph, tmp_path / name)

    assert get_facts(read_source(tmp_path / name)) == ROUTE | {
        "Oban | linked to | Mull",
        'Oban | population | "8490"',
        "Oban | council | Argyll",
    }


@pytest.mark.parametrize(
    "document",
    [
        {"nodes": [{"name": "Oban"}, {"name": "Mull"}], "links": [{"source": 0, "target": 1, "type": "ferry"}]},
        {
            "nodes": [{"name": "Oban"}, {"name": "Mull"}],
            "links": [{"source": "Oban", "target": "Mull", "kind": "ferry"}],
        },
        {"nodes": [{"id": "Oban"}, {"id": "Mull"}], "links": [{"source": 0, "target": 1, "relation": "ferry"}]},
        {
            "nodes": [{"id": 1, "label": "Oban"}, {"id": 0, "label": "Mull"}],
            "edges": [{"from": 1, "to": 0, "label": "ferry"}],
        },
        {
            "elements": {
                "nodes": [{"data": {"id": "a", "name": "Oban"}}, {"data": {"id": "b", "name": "Mull"}}],
                "edges": [{"data": {"source": "a", "target": "b", "interaction": "ferry"}}],
            }
        },
        {
            "graph": {
                "nodes": {"a": {"label": "Oban"}},
                "edges": [{"source": "a", "target": "Mull", "relation": "ferry"}],
            }
        },
    ],
)
def test_node_link_dialect_is_read(tmp_path, document):
    assert get_facts(read_source(tmp_path / "isles.json", json.dumps(document))) == ROUTE


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.graphml", "<graphml><graph>", "not valid GraphML"),
        ("a.gexf", "<gexf/>", "not valid GEXF"),
        ("a.json", '{"nodes": [], "links": [{"source": 1}]}', "link 1 of its node-link JSON has no source and target"),
    ],
)
def test_invalid_network_is_refused(tmp_path, name, content, cause):
    with pytest.raises(GraphError, match=cause):
        read_source(tmp_path / name, content)


JSON_VALUES = st.recursive(
    st.none() | st.integers(0, 2) | st.sampled_from(["", " ", "a", "yes", '"x"@en']),
    lambda values: (
        st.lists(values, max_size=3)
        | st.dictionaries(st.sampled_from(["id", "name", "source", "target", "data", "type", ""]), values, max_size=4)
    ),
    max_leaves=12,
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(JSON_VALUES, st.lists(JSON_VALUES, max_size=2))
def test_any_node_link_document_opens_with_labels_or_is_refused(tmp_path_factory, nodes, links):
    path = tmp_path_factory.getbasetemp() / "random.json"
    with suppress(GraphError):
        graph = read_source(path, json.dumps({"nodes": nodes, "links": links})).graph
        assert all(graph.get_label(node) for node in range(len(graph)))

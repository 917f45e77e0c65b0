import re
from collections import Counter

import pytest

from kg_cache import open_graph
from recommender import Session, recommend
from recommender.evaluation.user_simulation import sample_start_entities, simulate_session
from recommender.ranking.pipeline import rank_request


def list_edges(graph, node):
    """Return (relation label, neighbour) for the edges of `node` in both directions."""
    relation_ids = graph.directed_relation_ids[graph.edges.get_row_slice(node)].tolist()
    labels = (graph.get_relation(relation_id).label for relation_id in relation_ids)
    return set(zip(labels, graph.edges[node].tolist(), strict=True))


def list_named_edges(graph, node):
    return {(relation, graph.get_label(neighbour)) for relation, neighbour in list_edges(graph, node)}


def verify_reason(request, suggestion):
    """Assert that the graph agrees with the reason, and return its kind."""
    graph, core = request.graph, request.neighbourhood.core
    node = graph.get_node(suggestion.entity.id)
    edges = list_named_edges(graph, node)
    explored = [(request.get_label(other), other) for other in request.get_nodes(request.session.iter_explored())]
    reason = re.sub(", (which you explored|earlier on).*", "", suggestion.reason)
    if match := re.fullmatch("Linked by “(.*)” to (.*)", reason):
        assert match.groups() in edges
        return "edge"
    if match := re.fullmatch("Shares “(.*)” (.*?) with (.*)", reason):
        others = (other for label, other in explored if label == match[3])
        assert any((match[1], match[2]) in edges & list_named_edges(graph, other) for other in others)
        assert match[2] != "human"
        return "shared neighbour"
    if match := re.fullmatch("Linked to (.*) by both “(.*)” and “(.*)”", reason):
        assert {(match[2], match[1]), (match[3], match[1])} <= edges
        return "two edges"
    if match := re.fullmatch(r"Best known of ([\d,]+) with this relation", reason):
        group = [
            other
            for relation, other in list_edges(graph, core)
            if relation == suggestion.relation.label and other != core
        ]
        assert len(group) == int(match[1].replace(",", ""))
        assert max(group, key=lambda other: graph.notability[other]) == node
        return "count"
    assert reason == "" or reason.removeprefix("Same relation as ") in dict(explored)
    return "other"


@pytest.mark.parametrize("source_fixture", ["starter", "extract"])
def test_reasons_agree_with_the_graph(request, shipped, source_fixture):
    source, kinds = request.getfixturevalue(source_fixture), Counter()
    for seed, start in enumerate(sample_start_entities(source.graph, 12, 0)):
        for step in simulate_session(source, shipped, start, seed):
            kinds.update(verify_reason(step.request, item) for item in rank_request(shipped, step.request).suggestions)
    assert kinds.keys() >= {"edge", "shared neighbour", "count"}


@pytest.mark.parametrize("topic_fields", [{}, {"type": "urn:Star"}, {"dismissed": ["urn:bo"]}])
def test_count_includes_filtered_dismissed_and_multiply_linked_neighbours(tmp_path, shipped, topic_fields):
    (tmp_path / "graph.ttl").write_text(
        "<urn:film> <urn:actor> <urn:ann>, <urn:bo>, <urn:cy>; <urn:director> <urn:cy>."
        "<urn:ann> a <urn:Star>; <urn:knows> <urn:x>, <urn:y>."
    )
    suggestions = recommend(
        open_graph(tmp_path / "graph.ttl"), shipped, Session(topics=[{"core": "urn:film", **topic_fields}])
    )
    assert {item.entity.id: item.reason for item in suggestions}["urn:ann"] == "Best known of 3 with this relation"

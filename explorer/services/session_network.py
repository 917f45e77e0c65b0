"""The network that a session has collected: its cores and clicked entities, and every edge among them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from explorer.domain.graph_access import list_directed_relations
from explorer.domain.session_state import SessionState
from kg_cache import Graph
from kg_cache.graph.arrays import IntArray

HUB_DEGREE_FACTOR = 8  # a hub has this many times more neighbours than the session has entities


@dataclass(frozen=True)
class NetworkEdge:
    """An edge in the direction that it has in the graph. `subject` and `object` are keys of `node_by_entity`."""

    subject: str
    directed_relation_id: int  # as seen from `subject`, so always outgoing
    object: str
    is_followed: bool  # the user took this edge, in either direction, from a core to a clicked entity


@dataclass(frozen=True)
class SessionNetwork:
    node_by_entity: dict[str, int]  # in the order of exploration
    missing_entities: list[str]  # explored, but not in the graph
    edges: list[NetworkEdge]  # the followed ones first


def build_session_network(graph: Graph, state: SessionState) -> SessionNetwork:
    """Return the network in `graph`, which must have been loaded with the session's entities."""
    explored = state.list_collected_entities()
    node_by_entity = {entity: node for entity in explored if (node := graph.ids.find_index(entity)) is not None}
    entity_by_node = {node: entity for entity, node in reversed(node_by_entity.items())}
    is_followed_by_edge: dict[tuple[int, int, int], bool] = {}
    for topic in state.topics:
        for entity in topic.clicked:
            for relation_id in list_directed_relations(graph, topic.core, entity, topic.links.get(entity))[:1]:
                core_node, node = node_by_entity[topic.core], node_by_entity[entity]
                edge = (node, relation_id - 1, core_node) if relation_id % 2 else (core_node, relation_id, node)
                is_followed_by_edge[edge] = True
    nodes = np.array(list(entity_by_node), dtype=np.int32)
    self_pairs = np.column_stack((nodes, nodes))  # `Graph.neighbours` omits loops
    for subject, other in np.concatenate((nodes[_find_linked_indices(graph, nodes)], self_pairs)).tolist():
        for relation_id in graph.get_relations_between(subject, other).tolist():
            if relation_id % 2 == 0:
                is_followed_by_edge.setdefault((subject, relation_id, other), False)
    edges = [
        NetworkEdge(entity_by_node[subject], relation_id, entity_by_node[other], is_followed)
        for (subject, relation_id, other), is_followed in is_followed_by_edge.items()
    ]
    return SessionNetwork(node_by_entity, [entity for entity in explored if entity not in node_by_entity], edges)


def find_linked_entities(graph: Graph, entities: Iterable[str]) -> list[tuple[str, str]]:
    """Return each pair of distinct `entities` that has an edge in either direction, in the order of `entities`."""
    nodes = ((graph.ids.find_index(entity), entity) for entity in entities)
    entity_by_node = {node: entity for node, entity in nodes if node is not None}
    found_entities = list(entity_by_node.values())
    pairs = _find_linked_indices(graph, np.array(list(entity_by_node), dtype=np.int32))
    return [(found_entities[first], found_entities[second]) for first, second in pairs[np.less(*pairs.T)].tolist()]


def _find_linked_indices(graph: Graph, nodes: IntArray) -> IntArray:
    """Return the indices into `nodes` of each linked pair, in both orders and sorted. -> (pairs, 2)"""
    indices = np.full(len(graph), -1, dtype=np.int32)
    indices[nodes] = np.arange(len(nodes))
    # A hub's neighbours are searched and not scanned, so the time does not grow with its degree.
    is_hub = graph.degree[nodes] > HUB_DEGREE_FACTOR * len(nodes)
    rows = graph.neighbours.take_rows(nodes[~is_hub])
    positions = np.flatnonzero(indices[rows.values] >= 0)
    starts = nodes[~is_hub][rows.offsets.searchsorted(positions, "right") - 1]
    pairs = [np.column_stack((starts, rows.values[positions]))]
    for hub in nodes[is_hub].tolist():
        if len(neighbours := graph.neighbours[hub]):
            ends = nodes[neighbours.take(neighbours.searchsorted(nodes), mode="clip") == nodes]
            pairs.append(np.column_stack((np.full(len(ends), hub), ends)))
    linked_indices: IntArray = indices[np.concatenate(pairs)]
    return linked_indices.take(np.lexsort(linked_indices.T[::-1]), axis=0)

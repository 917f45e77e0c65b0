"""Bidirectional beam search for short paths between two entities, avoiding hubs and generic relations."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from kg_cache import Entity, Graph, Relation, Source
from kg_cache.graph.arrays import FloatArray, IntArray, RaggedArray, mark_run_starts
from recommender.ranking.relation_importance import estimate_importance

# The depth from each end and the beam width bound the running time on any graph. On an endpoint the search takes
# three lookups, each with the service's timeout, and reaches two edges from each end.
SEARCH_DEPTH = 3
BEAM_WIDTH = 150
MAX_CANDIDATE_PATHS = 12
EDGE_COST = 2.0
GENERIC_RELATION_COST = 4.0  # per unit of importance below `SPECIFIC_IMPORTANCE`
SPECIFIC_IMPORTANCE = 2.0
HUB_COST = 0.2  # times the squared log degree of an intermediate node


@dataclass(frozen=True)
class EntityPath:
    entities: tuple[Entity, ...]
    relations: tuple[Relation, ...]  # each as seen from the preceding entity


@dataclass(frozen=True)
class _SearchTree:
    """The cheapest known path from one end to each node."""

    graph: Graph
    costs: FloatArray
    parents: IntArray

    def get_path_to(self, node: int) -> list[str]:
        nodes = [node]
        while self.parents[nodes[-1]] >= 0:
            nodes.append(int(self.parents[nodes[-1]]))
        return [self.graph.ids[path_node] for path_node in reversed(nodes)]


def find_paths(source: Source, start: str, end: str, language: str = "en", limit: int = 3) -> list[EntityPath]:
    """Return up to `limit` paths from `start` to `end` by ascending cost; none if the two are equal."""
    if start == end:
        return []
    forward, backward = (
        _build_search_tree(source.get_neighbourhood_graph(origin, [goal], language), origin, goal)
        for origin, goal in ((start, end), (end, start))
    )
    paths = _join_search_trees(forward, backward)
    # A remote source fetches the labels and degrees of intermediate nodes only for the candidate paths.
    graph = source.get_neighbourhood_graph(start, {entity for path in paths for entity in path}, language)
    graphs = (graph, forward.graph, backward.graph)
    resolved_paths = (path for path in paths if all(graph.ids.find_index(entity) is not None for entity in path))
    return [
        EntityPath(
            tuple(graph.get_entity(graph.get_node(entity), language) for entity in path),
            tuple(_find_cheapest_edge(graphs, *pair, language)[1] for pair in pairwise(path)),
        )
        for path in sorted(resolved_paths, key=lambda path: _compute_path_cost(graphs, path))[:limit]
    ]


def find_spanning_paths(graph: Graph, entities: Sequence[str], language: str = "en") -> list[EntityPath]:
    """Join `entities` by a minimum spanning forest of the cheapest path between each two (Kruskal's algorithm).

    Raises:
        UnknownEntityError: If `graph` lacks one of them.
    """
    trees = {entity: _build_search_tree(graph, entity, entity) for entity in map(graph.get_canonical_id, entities)}
    candidates = [path for pair in combinations(trees.values(), 2) for path in _join_search_trees(*pair)[:1]]
    components, paths = {entity: entity for entity in trees}, []
    for path in sorted(candidates, key=lambda path: _compute_path_cost((graph,), path)):
        kept, merged = components[path[0]], components[path[-1]]
        if kept != merged:
            components = {entity: kept if other == merged else other for entity, other in components.items()}
            relations = tuple(_find_cheapest_edge((graph,), *pair, language)[1] for pair in pairwise(path))
            paths.append(EntityPath(tuple(graph.get_entity(graph.get_node(id_), language) for id_ in path), relations))
    return paths


def _build_search_tree(graph: Graph, origin: str, goal: str) -> _SearchTree:
    costs, parents = np.full(len(graph), np.inf), np.full(len(graph), -1)
    frontier = np.array([graph.get_node(origin)])
    frontier_costs: FloatArray = np.zeros(1)
    costs[frontier], goal_node = 0, graph.ids.find_index(goal)
    for _ in range(SEARCH_DEPTH):
        edges = graph.edges.take_rows(frontier)
        relation_ids = RaggedArray(graph.edges.offsets, graph.directed_relation_ids).take_rows(frontier).values
        rows = edges.get_row_indices()
        new_costs = (costs[frontier] + frontier_costs)[rows] + _compute_edge_costs(graph, relation_ids)
        order = np.lexsort((new_costs, edges.values))
        order = order[mark_run_starts(edges.values[order])]
        order = order[(new_costs[order] < costs[edges.values[order]]) & ~graph.is_literal[edges.values[order]]]
        reached = edges.values[order]
        costs[reached], parents[reached] = new_costs[order], frontier[rows[order]]
        reached = reached[reached != goal_node]
        frontier = reached[np.argsort(costs[reached] + _compute_node_costs(graph, reached), kind="stable")[:BEAM_WIDTH]]
        frontier_costs = _compute_node_costs(graph, frontier)
    return _SearchTree(graph, costs, parents)


def _join_search_trees(forward: _SearchTree, backward: _SearchTree) -> list[tuple[str, ...]]:
    """Return the cheapest paths through nodes that both trees reach, as entity ids."""
    backward_nodes = np.flatnonzero(np.isfinite(backward.costs))
    forward_nodes = backward_nodes
    if backward.graph is not forward.graph:
        matches = (forward.graph.ids.find_index(backward.graph.ids[node]) for node in backward_nodes.tolist())
        forward_nodes = np.array([-1 if node is None else node for node in matches])
    forward_costs, backward_costs = forward.costs[forward_nodes], backward.costs[backward_nodes]
    is_intermediate = (forward_costs > 0) & (backward_costs > 0)
    totals = forward_costs + backward_costs + _compute_node_costs(forward.graph, forward_nodes) * is_intermediate
    totals[forward_nodes < 0] = np.inf
    paths = dict.fromkeys(
        (*forward.get_path_to(forward_nodes[index]), *backward.get_path_to(backward_nodes[index])[-2::-1])
        for index in np.argsort(totals, kind="stable")[: 8 * MAX_CANDIDATE_PATHS]
        if np.isfinite(totals[index])
    )
    selected: list[tuple[str, ...]] = []
    for path in paths:
        # A superset of a cheaper path adds no information, unless that path is a single edge.
        is_detour = any(len(cheaper) > 2 and set(cheaper) <= set(path) for cheaper in selected)
        if len(set(path)) == len(path) and not is_detour:
            selected.append(path)
    return selected[:MAX_CANDIDATE_PATHS]


def _compute_edge_costs(graph: Graph, relation_ids: IntArray) -> FloatArray:
    """An edge costs the same in both directions, by the mean importance of the two."""
    importance = estimate_importance(graph, np.concatenate((relation_ids, relation_ids ^ 1))).reshape(2, -1).mean(0)
    costs: FloatArray = EDGE_COST + GENERIC_RELATION_COST * np.maximum(SPECIFIC_IMPORTANCE - importance, 0)
    return costs


def _compute_node_costs(graph: Graph, nodes: IntArray) -> FloatArray:
    costs: FloatArray = HUB_COST * np.log1p(graph.degree[nodes]) ** 2
    return costs


def _find_cheapest_edge(
    graphs: tuple[Graph, ...], start: str, end: str, language: str = "en"
) -> tuple[float, Relation]:
    """Return the cost and relation of the cheapest edge from `start` to `end`, in the first graph that has one."""
    for graph in graphs:
        start_node, end_node = graph.ids.find_index(start), graph.ids.find_index(end)
        if start_node is None or end_node is None:
            continue
        if len(relation_ids := graph.get_relations_between(start_node, end_node)):
            costs = _compute_edge_costs(graph, relation_ids)
            return float(costs.min()), graph.get_relation(int(relation_ids[costs.argmin()]), language)
    raise AssertionError(f"no graph has an edge from {start} to {end}")


def _compute_path_cost(graphs: tuple[Graph, ...], path: tuple[str, ...]) -> float:
    intermediate_nodes = np.array([graphs[0].get_node(entity) for entity in path[1:-1]], dtype=np.int64)
    edge_cost = sum(_find_cheapest_edge(graphs, *pair)[0] for pair in pairwise(path))
    return edge_cost + float(_compute_node_costs(graphs[0], intermediate_nodes).sum())

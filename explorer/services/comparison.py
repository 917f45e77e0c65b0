"""What two to five entities share, where they differ, and how they are connected."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from explorer.domain.graph_access import list_directed_relations
from explorer.services.entity_collections import EdgeList, list_edges
from explorer.services.topic_result import TopicResult, cache_per_result
from kg_cache import Entity, Graph, Relation
from kg_cache.graph.arrays import IntArray, rank_within_groups, sort_distinct
from kg_cache.local.source import LocalSource
from recommender.ranking.path_search import EntityPath, find_paths, find_spanning_paths
from recommender.ranking.relation_importance import get_generic_relation_penalty

MAX_SHARED_FACTS = 60
MAX_DISTINCT_RELATIONS = 30
MAX_CELL_VALUES = 3
GENERIC_RELATION_COST = 3.0  # in units of log degree


@dataclass(frozen=True)
class SharedFact:
    """A common neighbour, or a literal value that several entities have for one relation."""

    value: Entity
    relations: tuple[Relation | None, ...]  # from each compared entity, or None if it has no link to `value`


@dataclass(frozen=True)
class DistinctCell:
    labels: tuple[str, ...]  # the most notable values
    count: int


@dataclass(frozen=True)
class DistinctFacts:
    """The values of one relation that only one of the entities has."""

    relation: Relation
    cells: tuple[DistinctCell, ...]  # for each compared entity


@dataclass(frozen=True)
class Comparison:
    entities: list[Entity]  # those that exist
    direct_links: list[tuple[Entity, Relation, Entity]]  # the most important relation of each linked pair
    shared: list[SharedFact]  # those of the most entities first, and among them the most specific
    shared_count: int  # before the cut at `MAX_SHARED_FACTS`
    shared_predicates: list[str]  # of every link to a common neighbour
    distinct: list[DistinctFacts]
    notice: str


@cache_per_result
def compare_entities(result: TopicResult, entity_ids: tuple[str, ...]) -> Comparison:
    """Compare `entity_ids` in the session's graph and language, without its hidden relations."""
    language = result.language
    partial = result.source.queries.get_link_graph(list(entity_ids), language)
    graph = partial.graph
    node_list = list(dict.fromkeys(node for node in map(graph.ids.find_index, entity_ids) if node is not None))
    nodes, entities = np.array(node_list, np.int64), [graph.get_entity(node, language) for node in node_list]
    hidden_relations = result.state.settings.hidden_relations
    edges = list_edges(graph, nodes, hidden_relations)
    is_direct = np.isin(edges.ends, nodes)
    direct_links = [
        (entities[row], graph.get_relation(relation_id, language), entities[other_row])
        for row, other_row in combinations(range(len(nodes)), 2)
        for relation_id in list_directed_relations(graph, entities[row].id, entities[other_row].id)[:1]
        if graph.ids[relation_id // 2] not in hidden_relations
    ]
    edges = _merge_equal_literals(graph, edges.select_edges(~is_direct), language)
    pairs = sort_distinct(edges.ends.astype(np.int64) << 32 | edges.rows)
    ends, holder_counts = np.unique(pairs >> 32, return_counts=True)
    is_shared = np.isin(edges.ends, ends[holder_counts > 1])
    shared_edges = edges.select_edges(is_shared)
    predicates = sort_distinct(shared_edges.relation_ids[~graph.is_literal[shared_edges.ends]] // 2)
    return Comparison(
        entities,
        direct_links,
        _list_shared_facts(graph, shared_edges, holder_counts[holder_counts > 1], len(nodes), language),
        int((holder_counts > 1).sum()),
        [graph.ids[predicate] for predicate in predicates.tolist()],
        _list_distinct_facts(graph, edges.select_edges(~is_shared), len(nodes), language),
        partial.notice,
    )


@cache_per_result
def connect_entities(result: TopicResult, entity_ids: tuple[str, ...]) -> list[EntityPath]:
    """Return the best few paths between two entities, or paths that together join three or more."""
    source, language = result.source, result.language
    graph = source.queries.get_link_graph(list(entity_ids), language, with_bridges=True).graph
    if source.is_remote and any(graph.ids.find_index(entity) is None for entity in entity_ids):
        # No query can name a blank node, so only the neighbourhood of its anchor has it.
        return [path for goal in entity_ids[1:] for path in find_paths(source, entity_ids[0], goal, language)]
    if len(entity_ids) == 2:
        return find_paths(LocalSource(source.key, source.title, graph), entity_ids[0], entity_ids[1], language)
    return find_spanning_paths(graph, entity_ids, language)


def _merge_equal_literals(graph: Graph, edges: EdgeList, language: str) -> EdgeList:
    """Each subject has its own literal nodes. Let one node stand for the same value of the same relation."""
    ends, node_by_value = edges.ends.copy(), dict[tuple[int, str], int]()
    for index in np.flatnonzero(graph.is_literal[ends]).tolist():
        value = int(edges.relation_ids[index]), graph.get_label(int(ends[index]), language)
        ends[index] = node_by_value.setdefault(value, int(ends[index]))
    return EdgeList(edges.rows, edges.relation_ids, ends)


def _list_shared_facts(
    graph: Graph, edges: EdgeList, holder_counts: IntArray, entity_count: int, language: str
) -> list[SharedFact]:
    """`holder_counts` is parallel to the distinct ends of `edges`, in ascending order."""
    if not len(edges.ends):
        return []
    ends, inverse = np.unique(edges.ends, return_inverse=True)
    penalties = get_generic_relation_penalty(graph, edges.relation_ids)
    mean_penalties = np.bincount(inverse, penalties) / np.bincount(inverse)
    # An endpoint's degrees are lower bounds, which its notability corrects for hubs.
    costs = np.log1p(np.maximum(graph.degree[ends], graph.notability[ends])) + GENERIC_RELATION_COST * mean_penalties
    facts = []
    for index in np.lexsort((costs, -holder_counts))[:MAX_SHARED_FACTS].tolist():
        edge_indices = np.flatnonzero(inverse == index)
        relation_ids = edges.relation_ids[edge_indices]
        # Of several links, keep the relation that most of the entities have, and then the least generic.
        frequencies = (relation_ids[:, None] == relation_ids).sum(1)
        worst_first = edge_indices[np.lexsort((-penalties[edge_indices], frequencies))]
        best = dict(zip(edges.rows[worst_first].tolist(), edges.relation_ids[worst_first].tolist(), strict=True))
        relations = tuple(
            graph.get_relation(best[row], language) if row in best else None for row in range(entity_count)
        )
        facts.append(SharedFact(graph.get_entity(int(ends[index]), language), relations))
    return facts


def _list_distinct_facts(graph: Graph, edges: EdgeList, entity_count: int, language: str) -> list[DistinctFacts]:
    """Relations that more of the entities have come first, then specific ones, then those with few values."""
    if not len(edges.ends):
        return []
    cell_keys = edges.relation_ids.astype(np.int64) * entity_count + edges.rows
    keys, counts = np.unique(cell_keys, return_counts=True)
    relation_ids, inverse, holder_counts = np.unique(keys // entity_count, return_inverse=True, return_counts=True)
    costs = np.log1p(np.bincount(inverse, counts) / holder_counts) + relation_ids % 2
    costs += GENERIC_RELATION_COST * get_generic_relation_penalty(graph, relation_ids)
    top_ids = relation_ids[np.lexsort((costs, -holder_counts))]
    # Where a relation goes both ways, as "spouse" does, the incoming edges mostly repeat the outgoing ones.
    pairs = edges.relation_ids.astype(np.int64) << 32 | edges.ends
    is_incoming = edges.relation_ids % 2 == 1
    mirrored_ids = edges.relation_ids[is_incoming][np.isin(pairs[is_incoming] - (1 << 32), pairs[~is_incoming])]
    top_ids = top_ids[~np.isin(top_ids, mirrored_ids)][:MAX_DISTINCT_RELATIONS]
    is_listed = np.isin(edges.relation_ids, top_ids)
    cell_keys, ends = cell_keys[is_listed], edges.ends[is_listed]
    is_top = rank_within_groups(cell_keys, graph.notability[ends]) < MAX_CELL_VALUES
    labels, count_by_key = defaultdict(list), dict(zip(keys.tolist(), counts.tolist(), strict=True))
    for key, end in zip(cell_keys[is_top].tolist(), ends[is_top].tolist(), strict=True):
        labels[key].append(graph.get_label(end, language))
    return [
        DistinctFacts(
            graph.get_relation(relation_id, language),
            tuple(
                DistinctCell(tuple(labels[key]), count_by_key.get(key, 0))
                for key in range(relation_id * entity_count, (relation_id + 1) * entity_count)
            ),
        )
        for relation_id in top_ids.tolist()
    ]

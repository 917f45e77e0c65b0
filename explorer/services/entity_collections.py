"""The entities of a table, timeline or map: those of the session, or the members of one of the core's relations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.services.neighbours import group_neighbours
from explorer.services.topic_result import TopicResult
from kg_cache import Entity, Graph, Relation
from kg_cache.graph.arrays import BoolArray, IntArray, RaggedArray

MAX_LOCAL_SIZE = 1000
MAX_REMOTE_SIZE = 200


@dataclass(frozen=True)
class EdgeList:
    """Parallel arrays, with one item for each edge of some nodes."""

    rows: IntArray  # the index of the edge's own node among those nodes
    relation_ids: IntArray  # directed
    ends: IntArray

    def select_edges(self, mask: BoolArray) -> "EdgeList":
        return EdgeList(self.rows[mask], self.relation_ids[mask], self.ends[mask])


@dataclass(frozen=True)
class EntityCollection:
    graph: Graph  # has the outgoing edges of `nodes`
    entities: list[str]  # by the id that the session knows
    nodes: IntArray  # parallel to `entities`
    language: str
    hidden_relations: Sequence[str] = ()
    notice: str = ""  # why entities or facts are missing

    @cached_property
    def facts(self) -> EdgeList:
        """The outgoing edges of `nodes`."""
        edges = list_edges(self.graph, self.nodes, self.hidden_relations)
        return edges.select_edges(edges.relation_ids % 2 == 0)

    def get_label(self, row: int) -> str:
        return self.graph.get_label(int(self.nodes[row]), self.language)


@dataclass(frozen=True)
class MapPoint:
    entity: str
    label: str
    latitude: float
    longitude: float


def list_edges(graph: Graph, nodes: IntArray, hidden_relations: Sequence[str] = ()) -> EdgeList:
    """Return the edges of `nodes` in both directions, except those by the predicates `hidden_relations`."""
    ends = graph.edges.take_rows(nodes)
    relation_ids = RaggedArray(graph.edges.offsets, graph.directed_relation_ids).take_rows(nodes).values
    edges = EdgeList(ends.get_row_indices(), relation_ids, ends.values)
    hidden_nodes = [node for node in map(graph.ids.find_index, hidden_relations) if node is not None]
    return edges.select_edges(~np.isin(relation_ids // 2, hidden_nodes)) if hidden_nodes else edges


def load_collection(result: TopicResult, relation: Relation | None = None) -> EntityCollection:
    """Load the core's neighbours by `relation`, best first, or the session's entities if `relation` is None."""
    limit, notice = MAX_REMOTE_SIZE if result.source.is_remote else MAX_LOCAL_SIZE, ""
    if relation is None:
        entities = [entity for entity in result.state.list_collected_entities() if not Entity(entity, "").is_literal]
        entity_count = len(entities)
    else:
        groups = group_neighbours(result)
        index = groups.find_group_index(relation.iri, relation.incoming)
        members = np.zeros(0, np.int64) if index is None else groups.members[index]
        members = members[~result.graph.is_literal[members]]
        entities, entity_count = [result.graph.ids[node] for node in members[:limit].tolist()], len(members)
        notice = "Only the loaded sample of this core's neighbours is included." * result.coverage.sample
    if entity_count > limit:
        notice = f"Only the first {limit:,} of {entity_count:,} entities are included."
    partial = result.source.queries.get_fact_graph(entities[:limit], result.language)
    return _build_collection(result, partial.graph, entities[:limit], notice or partial.notice)


def sample_collection(result: TopicResult, size: int = 30) -> EntityCollection:
    """Return the latest `size` of the session's entities, as far as the ranked graph has them. Sends no request."""
    return _build_collection(result, result.graph, result.state.list_collected_entities()[-size:])


def list_map_points(collection: EntityCollection) -> list[MapPoint]:
    positions = map(collection.graph.get_position, collection.nodes.tolist())
    return [
        MapPoint(collection.entities[row], collection.get_label(row), *position)
        for row, position in enumerate(positions)
        if position
    ]


def _build_collection(result: TopicResult, graph: Graph, entities: Sequence[str], notice: str = "") -> EntityCollection:
    node_by_entity = {entity: node for entity in entities if (node := graph.ids.find_index(entity)) is not None}
    nodes, hidden = np.array(list(node_by_entity.values()), np.int64), result.state.settings.hidden_relations
    return EntityCollection(graph, list(node_by_entity), nodes, result.language, hidden, notice)

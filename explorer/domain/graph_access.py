"""Look a session up in a graph that may have changed since the session was stored."""

from weakref import WeakKeyDictionary

import numpy as np

from explorer.domain.events import RelationLink
from kg_cache import Coverage, Graph, Source, UnknownEntityError
from kg_cache.graph.arrays import RaggedArray
from kg_cache.source import WikipediaSignals
from recommender import Session
from recommender.ranking.neighbourhood import Neighbourhood
from recommender.ranking.relation_importance import estimate_importance
from recommender.ranking.request import Request

MAX_CACHED_PAIRS = 20_000

_relation_orders = WeakKeyDictionary[Graph, dict[tuple[int, int], list[int]]]()


def build_request(session: Session, source: Source, wait: bool = True) -> Request:
    """Return the request for the session's last topic. If the graph lacks its core, there are no candidates.

    Args:
        wait: Block until a remote source has refined the neighbourhood.
    """
    try:
        return Request.from_session(session, source, wait=wait)
    except UnknownEntityError:
        entities, language = session.list_entities(), session.settings.language
        # A source returns a graph only around a core that exists.
        if not (examples := source.get_examples(language)):
            raise
        graph = source.get_neighbourhood_graph(examples[0].id, entities, language)
        node_by_entity = {entity: node for entity in entities if (node := graph.ids.find_index(entity)) is not None}
        no_nodes = np.zeros(0, np.int64)
        no_links = RaggedArray(np.zeros(1, np.int64), no_nodes)
        neighbourhood = Neighbourhood(graph, graph.get_node(examples[0].id), no_nodes, no_links)
        return Request(session, neighbourhood, node_by_entity, Coverage(total=0), WikipediaSignals())


def list_directed_relations(graph: Graph, core: str, neighbour: str, link: RelationLink | None = None) -> list[int]:
    """Return the directed relation ids between two entities, as seen from `core`.

    The relation of `link` comes first, then the rest by importance, and outgoing before incoming.
    The list is empty if the entities are not linked, or if the graph lacks either.
    """
    core_node, neighbour_node = graph.ids.find_index(core), graph.ids.find_index(neighbour)
    if core_node is None or neighbour_node is None:
        return []
    relation_ids = _sort_relations(graph, core_node, neighbour_node)
    if link is None or len(relation_ids) == 1:
        return list(relation_ids)
    predicate = graph.ids.find_index(link.relation)
    directions = (0, 1) if link.incoming is None else (link.incoming,)
    return sorted(
        relation_ids, key=lambda relation_id: relation_id // 2 != predicate or relation_id % 2 not in directions
    )


def _sort_relations(graph: Graph, core_node: int, neighbour_node: int) -> list[int]:
    """Order the relations between two nodes by importance. Each response draws mostly the same pairs as the last."""
    relation_ids = graph.get_relations_between(core_node, neighbour_node)
    if len(relation_ids) < 2:
        return [int(relation_id) for relation_id in relation_ids]
    order_by_pair = _relation_orders.setdefault(graph, {})
    if (order := order_by_pair.get((core_node, neighbour_node))) is None:
        if len(order_by_pair) >= MAX_CACHED_PAIRS:
            order_by_pair.clear()
        importance = estimate_importance(graph, relation_ids, core_node).round(3)  # as in `Neighbourhood`
        order = relation_ids[np.lexsort((relation_ids % 2, -importance))].tolist()
        order_by_pair[core_node, neighbour_node] = order
    return order


def find_link(graph: Graph, core: str, neighbour: str, requested: RelationLink | None = None) -> RelationLink | None:
    """Return `requested` if the graph has that edge, else the most important link, or None if there is no edge."""
    for relation_id in list_directed_relations(graph, core, neighbour, requested):
        relation = graph.get_relation(relation_id)
        return RelationLink.model_construct(relation=relation.iri, incoming=relation.incoming)
    return None

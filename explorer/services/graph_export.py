"""Export a session's network as Turtle, GraphML or CSV, or the session itself as a session file."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import rdflib
from rdflib.plugins.serializers.turtle import TurtleSerializer
from rdflib.term import Node

from explorer.common.table_formats import format_csv
from explorer.domain.graph_access import build_request
from explorer.domain.session_state import SessionState
from explorer.services.auth import Principal
from explorer.services.session_files import serialize_stored_session
from explorer.services.session_network import SessionNetwork, build_session_network
from explorer.services.sessions import SessionService
from explorer.services.topic_result import describe_missing_entity
from kg_cache import Entity, Graph, Source
from kg_cache.rdf.terms import BLANK_PREFIX, RdfLiteral, Triple, convert_to_rdflib

SESSION_FILE_SUFFIX = "jsonl"
ILLEGAL_XML_CHARACTER_PATTERN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
CSV_HEADER = ("subject", "subject label", "relation", "relation label", "object", "object label", "followed")


@dataclass(frozen=True)
class ExploredGraph:
    state: SessionState
    graph: Graph
    network: SessionNetwork
    entities: dict[str, Entity]  # by the id that the session stores

    @classmethod
    def from_session_state(cls, source: Source, state: SessionState) -> Self:
        request = build_request(state.to_ranking_session(), source)
        core, entity_ids = request.graph.ids[request.neighbourhood.core], state.list_collected_entities()
        has_added_entities = not set(request.session.list_entities()).issuperset(entity_ids)
        graph = (
            source.get_neighbourhood_graph(core, entity_ids, state.settings.language)
            if has_added_entities
            else request.graph
        )
        network, language = build_session_network(graph, state), state.settings.language
        entities = {entity: graph.get_entity(node, language) for entity, node in network.node_by_entity.items()}
        entities |= {entity: describe_missing_entity(state, entity) for entity in network.missing_entities}
        return cls(state, graph, network, entities)

    @property
    def language(self) -> str:
        return self.state.settings.language


class _ExactTurtleSerializer(TurtleSerializer):
    """Writes literals in full. rdflib's shorthand for numbers rounds an `xsd:double` to seven digits."""

    def label(self, node: Node, position: int) -> str:
        if isinstance(node, rdflib.Literal):
            datatype_name = node.datatype and super().label(node.datatype, position)
            return f"{rdflib.Literal(str(node)).n3()}^^{datatype_name}" if datatype_name else node.n3()
        return super().label(node, position)


def export_session(service: SessionService, principal: Principal, session_id_or_share_token: str, suffix: str) -> bytes:
    """Return the session in the format `suffix`, one of `EXPORT_SUFFIXES`. A session file needs no graph."""
    stored = service.get_readable_session(principal, session_id_or_share_token)
    if suffix == SESSION_FILE_SUFFIX:
        source, is_shared = service.graphs.find_source(stored.settings.graph), session_id_or_share_token != stored.id
        return serialize_stored_session(stored, source, as_request=True, is_shared=is_shared)
    return GRAPH_SERIALIZERS[suffix](ExploredGraph.from_session_state(service.get_session_source(stored), stored.state))


def serialize_turtle(explored: ExploredGraph) -> bytes:
    """Literals keep their lexical form, datatype and language, and blank nodes their contents."""
    rdf_graph = rdflib.Graph(bind_namespaces="rdflib")
    for subject, predicate, value in _iter_triples(explored):
        rdf_graph.add((convert_to_rdflib(subject), convert_to_rdflib(predicate), convert_to_rdflib(value)))
    output = io.BytesIO()
    _ExactTurtleSerializer(rdf_graph).serialize(output)
    return output.getvalue()


def serialize_graphml(explored: ExploredGraph) -> bytes:
    import networkx  # slow to import, and rarely needed

    graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
    for stored_id, entity in explored.entities.items():
        role = "context" if explored.state.find_topic_index(stored_id) is None else "core"
        graph.add_node(entity.id, label=entity.label, description=entity.description, role=role)
    for edge_index, edge in enumerate(explored.network.edges):
        relation = explored.graph.get_relation(edge.directed_relation_id, explored.language)
        ends = explored.entities[edge.subject].id, explored.entities[edge.object].id
        graph.add_edge(*ends, edge_index, label=relation.label, relation=relation.iri, followed=edge.is_followed)
    output = io.BytesIO()
    networkx.write_graphml_xml(graph, output)
    return ILLEGAL_XML_CHARACTER_PATTERN.sub(" ", output.getvalue().decode()).encode()


def serialize_csv(explored: ExploredGraph) -> bytes:
    rows: list[tuple[str, ...]] = [CSV_HEADER]
    for edge in explored.network.edges:
        subject, value = explored.entities[edge.subject], explored.entities[edge.object]
        relation = explored.graph.get_relation(edge.directed_relation_id, explored.language)
        value_id, followed = "" if value.is_literal else value.id, "yes" if edge.is_followed else "no"
        rows.append((subject.id, subject.label, relation.iri, relation.label, value_id, value.label, followed))
    return format_csv(rows).encode("utf-8-sig")  # without the byte order mark, Excel misreads UTF-8


def _iter_triples(explored: ExploredGraph) -> Iterator[Triple]:
    graph, node_by_entity, label_iri = explored.graph, explored.network.node_by_entity, str(rdflib.RDFS.label)
    for edge in explored.network.edges:
        relation, value = (
            graph.get_relation(edge.directed_relation_id, explored.language),
            explored.entities[edge.object],
        )
        term = graph.get_literal(node_by_entity[edge.object], explored.language) if value.is_literal else value.id
        yield explored.entities[edge.subject].id, relation.iri, term
        yield relation.iri, label_iri, RdfLiteral(relation.label)
    for stored_id, entity in explored.entities.items():
        if entity.id.startswith(BLANK_PREFIX) and stored_id in node_by_entity:
            yield from graph.get_blank_node_triples(node_by_entity[stored_id])
        elif not entity.is_literal:
            yield entity.id, label_iri, RdfLiteral(entity.label)


GRAPH_SERIALIZERS: dict[str, Callable[[ExploredGraph], bytes]] = {
    "ttl": serialize_turtle,
    "graphml": serialize_graphml,
    "csv": serialize_csv,
}
EXPORT_SUFFIXES = (*GRAPH_SERIALIZERS, SESSION_FILE_SUFFIX)

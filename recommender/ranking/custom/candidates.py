"""The candidates that a custom ranker receives. Their properties read the graph on access."""

from dataclasses import dataclass

from kg_cache import Direction, Entity, Relation
from recommender.ranking.request import Request


@dataclass(frozen=True)
class Edge:
    """An edge of a candidate. `relation.incoming` is as seen from the candidate."""

    relation: Relation
    entity: Entity  # the other end


class Candidate:
    """A neighbour of the open core that the session has neither explored nor dismissed."""

    __slots__ = ("_node", "_relation_id", "_request")

    def __init__(self, request: Request, node: int, directed_relation_id: int) -> None:
        self._request, self._node, self._relation_id = request, node, directed_relation_id

    def __repr__(self) -> str:
        return f"<Candidate {self.entity.label!r}, by {self.relation.label!r} ({self.direction})>"

    @property
    def entity(self) -> Entity:
        return self._request.graph.get_entity(self._node, self._language)

    @property
    def relation(self) -> Relation:
        """The most important relation that links it to the core."""
        return self._request.graph.get_relation(self._relation_id, self._language)

    @property
    def direction(self) -> Direction:
        """Whether the core is the subject of `relation` ("out") or its object ("in")."""
        return "in" if self._relation_id % 2 else "out"

    @property
    def notability(self) -> float:
        """The number of Wikipedia sitelinks if the graph has them, else the number of neighbours."""
        return float(self._request.graph.notability[self._node])

    @property
    def edges(self) -> list[Edge]:
        """All its edges, including those to the core. On a live graph, only those that are loaded."""
        graph, language = self._request.graph, self._language
        relation_ids = graph.directed_relation_ids[graph.edges.get_row_slice(self._node)].tolist()
        return [
            Edge(graph.get_relation(relation_id, language), graph.get_entity(end, language))
            for relation_id, end in zip(relation_ids, graph.edges[self._node].tolist(), strict=True)
        ]

    def is_linked_to(self, entity: str) -> bool:
        """Return whether an edge joins it to the entity with this id. Unlike `edges`, this is fast at a hub."""
        other = self._request.graph.ids.find_index(entity)
        return other is not None and len(self._request.graph.get_relations_between(self._node, other)) > 0

    @property
    def _language(self) -> str:
        return self._request.session.settings.language


def build_candidates(request: Request) -> list[Candidate]:
    """Return a list parallel to `request.candidates`."""
    pairs = zip(request.candidates.tolist(), request.directed_relation_ids.tolist(), strict=True)
    return [Candidate(request, node, relation_id) for node, relation_id in pairs]

"""The records that are cached per core and language."""

from dataclasses import dataclass, field

from kg_cache.rdf.terms import Triple
from kg_cache.source import WikipediaSignals


@dataclass(frozen=True)
class EntityEdges:
    """The result of the first query: an entity's edges to other IRIs, with their labels."""

    entity: str
    outgoing: list[Triple]
    incoming: list[Triple]
    annotations: dict[str, list[Triple]]  # by entity, neighbour or predicate
    redirects: dict[str, str]  # of the entity and its neighbours
    truncated_directions: list[bool]  # True stands for incoming

    def get_edges(self, incoming: bool) -> list[Triple]:
        return self.incoming if incoming else self.outgoing


@dataclass(frozen=True)
class NeighbourhoodRecord:
    """The triples from which a core's graph is built, apart from those of the session's other entities."""

    core: str  # after redirects
    triples: list[Triple]
    is_refined: bool
    linked_entities: frozenset[str] = frozenset()  # those whose own edges are among the triples
    hub_size: int = 0  # a hub's neighbour count, and 0 for an ordinary entity
    is_hub_size_exact: bool = True
    relation_sizes: tuple[tuple[str, bool, int], ...] = ()  # predicate, incoming and edge count, of a sampled hub
    signals: WikipediaSignals = field(default_factory=WikipediaSignals)
    is_partial: bool = False  # a query exceeded a limit

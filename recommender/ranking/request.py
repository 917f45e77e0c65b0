"""A session resolved against a graph, with the candidates of its open topic."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from kg_cache import Coverage, Graph, Source, Subgraph, WikipediaSignals
from kg_cache.graph.arrays import IntArray
from recommender.data.sessions import Session
from recommender.ranking.neighbourhood import Neighbourhood


@dataclass(frozen=True)
class Request:
    """The paper's `[session, last topic core, ?]`."""

    session: Session
    neighbourhood: Neighbourhood  # of the open core, after the topic's filters
    node_by_entity: dict[str, int]  # the session's entities that the graph contains
    coverage: Coverage
    signals: WikipediaSignals

    @classmethod
    def from_session(cls, session: Session, source: Source, *, wait: bool = True) -> Self:
        """Fetch the subgraph of `session`'s open topic. Entities that the graph lacks are skipped.

        Args:
            session: Its last topic is the open one.
            source: The graph.
            wait: If false, a remote source may return a provisional subgraph; see `Source.get_subgraph`.

        Raises:
            UnknownEntityError: If the open core does not exist.
        """
        core, language = session.topics[-1].core, session.settings.language
        return cls.from_subgraph(session, source.get_subgraph(core, session.list_entities(), language, wait=wait))

    @classmethod
    def from_subgraph(cls, session: Session, subgraph: Subgraph) -> Self:
        graph, topic = subgraph.graph, session.topics[-1]
        nodes = {
            entity: node for entity in session.list_entities() if (node := graph.ids.find_index(entity)) is not None
        }
        neighbourhood = Neighbourhood.from_core(
            graph,
            graph.get_node(topic.core),
            topic.direction,
            topic.relation,
            topic.type,
            session.settings.hidden_relations,
        )
        return cls(session, neighbourhood, nodes, subgraph.coverage, subgraph.signals)

    @property
    def graph(self) -> Graph:
        return self.neighbourhood.graph

    @cached_property
    def candidate_indices(self) -> IntArray:
        """The indices into `neighbourhood.nodes` of what is not explored, dismissed, or ignored in the open topic."""
        topics = self.session.topics
        dismissed = (entity for topic in topics for entity in topic.dismissed)
        excluded_nodes = self.get_nodes((*self.session.iter_explored(), *dismissed, *(topics[-1].ignored or ())))
        return np.flatnonzero(~np.isin(self.neighbourhood.nodes, excluded_nodes))

    @cached_property
    def candidates(self) -> IntArray:
        return self.neighbourhood.nodes[self.candidate_indices]

    @cached_property
    def directed_relation_ids(self) -> IntArray:
        """The primary relation of each candidate."""
        return self.neighbourhood.directed_relation_ids[self.candidate_indices]

    def get_nodes(self, entities: Iterable[str]) -> list[int]:
        """Return the nodes of the session's `entities`, skipping those that the graph lacks."""
        return [self.node_by_entity[entity] for entity in entities if entity in self.node_by_entity]

    def get_label(self, node: int) -> str:
        return self.graph.get_label(node, self.session.settings.language)

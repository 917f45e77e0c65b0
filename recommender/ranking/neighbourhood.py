"""A core's neighbours, and the relations that link each one to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from kg_cache import Direction, Graph
from kg_cache.graph.arrays import FloatArray, IntArray, RaggedArray, mark_run_starts
from recommender.ranking.relation_importance import estimate_importance


@dataclass(frozen=True)
class Neighbourhood:
    graph: Graph
    core: int
    nodes: IntArray  # ascending
    links: RaggedArray  # for each node, the directed relation ids of its edges, as seen from the core

    @classmethod
    def from_core(
        cls,
        graph: Graph,
        core: int,
        direction: Direction | None = None,
        relation: str | None = None,
        of_type: str | None = None,
        hidden_relations: Sequence[str] = (),
    ) -> Self:
        """Collect the edges of `core` that have the given `direction`, predicate and neighbour type; None is any."""
        targets, relation_ids = graph.edges[core], graph.directed_relation_ids[graph.edges.get_row_slice(core)]
        mask = targets != core
        if direction:
            mask &= relation_ids % 2 == (direction == "in")
        if relation:
            mask &= relation_ids // 2 == graph.ids.find_index(relation)
        if hidden_nodes := [node for node in map(graph.ids.find_index, hidden_relations) if node is not None]:
            mask &= ~np.isin(relation_ids // 2, hidden_nodes)
        if of_type:
            types = graph.types.take_rows(targets)
            matching_edges = types.get_row_indices()[types.values == graph.ids.find_index(of_type)]
            mask &= np.bincount(matching_edges, minlength=len(targets)) > 0
        targets, relation_ids = targets[mask], relation_ids[mask]
        starts = np.flatnonzero(mark_run_starts(targets))
        return cls(graph, core, targets[starts], RaggedArray(np.append(starts, len(targets)), relation_ids))

    @cached_property
    def link_importance(self) -> FloatArray:
        """Parallel to `links.values`."""
        return estimate_importance(self.graph, self.links.values, self.core)

    @cached_property
    def directed_relation_ids(self) -> IntArray:
        """Each node's primary relation: the most important, then outgoing before incoming, then the rarest here."""
        return self.links.values[self._primary_link_indices]

    @cached_property
    def importance(self) -> FloatArray:
        """Of each node's primary relation."""
        return self.link_importance[self._primary_link_indices]

    @cached_property
    def log_notability(self) -> FloatArray:
        """Of each node, minus the median, so that sitelink counts and degrees have a common scale."""
        values = np.log1p(self.graph.notability[self.nodes])
        centred: FloatArray = values - np.median(values)
        return centred

    @cached_property
    def _primary_link_indices(self) -> IntArray:
        relation_ids, starts = self.links.values, self.links.offsets[:-1]
        if len(relation_ids) == len(self.nodes):
            return starts
        _, inverse, counts = np.unique(relation_ids, return_inverse=True, return_counts=True)
        # Rounded, so that floating-point noise in the model's output does not decide a tie.
        order = np.lexsort(
            (counts[inverse], relation_ids % 2, -self.link_importance.round(3), self.links.get_row_indices())
        )
        return order[starts]

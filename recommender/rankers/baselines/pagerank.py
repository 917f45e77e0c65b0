"""Personalised PageRank (Page et al., 1998) on the undirected graph, with restarts at the session's entities."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from kg_cache import Graph
from kg_cache.graph.arrays import FloatArray, IntArray
from recommender.rankers.baselines.structural_base import StructuralRanker
from recommender.rankers.baselines.tuning import SearchSpace
from recommender.ranking.protocol import Scores
from recommender.ranking.request import Request

STEP_COUNT = 4
# A node propagates its mass only if each neighbour would receive more than this, which limits a step to 50,000 edges.
MIN_MASS_PER_EDGE = 2e-5


class PageRankRanker(StructuralRanker):
    name: ClassVar[str] = "pagerank"
    search_space: ClassVar[SearchSpace] = {"degree_power": (0.5, 1.0), "retention": (0.3, 1.0), "damping": (0.5, 0.95)}

    damping: float = Field(default=0.85, gt=0, lt=1)
    degree_power: float = 0.0  # the rank is divided by degree ** degree_power; 1 removes the bias towards hubs

    def score_candidates(self, request: Request) -> Scores:
        graph, candidates = request.graph, request.candidates
        ranks = compute_personalised_pagerank(graph, *self.select_seeds(request), self.damping)[candidates]
        shares = ranks / max(ranks.sum(), 1e-300)
        return Scores(
            np.log(ranks + 1e-12) - self.degree_power * np.log(np.maximum(graph.degree[candidates], 1)),
            lambda index: f"Gets {shares[index]:.2%} of the visits that random walks from your trail pay to this list",
        )


def compute_personalised_pagerank(
    graph: Graph, seeds: IntArray, seed_weights: FloatArray, damping: float, step_count: int = STEP_COUNT
) -> FloatArray:
    """Return the rank of every node, from the power series truncated after `step_count` steps.

    Args:
        graph: The graph to walk on.
        seeds: The restart nodes.
        seed_weights: The restart probability of each seed.
        damping: The probability of following an edge rather than restarting.
        step_count: The maximum length of a walk.
    """
    nodes, mass = seeds, seed_weights
    ranks = np.bincount(nodes, mass, len(graph)).astype(np.float64)
    for _ in range(step_count):
        neighbours = graph.neighbours.take_rows(nodes)
        degrees = neighbours.get_row_lengths()
        mass_per_edge = np.repeat(damping * mass / np.maximum(degrees, 1), degrees)
        received_mass = np.bincount(neighbours.values, mass_per_edge, len(graph))
        ranks += received_mass
        nodes = np.flatnonzero(received_mass > MIN_MASS_PER_EDGE * graph.degree)
        mass = received_mass[nodes].astype(np.float64)
    return (1 - damping) * ranks

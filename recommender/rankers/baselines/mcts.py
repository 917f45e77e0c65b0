"""Bootstrapping with Monte Carlo tree search (Yan et al., 2019), which values a pattern by its delayed reward.

The cosine of weighted pattern vectors replaces the authors' pattern mover similarity network, which needs text.
Shapes: m candidates, F patterns.
"""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from pydantic import Field

from kg_cache.graph.arrays import FloatArray, IntArray
from recommender.features.session_memory import build_memory_slots
from recommender.nn.variants import VariantConfig
from recommender.rankers.baselines.edge_patterns import EdgePatterns
from recommender.rankers.baselines.structural_base import StructuralRanker
from recommender.rankers.baselines.tuning import SearchSpace
from recommender.ranking.protocol import Scores
from recommender.ranking.request import Request

SIMULATION_COUNT = 24
SEARCH_DEPTH = 3
EXTRACTIONS_PER_PATTERN = 2


class MctsRanker(StructuralRanker):
    name: ClassVar[str] = "mcts"
    search_space: ClassVar[SearchSpace] = {"features": (20, 200), "retention": (0.3, 1.0), "aversion": (0.0, 1.0)}

    features: int = Field(default=80, ge=1)  # the maximum number of patterns
    aversion: float = Field(default=0.3, ge=0)  # the weight of the penalty for similarity to the negatives

    def score_candidates(self, request: Request) -> Scores:
        seeds, seed_weights = self.select_seeds(request)
        patterns = EdgePatterns.from_seeds(request, seeds, seed_weights, self.features)
        _, nf_length = VariantConfig().get_window_sizes(request.session.settings)
        slots = build_memory_slots(request, nf_length)
        negatives = np.array([entry.node for slot in slots for entry in slot.ignored + slot.dismissed], dtype=np.int64)
        candidate_vectors = _normalize_rows(patterns.candidate_matches * patterns.weights)
        negative_vectors = _normalize_rows(patterns.match_nodes(negatives) * patterns.weights)
        seed_centroid = seed_weights @ _normalize_rows(patterns.seed_matches * patterns.weights)
        negative_centroid = negative_vectors.sum(0) / max(len(negatives), 1)
        rewards = candidate_vectors @ (seed_centroid - self.aversion * negative_centroid)
        search = PatternTreeSearch(candidate_vectors, rewards, seed_centroid)
        delayed_rewards = search.compute_delayed_rewards() if len(patterns.keys) else 0
        tie_breakers = 1e-6 * np.log1p(request.graph.notability[request.candidates])
        return Scores(rewards + delayed_rewards + tie_breakers, patterns.format_reason)


@dataclass
class SearchNode:
    """A state of the search, with the statistics of each pattern that can be applied next."""

    extracted: IntArray  # the indices of the candidates extracted so far
    visit_counts: FloatArray  # (F,)
    reward_sums: FloatArray  # (F,)
    children: dict[int, "SearchNode"] = field(default_factory=dict)  # by pattern


@dataclass(frozen=True)
class PatternTreeSearch:
    """A search over sequences of `SEARCH_DEPTH` patterns, each of which extracts some of its matching candidates."""

    candidate_vectors: FloatArray  # (m, F)
    rewards: FloatArray  # (m,)
    seed_centroid: FloatArray  # (F,); once normalized, the prior over patterns

    def compute_delayed_rewards(self) -> FloatArray:
        """Return (m,): for each candidate, the positive rewards of the simulations that extract it, as a mean."""
        root, reward_sums = self._create_node(np.zeros(0, dtype=np.int64)), np.zeros(len(self.rewards))
        prior = self.seed_centroid / self.seed_centroid.sum()
        for _ in range(SIMULATION_COUNT):
            leaf, path = self._select_path(root, prior)
            reward = self.rewards[leaf.extracted].mean()
            reward_sums[leaf.extracted] += max(reward, 0)
            for node, pattern in path:
                node.visit_counts[pattern] += 1
                node.reward_sums[pattern] += reward
        return reward_sums / SIMULATION_COUNT

    def _select_path(self, root: SearchNode, prior: FloatArray) -> tuple[SearchNode, list[tuple[SearchNode, int]]]:
        """Descend by upper confidence bound, expanding new nodes. Return the leaf and the (node, pattern) steps."""
        node = root
        path: list[tuple[SearchNode, int]] = []
        for _ in range(SEARCH_DEPTH):
            upper_bounds = (node.reward_sums + prior * np.sqrt(1 + node.visit_counts.sum())) / (1 + node.visit_counts)
            upper_bounds[[pattern for _, pattern in path]] = -np.inf
            pattern = int(upper_bounds.argmax())
            path.append((node, pattern))
            if pattern not in node.children:
                node.children[pattern] = self._create_node(self._extract_candidates(node.extracted, pattern))
            node = node.children[pattern]
        return node, path

    def _extract_candidates(self, extracted: IntArray, pattern: int) -> IntArray:
        """Extend `extracted` with the matches of `pattern` that are most similar to the seeds and to `extracted`."""
        is_match = self.candidate_vectors[:, pattern] > 0
        is_match[extracted] = False
        matches = np.flatnonzero(is_match)
        extracted_vector = self.candidate_vectors[extracted].sum(0) / (SEARCH_DEPTH * EXTRACTIONS_PER_PATTERN)
        scores = self.rewards[matches] + self.candidate_vectors[matches] @ extracted_vector
        return np.concatenate((extracted, matches[np.argsort(-scores, kind="stable")[:EXTRACTIONS_PER_PATTERN]]))

    def _create_node(self, extracted: IntArray) -> SearchNode:
        return SearchNode(extracted, np.zeros(len(self.seed_centroid)), np.zeros(len(self.seed_centroid)))


def _normalize_rows(matrix: FloatArray) -> FloatArray:
    """Scale each row to unit length. A zero row stays zero."""
    normalized: FloatArray = matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
    return normalized

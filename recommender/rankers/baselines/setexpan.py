"""SetExpan (Shen et al., 2017): select context features, rank by random subsets of them, and merge the rankings."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from kg_cache.graph.arrays import FloatArray
from recommender.rankers.baselines.edge_patterns import EdgePatterns
from recommender.rankers.baselines.structural_base import StructuralRanker
from recommender.rankers.baselines.tuning import SearchSpace
from recommender.ranking.protocol import Scores
from recommender.ranking.request import Request

ENSEMBLE_SIZE = 12


class SetExpanRanker(StructuralRanker):
    name: ClassVar[str] = "setexpan"
    search_space: ClassVar[SearchSpace] = {
        "features": (20, 200),
        "retention": (0.3, 1.0),
        "share": (0.9,),
        "rounds": (2,),
    }

    features: int = Field(default=80, ge=1)  # Q, the maximum number of patterns
    share: float = Field(default=0.6, gt=0, le=1)  # α, the fraction of the patterns in each subset
    rounds: int = Field(default=1, ge=1)  # after each round, the best candidate is added to the seeds

    def score_candidates(self, request: Request) -> Scores:
        seeds, seed_weights = self.select_seeds(request)
        initial_patterns = EdgePatterns.from_seeds(request, seeds, seed_weights, self.features)
        scores = self._compute_ensemble_scores(initial_patterns, seed_weights)
        for _ in range(1, self.rounds):
            seeds = np.append(seeds, request.candidates[scores.argmax()])
            seed_weights = np.append(seed_weights, seed_weights.mean())
            patterns = EdgePatterns.from_seeds(request, seeds, seed_weights, self.features)
            scores = scores + self._compute_ensemble_scores(patterns, seed_weights)
        return Scores(scores / self.rounds, initial_patterns.format_reason)

    def _compute_ensemble_scores(self, patterns: EdgePatterns, seed_weights: FloatArray) -> FloatArray:
        """Return each candidate's mean reciprocal rank over `ENSEMBLE_SIZE` pattern subsets.

        Each ranking is by weighted Jaccard similarity to the seeds, and then by notability.
        """
        subset_masks = np.random.default_rng(0).random((ENSEMBLE_SIZE, len(patterns.keys))) < self.share
        notability = patterns.request.graph.notability[patterns.request.candidates]
        candidates, seeds = patterns.candidate_matches, patterns.seed_matches
        reciprocal_rank_sums = np.zeros(len(candidates))
        for weights in (subset_masks * patterns.weights).astype(np.float32):
            intersection = candidates @ (seeds * weights).T  # (candidates, seeds)
            union = (candidates @ weights)[:, None] + seeds @ weights - intersection
            similarity = intersection / np.maximum(union, 1e-6) @ seed_weights
            reciprocal_rank_sums[np.lexsort((-notability, -similarity))] += 1 / np.arange(1, len(candidates) + 1)
        return reciprocal_rank_sums / ENSEMBLE_SIZE

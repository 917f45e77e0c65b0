"""The intents of `nfmn`: one for each predicate, in both directions, so that they need no training."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kg_cache.graph.arrays import FloatArray
from recommender.features.session_memory import MemoryEntry
from recommender.rankers.nfmn.text_formatting import format_intent_name
from recommender.ranking.explanations import Intent
from recommender.ranking.neighbourhood import Neighbourhood
from recommender.ranking.request import Request

# What one steering level adds to the score of a candidate that has the steered relation.
STEERING_STEP = 1.5


@dataclass(frozen=True)
class RelationIntents:
    request: Request
    sequence: list[MemoryEntry]

    def compute_steering_bonus(self) -> FloatArray:
        """Return what steering adds to each candidate's score."""
        links = self.request.neighbourhood.links
        levels = np.zeros(len(links.values))
        for predicate, level in self._steering_levels.items():
            levels[links.values // 2 == predicate] = level
        # A sum, so that steering one relation has an effect whatever other relations the candidate has.
        bonus: FloatArray = STEERING_STEP * np.add.reduceat(levels, links.offsets[:-1])[self.request.candidate_indices]
        return bonus

    def compute_pull_scales(self) -> FloatArray:
        """Return a factor for each sequence entry's pull, so that steering also acts where the relation is absent."""
        if not self._steering_levels:
            return np.ones(len(self.sequence), dtype=np.float32)
        levels = [self._steering_levels.get(self._get_clicked_predicate(entry), 0) for entry in self.sequence]
        return np.exp2(levels, dtype=np.float32)

    def list_intents(self, scores: FloatArray, pull: FloatArray) -> list[Intent]:
        """Weigh each predicate by its share of the clicks' pull, counting the candidates' softmax as one more click.

        Before the first click there is no evidence of any interest, so only steered predicates are listed.
        """
        weights: dict[int, float] = defaultdict(float, dict.fromkeys(self._steering_levels, 0.0))
        strengths: dict[int, float] = defaultdict(float)
        for entry, strength in zip(self.sequence, pull.sum(2).mean(0).tolist(), strict=True):
            if (predicate := self._get_clicked_predicate(entry)) >= 0:
                strengths[predicate] += strength + 1e-6
        if strengths:
            click_count = sum(not entry.is_core for entry in self.sequence)
            predicates, inverse = np.unique(self.request.directed_relation_ids // 2, return_inverse=True)
            masses = np.bincount(inverse, np.exp(scores - scores.max()))
            weights.update(zip(predicates.tolist(), (masses / masses.sum() / (click_count + 1)).tolist(), strict=True))
            for predicate, strength in strengths.items():
                weights[predicate] += click_count / (click_count + 1) * strength / sum(strengths.values())
        return [
            Intent((self.request.graph.ids[predicate],), self.get_intent_name(predicate), weight)
            for predicate, weight in sorted(weights.items(), key=lambda item: -item[1])
        ]

    def get_intent_name(self, predicate: int) -> str:
        graph, language = self.request.graph, self.request.session.settings.language
        edge = self._example_edges.get(predicate, (-1, -1))
        subject_types, object_types = (graph.get_entity(node, language).types[:1] if node >= 0 else () for node in edge)
        label = graph.get_relation(2 * predicate, language).label
        return format_intent_name(label, subject_types if subject_types != object_types else (), language)

    @cached_property
    def _steering_levels(self) -> dict[int, int]:
        steering, ids = self.request.session.settings.steering, self.request.graph.ids
        return {node: level for key, level in steering.items() if level and (node := ids.find_index(key)) is not None}

    @cached_property
    def _clicked_edges(self) -> dict[int, tuple[int, int]]:
        """For each clicked node, its core and its primary relation there."""
        clicks = [entry for entry in self.sequence if not entry.is_core and entry.core >= 0]
        cores = {entry.core for entry in clicks}
        neighbourhoods = {core: Neighbourhood.from_core(self.request.graph, core) for core in cores}
        return {
            entry.node: (entry.core, int(relation_id))
            for entry in clicks
            for relation_id in neighbourhoods[entry.core].directed_relation_ids[
                neighbourhoods[entry.core].nodes == entry.node
            ]
        }

    @cached_property
    def _example_edges(self) -> dict[int, tuple[int, int]]:
        """A (subject, object) for each predicate, whose types go into the intent's name."""
        neighbourhood = self.request.neighbourhood
        relation_ids, indices = np.unique(neighbourhood.directed_relation_ids, return_index=True)
        edges = [
            (neighbourhood.core, node, relation_id)
            for node, relation_id in zip(neighbourhood.nodes[indices].tolist(), relation_ids.tolist(), strict=True)
        ]
        edges += [(core, node, relation_id) for node, (core, relation_id) in self._clicked_edges.items()]
        return {
            relation_id // 2: (node, core) if relation_id % 2 else (core, node) for core, node, relation_id in edges
        }

    def _get_clicked_predicate(self, entry: MemoryEntry) -> int:
        """Return the predicate by which `entry` was clicked, or -1 if it was not."""
        return self._clicked_edges.get(entry.node, (-1, -1))[1] // 2

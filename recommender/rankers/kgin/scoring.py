"""Eq. K11: the scores of one request, with its intents and the attribution of each score to session entities."""

import math
from functools import cached_property

import numpy as np
import torch

from kg_cache.graph.arrays import FloatArray, IntArray
from recommender.data.sessions import MAX_WINDOW
from recommender.rankers.kgin.inference import TrainedKgin
from recommender.rankers.kgin.intent_labels import format_intent_label
from recommender.rankers.kgin.network import normalize_vectors
from recommender.rankers.kgin.session_network import NO_RELATION, SessionHistory, encode_history, get_history_entries
from recommender.ranking.explanations import Attribution, Intent, ScoreExplanation, resolve_steering_level
from recommender.ranking.request import Request

# One steering level triples an intent's odds, and adds the same logit to a relation that belongs to it alone.
STEERING_LOGIT_STEP = math.log(3)
# The penalty that a negative gives to a candidate with similarity 1.
DISMISSED_PENALTY = 1.0
IGNORED_PENALTY = 0.1
# Thresholds for what an explanation reports.
MIN_REPORTED_EFFECT = 0.02
MIN_RELATIVE_INTENT_SHARE = 1.25  # as a multiple of the uniform share, 1/P


class RequestScorer:
    """Eq. K11: score(c) = e_u* · e_c* + ln Σ_p β(u, p) α(r_c, p) + steering - penalty for similarity to negatives.

    Attributes:
        scores: The score of each candidate, (m,).
    """

    def __init__(self, model: TrainedKgin, request: Request) -> None:
        graph = request.graph
        self._model, self._request = model, request
        self._entries = get_history_entries(request)
        self._history = encode_history(self._entries, graph, model.vocabulary, model.config.fade)
        self._history_layers = model.get_node_layers(graph, self._history.entities).unbind()  # each (n, d)
        self._candidate_embeddings = model.get_node_layers(graph, request.candidates).sum(0)  # e_c*, (m, d)
        self._candidate_relations = model.vocabulary.predicates.encode_relations(graph, request.directed_relation_ids)
        self._intent_shares = model.network.compute_intent_shares()[:, self._candidate_relations]  # (P, m)
        steering_levels = [resolve_steering_level(keys, request.session.settings) for keys in model.intent_keys]
        self._steering_logits = STEERING_LOGIT_STEP * np.array(steering_levels, dtype=np.float32)  # (P,)
        self._penalty_by_negative = _collect_negative_penalties(request)
        penalty_weights = np.array(list(self._penalty_by_negative.values()))
        self._penalties = self._compute_similarity_to_negatives() * penalty_weights  # (m, negatives)
        (self._network_scores,), (self._beta,) = self._run_network(
            self._history.relations[None], self._history.weights[None]
        )
        steering = self._steering_logits @ self._intent_shares
        self.scores: FloatArray = self._network_scores + steering - self._penalties.sum(1)

    def get_intents(self) -> list[Intent]:
        """Return the intents by descending β(u, p)."""
        weighted_keys = zip(self._model.intent_keys, self._beta.tolist(), strict=True)
        intents = (Intent(keys, format_intent_label(keys, self._request), weight) for keys, weight in weighted_keys)
        return sorted(intents, key=lambda intent: -intent.weight)

    def explain_score(self, candidate_index: int) -> ScoreExplanation:
        """Attribute the score to session entities. An entity's effect is the score minus the score without it."""
        penalties = zip(self._penalty_by_negative, self._penalties[candidate_index].tolist(), strict=True)
        attributions = self._find_positive_attributions(candidate_index) + [
            Attribution(node, -penalty, "resembles it") for node, penalty in penalties if penalty > MIN_REPORTED_EFFECT
        ]
        attributions.sort(key=lambda attribution: -abs(attribution.effect))
        return ScoreExplanation(self._find_dominant_intent(candidate_index), attributions)

    def format_reason(self, candidate_index: int) -> str:
        """Name the strongest positive attribution, else the dominant intent, else the relation to the core."""
        request = self._request
        if attributions := self._find_positive_attributions(candidate_index):
            strongest = max(attributions, key=lambda attribution: attribution.effect)
            return f"Goes with {request.get_label(strongest.node)}, on your trail"
        if intent_label := self._find_dominant_intent(candidate_index):
            return f"Falls under the interest in {intent_label}"
        relation_id = int(request.directed_relation_ids[candidate_index])
        relation = request.graph.get_relation(relation_id, request.session.settings.language)
        return f"Linked to {request.get_label(request.neighbourhood.core)} by “{relation.label}”"

    def _run_network(self, relations: IntArray, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Score B variants of the history: (B, n), (B, n) -> the first two terms of Eq. K11, (B, m), and β, (B, P)."""
        history = SessionHistory(np.indices(weights.shape)[1], relations, weights)
        user, beta, relation_scores = self._model.network.encode_sessions(
            history, self._history_layers, torch.from_numpy(self._steering_logits)
        )
        scores = user @ self._candidate_embeddings.T + relation_scores[:, self._candidate_relations]
        return scores.numpy(), beta.numpy()

    def _compute_similarity_to_negatives(self) -> FloatArray:
        """Return max(cosine, 0)² of the centred embeddings, (m, negatives), so a negative can only lower a score."""
        negative_nodes, mean = np.array(list(self._penalty_by_negative), dtype=np.int64), self._model.mean_embedding
        negatives = self._model.get_node_layers(self._request.graph, negative_nodes).sum(0)
        cosines = normalize_vectors(self._candidate_embeddings - mean) @ normalize_vectors(negatives - mean).T
        # Two unknown entities both have the zero embedding, which is no evidence that they are similar.
        similarity: FloatArray = (cosines.relu().square() * negatives.any(1)).numpy()
        return similarity

    @cached_property
    def _effects_by_node(self) -> dict[int, tuple[FloatArray, float]]:
        """The leave-one-out effect of each history node on every score, (m,), and its mean. Excludes the open core."""
        nodes, relations, weights = self._history
        removed_nodes = np.setdiff1d(nodes, self._request.neighbourhood.core)
        # Removing a core also removes the relations from it to its clicks.
        relations = np.where(removed_nodes[:, None] == [entry.core for entry in self._entries], NO_RELATION, relations)
        scores_without_node, _ = self._run_network(relations, weights * (removed_nodes[:, None] != nodes))
        effects = self._network_scores - scores_without_node
        return {node: (row, float(row.mean())) for node, row in zip(removed_nodes.tolist(), effects, strict=True)}

    def _find_positive_attributions(self, candidate_index: int) -> list[Attribution]:
        """Return the entities that raise this candidate's score, and by more than they raise the mean score."""
        return [
            Attribution(node, float(effects[candidate_index]), "goes with it")
            for node, (effects, mean_effect) in self._effects_by_node.items()
            if effects[candidate_index] > max(mean_effect, 0) + MIN_REPORTED_EFFECT
        ]

    def _find_dominant_intent(self, candidate_index: int) -> str | None:
        """Return the label of the intent with the largest share of the candidate's relation.

        Returns None if the shares are nearly uniform, or if the relation had no click in training.
        """
        shares = self._intent_shares[:, candidate_index]
        click_count = self._model.relation_click_counts[self._candidate_relations[candidate_index]]
        if shares.max() < min(MIN_RELATIVE_INTENT_SHARE / len(shares), 1) or not click_count:
            return None
        return format_intent_label(self._model.intent_keys[shares.argmax()], self._request)


def _collect_negative_penalties(request: Request) -> dict[int, float]:
    """Map the node of each unexplored negative within the NF length to its penalty.

    This reads the topics rather than the memory slots: a dismissal that evicted another from a full slot would raise
    scores.
    """
    session = request.session
    unexplored = request.node_by_entity.keys() - session.iter_explored()
    nf_length = MAX_WINDOW if session.settings.nf_length is None else session.settings.nf_length
    topics = session.topics[::-1][:nf_length]
    penalties = {entity: IGNORED_PENALTY for topic in topics for entity in topic.ignored or ()}
    penalties |= {entity: DISMISSED_PENALTY for topic in topics for entity in topic.dismissed}
    return {request.node_by_entity[entity]: penalty for entity, penalty in penalties.items() if entity in unexplored}

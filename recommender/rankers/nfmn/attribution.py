"""Attribute one candidate's score to session entities, by scoring the request again without each of them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from kg_cache.graph.arrays import FloatArray
from recommender.features.session_memory import MemoryEntry
from recommender.rankers.nfmn.encoding import EncodedRequest
from recommender.rankers.nfmn.similarity import SimilarityChannel
from recommender.ranking.explanations import Attribution
from recommender.ranking.request import Request

MAX_ENTITIES_PER_SIGN = 3
MIN_EFFECT = 0.02
CHANNEL_DESCRIPTIONS = {
    SimilarityChannel.RELATION: "same relation",
    SimilarityChannel.LINKED: "linked to it",
    SimilarityChannel.NEIGHBOURS: "shares neighbours",
    SimilarityChannel.ROLES: "has similar links",
    SimilarityChannel.TYPES: "same type",
    SimilarityChannel.NAME: "named alike",
    SimilarityChannel.SAME: "passed over before",
    SimilarityChannel.COOCCURRENCE: "often explored with it",
    SimilarityChannel.TEXT: "similar subject",
}


@dataclass(frozen=True)
class ScoredRequest:
    """A request with its scores, and the terms of the network that explanations read."""

    request: Request
    encoded: EncodedRequest
    values: FloatArray  # (candidates,)
    steering: FloatArray  # (candidates,)
    history: FloatArray  # (shortlist, ClickEvidence)
    pull: FloatArray  # (shortlist, sequence, channels)
    push: FloatArray  # (shortlist, negatives)


def measure_attributions(
    scored: ScoredRequest, score_request: Callable[[Request], ScoredRequest], candidate_index: int
) -> list[Attribution]:
    """Return the entities whose removal changes the candidate's score most. `pull` and `push` only preselect them."""
    request, encoded, row = scored.request, scored.encoded, scored.encoded.find_row(candidate_index)
    if row is None:
        return []
    core, candidate = request.neighbourhood.core, request.candidates[candidate_index]
    negative_similarity = encoded.arrays["candidate_memory_similarity"][row]
    positives = _select_strongest(encoded.sequence, scored.pull[row].sum(1), scored.pull[row], core)
    negatives = _select_strongest(encoded.negatives, scored.push[row], negative_similarity, core)
    attributions = []
    for node, channel in (positives | negatives).items():
        remaining = {entity: other for entity, other in request.node_by_entity.items() if other != node}
        rescored = score_request(replace(request, node_by_entity=remaining))
        index = int(rescored.request.candidates.searchsorted(candidate))
        effect = float(scored.values[candidate_index] - rescored.values[index])
        if (effect if node in positives else -effect) > MIN_EFFECT:
            through_core = channel == SimilarityChannel.RELATION
            attributions.append(Attribution(node, effect, CHANNEL_DESCRIPTIONS[channel], through_core))
    return sorted(attributions, key=lambda attribution: -abs(attribution.effect))


def get_attention_contributions(scored: ScoredRequest, candidate_index: int) -> dict[int, float]:
    """Return what each session node adds to the candidate's score through Intent Attention; negative for `push`."""
    contributions: dict[int, float] = defaultdict(float)
    if (row := scored.encoded.find_row(candidate_index)) is not None:
        amounts = np.concatenate((scored.pull[row].sum(1), -scored.push[row])).tolist()
        for entry, amount in zip(scored.encoded.sequence + scored.encoded.negatives, amounts, strict=True):
            contributions[entry.node] += amount
    return contributions


def _select_strongest(
    entries: list[MemoryEntry], amounts: FloatArray, channel_values: FloatArray, core: int
) -> dict[int, SimilarityChannel]:
    """Return the nodes with the largest positive `amounts`, except `core`, each with its strongest channel."""
    strongest: dict[int, SimilarityChannel] = {}
    for index in np.argsort(-amounts, kind="stable").tolist():
        if len(strongest) < MAX_ENTITIES_PER_SIGN and amounts[index] > 0 and entries[index].node != core:
            strongest.setdefault(entries[index].node, SimilarityChannel(int(channel_values[index].argmax())))
    return strongest

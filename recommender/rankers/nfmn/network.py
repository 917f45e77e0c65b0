"""The network. Shapes are as in `recommender.nn.layers`, with C similarity channels.

    score = prior + history + adaptation + pull − push + correction

The terms are additive, so reasons can be read from them. Dismissals affect only `push`, which is monotonic in them.
The attribute names of the modules are keys of the model file.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, one_hot, softplus
from torch.special import ndtr

from recommender.nn.batches import Batch
from recommender.nn.layers import InputEncoder, IntentAggregation, SequenceEncoder, apply_intent_attention
from recommender.rankers.nfmn.adaptation import SessionAdaptation
from recommender.rankers.nfmn.click_features import CLICK_FEATURE_COUNT, ClickEvidence
from recommender.rankers.nfmn.config import NfmnConfig
from recommender.rankers.nfmn.encoding import FEATURE_COUNT, PRIOR_SCALE, SUMMARY_WIDTH, TRAIT_COUNT, SequenceRole
from recommender.rankers.nfmn.route_features import ROUTE_FEATURE_COUNT
from recommender.rankers.nfmn.similarity import SimilarityChannel

CHANNEL_COUNT = len(SimilarityChannel)
POSITIVE_SUMMARY_COUNT = 2 + len(SequenceRole)  # each has one value per channel
# Minimum weights, which training cannot remove: feedback in the open topic always affects its own relation, and a
# candidate that shares neighbours with the core always gains.
MIN_CORE_WEIGHT = 0.6
MIN_CLICK_WEIGHT = 0.6
MIN_IGNORED_WEIGHT = 0.08
MIN_DISMISSED_WEIGHT = 0.35
# The maximum that each kind of negative can subtract from a score.
MAX_IGNORED_PUSH = 2.0
MAX_DISMISSED_PUSH = 6.0
# The maximum magnitude of the correction. Only a graph's own logs justify one that can overrule the prior.
SHIPPED_CORRECTION_BOUND = 1.5
LOGGED_CORRECTION_BOUND = 8.0


class ScoreTerms(NamedTuple):
    prior: Tensor  # (B, m)
    history: Tensor  # (B, m, ClickEvidence)
    adaptation: Tensor  # (B, m)
    pull: Tensor  # (B, m, n, C)
    push: Tensor  # (B, m, z)
    correction: Tensor  # (B, m)

    def compute_total(self) -> Tensor:
        session_terms = self.adaptation + self.pull.sum((-1, -2)) - self.push.sum(-1)
        return self.prior + self.history.sum(-1) + session_terms + self.correction


class SessionInterest(nn.Module):
    """Eq. 9–12. Each encoded session entity also predicts the weights of its similarity channels."""

    def __init__(self, config: NfmnConfig) -> None:
        super().__init__()
        self.attends = config.without != "attention"
        self.part = nn.Embedding(len(SequenceRole), config.width)
        self.input = InputEncoder(config.width)
        self.encoder = SequenceEncoder(config.width, config.dropout)
        self.base_weights = nn.Parameter(torch.full((len(SequenceRole), CHANNEL_COUNT), -1.0))
        self.weights = nn.Linear(config.width, CHANNEL_COUNT)
        nn.init.zeros_(self.weights.weight)
        minimum_weights = torch.zeros(len(SequenceRole), CHANNEL_COUNT)
        minimum_weights[SequenceRole.OPEN_CLICK, SimilarityChannel.RELATION] = MIN_CLICK_WEIGHT
        minimum_weights[SequenceRole.OPEN_CORE, SimilarityChannel.NEIGHBOURS] = MIN_CORE_WEIGHT
        self.minimum_weights = nn.Buffer(minimum_weights, persistent=False)

    def forward(self, knowledge: Tensor, candidates: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """(B, n, d), (B, m, d) -> positive intent (B, m, d + 6C), pull (B, m, n, C)"""
        roles, mask = batch["sequence_roles"], batch["sequence_mask"]
        similarity = batch["candidate_sequence_similarity"]
        encoded = self.encoder(self.input(knowledge + self.part(roles), batch["sequence_ages"], mask), mask)
        weights = self.minimum_weights[roles] + softplus(self.base_weights[roles] + self.weights(encoded).tanh())
        affinity = similarity * weights[:, None]
        targets, bias = self.attends * candidates.tanh() / 2, self.attends * 2 * affinity.sum(-1)
        intent, attention = apply_intent_attention(encoded, targets, mask, bias)
        role_members = one_hot(roles, len(SequenceRole)) * mask[..., None]
        role_means = torch.einsum("bmnc,bnr->bmrc", similarity, role_members / role_members.sum(1, True).clamp(min=1))
        attended, maximum = (attention[..., None] * similarity).sum(2), self.attends * similarity.amax(2)
        # Attention rewards the best match, and the uniform weights reward similarity to many entities.
        uniform = (mask / mask.sum(1, keepdim=True))[:, None]
        pull = (attention + uniform)[..., None] * affinity
        return torch.cat((intent, attended, maximum, role_means.flatten(2)), -1), pull


class NegativeMemory(nn.Module):
    """Eq. 13 and 15. Similar negatives reinforce each other, and older topics decay at a learned rate."""

    def __init__(self, config: NfmnConfig) -> None:
        super().__init__()
        self.embed = nn.Linear(config.width, config.width, bias=False)
        # Indexed by [is dismissed, is from an earlier topic, channel].
        self.weights = nn.Parameter(torch.tensor([[-5.0, -6.0], [-3.0, -4.0]])[..., None].repeat(1, 1, CHANNEL_COUNT))
        minimum_weights = torch.zeros(2, 2, CHANNEL_COUNT)
        minimum_weights[:, 0, SimilarityChannel.RELATION] = minimum_weights[:, :, SimilarityChannel.NEIGHBOURS] = 1
        minimum_weights *= torch.tensor([MIN_IGNORED_WEIGHT, MIN_DISMISSED_WEIGHT])[:, None, None]
        self.minimum_weights = nn.Buffer(minimum_weights, persistent=False)
        self.agreement = nn.Parameter(torch.full((CHANNEL_COUNT,), -4.0))
        self.retention = nn.Parameter(torch.ones(2))

    def forward(self, knowledge: Tensor, candidates: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """(B, z, d), (B, m, d) -> negative intent of the ignored (B, m, d + C), push (B, m, z)"""
        mask, ages, dismissed = batch["memory_mask"], batch["memory_ages"], batch["memory_dismissed"]
        similarity = batch["candidate_memory_similarity"]
        weights = (self.minimum_weights + softplus(self.weights))[dismissed.long(), (ages > 0).long()]
        same_kind = (dismissed[:, None] == dismissed[..., None]) & ~torch.eye(mask.shape[1], dtype=torch.bool)
        support = 1 + (batch["memory_similarity"] @ softplus(self.agreement) * same_kind).sum(-1)
        strength = support * self.retention.sigmoid()[dismissed.long()] ** ages
        bias = ((similarity * (weights * strength[..., None])[:, None]).sum(-1) + 1e-9).log()
        # This norm keeps the scaled dot product within ±0.5, so that it cannot cancel the minimum weights.
        norm = (knowledge.shape[-1] / 4) ** 0.25
        memory, targets = (norm * normalize(vectors, dim=-1) for vectors in (self.embed(knowledge), candidates))
        intent, ignored_attention = apply_intent_attention(memory, targets, mask & ~dismissed, bias, abstain=True)
        _, dismissed_attention = apply_intent_attention(memory, targets, mask & dismissed, bias, abstain=True)
        negative_intent = -torch.cat((intent, (ignored_attention[..., None] * similarity).sum(2)), -1)
        return negative_intent, MAX_IGNORED_PUSH * ignored_attention + MAX_DISMISSED_PUSH * dismissed_attention


class NfmnNetwork(nn.Module):
    def __init__(self, config: NfmnConfig) -> None:
        super().__init__()
        self.config, width = config, config.width
        # In place of Eq. 8: an embedding is computed from an entity's features, not looked up by its id.
        self.knowledge = _build_perceptron(TRAIT_COUNT, width)
        log_feature_count = CLICK_FEATURE_COUNT + ROUTE_FEATURE_COUNT * config.logged
        self.candidate = _build_perceptron(TRAIT_COUNT + FEATURE_COUNT + SUMMARY_WIDTH + log_feature_count, width)
        self.interest = SessionInterest(config)
        self.memory = NegativeMemory(config)
        self.adaptation = SessionAdaptation()
        self.aggregation = IntentAggregation(3 * width + (POSITIVE_SUMMARY_COUNT + 1) * CHANNEL_COUNT, 2 * width, width)
        self.evidence = nn.Parameter(torch.full((len(ClickEvidence),), -0.5))

    def forward(self, batch: Batch) -> Tensor:
        return self.compute_terms(batch).compute_total()

    def compute_terms(self, batch: Batch) -> ScoreTerms:
        features, clicks = batch["candidate_features"], batch["candidate_clicks"]
        summary = batch["session_summary"][:, None].expand(-1, features.shape[1], -1)
        routes = [batch["candidate_routes"]] if self.config.logged else []
        candidates = self.candidate(torch.cat((batch["candidate_traits"], features, summary, clicks, *routes), -1))
        positive, pull = self.interest(self.knowledge(batch["sequence_traits"]), candidates, batch)
        negative, push = self.memory(self.knowledge(batch["memory_traits"]), candidates, batch)
        return ScoreTerms(
            prior=features[..., 0] / PRIOR_SCALE,
            history=clicks[..., : len(ClickEvidence)] * softplus(self.evidence),
            adaptation=self.adaptation(batch),
            pull=pull * self.adaptation.compute_pull_scale(batch)[:, None, None, None],
            push=push,
            correction=self._bound_correction(self.aggregation(positive, negative, candidates), batch),
        )

    def _bound_correction(self, correction: Tensor, batch: Batch) -> Tensor:
        if self.config.logged:
            return LOGGED_CORRECTION_BOUND * (correction / LOGGED_CORRECTION_BOUND).tanh()
        # The shipped correction starts at 0 and grows with the session's length.
        ramp = 1 - 1 / batch["sequence_mask"].sum(1, keepdim=True)
        return SHIPPED_CORRECTION_BOUND * ramp * (correction / SHIPPED_CORRECTION_BOUND).tanh()


class _Gelu(nn.GELU):
    def forward(self, values: Tensor) -> Tensor:
        # The same function. Torch's version compiles a kernel for each new shape, which is slow for single requests.
        return super().forward(values) if self.training else values * ndtr(values)


def _build_perceptron(input_width: int, width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(input_width, 2 * width), _Gelu(), nn.Linear(2 * width, width))

"""Eq. K1–K9: the parameters and layers that the user–item model and the session model share."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from recommender.rankers.kgin.aggregation import RelationalAggregator
from recommender.rankers.kgin.config import KginConfig
from recommender.rankers.kgin.independence_losses import INDEPENDENCE_LOSSES
from recommender.rankers.kgin.sparse import SparseMatrix


def create_embeddings(row_count: int, width: int) -> nn.Parameter:
    """Return a (row_count, width) parameter initialized from N(0, 0.02²)."""
    return nn.Parameter(0.02 * torch.randn(row_count, width))


def normalize_vectors(vectors: Tensor) -> Tensor:
    """Scale (…, d) to unit length; zero vectors stay zero. Its backward pass is faster than torch's `normalize`."""
    return vectors * torch.rsqrt(torch.linalg.vecdot(vectors, vectors)[..., None] + 1e-12)


def sum_layers(layers: Sequence[Tensor]) -> Tensor:
    """Eq. K9: the final embeddings e* = Σ_l e^(l)."""
    return sum(layers[1:], layers[0])


class Kgin(nn.Module):
    """The relation embeddings and the intents. The caller owns the user and entity embeddings.

    The parameter names are keys of the model file.
    """

    def __init__(self, relation_count: int, config: KginConfig) -> None:
        super().__init__()
        self.config = config
        # e_r, (R, d). Values near 1 pass a neighbour's embedding on, so the graph contributes from the first step.
        self.relation = nn.Parameter(1 + 0.3 * torch.randn(relation_count, config.width))
        self.w = nn.Parameter(torch.randn(config.intents, relation_count))  # w_rp in Eq. K2, (P, R)

    def compute_intent_embeddings(self) -> Tensor:
        """Eq. K1: e_p = Σ_r α(r, p) e_r, (P, d)."""
        return self.compute_alpha() @ self.relation

    def compute_alpha(self) -> Tensor:
        """Eq. K2: α(r, p) = exp(w_rp) / Σ_r' exp(w_r'p), (P, R)."""
        return self.w.softmax(1)

    def compute_independence_loss(self) -> Tensor:
        """λ_1 L_IND in Eq. K10, where L_IND is Eq. K3 or Eq. K4."""
        compute_loss = INDEPENDENCE_LOSSES[self.config.independence]
        return self.config.independence_weight * compute_loss(self.compute_intent_embeddings())

    def compute_user_embeddings(
        self, initial_embeddings: Tensor, beta: Tensor, history: SparseMatrix, entity_layers: Sequence[Tensor]
    ) -> Tensor:
        """Eq. K5 and K9: e_u* = e_u^(0) + Σ_l e_u^(l), with e_u^(l) = 1/|N_u| Σ_{(p,i) ∈ N_u} β(u, p) e_p ⊙ e_i^(l-1).

        N_u pairs every intent with every item of the user, so the sum factorises. Normalizing each layer to unit
        length replaces the factor 1/|N_u|.

        Args:
            initial_embeddings: e_u^(0), (B, d).
            beta: β(u, p), (B, P).
            history: The weight of each item for each user, (B, N).
            entity_layers: e_i^(0) to e_i^(L), each (N, d).

        Returns:
            e_u*, (B, d).
        """
        intent = beta @ self.compute_intent_embeddings()  # (B, d)
        user_layers = (self._drop_and_normalize(intent * (history @ layer)) for layer in entity_layers[:-1])
        return sum(user_layers, initial_embeddings)

    def compute_beta(self, initial_embeddings: Tensor, intent_bias: Tensor | float = 0.0) -> Tensor:
        """Eq. K6: β(u, p) = softmax_p(e_p · e_u^(0) + `intent_bias`). (B, d), (B, P) or (P,) -> (B, P)."""
        return (initial_embeddings @ self.compute_intent_embeddings().T + intent_bias).softmax(1)

    def compute_entity_layers(self, entity_embeddings: Tensor, aggregator: RelationalAggregator) -> list[Tensor]:
        """Eq. K7: e_i^(0), (N, d) -> e_i^(0) to e_i^(L), each (N, d)."""
        layers = [entity_embeddings]
        for _ in range(self.config.depth):
            layers.append(self._drop_and_normalize(aggregator(layers[-1], self.relation)))
        return layers

    def _drop_and_normalize(self, messages: Tensor) -> Tensor:
        """Apply message dropout in training mode, then scale each row to unit length."""
        if self.training and self.config.message_dropout:
            # Each random int64 supplies the bytes for eight mask entries, which is faster than one draw for each.
            words = torch.empty(messages.numel() // 8 + 1, dtype=torch.int64, device=messages.device)
            random_bytes = words.random_(-(2**63), None).view(torch.uint8)[: messages.numel()].view_as(messages)
            messages = messages * (random_bytes >= round(256 * self.config.message_dropout)).view(torch.uint8).float()
        return normalize_vectors(messages)

"""Eq. K11: KGIN for a session, which has no learned embedding, and whose candidates have a relation to its core."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kg_cache import Graph
from kg_cache.graph.arrays import FloatArray, IntArray
from recommender.data.graph_vocabulary import GraphVocabulary
from recommender.data.sessions import MAX_WINDOW
from recommender.features.session_memory import MemoryEntry, build_session_sequence
from recommender.rankers.kgin.network import Kgin
from recommender.rankers.kgin.sparse import SparseMatrix
from recommender.ranking.request import Request

NO_RELATION = -1


class SessionHistory(NamedTuple):
    """The cores and clicks of one session, as arrays of shape (n,), or of B sessions, as arrays of shape (B, n)."""

    entities: IntArray
    relations: IntArray  # the directed relation from a click's core to it; `NO_RELATION` for a core
    weights: FloatArray  # 0 excludes the entry


class SessionEncoding(NamedTuple):
    """The representation of B sessions. A candidate c with relation r scores `user · e_c + relation_scores[r]`."""

    user: Tensor  # e_u*, (B, d)
    beta: Tensor  # β(u, p), (B, P)
    relation_scores: Tensor  # ln Σ_p β(u, p) α(r, p), (B, R)


def get_history_entries(request: Request) -> list[MemoryEntry]:
    """Return the cores and clicks within the session's CSG size."""
    return build_session_sequence(request, request.session.settings.csg_size or MAX_WINDOW)


def encode_history(
    entries: Sequence[MemoryEntry], graph: Graph, vocabulary: GraphVocabulary, fade: float
) -> SessionHistory:
    """Return one session's history, with weights `fade ** age`.

    Its `entities` are nodes of `graph`, and its `relations` are indices of `vocabulary`. Where a click has several
    relations to its core, an outgoing one is preferred.
    """
    relation_ids = np.full(len(entries), NO_RELATION)
    for index, entry in enumerate(entries):
        if entry.core >= 0 and not entry.is_core:
            connecting_ids = graph.get_relations_between(entry.core, entry.node)
            relation_ids[index] = min(connecting_ids, key=lambda relation_id: relation_id % 2, default=NO_RELATION)
    relations = vocabulary.predicates.encode_relations(graph, relation_ids)
    return SessionHistory(
        entities=np.array([entry.node for entry in entries]),
        relations=np.where(relation_ids == NO_RELATION, NO_RELATION, relations),
        weights=fade ** np.array([entry.age for entry in entries]),
    )


class SessionKgin(Kgin):
    def encode_sessions(
        self, history: SessionHistory, entity_layers: Sequence[Tensor], intent_bias: Tensor | float = 0.0
    ) -> SessionEncoding:
        """Eq. K5 and K6, with the weighted mean of the history's e_i^(0) as e_u^(0).

        A click through the relation r is evidence for the intents that attend to r: it adds its weight times
        ln α(r, p) to the logit of β(u, p).

        Args:
            history: (B, n) arrays, whose `entities` are row indices of `entity_layers`.
            entity_layers: e_i^(0) to e_i^(L).
            intent_bias: Added to the logits of β, (P,).
        """
        entities, relations, weights = history
        normalized_weights = weights / weights.sum(1, keepdims=True).clip(min=1e-30)
        entity_weights = _scatter_weights(entities, normalized_weights, len(entity_layers[0]))
        click_weights = np.where(relations == NO_RELATION, 0, weights)
        relation_weights = _scatter_weights(relations, click_weights, len(self.relation))
        initial_embeddings = entity_weights @ entity_layers[0]  # (B, d)
        beta = self.compute_beta(initial_embeddings, relation_weights @ self.w.log_softmax(1).T + intent_bias)
        user = self.compute_user_embeddings(initial_embeddings, beta, entity_weights, entity_layers)
        return SessionEncoding(user, beta, (beta @ self.compute_alpha()).log())

    @torch.no_grad()
    def compute_intent_shares(self) -> FloatArray:
        """Return α(r, p) / Σ_p' α(r, p'), each intent's share of each relation, (P, R)."""
        shares: FloatArray = self.w.log_softmax(1).softmax(0).numpy()
        return shares


def _scatter_weights(columns: IntArray, weights: FloatArray, column_count: int) -> SparseMatrix:
    """(B, n), (B, n) -> (B, column_count): sum the non-zero `weights` of each row by their `columns`."""
    nonzero = weights.nonzero()
    return SparseMatrix.from_coordinates(nonzero[0], columns[nonzero], (len(columns), column_count), weights[nonzero])

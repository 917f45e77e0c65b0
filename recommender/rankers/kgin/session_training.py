"""Trains KGIN on sessions. Each request is a user, and a click's negatives are the other candidates of its topic."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from kg_cache import Graph
from kg_cache.graph.arrays import IntArray, compute_offsets, rank_within_groups
from recommender.data.graph_vocabulary import GraphVocabulary
from recommender.features.graph_triples import encode_triples
from recommender.nn.batches import collate_rows
from recommender.rankers.kgin.aggregation import add_inverse_edges
from recommender.rankers.kgin.config import SessionKginConfig
from recommender.rankers.kgin.network import create_embeddings, sum_layers
from recommender.rankers.kgin.session_network import SessionHistory, SessionKgin, encode_history, get_history_entries
from recommender.rankers.kgin.training import BprTrainer, EdgeDropout, compute_bpr_loss, gather_rows
from recommender.ranking.examples import Example

INITIAL_RELATION_LOGIT = 2.0


class EncodedExamples:
    """Examples as arrays of vocabulary indices. The candidates of all requests are concatenated.

    Attributes:
        history: The padded history of each request, (requests, n).
        entities: The entity of each candidate.
        relations: The directed relation from the core to each candidate.
        request_indices: The request of each candidate.
        clicked_candidates: The indices of the candidates that were clicked.
    """

    def __init__(self, examples: Sequence[Example], graph: Graph, vocabulary: GraphVocabulary, fade: float) -> None:
        requests, entity_indices = [example.request for example in examples], vocabulary.entities.encode_nodes(graph)
        histories = (encode_history(get_history_entries(request), graph, vocabulary, fade) for request in requests)
        padded = collate_rows([history._asdict() for history in histories])
        self.history = SessionHistory(
            entity_indices[padded["entities"].numpy()], padded["relations"].numpy(), padded["weights"].numpy()
        )
        self.entities = entity_indices[np.concatenate([request.candidates for request in requests])]
        relation_ids = np.concatenate([request.directed_relation_ids for request in requests])
        self.relations = vocabulary.predicates.encode_relations(graph, relation_ids)
        self.request_indices = np.repeat(np.arange(len(requests)), [len(request.candidates) for request in requests])
        is_clicked = np.concatenate([example.clicked for example in examples])
        self.clicked_candidates, self._unclicked_candidates = np.flatnonzero(is_clicked), np.flatnonzero(~is_clicked)
        self._unclicked_offsets = compute_offsets(np.bincount(self.request_indices[self._unclicked_candidates]))

    def sample_negatives(self, request_indices: IntArray, count: int, rng: np.random.Generator) -> IntArray:
        """(B,) -> (B, count): indices of each request's unclicked candidates, sampled with replacement."""
        starts = self._unclicked_offsets[request_indices, None]
        ends = self._unclicked_offsets[request_indices + 1, None]
        return self._unclicked_candidates[rng.integers(starts, ends, (len(request_indices), count))]


class SessionKginTrainer(BprTrainer):
    def __init__(
        self, examples: EncodedExamples, graph: Graph, vocabulary: GraphVocabulary, config: SessionKginConfig, seed: int
    ) -> None:
        super().__init__(len(examples.clicked_candidates), config, seed)
        entity_count, relation_count = len(vocabulary.entities), vocabulary.directed_relation_count
        edges = add_inverse_edges(encode_triples(graph, vocabulary))
        self.examples = examples
        self.edge_dropout = EdgeDropout(edges, entity_count, relation_count, config.edge_dropout, self.rng)
        self.entity = create_embeddings(entity_count, config.width)  # e_i^(0)
        self.kgin = SessionKgin(relation_count, config)
        click_counts = np.bincount(examples.relations[examples.clicked_candidates], minlength=relation_count)
        self.relation_click_counts = click_counts
        # Intents that are initialized alike do not diverge. The clicked relations are therefore assigned to the
        # intents in round-robin order, by descending click count.
        relations = np.argsort(-click_counts, kind="stable")[: np.count_nonzero(click_counts)]
        with torch.no_grad():
            self.kgin.w.zero_()[np.arange(len(relations)) % config.intents, relations] = INITIAL_RELATION_LOGIT

    def compute_entity_layers(self) -> list[Tensor]:
        """Eq. K7: e_i^(0) to e_i^(L), each (N, d)."""
        return self.kgin.compute_entity_layers(self.entity, self.edge_dropout.get_aggregator(self.training))

    def compute_loss(self, click_indices: IntArray) -> Tensor:
        """Eq. K10, on the first two terms of Eq. K11."""
        examples, layers = self.examples, self.compute_entity_layers()
        positives = examples.clicked_candidates[click_indices]
        request_indices = examples.request_indices[positives]
        negatives = examples.sample_negatives(request_indices, self.config.negatives, self.rng)
        candidates = np.column_stack((positives, negatives))  # (B, 1 + negatives)
        history = SessionHistory._make(array[request_indices] for array in examples.history)
        encoding = self.kgin.encode_sessions(history, layers)
        items = gather_rows(sum_layers(layers), examples.entities[candidates])  # (B, 1 + negatives, d)
        relations = torch.as_tensor(examples.relations[candidates], device=items.device)
        bpr_loss = compute_bpr_loss(encoding.user, items, self.config.l2, encoding.relation_scores.gather(1, relations))
        return bpr_loss + self.kgin.compute_independence_loss()

    @torch.no_grad()
    def compute_mean_reciprocal_rank(self, examples: EncodedExamples) -> float:
        """Return the mean, over the clicks of `examples`, of 1 / the click's rank among its request's candidates."""
        layers, request_indices = self.compute_entity_layers(), examples.request_indices
        encoding = self.kgin.encode_sessions(examples.history, layers)
        users, items = gather_rows(encoding.user, request_indices), gather_rows(sum_layers(layers), examples.entities)
        scores = torch.linalg.vecdot(users, items) + encoding.relation_scores[request_indices, examples.relations]
        ranks = 1 + rank_within_groups(request_indices, scores.numpy(force=True))
        return float(np.mean(1 / ranks[examples.clicked_candidates]))

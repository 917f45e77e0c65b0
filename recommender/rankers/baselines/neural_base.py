"""The base classes of the neural baselines, which share an entity embedding table, a loss and a tuning procedure.

Shapes: B requests, n session entities, m candidates, d = `NeuralConfig.width`. A mask is False on padding. The names
of submodules and parameters are keys of the model file.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, ClassVar, Self

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor, nn

from kg_cache.graph.arrays import IntArray, NamedArrays
from recommender.data.graph_vocabulary import GraphVocabulary
from recommender.data.sessions import MAX_WINDOW
from recommender.data.vocabulary import Vocabulary
from recommender.features.session_memory import build_session_sequence
from recommender.nn.batches import Batch, collate_rows, get_weights, load_weights
from recommender.nn.negative_sampling import NegativeSamplingNetwork, build_schedule
from recommender.nn.training import build_targets, compute_listwise_loss, fit_network
from recommender.rankers.baselines.training_budget import TrainingBudget
from recommender.rankers.baselines.tuning import SearchSpace, tune_hyperparameters
from recommender.ranking.examples import Example
from recommender.ranking.protocol import Lessons, RankerState, Scores, add_name_prefix
from recommender.ranking.request import Request

MIN_ENTITY_OCCURRENCES = 2


class NeuralConfig(BaseModel):
    """The `--set` keys of the neural baselines."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    width: int = Field(default=32, ge=2, multiple_of=2)
    dropout: float = Field(default=0.2, ge=0, lt=1)
    learning_rate: float = Field(default=0.01, gt=0)
    weight_decay: float = Field(default=0.1, ge=0)


def create_embedding_table(row_count: int, width: int) -> nn.Embedding:
    """Return a table initialized from N(0, 0.05²)."""
    table = nn.Embedding(row_count, width)
    nn.init.normal_(table.weight, std=0.05)
    return table


def select_last(sequence: Tensor, mask: Tensor) -> Tensor:
    """Select the last position of each sequence that is not padding: (B, n, d), (B, n) -> (B, d)."""
    return sequence[torch.arange(len(mask)), mask.sum(1) - 1]


class EntityNetwork(NegativeSamplingNetwork):
    """A network with an embedding and a bias for each entity. Row 0 is shared by all out-of-vocabulary entities."""

    def __init__(self, config: NeuralConfig, vocabulary: GraphVocabulary) -> None:
        super().__init__()
        self.entity = create_embedding_table(len(vocabulary.entities), config.width)
        self.popularity = nn.Embedding.from_pretrained(torch.zeros(len(vocabulary.entities), 1), freeze=False)
        self.dropout = nn.Dropout(config.dropout)

    def score_against_query(self, query: Tensor, batch: Batch, candidates: Tensor | None = None) -> Tensor:
        """Return query · candidate + bias, (B, m).

        Args:
            query: The session representations, (B, d).
            batch: Provides the candidates' entity indices.
            candidates: The candidate representations, (B, m, d). The default is their entity embeddings.
        """
        if candidates is None:
            candidates = self.entity(batch["candidates"])
        scores: Tensor = candidates @ self.dropout(query)[..., None] + self.popularity(batch["candidates"])
        return scores.squeeze(-1)

    def compute_auxiliary_loss(self, batch: Batch) -> Tensor | float:
        """Return the weighted loss of the method's auxiliary task, if it has one."""
        return 0.0

    def compute_loss(self, scores: Tensor, batch: Batch) -> Tensor:
        """Return the listwise loss plus the auxiliary loss. Validation, which has no gradient, omits the latter."""
        listwise_loss = compute_listwise_loss(scores, batch)
        return listwise_loss + (self.compute_auxiliary_loss(batch) if scores.requires_grad else 0.0)


@dataclass(frozen=True)
class NeuralRanker(ABC):
    """Implements the `Ranker` protocol for an `EntityNetwork`."""

    name: ClassVar[str]
    network_class: ClassVar[type[EntityNetwork]]
    search_space: ClassVar[SearchSpace] = {"learning_rate": (0.03,), "weight_decay": (1.0,)}

    config: NeuralConfig
    vocabulary: GraphVocabulary
    network: EntityNetwork

    @classmethod
    def encode_request(cls, request: Request, vocabulary: GraphVocabulary) -> NamedArrays:
        """Return the network's inputs for one request, without the batch axis."""
        entity_indices, sequence = vocabulary.entities.encode_nodes(request.graph), get_node_sequence(request)
        return {
            "sequence": entity_indices[sequence],
            "sequence_mask": np.ones(len(sequence), dtype=bool),
            "candidates": entity_indices[request.candidates],
        }

    @abstractmethod
    def format_reason(self, request: Request, node: int) -> str:
        """Return the on-screen reason for the candidate `node`."""

    def score_candidates(self, request: Request) -> Scores:
        with torch.inference_mode():
            values = self.network(collate_rows([self.encode_request(request, self.vocabulary)]))[0].numpy()
        return Scores(values, lambda index: self.format_reason(request, int(request.candidates[index])))

    def get_state(self) -> RankerState:
        weights = add_name_prefix("network.", get_weights(self.network))
        return RankerState(self.config.model_dump(), weights | self.vocabulary.to_arrays())

    @classmethod
    def from_state(cls, state: RankerState) -> Self:
        ranker = cls._create_untrained(state.config, GraphVocabulary.from_arrays(state.arrays))
        load_weights(ranker.network, state.get_arrays_with_prefix("network."))
        return ranker

    @classmethod
    def train_on_lessons(cls, lessons: Lessons) -> Self:
        """Train one network for each trial of the budget, and keep the one with the lowest validation loss."""
        budget = TrainingBudget.from_lessons(lessons, cls.search_space)
        vocabulary = _build_vocabulary(budget.train_examples)
        train_rows, valid_rows = (
            [cls.encode_request(example.request, vocabulary) | build_targets(example) for example in examples]
            for examples in (budget.train_examples, budget.valid_examples)
        )

        def run_trial(options: dict[str, Any]) -> tuple[float, Self]:
            torch.manual_seed(lessons.seed)
            ranker = cls._create_untrained(options, vocabulary)
            schedule = build_schedule(len(train_rows), ranker.config.learning_rate, ranker.config.weight_decay)
            return -fit_network(ranker.network, train_rows, valid_rows, schedule, ranker.network.compute_loss), ranker

        return tune_hyperparameters(budget.search_space, lessons.options, run_trial)

    @classmethod
    def _create_untrained(cls, options: dict[str, Any], vocabulary: GraphVocabulary) -> Self:
        config = NeuralConfig.model_validate(options)
        return cls(config, vocabulary, cls.network_class(config, vocabulary))


class SequenceRanker(NeuralRanker):
    """A baseline that reads the session sequence and no edges of the graph."""

    def format_reason(self, request: Request, node: int) -> str:
        if not self.vocabulary.entities[request.graph.ids[node]]:
            return "Ranked like any entity that past sessions rarely met"
        return f"Ranked by what followed trails like yours to {request.get_label(request.neighbourhood.core)}"


def get_node_sequence(request: Request) -> IntArray:
    """Return the nodes of the session's cores and clicks in order. A click that became the next core appears once."""
    sequence = build_session_sequence(request, request.session.settings.csg_size or MAX_WINDOW)
    return np.array([node for node, _ in groupby(entry.node for entry in sequence)])


def _build_vocabulary(examples: Sequence[Example]) -> GraphVocabulary:
    """Index the candidates' predicates, and the entities that occur in `MIN_ENTITY_OCCURRENCES` requests or more.

    Rarer entities share row 0, which trains that row for the entities that are new at inference time. The ids are
    sorted, so that the model file does not reveal the order of the sessions.
    """
    request_counts: Counter[str] = Counter()
    predicates: set[str] = set()
    for _, group in groupby((example.request for example in examples), key=lambda request: id(request.graph)):
        requests = list(group)
        ids = requests[0].graph.ids
        nodes = np.concatenate([np.union1d(get_node_sequence(request), request.candidates) for request in requests])
        distinct_nodes, counts = np.unique(nodes, return_counts=True)
        request_counts.update({ids[node]: count for node, count in zip(distinct_nodes, counts, strict=True)})
        relation_ids = np.concatenate([request.directed_relation_ids for request in requests])
        predicates.update(ids[node] for node in np.unique(relation_ids // 2))
    entities = (entity for entity, count in request_counts.items() if count >= MIN_ENTITY_OCCURRENCES)
    return GraphVocabulary(Vocabulary(sorted(entities)), Vocabulary(sorted(predicates)))

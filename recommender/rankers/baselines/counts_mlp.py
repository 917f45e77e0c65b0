"""A perceptron over the click counts that `nfmn` reads. The margin of `nfmn` over it is what the rest of `nfmn` adds.

Shapes: B requests, m candidates.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn

from kg_cache.graph.arrays import NamedArrays
from recommender.data.sessions import MAX_WINDOW
from recommender.features.click_counter import FOLD_COUNT, ClickCounter
from recommender.features.click_statistics import ClickStatistics
from recommender.features.session_memory import build_session_sequence
from recommender.nn.batches import Batch, collate_rows, get_weights, load_weights
from recommender.nn.negative_sampling import NegativeSamplingNetwork, build_schedule
from recommender.nn.training import build_targets, fit_network
from recommender.rankers.baselines.heuristics import format_click_counts
from recommender.rankers.baselines.neural_base import NeuralConfig, NeuralRanker, get_node_sequence
from recommender.rankers.baselines.training_budget import TrainingBudget
from recommender.rankers.baselines.tuning import tune_hyperparameters
from recommender.rankers.nfmn.click_features import CLICK_FEATURE_COUNT, compute_click_features
from recommender.rankers.nfmn.route_features import SUCCESSION_FEATURE_COUNT, compute_succession_features, get_route
from recommender.ranking.protocol import Lessons, RankerState, Scores, add_name_prefix
from recommender.ranking.request import Request

INPUT_WIDTH = CLICK_FEATURE_COUNT + SUCCESSION_FEATURE_COUNT + 3


class CountsNetwork(NegativeSamplingNetwork):
    def __init__(self, config: NeuralConfig) -> None:
        super().__init__()
        self.linear = nn.Linear(INPUT_WIDTH, 1)
        self.perceptron = nn.Sequential(
            nn.Linear(INPUT_WIDTH, 2 * config.width),
            nn.ReLU(),
            nn.Linear(2 * config.width, config.width),
            nn.ReLU(),
            nn.Dropout(config.dropout),
            nn.Linear(config.width, 1),
        )

    def compute_scores(self, batch: Batch) -> Tensor:
        """(B, m, `INPUT_WIDTH`) -> (B, m)"""
        return torch.squeeze(self.linear(batch["candidates"]) + self.perceptron(batch["candidates"]), -1)


@dataclass(frozen=True)
class CountsMlpRanker:
    name: ClassVar[str] = "counts-mlp"

    config: NeuralConfig
    statistics: ClickStatistics
    network: CountsNetwork

    def score_candidates(self, request: Request) -> Scores:
        with torch.inference_mode():
            values = self.network(collate_rows([_encode_request(request, self.statistics)]))[0].numpy()
        return Scores(values, lambda index: format_click_counts(self.statistics, request, index))

    def get_state(self) -> RankerState:
        weights = add_name_prefix("network.", get_weights(self.network))
        return RankerState(self.config.model_dump(), weights | self.statistics.to_arrays())

    @classmethod
    def from_state(cls, state: RankerState) -> Self:
        config = NeuralConfig.model_validate(state.config)
        ranker = cls(config, ClickStatistics.from_arrays(state.arrays), CountsNetwork(config))
        load_weights(ranker.network, state.get_arrays_with_prefix("network."))
        return ranker

    @classmethod
    def train_on_lessons(cls, lessons: Lessons) -> Self:
        """As for `nfmn`, each training example reads counts that exclude the fold of its own session."""
        budget = TrainingBudget.from_lessons(lessons, NeuralRanker.search_space)
        counter = ClickCounter(lessons.source, lessons.sessions)
        statistics, fold_statistics = counter.build_statistics(), counter.build_fold_statistics()
        train_rows = [
            _encode_request(example.request, fold_statistics[example.session_index % FOLD_COUNT])
            | build_targets(example)
            for example in budget.train_examples
        ]
        valid_rows = [
            _encode_request(example.request, statistics) | build_targets(example) for example in budget.valid_examples
        ]

        def run_trial(options: dict[str, Any]) -> tuple[float, Self]:
            torch.manual_seed(lessons.seed)
            config = NeuralConfig.model_validate(options)
            ranker = cls(config, statistics, CountsNetwork(config))
            schedule = build_schedule(len(train_rows), config.learning_rate, config.weight_decay)
            return -fit_network(ranker.network, train_rows, valid_rows, schedule), ranker

        return tune_hyperparameters(budget.search_space, lessons.options, run_trial)


def _encode_request(request: Request, statistics: ClickStatistics) -> NamedArrays:
    """Each candidate's click and succession features, its co-occurrence with the session, and its log degree."""
    sequence, candidates = get_node_sequence(request), request.candidates
    cosines = statistics.compute_cooccurrence(request, np.append(candidates, sequence), len(sequence))
    cooccurrence = np.sqrt(cosines[: len(candidates)])
    columns = cooccurrence.max(1), cooccurrence.mean(1), np.log1p(request.graph.degree[candidates]) / 3
    route = get_route(build_session_sequence(request, request.session.settings.csg_size or MAX_WINDOW))
    counts = (
        compute_click_features(request, statistics),
        compute_succession_features(request, statistics, route, candidates),
    )
    return {"candidates": np.column_stack((*counts, *columns)).astype(np.float16)}

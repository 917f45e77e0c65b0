"""One tuning budget for every user–item model on Last.FM, whether it is Topic Trail's or RecBole's."""

import json
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from kg_cache.graph.arrays import FloatArray
from recommender.rankers.baselines.tuning import tune_hyperparameters
from recommender.rankers.kgin.config import KginConfig
from recommender.rankers.kgin.user_item.dataset import UserItemDataset
from recommender.rankers.kgin.user_item.experiment import import_model_class
from recommender.rankers.kgin.user_item.methods import DEFAULT_OPTIONS, UserItemMethod
from recommender.rankers.kgin.user_item.metrics import compute_auc

FIRST_TRIAL = KginConfig(batch_size=4096, learning_rate=0.01, l2=0.01, negatives=4, patience=6, epochs=100)
SEARCH_SPACE = {"learning_rate": (0.03,), "l2": (0.1, 0.001), "negatives": (1,)}

# Yields after each epoch: the cumulative CPU seconds of training, and the scores of the data set's test rows.
TrainingRun = Generator[tuple[float, FloatArray], None, None]


class EpochResult(NamedTuple):
    valid_auc: float
    test_auc: float  # only reported; it selects nothing
    cpu_seconds: float


class Trial(NamedTuple):
    options: dict[str, Any]  # those that differ from `FIRST_TRIAL`
    curve: list[EpochResult]

    @property
    def best(self) -> EpochResult:
        return max(self.curve, key=lambda result: result.valid_auc)


def build_config(method: UserItemMethod, options: dict[str, Any]) -> KginConfig:
    return FIRST_TRIAL.model_copy(update=DEFAULT_OPTIONS.get(method, {}) | options)


def train_own_model(method: UserItemMethod, dataset: UserItemDataset, options: dict[str, Any]) -> TrainingRun:
    torch.optim.Adam([torch.zeros(1)])  # the first optimiser triggers seconds of imports, which no timing includes
    model, cpu_seconds = import_model_class(method)(dataset, build_config(method, options), 0), 0.0
    start_time = time.process_time()
    for _ in model.iter_epochs():
        cpu_seconds += time.process_time() - start_time
        yield cpu_seconds, model.build_scorer().score_pairs(dataset.test_rows)
        start_time = time.process_time()


@dataclass(frozen=True)
class Tuner:
    """Trains without the validation rows, and stops early on them. Each trial's curve is cached."""

    dataset: UserItemDataset
    cache_directory: Path

    def tune_own_model(self, method: UserItemMethod) -> Trial:
        return self.tune_model(method, partial(train_own_model, method))

    def tune_model(self, name: str, train_model: Callable[[UserItemDataset, dict[str, Any]], TrainingRun]) -> Trial:
        def run_trial(options: dict[str, Any]) -> tuple[float, Trial]:
            path = self.cache_directory / f"{'_'.join([name, *(f'{key}={options[key]}' for key in options)])}.json"
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(json.dumps(self._record_curve(lambda dataset: train_model(dataset, options))))
            trial = Trial(options, [EpochResult(*values) for values in json.loads(path.read_text())])
            return trial.best.valid_auc, trial

        return tune_hyperparameters(SEARCH_SPACE, {}, run_trial)

    def _record_curve(self, start_training: Callable[[UserItemDataset], TrainingRun]) -> list[EpochResult]:
        split, curve = self.dataset.split_for_validation(), list[EpochResult]()
        valid_rows, test_rows = split.test_rows, self.dataset.test_rows
        with closing(start_training(replace(split, test_rows=np.vstack((valid_rows, test_rows))))) as training_run:
            for cpu_seconds, scores in training_run:
                valid_scores, test_scores = np.split(scores, [len(valid_rows)])
                aucs = compute_auc(valid_scores, valid_rows[:, 2]), compute_auc(test_scores, test_rows[:, 2])
                curve.append(EpochResult(*aucs, cpu_seconds))
                stale_epoch_count = len(curve) - 1 - curve.index(Trial({}, curve).best)
                if stale_epoch_count >= FIRST_TRIAL.patience or len(curve) == FIRST_TRIAL.epochs:
                    break
        return curve


def format_options(options: dict[str, Any]) -> str:
    return ", ".join(f"`{name}={value}`" for name, value in options.items())

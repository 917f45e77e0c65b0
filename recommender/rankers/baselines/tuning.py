"""Coordinate search over hyperparameters."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

log = logging.getLogger(__name__)

SearchSpace = Mapping[str, Sequence[Any]]  # each hyperparameter's values to try, other than its default
TrainedModel = TypeVar("TrainedModel")


class _Trial(NamedTuple, Generic[TrainedModel]):
    options: dict[str, Any]
    score: float
    model: TrainedModel


def tune_hyperparameters(
    search_space: SearchSpace,
    fixed_options: dict[str, Any],
    run_trial: Callable[[dict[str, Any]], tuple[float, TrainedModel]],
) -> TrainedModel:
    """Start from the defaults, vary one hyperparameter at a time, and keep each change that raises the score.

    Args:
        search_space: The values to try, in order.
        fixed_options: Options that apply to every trial, and are not searched.
        run_trial: Takes the options that override the defaults. Returns the validation score and the model.

    Returns:
        The model of the first trial with the highest score.
    """

    def evaluate_options(options: dict[str, Any]) -> _Trial[TrainedModel]:
        score, model = run_trial(options)
        log.info("tuning: validation score %.4f with %s", score, options or "the defaults")
        return _Trial(options, score, model)

    best_trial = evaluate_options(fixed_options)
    for name, values in search_space.items():
        for value in () if name in fixed_options else values:
            trial = evaluate_options(best_trial.options | {name: value})
            if trial.score > best_trial.score:
                best_trial = trial
    return best_trial.model

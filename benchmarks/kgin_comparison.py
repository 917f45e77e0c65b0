"""Test metrics of KGIN and the slides' six baselines on Last.FM: `python -m benchmarks.kgin_comparison DATA_DIR`."""

import sys
from pathlib import Path

import numpy as np
from scipy import stats

from benchmarks.kgin_tuning import Tuner, build_config, format_options
from kg_cache.storage.filesystem import get_data_directory
from recommender.rankers.kgin.user_item.dataset_reader import read_dataset
from recommender.rankers.kgin.user_item.experiment import import_model_class, train_and_test_seeds
from recommender.rankers.kgin.user_item.methods import MODEL_PATHS

SEED_COUNT = 3
CUTOFF = 20


def format_interval(values: list[float]) -> str:
    """Format the mean, and half the width of its 95% Student's t interval."""
    return f"{np.mean(values):.4f} ± {stats.t.ppf(0.975, len(values) - 1) * stats.sem(values):.4f}"


def main(dataset_directory: Path) -> None:
    dataset = read_dataset(dataset_directory)
    tuner = Tuner(dataset, get_data_directory() / "runs" / "lastfm")
    print(f"| Method | Changed by tuning | Epochs | AUC | recall@{CUTOFF} | NDCG@{CUTOFF} |\n|---|---|--:|---|---|---|")
    for method in MODEL_PATHS:
        trial = tuner.tune_own_model(method)
        config = build_config(method, trial.options | {"epochs": trial.curve.index(trial.best) + 1})
        seed_metrics = train_and_test_seeds(import_model_class(method), dataset, config, SEED_COUNT, CUTOFF)
        cells = (format_interval([metrics[name] for metrics in seed_metrics]) for name in seed_metrics[0])
        print(f"| `{method}` | {format_options(trial.options)} | {config.epochs} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "lastfm")

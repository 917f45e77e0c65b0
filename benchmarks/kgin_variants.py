"""Test metrics of variants of KGIN on Last.FM: `python -m benchmarks.kgin_variants DATA_DIR`."""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.kgin_tuning import FIRST_TRIAL
from kg_cache.graph.arrays import IntArray
from recommender.rankers.kgin.config import KginConfig
from recommender.rankers.kgin.user_item.dataset import UserItemDataset, select_positive_rows
from recommender.rankers.kgin.user_item.dataset_reader import read_dataset
from recommender.rankers.kgin.user_item.experiment import ModelFactory, format_metrics, run_seeds
from recommender.rankers.kgin.user_item.metrics import compute_test_metrics
from recommender.rankers.kgin.user_item.models import UserKgin, build_popularity_embeddings

CUTOFF = 20
MAIN_SEED_COUNT = 5
VARIANT_SEED_COUNT = 3
VARIANT_OPTIONS = {"depth": (1, 2), "intents": (1, 2, 8), "independence": ("mutual",)}


def build_kgin_factory(select_edge_rows: Callable[[UserItemDataset], IntArray]) -> ModelFactory:
    """Return a factory of KGIN models whose intent graph has other rows. The training targets are unchanged."""

    def create_model(dataset: UserItemDataset, config: KginConfig, seed: int) -> UserKgin:
        model = UserKgin(dataset, config, seed)
        model.intent_graph = dataset.build_interaction_matrix(select_edge_rows(dataset))
        return model

    return create_model


def select_all_positive_rows(dataset: UserItemDataset) -> IntArray:
    return select_positive_rows(np.vstack((dataset.train_rows, dataset.test_rows)))


def main(dataset_directory: Path) -> None:
    dataset = read_dataset(dataset_directory)

    def print_metrics(
        name: str, create_model: ModelFactory, config: KginConfig, seed_count: int = VARIANT_SEED_COUNT
    ) -> None:
        print(f"{name:36}{format_metrics(run_seeds(create_model, dataset, config, seed_count, CUTOFF))}", flush=True)

    popularity_metrics = compute_test_metrics(build_popularity_embeddings(dataset), dataset, CUTOFF)
    print(f"{'popularity':36}{format_metrics([popularity_metrics])}")
    print_metrics("kgin", UserKgin, FIRST_TRIAL, MAIN_SEED_COUNT)
    print_metrics("negative training rows as edges", build_kgin_factory(lambda split: split.train_rows), FIRST_TRIAL)
    print_metrics("positive test rows as edges (leak)", build_kgin_factory(select_all_positive_rows), FIRST_TRIAL)
    for name, values in VARIANT_OPTIONS.items():
        for value in values:
            print_metrics(f"{name}={value}", UserKgin, FIRST_TRIAL.model_copy(update={name: value}))


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "lastfm")

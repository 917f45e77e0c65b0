"""CPU time and peak memory of one KGIN epoch on synthetic data of the size of Amazon-Book.

Usage: `python -m benchmarks.kgin_scale BATCH_SIZE`
"""

import math
import resource
import sys
import time

import numpy as np

from kg_cache.graph.arrays import IntArray
from recommender.rankers.kgin.config import KginConfig
from recommender.rankers.kgin.user_item.dataset import UserItemDataset
from recommender.rankers.kgin.user_item.models import UserKgin

USER_COUNT, ITEM_COUNT, ENTITY_COUNT, RELATION_COUNT = 70_000, 25_000, 115_000, 39
TRIPLE_COUNT, INTERACTION_COUNT = 2_500_000, 850_000


def generate_dataset() -> UserItemDataset:
    """Sample each column independently from a long-tailed distribution, which gives smaller stars than a real graph."""
    rng = np.random.default_rng(0)

    def sample_distinct_rows(row_count: int, *upper_bounds: int) -> IntArray:
        columns = [(bound * rng.random(row_count * 5 // 4) ** 2).astype(np.int64) for bound in upper_bounds]
        return rng.choice(np.unique(np.column_stack(columns), axis=0), row_count, replace=False)

    pairs = sample_distinct_rows(INTERACTION_COUNT, USER_COUNT, ITEM_COUNT)
    rows = np.column_stack((pairs, np.ones(INTERACTION_COUNT, dtype=np.int64)))
    triples = sample_distinct_rows(TRIPLE_COUNT, ENTITY_COUNT, RELATION_COUNT, ENTITY_COUNT)
    return UserItemDataset(USER_COUNT, ITEM_COUNT, ENTITY_COUNT, RELATION_COUNT, triples, rows, rows[:0])


def main(batch_size: int) -> None:
    model = UserKgin(generate_dataset(), KginConfig(batch_size=batch_size), seed=0)
    start_time = time.process_time()
    next(model.iter_epochs())
    cpu_seconds, step_count = time.process_time() - start_time, math.ceil(INTERACTION_COUNT / batch_size)
    peak_gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9  # Linux reports KiB
    print(f"{step_count} steps in {cpu_seconds:.0f} CPU seconds, {cpu_seconds / step_count:.2f} per step")
    print(f"peak memory {peak_gigabytes:.1f} GB")


if __name__ == "__main__":
    main(int(sys.argv[1]))

"""Compares our models with RecBole's on Last.FM: `python -m benchmarks.kgin_recbole DATA_DIR RECBOLE_PYTHON`.

Both sides have the same rows, trials and negatives. Times are CPU seconds of training, excluding scoring.
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.kgin_tuning import FIRST_TRIAL, TrainingRun, Tuner, format_options
from kg_cache.storage.filesystem import get_data_directory
from recommender.rankers.kgin.user_item.dataset import UserItemDataset, select_positive_rows
from recommender.rankers.kgin.user_item.dataset_reader import read_dataset
from recommender.rankers.kgin.user_item.methods import UserItemMethod

WORKER_SCRIPT = Path(__file__).with_name("kgin_recbole_worker.py")
RECBOLE_MODELS = {
    UserItemMethod.KGIN: "KGIN",
    UserItemMethod.KGNN_LS: "KGNNLS",
    UserItemMethod.CKE: "CKE",
    UserItemMethod.KGAT: "KGAT",
}
# RecBole penalises the norm of a whole batch, divided by its size, and not the mean squared norm. The same effect
# therefore needs a far larger weight.
REG_WEIGHT_BY_L2 = {0.001: 0.01, 0.01: 0.3, 0.1: 10.0}


def convert_options(options: dict[str, Any]) -> dict[str, Any]:
    config = FIRST_TRIAL.model_copy(update=options)
    return {
        "learning_rate": config.learning_rate,
        "train_batch_size": config.batch_size * config.negatives,  # RecBole counts a row for each negative
        "train_neg_sample_args": {"distribution": "uniform", "sample_num": config.negatives},
        "reg_weight": REG_WEIGHT_BY_L2[config.l2],
        "reg_weights": [REG_WEIGHT_BY_L2[config.l2], 0.01],  # CKE's name; the second is for its graph, and the default
    }


def train_recbole_model(
    recbole_python: str, model_name: str, dataset: UserItemDataset, options: dict[str, Any]
) -> TrainingRun:
    with tempfile.TemporaryDirectory() as directory:
        np.savez(
            Path(directory) / "dataset.npz",
            user_count=dataset.user_count,
            item_count=dataset.item_count,
            train_rows=select_positive_rows(dataset.train_rows),
            test_rows=dataset.test_rows,
            triples=dataset.triples,
        )
        arguments = directory, model_name, json.dumps(convert_options(options))
        command = [recbole_python, "-W", "ignore", WORKER_SCRIPT, *arguments]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker:
            while True:
                print(file=worker.stdin, flush=True)
                cpu_seconds, scores = json.loads(worker.stdout.readline())
                yield cpu_seconds, np.array(scores)


def main(dataset_directory: Path, recbole_python: str) -> None:
    tuner = Tuner(read_dataset(dataset_directory), get_data_directory() / "runs" / "lastfm")
    print("| Method | RecBole's tuning | Test AUC, RecBole | ours | Target AUC | Seconds, RecBole | ours | Ratio |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for method, model_name in RECBOLE_MODELS.items():
        peer = tuner.tune_model(f"RecBole {model_name}", partial(train_recbole_model, recbole_python, model_name))
        own = tuner.tune_own_model(method)
        target_auc = min(peer.best.valid_auc, own.best.valid_auc)
        peer_seconds, own_seconds = (
            next(epoch.cpu_seconds for epoch in trial.curve if epoch.valid_auc >= target_auc) for trial in (peer, own)
        )
        aucs = " | ".join(f"{auc:.4f}" for auc in (peer.best.test_auc, own.best.test_auc, target_auc))
        times = f"{peer_seconds:.1f} | {own_seconds:.1f} | {own_seconds / peer_seconds:.2f}"
        print(f"| `{method}` | {format_options(peer.options)} | {aucs} | {times} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "lastfm", sys.argv[2])

"""Compares TransE with PyKEEN's: filtered link prediction on held-out triples, and the CPU time of training.

    python benchmarks/transe.py GRAPH --pykeen PYTHON

PYTHON is an interpreter that has PyKEEN, which is not a dependency of Topic Trail. It runs this same file, so both
implementations use the same split, embedding width, thread count (one) and scoring code.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

HELD_OUT_COUNT = 1000  # for validation, and again for testing
EMBEDDING_WIDTH = 128
TRIAL_SECONDS = 12  # of CPU time; about twice our training
FINAL_SECONDS = (6, 12, 24, 48)
# As many trials as chose our hyperparameters. The cross-entropy is our loss; PyKEEN cannot share its negatives.
PYKEEN_TRIALS = [
    {"loss": "marginranking", "loss_options": {"margin": 0.5}, "negative_count": 1, "learning_rate": 0.01},
    {"loss": "marginranking", "loss_options": {"margin": 0.5}, "negative_count": 8, "learning_rate": 0.03},
    {"loss": "nssa", "loss_options": {"margin": 1.0}, "negative_count": 8, "learning_rate": 0.03},
    {"loss": "crossentropy", "negative_count": 4, "learning_rate": 0.03, "scale": 4.0},
    {"loss": "crossentropy", "negative_count": 16, "learning_rate": 0.03, "scale": 4.0},
    {"loss": "crossentropy", "negative_count": 4, "learning_rate": 0.01, "scale": 8.0},
    {"loss": "crossentropy", "negative_count": 8, "learning_rate": 0.1, "scale": 8.0},
]
PYKEEN_BATCH_SIZE = 4096

TripleSplits = dict[str, np.ndarray]  # "train", "valid" and "test", each (·, 3)


class TransECheckpoint(NamedTuple):
    epoch_count: int
    cpu_seconds: float
    entities: Tensor
    relations: Tensor


def split_triples(graph_path: str) -> TripleSplits:
    """Split the graph at random, and drop the held-out triples with an entity that no training triple has."""
    # Imported here, because PyKEEN's interpreter does not have these packages.
    from kg_cache import open_graph
    from recommender.features.graph_triples import build_graph_vocabulary, encode_triples

    graph = open_graph(graph_path).get_full_graph()
    triples = np.random.default_rng(0).permutation(encode_triples(graph, build_graph_vocabulary(graph)))
    splits = dict(zip(("valid", "test", "train"), np.split(triples, [HELD_OUT_COUNT, 2 * HELD_OUT_COUNT]), strict=True))
    training_entities = np.unique(splits["train"][:, [0, 2]])
    return {name: split[np.isin(split[:, [0, 2]], training_entities).all(1)] for name, split in splits.items()}


def count_entities_and_relations(splits: TripleSplits) -> tuple[int, int]:
    head_count, relation_count, tail_count = np.concatenate(list(splits.values())).max(0) + 1
    return int(max(head_count, tail_count)), int(relation_count)


def train_topic_trail(splits: TripleSplits) -> Iterator[TransECheckpoint]:
    from recommender.rankers.nfmn_paper.transe import EPOCH_COUNT, train_transe

    for epoch_count in (EPOCH_COUNT // 2, EPOCH_COUNT):
        torch.manual_seed(0)
        start_time = time.process_time()
        entities, relations = train_transe(splits["train"], *count_entities_and_relations(splits), epoch_count)
        yield TransECheckpoint(epoch_count, time.process_time() - start_time, entities, relations)


def train_pykeen(splits: TripleSplits, trial: dict[str, Any], budgets: Iterable[float]) -> Iterator[TransECheckpoint]:
    """Yield the model after the first epoch that exceeds each of the CPU times `budgets`."""
    from pykeen.models import TransE
    from pykeen.training import SLCWATrainingLoop
    from pykeen.triples import CoreTriplesFactory

    triples = CoreTriplesFactory.create(torch.from_numpy(splits["train"]), *count_entities_and_relations(splits))
    model = TransE(
        triples_factory=triples,
        embedding_dim=EMBEDDING_WIDTH,
        scoring_fct_norm=2,
        loss=trial["loss"],
        loss_kwargs=trial.get("loss_options"),
        random_seed=0,
    )
    # Our softmax has a temperature, without which distances between unit vectors make it nearly uniform.
    model.interaction.register_forward_hook(lambda _module, _inputs, scores: trial.get("scale", 1) * scores)
    loop = SLCWATrainingLoop(
        model=model,
        triples_factory=triples,
        optimizer=torch.optim.Adam(model.parameters(), trial["learning_rate"], fused=True),
        negative_sampler_kwargs={"num_negs_per_pos": trial["negative_count"]},
    )
    epoch_count, cpu_seconds = 0, 0.0
    for budget in budgets:
        while cpu_seconds < budget:
            start_time, epoch_count = time.process_time(), epoch_count + 1
            options = {"continue_training": epoch_count > 1, "use_tqdm": False, "pin_memory": False}
            loop.train(triples, epoch_count, PYKEEN_BATCH_SIZE, **options)
            cpu_seconds += time.process_time() - start_time
        entities, relations = model.entity_representations[0]().detach(), model.relation_representations[0]().detach()
        yield TransECheckpoint(epoch_count, cpu_seconds, entities, relations)


def tune_pykeen(splits: TripleSplits) -> dict[str, Any]:
    """Return the trial with the highest validation MRR after `TRIAL_SECONDS`."""

    def compute_score(trial: dict[str, Any]) -> float:
        (checkpoint,) = train_pykeen(splits, trial, [TRIAL_SECONDS])
        score = float((1 / compute_filtered_ranks(splits, "valid", checkpoint)).mean())
        print(f"validation MRR {score:.3f} with {trial}", file=sys.stderr)
        return score

    return max(PYKEEN_TRIALS, key=compute_score)


def compute_filtered_ranks(splits: TripleSplits, split_name: str, checkpoint: TransECheckpoint) -> Tensor:
    """Return the rank of each true head and tail among the entities that would form a false triple."""
    true_targets = defaultdict(list)
    for head, relation, tail in np.concatenate(list(splits.values())).tolist():
        true_targets[head, relation, 1].append(tail)
        true_targets[tail, relation, -1].append(head)
    ranks, columns = [], splits[split_name].T
    for sign, (sources, relations, targets) in ((1, columns), (-1, columns[::-1].copy())):
        translated = checkpoint.entities[sources] + sign * checkpoint.relations[relations]
        distances = torch.cdist(translated, checkpoint.entities)
        for row, source, relation, target in zip(distances, sources, relations, targets, strict=True):
            is_ranked_higher = row <= row[target]
            is_ranked_higher[true_targets[source, relation, sign]] = False
            ranks.append(1 + int(is_ranked_higher.sum()))
    return torch.tensor(ranks, dtype=torch.float64)


def print_rows(name: str, checkpoints: Iterable[TransECheckpoint], splits: TripleSplits) -> None:
    for checkpoint in checkpoints:
        ranks = compute_filtered_ranks(splits, "test", checkpoint)
        metrics = " | ".join(f"{values.double().mean():.3f}" for values in (1 / ranks, ranks <= 10))
        print(f"| {name} | {checkpoint.epoch_count} | {checkpoint.cpu_seconds:.1f} | {metrics} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("graph")
    parser.add_argument("--pykeen", metavar="PYTHON")
    parser.add_argument("--as-pykeen", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    torch.set_num_threads(1)
    if args.as_pykeen:
        splits = dict(np.load(args.graph))
        print_rows("PyKEEN", train_pykeen(splits, tune_pykeen(splits), FINAL_SECONDS), splits)
        return
    sys.path.insert(0, str(Path(__file__).parents[1]))
    splits = split_triples(args.graph)
    print("| TransE | Epochs | CPU seconds | MRR | Hits@10 |\n|---|--:|--:|--:|--:|")
    print_rows("Topic Trail", train_topic_trail(splits), splits)
    if args.pykeen:
        with tempfile.NamedTemporaryFile(suffix=".npz") as file:
            np.savez(file.name, allow_pickle=False, **splits)
            subprocess.run([args.pykeen, __file__, file.name, "--as-pykeen"], check=True)


if __name__ == "__main__":
    main()

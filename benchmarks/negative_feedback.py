"""The shipped model with and without negative feedback: `python -m benchmarks.negative_feedback DATA_DIR`.

"Without" sets the NF length to 0, which removes the negative memory and the adaptation to unclicked neighbours.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from kg_cache import Source, open_graph
from kg_cache.graph.arrays import FloatArray
from recommender import Settings, load_model, read_sessions
from recommender.evaluation.user_simulation import sample_start_entities, simulate_session
from recommender.ranking.examples import Example, build_evaluation_examples
from recommender.ranking.metrics import Metric, compute_outcomes
from recommender.ranking.protocol import Ranker

SESSION_SETS = ("kdconv", "mindreader", "wikispeedia")  # redial has no feedback before a session's last topic
USER_COUNT = 200
FIRST_SEED = 10_000  # beyond the seeds of the users that the shipped weights were trained on
BOOTSTRAP_SAMPLES = 2000


def remove_negatives(example: Example) -> Example:
    session = example.request.session.with_settings(nf_length=0)
    return replace(example, request=replace(example.request, session=session))


def count_clicks(source: Source, ranker: Ranker, start: str, seed: int, settings: Settings) -> int:
    *_, last_step = simulate_session(source, ranker, start, seed, settings)
    return sum(len(topic.clicked) for topic in last_step.session.topics)


def print_row(name: str, with_values: FloatArray, without_values: FloatArray, sessions: np.ndarray) -> None:
    """Print both means, and their difference with a 95% bootstrap interval over sessions."""
    _, session_indices, counts = np.unique(sessions, return_inverse=True, return_counts=True)
    gains = np.bincount(session_indices, with_values - without_values)
    samples = np.random.default_rng(0).integers(len(gains), size=(BOOTSTRAP_SAMPLES, len(gains)))
    low, high = np.quantile(gains[samples].sum(1) / counts[samples].sum(1), [0.025, 0.975])
    gain = f"{gains.sum() / counts.sum():+.3f} [{low:+.3f}, {high:+.3f}]"
    print(f"| {name} | {with_values.mean():.3f} | {without_values.mean():.3f} | {gain} |", flush=True)


def main(data_directory: Path) -> None:
    ranker, metric = load_model().ranker, Metric("MAP", 5)
    print("| Data | With | Without | Gain, 95% interval |\n|---|---:|---:|---:|")
    for name in SESSION_SETS:
        sessions = read_sessions(data_directory / name / "test.jsonl.gz")
        examples = build_evaluation_examples(open_graph(data_directory / name / "graph.nt.gz"), sessions)
        with_values, without_values = (
            metric.compute_values(compute_outcomes(ranker, variant))
            for variant in (examples, map(remove_negatives, examples))
        )
        print_row(f"{name}, MAP@5", with_values, without_values, np.array([item.session_index for item in examples]))
    for graph in ("starter", data_directory / "wikidata.nt.gz"):
        source = open_graph(graph)
        starts = list(enumerate(sample_start_entities(source.get_full_graph(), USER_COUNT, FIRST_SEED), FIRST_SEED))
        with_values, without_values = (
            np.array([count_clicks(source, ranker, start, seed, settings) for seed, start in starts], dtype=float)
            for settings in (Settings(), Settings(nf_length=0))
        )
        print_row(f"{source.title}, clicks of simulated users", with_values, without_values, np.arange(USER_COUNT))


if __name__ == "__main__":
    torch.set_num_threads(1)
    main(Path(sys.argv[1]))

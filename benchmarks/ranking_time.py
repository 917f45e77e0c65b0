"""Compare the time of `recommend` between this checkout and another, which answer each request in turn.

python -m benchmarks.ranking_time DATA_DIRECTORY OTHER_CHECKOUT
"""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from benchmarks.speed.datasets import load_dataset
from recommender import Session
from tests.support.browser import REPOSITORY_ROOT

# Uses only the documented API, so that it runs in any release.
WORKER_PROGRAM = """
import sys, time, torch
from kg_cache import open_graph
from recommender import Session, load_model, recommend

torch.set_num_threads(1)
source, ranker = open_graph(*sys.argv[1:]), load_model().ranker
for session in map(Session.model_validate_json, sys.stdin):
    start = time.perf_counter()
    recommend(source, ranker, session, 10)
    print(1000 * (time.perf_counter() - start), flush=True)
"""


def start_worker(checkout: Path, graph: str, data_directory: Path) -> subprocess.Popen[str]:
    command = sys.executable, "-c", WORKER_PROGRAM, graph, data_directory
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    return subprocess.Popen(
        command, cwd=checkout, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def measure_request(worker: subprocess.Popen[str], session: Session) -> float:
    print(session.model_dump_json(exclude_defaults=True), file=worker.stdin, flush=True)
    return float(worker.stdout.readline())


def compare_checkouts(
    data_directory: Annotated[Path, typer.Argument(help="Contains wikidata.nt.gz.")],
    other_checkout: Annotated[Path, typer.Argument(help="A checkout of the commit to compare with.")],
    work_directory: Annotated[Path | None, typer.Option("--work", help="Keep the graph indexes here.")] = None,
) -> None:
    with ExitStack() as stack:
        work_directory = (work_directory or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        work_directory.mkdir(parents=True, exist_ok=True)
        dataset = load_dataset("extract", data_directory, work_directory / "this")
        scenarios = {
            "200 candidates": list(map(dataset.build_session_ending_at, dataset.find_entities_by_degree(200, 100))),
            "20,000 candidates": [dataset.build_session_ending_at(*dataset.find_entities_by_degree(20_000, 1))] * 40,
            "40 topics": [dataset.long_session] * 40,
        }
        workers = [
            stack.enter_context(start_worker(checkout, dataset.graph_argument, work_directory / name))
            for name, checkout in (("this", REPOSITORY_ROOT), ("other", other_checkout.resolve()))
        ]
        print("| Median time | Other | This | Ratio |\n|---|--:|--:|--:|")
        for scenario, sessions in scenarios.items():
            durations = [[measure_request(worker, session) for worker in workers] for session in sessions]
            this_ms, other_ms = map(median, zip(*durations, strict=True))
            print(f"| {scenario} | {other_ms:.1f} ms | {this_ms:.1f} ms | {this_ms / other_ms:.2f} |")


if __name__ == "__main__":
    typer.run(compare_checkouts)

"""A hundred simulated users, each acting every three seconds, on a public server with the extract."""

import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

from benchmarks.speed.commands import read_peak_megabytes
from benchmarks.speed.datasets import Dataset
from benchmarks.speed.timing import Timings, format_durations
from explorer.studies.simulation.client import ApiClient
from kg_cache.graph.model import FACT_PREFIX
from recommender.evaluation.user_simulation import sample_start_entities
from tests.support.browser import run_server

USER_COUNT = 100
INTERVAL_SECONDS = 3
DURATION_SECONDS = 300
WARM_UP_SECONDS = 15  # until every process has loaded its model
ACTION_WEIGHTS = {"click": 10, "core": 4, "dismiss": 3, "more": 2, "undo": 1}


def measure_timings(dataset: Dataset) -> Timings:
    if dataset.name != "extract":
        return
    starts = sample_start_entities(dataset.graph, USER_COUNT, seed=1)
    options = "--graph", dataset.graph_argument, "--public-url", "http://127.0.0.1"
    with run_server(dataset.work_directory, *options) as server, ThreadPoolExecutor(USER_COUNT) as pool:
        time.sleep(WARM_UP_SECONDS)
        ApiClient(server.url).send(action={"kind": "jump", "entity": starts[0]})
        start_time = time.perf_counter()
        latencies = list(
            pool.map(lambda seed: _simulate_user(ApiClient(server.url), starts, seed, start_time), range(USER_COUNT))
        )
        yield (
            f"{USER_COUNT} simulated users, every {INTERVAL_SECONDS} s, for {DURATION_SECONDS} s",
            format_durations(latency for user_latencies in latencies for latency in user_latencies),
        )
        yield "the first process's peak memory", f"{read_peak_megabytes(server.pid):,} MB"


def _simulate_user(client: ApiClient, starts: list[str], seed: int, start_time: float) -> list[float]:
    """Return the latencies in ms, from when each action was due, so that they include any backlog."""
    rng, latencies, suggested = Random(seed), [], list[str]()
    first_due_time = start_time + rng.uniform(0, INTERVAL_SECONDS)
    for offset in range(0, DURATION_SECONDS, INTERVAL_SECONDS):
        (kind,) = rng.choices(list(ACTION_WEIGHTS), list(ACTION_WEIGHTS.values())) if suggested else ("jump",)
        action = {"kind": kind, "entity": rng.choice(suggested or starts)}
        time.sleep(max(0, first_due_time + offset - time.perf_counter()))
        client.send(action=action, seen_ranks=[1, 2, 3, 4, 5])
        latencies.append(1000 * (time.perf_counter() - first_due_time - offset))
        if client.get_notice_text():
            raise RuntimeError(client.get_notice_text())
        suggested = [entity for entity in client.get_suggested_entities() if not entity.startswith(FACT_PREFIX)]
    return latencies

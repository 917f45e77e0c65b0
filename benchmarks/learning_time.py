"""The time that `topictrail learn` takes on a large log: `python -m benchmarks.learning_time DATA_DIR`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from explorer.domain.session_import import convert_session_to_events
from explorer.storage.event_store import EventStore, StoredSession
from kg_cache import Graph, open_graph
from recommender import Session, Topic
from recommender.evaluation.user_simulation import sample_start_entities

LEARN_SESSION_COUNT = 10_000
TOPICS_PER_SESSION = 4
LIST_LENGTH = 8


def generate_random_walk(graph: Graph, core: str, seed: int) -> Session:
    """Each topic displays random neighbours and has two clicks; the second becomes the next core."""
    rng, topics = np.random.default_rng(seed), []
    for _ in range(TOPICS_PER_SESSION):
        neighbours = graph.neighbours[graph.get_node(core)]
        displayed = [graph.ids[node] for node in rng.permutation(neighbours)[:LIST_LENGTH].tolist()]
        ranks = {entity: rank for rank, entity in enumerate(displayed, start=1)}
        topics.append(Topic(core=core, clicked=displayed[:2], ignored=displayed[2:], ranks=ranks))
        core = topics[-1].clicked[-1]
    return Session(id=seed, topics=topics)


def main(graph_path: Path) -> None:
    with tempfile.TemporaryDirectory() as directory:
        source = open_graph(graph_path, directory)
        graph, store = source.get_full_graph(), EventStore(Path(directory))
        for seed, start in enumerate(sample_start_entities(graph, LEARN_SESSION_COUNT, 0)):
            settings, events = convert_session_to_events(source, generate_random_walk(graph, start, seed))
            store.create_session(StoredSession(str(seed), "simulated", settings, events))
        start_seconds = time.perf_counter()
        command = "learn", "--graph", graph_path, "--data", directory
        subprocess.run([sys.executable, "-m", "explorer", *command], check=True)
        print(f"{time.perf_counter() - start_seconds:.0f} s for {LEARN_SESSION_COUNT:,} simulated sessions")


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "wikidata.nt.gz")

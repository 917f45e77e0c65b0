"""Measure the requests, bytes and time of a remote source's stages, with latency added to each request.

python -m benchmarks.live wikidata wikidata.nt.gz
python -m benchmarks.live dbpedia dbpedia.nt.gz

The times end when the list is ranked. `benchmarks.reactodia` includes the page.
"""

import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import typer

from benchmarks.agreement import add_sitelink_counts, mark_ordinary_cores, serve_graph
from kg_cache import Source, open_graph
from recommender.data.sessions import Session, Topic
from recommender.model_files import load_model
from recommender.ranking.pipeline import rank_request
from recommender.ranking.protocol import Ranker
from recommender.ranking.request import Request
from tests.support.endpoint_proxy import EndpointProxy


class StageRecorder:
    def __init__(self, proxy: EndpointProxy) -> None:
        self._proxy = proxy
        self._samples = defaultdict[str, list[tuple[int, float, float]]](list)  # (requests, kB, ms) by stage

    @contextmanager
    def record_stage(self, stage: str) -> Iterator[None]:
        """Count the requests that are answered during the block."""
        proxy, start_time = self._proxy, time.perf_counter()
        request_count, byte_count = len(proxy.request_intervals), proxy.response_byte_count
        yield
        milliseconds, kilobytes = (
            1000 * (time.perf_counter() - start_time),
            (proxy.response_byte_count - byte_count) / 1000,
        )
        self._samples[stage].append((len(proxy.request_intervals) - request_count, kilobytes, milliseconds))

    def print_table(self) -> None:
        print(f"{'':30}{'n':>3}{'requests':>10}{'median kB':>11}{'median ms':>11}{'max ms':>8}")
        for stage, samples in self._samples.items():
            request_counts, kilobytes, milliseconds = np.array(samples).T
            request_range = f"{min(request_counts):.0f} to {max(request_counts):.0f}"
            figures = f"{np.median(kilobytes):11.0f}{np.median(milliseconds):11.0f}{max(milliseconds):8.0f}"
            print(f"{stage:30}{len(samples):3}{request_range:>10}{figures}")


def main(
    service: str,
    graph_file: Path,
    cores: int = 10,
    hubs: int = 3,
    delay: float = 0.3,
    seed: int = 0,
    sitelinks: bool = False,
    url: str = "",
) -> None:
    """--delay is in seconds. --sitelinks adds made-up sitelink counts. --url is an endpoint that has the graph."""
    with tempfile.TemporaryDirectory() as directory:
        graph_file = add_sitelink_counts(graph_file, Path(directory)) if sitelinks else graph_file
        graph, ranker = open_graph(graph_file, directory).get_full_graph(), load_model().ranker
        ordinary_cores = np.random.default_rng(seed).choice(
            np.flatnonzero(mark_ordinary_cores(graph)), cores, replace=False
        )
        with serve_graph(service, graph_file, Path(directory), url) as proxy:
            proxy.delay_seconds, recorder = delay, StageRecorder(proxy)
            for kind, nodes in (("ordinary", ordinary_cores), ("hub", np.argsort(-graph.degree)[:hubs])):
                for node in nodes:
                    # A new data directory each time, so that the cache is cold.
                    source = open_graph(service, tempfile.mkdtemp(dir=directory))
                    measure_core(recorder, source, ranker, graph.ids[node], kind)
    recorder.print_table()


def measure_core(recorder: StageRecorder, source: Source, ranker: Ranker, core: str, kind: str) -> None:
    def rank_suggestions(*cores: str) -> list[str]:
        request = Request.from_session(Session(topics=tuple(Topic(core=core) for core in cores)), source, wait=False)
        return [suggestion.entity.id for suggestion in rank_request(ranker, request).suggestions]

    with recorder.record_stage(f"{kind}: first list"):
        rank_suggestions(core)
    with recorder.record_stage(f"{kind}: then the refined list"):
        source.wait_for_refinement(core)
        suggestions = rank_suggestions(core)
    with recorder.record_stage("prefetch of a list"):
        source.prefetch(suggestions)
        source.wait_for_prefetch()
    with recorder.record_stage("prefetched suggestion"):
        rank_suggestions(core, suggestions[0])
    source.wait_for_prefetch()


if __name__ == "__main__":
    typer.run(main)

"""Measure the overlap between the shipped model's Top-10 from an endpoint and from the same graph as a file.

python -m benchmarks.agreement wikidata.nt.gz [--sitelinks]
python -m benchmarks.agreement dbpedia.nt.gz --service dbpedia
"""

import gzip
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np
import typer

from kg_cache import Graph, Source, open_graph
from kg_cache.graph.arrays import BoolArray
from kg_cache.rdf.namespaces import SITELINKS, WIKIBASE, XSD
from kg_cache.remote.fetchers.edges import HUB_EDGE_COUNT
from recommender.data.sessions import Session, Topic
from recommender.model_files import load_model
from recommender.ranking.pipeline import recommend
from recommender.ranking.protocol import Ranker
from tests.support.endpoint_proxy import EndpointProxy
from tests.support.engines import run_oxigraph, run_virtuoso

K = 10
# With fewer candidates, any two lists would agree.
MIN_DEGREE = 2 * K
TOPICS_PER_WALK = 3
ENGINES = {"wikidata": run_oxigraph, "dbpedia": run_virtuoso}


def main(
    graph_file: Path, walks: int = 12, seed: int = 0, sitelinks: bool = False, service: str = "wikidata", url: str = ""
) -> None:
    """--sitelinks adds made-up sitelink counts, as Wikidata has real ones. --url is an endpoint that has the graph."""
    overlaps = defaultdict[str, list[float]](list)
    with tempfile.TemporaryDirectory() as directory:
        graph_file = add_sitelink_counts(graph_file, Path(directory)) if sitelinks else graph_file
        with serve_graph(service, graph_file, Path(directory), url):
            # A file has no Wikipedia signals, so the endpoint gets none either.
            del os.environ[f"TOPICTRAIL_{service.upper()}_WIKIPEDIA_URL"]
            file, endpoint = open_graph(graph_file, directory), open_graph(service, directory)
            graph, rng, ranker = file.get_full_graph(), np.random.default_rng(seed), load_model().ranker
            for start in rng.choice(np.flatnonzero(mark_ordinary_cores(graph)), walks, replace=False):
                for index, overlap in enumerate(compare_along_walk(file, endpoint, ranker, graph.ids[start], rng)):
                    overlaps["with feedback" if index else "new session"].append(overlap)
    for case, values in overlaps.items():
        margin = 1.96 * np.std(values) / len(values) ** 0.5
        print(f"{case:14} overlap {np.mean(values):.3f} ± {margin:.3f}, lowest {min(values):.1f}, {len(values)} lists")


@contextmanager
def serve_graph(service: str, graph_file: Path, directory: Path, url: str = "") -> Iterator[EndpointProxy]:
    """Point `service` at a proxy before `url`, or before a new engine that serves `graph_file`, without rate limits."""
    with (
        nullcontext(url) if url else ENGINES[service](graph_file, directory) as engine_url,
        EndpointProxy(engine_url, graph_file, directory) as proxy,
    ):
        prefix = f"TOPICTRAIL_{service.upper()}"
        os.environ.update(proxy.get_environment(service))
        os.environ.update({f"{prefix}_REQUESTS_PER_MINUTE": "100000", f"{prefix}_QUERY_SECONDS_PER_MINUTE": "0"})
        yield proxy


def add_sitelink_counts(gzipped_ntriples: Path, directory: Path) -> Path:
    """Write a copy of the graph in which each entity's sitelink count is its degree, and return its path."""
    graph, path = open_graph(gzipped_ntriples, directory).get_full_graph(), directory / "with-sitelinks.nt"
    is_outgoing = graph.directed_relation_ids % 2 == 0
    statement_counts = np.bincount(graph.edges.get_row_indices()[is_outgoing], minlength=len(graph))
    lines = (
        f'<{graph.ids[node]}> <{predicate}> "{counts[node]}"^^<{XSD}integer> .\n'
        for node in np.flatnonzero((graph.degree > 0) & ~graph.is_literal)
        for predicate, counts in ((SITELINKS, graph.degree), (WIKIBASE + "statements", statement_counts))
    )
    path.write_bytes(gzip.decompress(gzipped_ntriples.read_bytes()) + "".join(lines).encode())
    return path


def mark_ordinary_cores(graph: Graph) -> BoolArray:
    """Return the mask of the nodes that have enough candidates and are not hubs."""
    return (graph.degree >= MIN_DEGREE) & (graph.edges.get_row_lengths() <= HUB_EDGE_COUNT)


def compare_along_walk(
    file: Source, endpoint: Source, ranker: Ranker, core: str, rng: np.random.Generator
) -> list[float]:
    """In each topic click two suggestions, dismiss one and move on. Return the overlap of every list."""
    graph, closed_topics, overlaps = file.get_full_graph(), list[Topic](), list[float]()
    is_ordinary = mark_ordinary_cores(graph)

    def compare_lists(topic: Topic) -> list[str]:
        """Record the overlap, and return the file's suggestions in random order."""
        session = Session(topics=(*closed_topics, topic))
        expected, actual = (
            [suggestion.entity.id for suggestion in recommend(source, ranker, session, K)]
            for source in (file, endpoint)
        )
        overlaps.append(len(set(expected) & set(actual)) / len(expected))
        return [expected[index] for index in rng.permutation(len(expected))]

    for _ in range(TOPICS_PER_WALK):
        shown = compare_lists(Topic(core=core))
        topic = Topic(core=core, clicked=tuple(shown[:2]), dismissed=tuple(shown[2:3]))
        next_cores = [entity for entity in compare_lists(topic) if is_ordinary[graph.get_node(entity)]]
        if not next_cores:
            break
        core = next_cores[0]
        closed_topics.append(
            topic.model_copy(update={"ignored": tuple(entity for entity in shown[3:] if entity != core)})
        )
    return overlaps


if __name__ == "__main__":
    typer.run(main)

"""Time the Python API on one thread."""

import tempfile

from benchmarks.speed.datasets import Dataset
from benchmarks.speed.timing import Timings, format_durations, measure_milliseconds
from explorer.domain.session_import import convert_session_to_events
from explorer.domain.session_state import SessionState, build_session_state
from explorer.services import graph_export
from kg_cache import open_graph
from recommender import load_ranker, read_sessions, recommend, write_sessions
from recommender.ranking.path_search import find_paths


def measure_timings(dataset: Dataset) -> Timings:
    source, graph = dataset.source, dataset.graph
    with tempfile.TemporaryDirectory() as empty_directory:
        yield (
            "first opening",
            format_durations([measure_milliseconds(open_graph, dataset.graph_argument, empty_directory)]),
        )
    yield (
        "opening, once indexed",
        format_durations(
            measure_milliseconds(open_graph, dataset.graph_argument, dataset.work_directory) for _ in range(5)
        ),
    )
    cores = dataset.find_entities_by_degree(200, 50)
    prefixes = [graph.get_label(graph.get_node(core))[:length] for core in cores for length in (1, 2, 4, 8)]
    yield "search as you type", format_durations(measure_milliseconds(source.search, prefix) for prefix in prefixes)
    for size, sized_cores in ((200, cores), (20_000, dataset.find_entities_by_degree(20_000, 1) * 20)):
        if graph.degree[graph.get_node(sized_cores[-1])] > 0.75 * size:
            sessions = [dataset.build_session_ending_at(core) for core in sized_cores]
            durations = [measure_milliseconds(recommend, source, load_ranker(), session, 10) for session in sessions]
            yield f"ranking with reasons, about {size:,} candidates", format_durations(durations)
    pairs = zip(cores[:25], cores[25:], strict=True)
    yield (
        "paths between two entities",
        format_durations(measure_milliseconds(find_paths, source, *pair, "en") for pair in pairs),
    )
    state = build_session_state(*convert_session_to_events(source, dataset.long_session))
    yield (
        "40 topics, exported in three formats",
        format_durations(measure_milliseconds(_export_all_formats, dataset, state) for _ in range(3)),
    )
    write_sessions(path := dataset.work_directory / "many.jsonl", dataset.simulated_sessions * 20)
    yield "reading 1,200 sessions", format_durations(measure_milliseconds(read_sessions, path) for _ in range(3))


def _export_all_formats(dataset: Dataset, state: SessionState) -> None:
    for serialize in graph_export.GRAPH_SERIALIZERS.values():
        serialize(graph_export.ExploredGraph.from_session_state(dataset.source, state))

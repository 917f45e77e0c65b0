"""Time each tool's whole response, and count its requests to an endpoint.

    python -m benchmarks.answers DATA_DIRECTORY WORK_DIRECTORY [--graphs extract tenfold] [--endpoint URL]

A time covers one POST to the action endpoint: ranking, the tool, rendering and JSON. Each tool runs once in each of
several sessions, on new entities, so that no cache holds its result. An endpoint must serve the extract.
"""

import argparse
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from benchmarks.speed import datasets
from explorer.server.application import create_app
from explorer.services.sessions import open_session_service
from kg_cache import Source, open_graph
from kg_cache.rdf.namespaces import WD, WDT
from tests.support.endpoint_proxy import EndpointProxy

# A core, one of its relations, and two entities to compare it with. The last core is the extract's largest country.
CASES = (
    ("Q1299", "out P737", "Q11036", "Q2306"),  # The Beatles: influenced by
    ("Q9439", "out P40", "Q937", "Q859"),  # Queen Victoria: child
    ("Q362", "in P607", "Q361", "Q8676"),  # World War II: conflict
    ("Q2283", "in P108", "Q312", "Q95"),  # Microsoft: employer
    ("Q30", "in P27", "Q142", "Q145"),  # United States: country of citizenship
)
CLICK_COUNT = 3


class ActionClient:
    def __init__(self, source: Source, data_directory: Path) -> None:
        self._client = create_app(open_session_service([source], data_directory)).server.test_client()
        self._session_id: str | None = None

    def send_request(self, **fields: object) -> dict[str, Any]:
        body = {"idempotency_key": uuid4().hex, "session_id": self._session_id, **fields}
        response: dict[str, Any] = self._client.post("/actions", json=body).get_json()
        if response["notice"] and not response["download"]:
            raise RuntimeError(f"{fields} failed: {response['notice']['text']}")
        self._session_id = response["session"]["id"]
        return response


def iter_tool_requests(client: ActionClient, source: Source) -> Iterator[tuple[str, dict[str, object]]]:
    """Start a session for each case, and yield the name and the request fields of each tool."""
    for core, relation, *others in CASES:
        response = client.send_request(screen="start", action={"kind": "jump", "entity": WD + core})
        for suggestion in response["topic"]["suggestions"][:CLICK_COUNT]:
            client.send_request(action={"kind": "click", "entity": suggestion["entity"]})
        for _ in range(2):
            source.wait_for_prefetch()
            client.send_request(refresh=True)
        direction, predicate = relation.split()
        group, other_ids = f"{direction} {WDT}{predicate}", [WD + other for other in others]
        expand = {"kind": "expand", "relation": WDT + predicate, "incoming": direction == "in"}
        yield "no tool", {}
        yield "compare three", {"view": {"panel": "compare", "compared": [WD + core, *other_ids]}}
        yield "connect two", {"view": {"panel": "connect", "goal": other_ids[0]}}
        yield "connect three", {"view": {"panel": "connect", "goal": other_ids[0], "other_goals": other_ids[1:]}}
        yield "more like these", {"view": {"panel": "similar"}}
        yield "table of a relation", {"view": {"canvas": "table", "scope": group, "sort": "label"}}
        yield "timeline of a relation", {"view": {"canvas": "timeline", "scope": group}}
        yield "map of a relation", {"view": {"canvas": "map", "scope": group}}
        yield "overview" + ", first computation" * (core == CASES[0][0]), {"view": {"canvas": "overview"}}
        yield "neighbours with SPARQL", {"view": {"panel": "neighbours", "group": group}}
        yield "neighbours as CSV", {"view": {"download": "neighbours"}}
        yield "add all", {"action": expand, "view": {"canvas": "expand"}}
        yield "follow five steps", {"action": expand | {"steps": 5}, "view": {"canvas": "expand"}}
        yield "note", {"action": {"kind": "note", "text": "A summary"}}
        yield "report as HTML", {"view": {"download": "report-html"}}
        yield "report as Markdown", {"view": {"download": "report-markdown"}}


def print_times(name: str, source: Source, data_directory: Path) -> None:
    client, times = ActionClient(source, data_directory), defaultdict(list)
    for tool, fields in iter_tool_requests(client, source):
        wall_start, cpu_start = time.perf_counter(), time.process_time()
        client.send_request(**fields)
        times[tool].append((1000 * (time.perf_counter() - wall_start), 1000 * (time.process_time() - cpu_start)))
    print(f"\n| {name}, ms | Median | Maximum | CPU median | CPU maximum |\n|---|--:|--:|--:|--:|")
    for tool, pairs in times.items():
        figures = (summarize(values) for values in zip(*pairs, strict=True) for summarize in (statistics.median, max))
        print(f"| {tool} | {' | '.join(f'{figure:,.0f}' for figure in figures)} |", flush=True)


def print_request_counts(url: str, data_directory: Path) -> None:
    """Count the requests that arrive while a tool answers. All of them are sequential."""
    (empty_graph := data_directory / "empty.nt").touch()
    with EndpointProxy(url, empty_graph, data_directory) as proxy:
        source, counts = open_graph(proxy.url, data_directory), defaultdict(list)
        client = ActionClient(source, data_directory)
        for tool, fields in iter_tool_requests(client, source):
            source.wait_for_prefetch()
            previous_count = len(proxy.requests)
            client.send_request(**fields)
            counts[tool].append(len(proxy.requests) - previous_count)
        source.wait_for_prefetch()
    print("\n| endpoint | Requests in each case |\n|---|---|")
    for tool, tool_counts in counts.items():
        print(f"| {tool} | {', '.join(map(str, tool_counts))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data_directory", type=Path, help="contains wikidata.nt.gz")
    parser.add_argument("work_directory", type=Path, help="keeps the tenfold graph and the indexes")
    parser.add_argument("--graphs", nargs="*", choices=("extract", "tenfold"), default=("extract", "tenfold"))
    parser.add_argument("--endpoint", help="the URL of a SPARQL endpoint of your own")
    arguments = parser.parse_args()
    for name in arguments.graphs:
        with TemporaryDirectory() as directory:
            source = datasets.load_dataset(name, arguments.data_directory, arguments.work_directory).source
            print_times(name, source, Path(directory))
    if arguments.endpoint:
        with TemporaryDirectory() as directory:
            print_request_counts(arguments.endpoint, Path(directory))


if __name__ == "__main__":
    main()

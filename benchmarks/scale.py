"""Measure what must stay bounded as graphs, logs and uploads grow. Linux only. Prints a Markdown table.

python -m benchmarks.scale [--factor 10] [--part neighbours|memory|export|upload]...
"""

import gzip
import json
import os
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from sqlalchemy import insert, select

from explorer.storage import schema
from explorer.studies.simulation.client import ApiClient
from explorer.web.actions import RESPONSE_ADAPTER
from kg_cache import open_graph
from tests.support.browser import run_server
from tests.support.sessions import TOM_HANKS, Tab, create_service

RELATION_COUNT = 20_000
HUB_DEGREE = 500_000
SESSION_COUNT = 10_000
REPLY_COUNT = 8
HUB = "urn:hub"

Rows = Iterator[tuple[str, str]]


def write_hub(path: Path, degree: int, relation_count: int) -> Path:
    with path.open("w") as file:
        file.writelines(f"<{HUB}> <urn:p{index % relation_count}> <urn:n{index}> .\n" for index in range(degree))
    return path


def get_resident_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def get_cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure_neighbours(directory: Path, factor: float) -> Rows:
    relation_count = int(RELATION_COUNT * factor)
    with run_server(directory, "--graph", write_hub(directory / "hub.nt", relation_count, relation_count)) as server:
        client = ApiClient(server.url)
        client.send(action={"kind": "jump", "entity": HUB})
        cpu_seconds = get_cpu_seconds(server.pid)
        byte_count = len(RESPONSE_ADAPTER.dump_json(client.send(view={"panel": "neighbours"})))
        cpu_seconds = get_cpu_seconds(server.pid) - cpu_seconds
    yield f"All neighbours, {relation_count:,} relations", f"{byte_count / 1e3:,.0f} kB, {cpu_seconds:.2f} s of CPU"


def measure_memory(directory: Path, factor: float) -> Rows:
    degree = int(HUB_DEGREE * factor)
    graph_path = write_hub(directory / "hub.nt", degree, relation_count=20)
    open_graph(graph_path, directory)  # indexed here, so that indexing does not count as the server's memory
    with run_server(directory, "--graph", graph_path) as server:
        client, megabytes = ApiClient(server.url), []
        client.send(action={"kind": "jump", "entity": HUB})
        for _ in range(REPLY_COUNT):
            client.send(action={"kind": "click", "entity": client.get_suggested_entities()[0]})
            megabytes.append(f"{get_resident_megabytes(server.pid):,.0f}")
    yield f"server memory after each reply, degree {degree:,}", f"{', '.join(megabytes)} MB"


def measure_export(directory: Path, factor: float) -> Rows:
    """Export the single session of one graph from a database that has many sessions on another."""
    session_count, graph_path = int(SESSION_COUNT * factor), write_hub(directory / "small.nt", 3, 1)
    small_source = open_graph(graph_path, directory)
    service = create_service([open_graph("starter", directory), small_source], directory)
    tab = Tab(service)
    for _ in range(5):
        tab.send_action("core", entity=tab.suggested[0])
    with service.store.database.begin_transaction() as connection:
        session = connection.execute(select(schema.sessions)).mappings().one()
        events = connection.execute(select(schema.events)).mappings().all()
        for index in range(session_count - 1):
            connection.execute(insert(schema.sessions), {**session, "id": str(index)})
            connection.execute(insert(schema.events), [{**event, "session": str(index)} for event in events])
    Tab(service, HUB, graph_key=small_source.key)
    start_seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "explorer", "export", "--graph", str(graph_path), "--data", str(directory)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    cpu_seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start_seconds
    yield f"`export` of one session beside {session_count:,} others", f"{cpu_seconds:.1f} s of CPU"


def measure_upload(directory: Path, _factor: float) -> Rows:
    """Upload small compressed files that expand to the most work. The limits do not scale."""

    def encode_sessions(session_count: int, topics: list[dict[str, object]]) -> bytes:
        return gzip.compress((json.dumps({"topics": topics}, separators=(",", ":")) + "\n").encode() * session_count)

    dismissed = [f"u:{index}" for index in range(4_900)]
    files = {
        "50 sessions of 4,900 dismissals": encode_sessions(50, [{"core": TOM_HANKS, "dismissed": dismissed}]),
        "50 sessions of 1,500 topics": encode_sessions(50, [{"core": TOM_HANKS}] * 1_500),
        "150,000 sessions": encode_sessions(150_000, [{"core": "a"}]),
        "199,000 unknown keys": encode_sessions(1, [{"core": TOM_HANKS, **{f"k{n:x}": 0 for n in range(199_000)}}]),
        "4 sessions of 4,900 dismissals": encode_sessions(4, [{"core": TOM_HANKS, "dismissed": dismissed}]),
        "4 sessions of 2,000 topics": encode_sessions(4, [{"core": TOM_HANKS}] * 2_000),
    }
    with run_server(directory, "--graph", "starter") as server:
        client = ApiClient(server.url)
        client.send(action={"kind": "jump", "entity": TOM_HANKS})
        for name, content in files.items():
            cpu_seconds, megabytes = get_cpu_seconds(server.pid), get_resident_megabytes(server.pid)
            response = client.http.post(f"{server.url}files?name=a.jsonl.gz", content, timeout=120)
            cost = f"{get_cpu_seconds(server.pid) - cpu_seconds:.1f} s of CPU"
            growth = f"{get_resident_megabytes(server.pid) - megabytes:+,.0f} MB"
            yield f"upload of {name}", f"{'stored' if response.ok else 'rejected'}, {cost}, {growth}"


PARTS: dict[str, Callable[[Path, float], Rows]] = {
    "neighbours": measure_neighbours,
    "memory": measure_memory,
    "export": measure_export,
    "upload": measure_upload,
}


def main(
    factor: Annotated[float, typer.Option(help="Multiplies the size of each graph and log.")] = 1,
    part: Annotated[list[str] | None, typer.Option(help=f"Of {', '.join(PARTS)}. Default: all.")] = None,
) -> None:
    print("| Case | Result |\n|---|---|")
    for name in part or PARTS:
        with TemporaryDirectory() as directory:
            for case, result in PARTS[name](Path(directory), factor):
                print(f"| {case} | {result} |", flush=True)


if __name__ == "__main__":
    typer.run(main)

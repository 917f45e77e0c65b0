"""Measure the first opening of a graph file: elapsed time, CPU time and peak memory.

    python -m benchmarks.readers formats [--edges 1000000] [NAME ...]   # each reader, on a random graph
    python -m benchmarks.readers extract wikidata.nt.gz [--copies 10]   # beside Oxigraph's bulk load of the same file

Each opening runs in a fresh process with an empty data directory. Needs a POSIX system.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

Edges = list[list[int]]  # source, relation, target

EDGES_PER_NODE = 10
RELATION_COUNT = 20
OPEN_GRAPH = "import sys, kg_cache; print(kg_cache.open_graph(sys.argv[1], sys.argv[2]).summary)"
LOAD_OXIGRAPH = (
    "import gzip, sys, pyoxigraph as o; store = o.Store(sys.argv[2]); "
    "store.bulk_load(gzip.open(sys.argv[1]), o.RdfFormat.N_TRIPLES, lenient=True); store.flush()"
)
GRAPHML_HEADER = (
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    '<key id="r" for="edge" attr.name="label" attr.type="string"/><graph edgedefault="directed">\n'
)


def generate_n_triples(edges: Edges) -> Iterator[str]:
    return (f"<urn:n{source}> <urn:r{relation}> <urn:n{target}> .\n" for source, relation, target in edges)


def generate_edge_table(edges: Edges) -> Iterator[str]:
    yield "source,target,type\n"
    yield from (f"Node {source},Node {target},r{relation}\n" for source, relation, target in edges)


def generate_record_table(edges: Edges) -> Iterator[str]:
    yield "name,country,employer,team,city\n"
    for index in range(0, len(edges) - 3, 4):
        yield f"Row {index}," + ",".join(f"Node {edge[2]}" for edge in edges[index : index + 4]) + "\n"


def generate_graphml(edges: Edges) -> Iterator[str]:
    yield GRAPHML_HEADER
    for source, relation, target in edges:
        yield f'<edge source="n{source}" target="n{target}"><data key="r">r{relation}</data></edge>\n'
    yield "</graph></graphml>"


def generate_gexf(edges: Edges) -> Iterator[str]:
    yield '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2"><graph defaultedgetype="directed"><edges>\n'
    for index, (source, relation, target) in enumerate(edges):
        yield f'<edge id="{index}" source="n{source}" target="n{target}" label="r{relation}"/>\n'
    yield "</edges></graph></gexf>"


def generate_node_link_json(edges: Edges) -> Iterator[str]:
    links = [{"source": f"n{edge[0]}", "target": f"n{edge[2]}", "label": f"r{edge[1]}"} for edge in edges]
    yield json.dumps({"nodes": [], "links": links})


def generate_wikibase_json(edges: Edges) -> Iterator[str]:
    for index in range(0, len(edges), EDGES_PER_NODE):
        claims: dict[str, list[object]] = {}
        for _, relation, target in edges[index : index + EDGES_PER_NODE]:
            snak = {"datavalue": {"type": "wikibase-entityid", "value": {"id": f"Q{target}"}}}
            claims.setdefault(f"P{1000 + relation}", []).append({"rank": "normal", "mainsnak": snak})
        yield json.dumps({"type": "item", "id": f"Q{index // EDGES_PER_NODE}", "claims": claims}) + "\n"


GENERATORS: dict[str, Callable[[Edges], Iterable[str]]] = {
    "graph.nt": generate_n_triples,
    "triples.csv": generate_edge_table,
    "records.csv": generate_record_table,
    "graph.xlsx": generate_edge_table,
    "graph.graphml": generate_graphml,
    "graph.gexf": generate_gexf,
    "node-link.json": generate_node_link_json,
    "wikibase.jsonl": generate_wikibase_json,
}


def write_lines(path: Path, lines: Iterable[str]) -> None:
    if path.suffix != ".xlsx":
        with path.open("w", encoding="utf-8") as file:
            file.writelines(lines)
        return
    import openpyxl

    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for line in lines:
        sheet.append(line.rstrip().split(","))
    workbook.save(path)


def measure_program(label: str, program: str, path: Path) -> None:
    """Run `program` on `path` and print its cost, which includes that of its child processes."""
    with TemporaryDirectory() as directory:
        start_time = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, "-c", program, path, directory], stdout=subprocess.PIPE, text=True
        ) as process:
            output = process.stdout.read().strip() if process.stdout else ""
            usage = os.wait4(process.pid, 0)[2]
        elapsed_seconds = time.perf_counter() - start_time
    peak_megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cpu_seconds = usage.ru_utime + usage.ru_stime
    print(f"{label:<16}{elapsed_seconds:7.1f} s{cpu_seconds:7.1f} s CPU{peak_megabytes:7,.0f} MB  {output}", flush=True)


def write_random_graph(path: Path, edge_count: int) -> None:
    node_count = edge_count // EDGES_PER_NODE
    edges = np.random.default_rng(0).integers((node_count, RELATION_COUNT, node_count), size=(edge_count, 3))
    write_lines(path, GENERATORS[path.name](edges.tolist()))


def write_copies(source_path: Path, path: Path, copy_count: int) -> None:
    """Write `copy_count` disjoint copies of a Wikidata extract."""
    with gzip.open(source_path) as file:
        content = file.read()
    with gzip.open(path, "wb", compresslevel=1) as file:
        for copy_index in range(copy_count):
            file.write(content.replace(b"/entity/Q", b"/entity/Q%03d" % copy_index if copy_index else b"/entity/Q"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    formats = commands.add_parser("formats")
    formats.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(GENERATORS)}; default: all")
    formats.add_argument("--edges", type=int, default=1_000_000)
    extract = commands.add_parser("extract")
    extract.add_argument("path", type=Path)
    extract.add_argument("--copies", type=int, default=1)
    arguments = parser.parse_args()
    # Files are written by a worker, because a child's peak memory starts at that of this process.
    with TemporaryDirectory() as directory, ProcessPoolExecutor(1) as writer:
        if arguments.command == "formats":
            for name in arguments.names or GENERATORS:
                writer.submit(write_random_graph, path := Path(directory, name), arguments.edges).result()
                measure_program(name, OPEN_GRAPH, path)
        else:
            path = arguments.path if arguments.copies == 1 else Path(directory, "copies.nt.gz")
            if arguments.copies > 1:
                writer.submit(write_copies, arguments.path, path, arguments.copies).result()
            measure_program("Topic Trail", OPEN_GRAPH, path)
            measure_program("Oxigraph", LOAD_OXIGRAPH, path)


if __name__ == "__main__":
    main()

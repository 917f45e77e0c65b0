"""Time every feature through the library, the command line and the page, on three graphs. Prints Markdown tables."""

import os
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import torch
import typer

from benchmarks.speed import commands, concurrency, library, page
from benchmarks.speed.datasets import GRAPH_NAMES, load_dataset

PARTS = {
    "commands": commands.measure_timings,
    "library": library.measure_timings,
    "page": page.measure_timings,
    "concurrency": concurrency.measure_timings,
}


def run_benchmarks(
    data_directory: Annotated[Path, typer.Argument(help="Contains wikidata.nt.gz.")],
    graph: Annotated[list[str] | None, typer.Option(help=f"Of {', '.join(GRAPH_NAMES)}. Default: all.")] = None,
    part: Annotated[list[str] | None, typer.Option(help=f"Of {', '.join(PARTS)}. Default: all.")] = None,
    work_directory: Annotated[
        Path | None, typer.Option("--work", help="Keep the generated graph and the indexes here.")
    ] = None,
) -> None:
    torch.set_num_threads(1)
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as temporary_directory:
        datasets = [
            load_dataset(name, data_directory, (work_directory or Path(temporary_directory)).resolve())
            for name in graph or GRAPH_NAMES
        ]
        for name in part or PARTS:
            rows = defaultdict[str, dict[str, str]](dict)
            for dataset in datasets:
                for feature, cell in PARTS[name](dataset):
                    rows[feature][dataset.name] = cell
            print(f"\n| {name} | {' | '.join(dataset.name for dataset in datasets)} |\n|---|{'--:|' * len(datasets)}")
            for feature, cells in rows.items():
                print(f"| {feature} | {' | '.join(cells.get(dataset.name, '') for dataset in datasets)} |", flush=True)


typer.run(run_benchmarks)

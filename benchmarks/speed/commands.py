"""Time each command in a process of its own, and report its peak memory."""

import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import yaml

from benchmarks.speed.datasets import Dataset
from benchmarks.speed.timing import Timings, format_durations
from recommender import write_sessions
from tests.support.studies import MINIMAL_STUDY


def measure_timings(dataset: Dataset) -> Timings:
    work_directory, graph = dataset.work_directory / dataset.name, ("--graph", dataset.graph_argument)
    shutil.rmtree(work_directory, ignore_errors=True)
    work_directory.mkdir()

    def measure_command(*arguments: str) -> str:
        command = [sys.executable, "-m", "explorer", *arguments, "--data", "data"]
        start, peak = time.perf_counter(), 0
        with subprocess.Popen(
            command, cwd=work_directory, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            while process.poll() is None:
                peak = max(peak, read_peak_megabytes(process.pid))
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.02)
        if process.returncode:
            raise RuntimeError(f"failed: {command}")
        return f"{format_durations([1000 * (time.perf_counter() - start)])}, {peak:,} MB"

    write_sessions(work_directory / "sessions.jsonl", dataset.simulated_sessions)
    write_sessions(work_directory / "one.jsonl", dataset.simulated_sessions[:1])
    task = {"name": "look", "start": dataset.simulated_sessions[0].topics[0].core, "prompt": "Look."}
    (work_directory / "study.yaml").write_text(
        yaml.safe_dump(MINIMAL_STUDY | {"graph": dataset.graph_argument, "tasks": [task]})
    )
    yield (
        "first opening, and one list by degree",
        measure_command("recommend", *graph, "--ranker", "degree", "one.jsonl"),
    )
    yield "the same, once indexed", measure_command("recommend", *graph, "--ranker", "degree", "one.jsonl")
    yield "`recommend`, 60 requests", measure_command("recommend", *graph, "sessions.jsonl")
    yield "`cases`, 1 row", measure_command("cases", *graph, "one.jsonl")
    yield (
        "`train`, 60 simulated sessions",
        measure_command("train", *graph, "--sessions", "sessions.jsonl", "--out", "model"),
    )
    evaluation_options = (
        "--sessions",
        "sessions.jsonl",
        "--test",
        "sessions.jsonl",
        "--model",
        "model",
        "--ranker",
        "degree",
        "--out",
        "report",
    )
    yield "`evaluate`, 2 rankers", measure_command("evaluate", *graph, *evaluation_options)
    yield (
        "`snapshot`, 200 entities",
        measure_command("snapshot", *graph, task["start"], "--size", "200", "--out", "part.nt.gz"),
    )
    yield "`study check`", measure_command("study", "check", "study.yaml")
    yield (
        "`study rehearse`, 20 simulated participants",
        measure_command("study", "rehearse", "study.yaml", "--seed", "0"),
    )
    yield "`study export`", measure_command("study", "export", "study.yaml", "--pool", "simulated", "--out", "data.zip")


def read_peak_megabytes(pid: int) -> int:
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(peak[1]) // 1024 if peak else 0

import csv
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from recommender import Session, Topic, write_sessions
from recommender.data.model_paths import SHIPPED_MODEL_DIRECTORY
from tests.support.docs import list_code_blocks

GRAPH_FILE = "<img>.ttl"  # the report must escape this name
EVALUATE = f"evaluate --graph {GRAPH_FILE} --test sessions.jsonl --out out"


@pytest.fixture(autouse=True)
def write_input_files(tmp_path):
    """In every topic, the click is the neighbour with the highest degree."""
    triples = (f":core{i} :has :best{i}, :a{i}, :b{i}. :best{i} :has :other." for i in range(6))
    (tmp_path / GRAPH_FILE).write_text("@prefix : <urn:x:>. " + " ".join(triples))
    topics = [Topic(core=f"urn:x:core{i}", clicked=[f"urn:x:best{i}"]) for i in range(6)]
    write_sessions(tmp_path / "sessions.jsonl", [Session(topics=topics[start : start + 3]) for start in range(4)])
    shutil.copytree(SHIPPED_MODEL_DIRECTORY, tmp_path / "model")


def read_result_rows(**expected_cells):
    with Path("out/results.csv").open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if expected_cells.items() <= row.items()]


def test_three_experiments_are_written_to_csv_and_html(run):
    options = "--ranker degree --ranker nfmn-paper -k 2 --sweep 1 --sweep 2 --ablations"
    output = run(f"{EVALUATE} --sessions sessions.jsonl {options}")
    assert output.splitlines()[1].split() == ["degree", "0.500", "1.000", "0.667", "1.000", "1.000"]
    groups = [(row["csg_size"], row["requests"]) for row in read_result_rows(ranker="degree", metric="MAP@2")]
    assert groups == [("all", "8"), ("2", "4"), ("3", "4")]
    windows = [(row["csg_size"], row["nf_length"]) for row in read_result_rows(experiment="sweep", metric="MAP@2")]
    assert windows == [("1", "1"), ("2", "1"), ("2", "2")]
    references = [row["against"] for row in read_result_rows(experiment="ablation", metric="MAP@2")]
    assert references == ["", *["standard"] * 4]
    html = Path("out/report.html").read_text(encoding="utf-8")
    assert html.count('class="plotly-graph-div"') == 4
    assert "<script src" not in html
    assert "<h1>Evaluation on &lt;img&gt;.ttl</h1>" in html


def test_each_seed_is_cached_in_the_output_directory(run):
    run(f"{EVALUATE} --sessions sessions.jsonl --valid sessions.jsonl --ranker degree --seeds 2")
    assert sorted(path.stem for path in Path("out/runs").glob("*/*.json")) == ["degree_seed=0", "degree_seed=1"]


def test_saved_model_needs_no_training_sessions(run):
    run(f"{EVALUATE} --model model")
    assert {row["ranker"] for row in read_result_rows()} == {"saved model"}


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ("--sessions sessions.jsonl --ranker degree --ranker oracle", "no ranker 'oracle'"),
        ("--sessions sessions.jsonl --ranker degree --ablations", "--ranker nfmn or nfmn-paper"),
        ("", "give --sessions"),
        ("--sessions sessions.jsonl --graph starter", r"no test session \(of 4\)"),
    ],
)
def test_invalid_input_is_rejected_without_output(run, indexes, options, expected_message):
    with pytest.raises(RuntimeError, match=expected_message):
        run(f"{EVALUATE} {options} --data {indexes}")
    assert not Path("out").exists()


def test_research_commands_reject_invalid_input_before_importing_torch(tmp_path):
    commands = [
        f"{EVALUATE} --sessions sessions.jsonl --ranker gat --ranker oracle",
        f"{EVALUATE} --sessions missing.jsonl --ranker gat",
        f"{EVALUATE} --model missing",
        "evaluate --graph other.ttl --sessions sessions.jsonl --test sessions.jsonl --out out --ranker gat",
        "import csqa missing.json --out out",
        "kgin . --set depth=4",
        "kgin missing",
        "kgin .",
    ]
    (tmp_path / "other.ttl").write_text("<urn:y:a> <urn:y:p> <urn:y:b>.")
    for name, text in {"train": "0 1", "test": "0 2", "kg_final": "1 0 2"}.items():
        (tmp_path / f"{name}.txt").write_text(text)
    script = f"""
import os, sys
from explorer.cli.main import main
os.chdir({str(tmp_path)!r})
for command in {commands!r}:
    try:
        main(command.split())
    except SystemExit as error:
        print(str(error.code).partition(":")[0], "torch" in sys.modules)
"""
    output = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout
    assert output.splitlines() == ["topictrail False"] * len(commands)


def test_metrics_agree_with_the_independent_scorer(run, real_data, indexes):
    Path("kdconv").symlink_to(real_data / "kdconv")
    options = f"--out out --model model -k 1 -k 5 --data {indexes}"
    run(f"evaluate --graph kdconv/graph.nt.gz --test kdconv/test.jsonl.gz {options}")
    graph_path, test_path = real_data / "kdconv" / "graph.nt.gz", real_data / "kdconv" / "test.jsonl.gz"
    recommend_command = [sys.executable, "-m", "explorer", "recommend", "--graph", str(graph_path)]
    recommend_command += "--data", str(indexes), "-k", "5", "{}"
    scorer_command = [sys.executable, real_data.parent / "score.py", graph_path, test_path]
    scorer_command += "--run", shlex.join(recommend_command)
    repository = Path(__file__).parents[3]
    expected = json.loads(subprocess.run(scorer_command, check=True, capture_output=True, cwd=repository).stdout)
    means = {row["metric"]: float(row["mean"]) for row in read_result_rows(csg_size="all")}
    assert int(read_result_rows()[0]["requests"]) == expected.pop("requests")
    assert {name: means[name] for name in expected} == pytest.approx(expected, abs=6e-4)


def test_custom_class_is_trained_saved_and_scored_from_its_model(run, tmp_path):
    (tmp_path / "popularity.py").write_text(list_code_blocks("own-ranker.md", "python")[1])
    ranker = "--ranker popularity.py:Popularity"
    run(f"train --graph {GRAPH_FILE} --sessions sessions.jsonl {ranker} --set smoothing=2 --out own")

    outputs = [run(f"{EVALUATE} {source} {ranker} -k 1") for source in ("--model own", "--sessions sessions.jsonl")]

    assert [output.split()[-5:] for output in outputs] == [["1.000"] * 5] * 2
    assert "Clicks in past sessions" in run(f"recommend --graph {GRAPH_FILE} --model own {ranker} sessions.jsonl")
    with pytest.raises(RuntimeError, match="name its code with --ranker"):
        run(f"{EVALUATE} --model own")

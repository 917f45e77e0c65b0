"""Graded judgements of relations and of neighbours: the model-labelled ones in `recommender/labels`, and human ones."""

import csv
import gzip
import json
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from zlib import crc32

from kg_cache import Source, open_graph
from kg_cache.rdf.namespaces import DBR, WD

LABEL_DIRECTORY = Path(__file__).parents[1] / "labels"
NAMESPACE_BY_PREFIX = {"wd": WD, "dbr": DBR}
HUMAN_JUDGEMENT_GRAPHS = {"leads": "wikidata.nt.gz", "esbm": "first-lists/esbm/graph.nt.gz"}
MODEL_LABELLED = "model-labelled"
FOLD_COUNT = 5


@dataclass(frozen=True)
class RelationJudgement:
    iri: str
    label: str
    core_type: str  # "" for any
    incoming: bool
    grade: int


@dataclass(frozen=True)
class CoreJudgement:
    dataset: str
    source: Source
    core: str
    grades: dict[str, int]  # by neighbour id; an absent neighbour was not judged


def get_fold(key: str) -> int:
    """Return the cross-validation fold of a core id or a relation label."""
    return crc32(key.encode()) % FOLD_COUNT


def read_relation_judgements() -> list[RelationJudgement]:
    return [
        RelationJudgement(
            row["iri"], row["label"], row["subject_type"].strip("*"), row["direction"] == "in", int(row["grade"])
        )
        for row in _read_table(LABEL_DIRECTORY / "relations.tsv")
    ]


def read_core_judgements(data_directory: Path) -> list[CoreJudgement]:
    """Return the model-labelled cores, then the human judgements under `data_directory / "first-lists"`."""
    judgements = read_neighbour_table(LABEL_DIRECTORY / "neighbours.tsv", data_directory)
    for dataset, graph_name in HUMAN_JUDGEMENT_GRAPHS.items():
        with gzip.open(data_directory / "first-lists" / dataset / "valid.jsonl.gz", "rt", encoding="utf-8") as file:
            source = open_data_graph(data_directory / graph_name)
            judgements += [CoreJudgement(dataset, source, row["core"], row["grades"]) for row in map(json.loads, file)]
    return judgements


def read_neighbour_table(path: Path, data_directory: Path) -> list[CoreJudgement]:
    """Read a file in the format of `labels/neighbours.tsv`, whose graph names are relative to `data_directory`."""
    grades_by_core: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for row in _read_table(path):
        neighbours = map(_expand_curie, row["neighbours"].split())
        grades_by_core[row["graph"], _expand_curie(row["core"])] |= dict.fromkeys(neighbours, int(row["grade"]))
    return [
        CoreJudgement(MODEL_LABELLED, open_data_graph(data_directory / graph_name), core, grades)
        for (graph_name, core), grades in grades_by_core.items()
    ]


@cache
def open_data_graph(path: Path) -> Source:
    return open_graph(path)


def _read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def _expand_curie(curie: str) -> str:
    prefix, _, name = curie.partition(":")
    return NAMESPACE_BY_PREFIX[prefix] + name if prefix in NAMESPACE_BY_PREFIX else curie

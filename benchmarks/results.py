"""Runs the experiments on the four public data sets, and rewrites the generated tables of the manual.

    python benchmarks/results.py DATA_DIR

A generated table lies between `<!-- table: NAME -->` and `<!-- end -->`. Each run's result is cached, so a second
invocation resumes. After changing a ranker, pass its name to --redo.
"""

# ruff: noqa: E402 (the repository root is added to `sys.path` before its packages are imported)

import argparse
import logging
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

import torch

REPOSITORY_ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(REPOSITORY_ROOT))

from kg_cache import open_graph
from kg_cache.storage.filesystem import get_data_directory
from recommender import read_sessions
from recommender.data.model_paths import SHIPPED_MODEL_DIRECTORY
from recommender.evaluation.experiments import (
    ALL_SIZES,
    BASELINES,
    HEURISTICS,
    NFMN_RANKERS,
    PairedDifference,
    RequestValues,
    SeedResults,
    compare_rankers,
    evaluate_seeds,
    run_ablations,
    run_window_sweep,
)
from recommender.evaluation.runner import ExperimentRunner
from recommender.evaluation.significance import Estimate
from recommender.ranking.metrics import METRIC_FORMULAS, Metric, compute_pairwise_accuracy

DATASET_NAMES = ("kdconv", "redial", "mindreader", "wikispeedia")  # by ascending run time
SHIPPED_MODEL_LABEL = "nfmn, shipped"
COUNTS_BASELINE = "counts-mlp"
RANKER_NAMES = (*HEURISTICS, *BASELINES, COUNTS_BASELINE, "kgin", "nfmn-paper", SHIPPED_MODEL_LABEL, "nfmn")
NFMN_SEED_COUNTS = {"kdconv": 3, "redial": 3}  # the larger data sets, and every other ranker, have one seed
WINDOW_SIZES = (2, 3, 5)
MAP_AT_5 = Metric("MAP", 5)
DEFAULT_PAGES = [REPOSITORY_ROOT / "docs" / name for name in ("results.md", "speed.md")]
TABLE_PATTERN = re.compile(r"<!-- table: (\w+) -->.*?<!-- end -->", re.DOTALL)

TableRows = Iterator[Sequence[object]]  # the first row is the header


class ResultTables:
    """Runs the rankers on each data set. `build_NAME_table` yields the rows of the generated table NAME."""

    def __init__(self, runners: dict[str, ExperimentRunner], ranker_names: Sequence[str]) -> None:
        self._runners = runners
        self._ranker_names = ranker_names
        self._nfmn_names = [name for name in NFMN_RANKERS if name in ranker_names]
        self._results = {
            dataset: {name: evaluate_ranker(runner, name, dataset) for name in ranker_names}
            for dataset, runner in runners.items()
        }
        self._summaries = {
            dataset: list(compare_rankers(results, [MAP_AT_5])) for dataset, results in self._results.items()
        }

    def render_table(self, name: str) -> str:
        """Return the table `name` as Markdown, between its markers."""
        header, *body = ("| " + " | ".join(map(str, row)) + " |" for row in getattr(self, f"build_{name}_table")())
        separator = "|---" * (header.count("|") - 1) + "|"
        return "\n".join((f"<!-- table: {name} -->", header, separator, *body, "<!-- end -->"))

    def build_comparison_table(self) -> TableRows:
        yield from self._build_ranker_rows(lambda results: format_estimate(get_map_values(results).estimate_mean()))
        yield "*requests*", *(f"{len(runner.test_examples):,}" for runner in self._runners.values())

    def build_margins_table(self) -> TableRows:
        yield "Ranker", "Data", "MAP@5 by seed", "Best baseline", "Difference", "Relative", "p"
        for name in self._nfmn_names:
            for dataset, summaries in self._summaries.items():
                summary = next(row for row in summaries if (row.ranker, row.csg_size) == (name, ALL_SIZES))
                if difference := summary.difference:
                    seed_means = (get_map_values([result]).values.mean() for result in self._results[dataset][name])
                    baseline_mean = summary.estimate.mean - difference.estimate.mean
                    interval, p_value = format_difference(difference)
                    yield (
                        f"`{name}`",
                        dataset,
                        ", ".join(f"{mean:.3f}" for mean in seed_means),
                        f"`{difference.reference_name}` {baseline_mean:.3f}",
                        interval,
                        f"{difference.estimate.mean / baseline_mean:+.1%}",
                        p_value,
                    )

    def build_metrics_table(self) -> TableRows:
        metrics = [Metric("P", 1), *(Metric(formula, 5) for formula in METRIC_FORMULAS)]
        yield "Ranker", "Data", *metrics
        for name in self._nfmn_names:
            for dataset, results in self._results.items():
                columns = (RequestValues.from_results(results[name], metric.compute_values) for metric in metrics)
                yield f"`{name}`", dataset, *(f"{column.values.mean():.3f}" for column in columns)

    def build_csg_sizes_table(self) -> TableRows:
        summaries = [summary for summary in self._summaries["kdconv"] if summary.csg_size != ALL_SIZES]
        request_counts = {summary.csg_size: summary.request_count for summary in summaries}
        yield "Ranker", *(f"CSG size {size}" for size in request_counts)
        for name in self._ranker_names:
            yield f"`{name}`", *(f"{summary.estimate.mean:.3f}" for summary in summaries if summary.ranker == name)
        yield "*requests*", *request_counts.values()

    def build_counts_margins_table(self) -> TableRows:
        yield "Data", "`nfmn`", f"`{COUNTS_BASELINE}`", "Difference", "p"
        for dataset, results in self._results.items() if {"nfmn", COUNTS_BASELINE} <= {*self._ranker_names} else ():
            model, baseline = (get_map_values(results[name]) for name in ("nfmn", COUNTS_BASELINE))
            means = (f"{values.values.mean():.3f}" for values in (model, baseline))
            yield dataset, *means, *format_difference(model.compare_with(COUNTS_BASELINE, baseline))

    def build_pairwise_accuracy_table(self) -> TableRows:
        yield "Ranker", "Pairwise accuracy"
        for name, results in self._results["mindreader"].items():
            values = RequestValues.from_results(results, compute_pairwise_accuracy)
            yield f"`{name}`", format_estimate(values.estimate_mean())
        yield "*requests*", len(values)

    def build_ablations_table(self) -> TableRows:
        yield "Ranker", "Variant", "MAP@5", "Difference", "p"
        for name in self._nfmn_names:
            for summary in run_ablations(self._runners["kdconv"], name, 1, [MAP_AT_5]):
                difference_cells = format_difference(summary.difference) if summary.difference else ("", "")
                yield f"`{name}`", summary.variant, format_estimate(summary.estimate), *difference_cells

    def build_sweep_table(self) -> TableRows:
        runner = self._runners["kdconv"]
        columns = [run_window_sweep(runner, name, WINDOW_SIZES, 1, [MAP_AT_5]) for name in self._nfmn_names]
        yield "CSG size", "NF length", *(f"`{name}`" for name in self._nfmn_names)
        for row in sorted(zip(*columns, strict=True), key=lambda row: int(row[0].csg_size)):
            yield row[0].csg_size, row[0].nf_length, *(format_estimate(summary.estimate) for summary in row)

    def build_training_time_table(self) -> TableRows:
        return self._build_ranker_rows(lambda results: f"{fmean(result.cpu_seconds for result in results):.0f}")

    def _build_ranker_rows(self, format_cell: Callable[[SeedResults], str]) -> TableRows:
        """Yield a row for each ranker, with a column for each data set."""
        yield "Ranker", *self._results
        for name in self._ranker_names:
            yield f"`{name}`", *(format_cell(results[name]) for results in self._results.values())


def create_runner(dataset_directory: Path, cache_directory: Path) -> ExperimentRunner:
    splits = (read_sessions(dataset_directory / f"{name}.jsonl.gz") for name in ("train", "valid", "test"))
    return ExperimentRunner(open_graph(dataset_directory / "graph.nt.gz"), *splits, cache_directory)


def evaluate_ranker(runner: ExperimentRunner, name: str, dataset: str) -> SeedResults:
    if name == SHIPPED_MODEL_LABEL:
        return [runner.evaluate_saved_model(SHIPPED_MODEL_DIRECTORY)]
    return evaluate_seeds(runner, name, NFMN_SEED_COUNTS.get(dataset, 1) if name == "nfmn" else 1)


def get_map_values(results: SeedResults) -> RequestValues:
    return RequestValues.from_results(results, MAP_AT_5.compute_values)


def format_estimate(estimate: Estimate, sign: str = "") -> str:
    """Format as `mean [low, high]`. `sign` is the sign option of the format specification."""
    return f"{estimate.mean:{sign}.3f} [{estimate.low:{sign}.3f}, {estimate.high:{sign}.3f}]"


def format_difference(difference: PairedDifference) -> tuple[str, str]:
    """Return the cells of the interval and of the p-value."""
    p_value = "< 0.001" if difference.p_value < 0.001 else f"{difference.p_value:.3f}"
    return format_estimate(difference.estimate, sign="+"), p_value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    ranker_list = {"nargs": "+", "default": [], "choices": RANKER_NAMES, "metavar": "RANKER"}
    parser.add_argument("data_dir", type=Path, help=f"contains the directories {', '.join(DATASET_NAMES)}")
    parser.add_argument("--work", dest="cache_directory", type=Path, help="default: runs/ in the data directory")
    parser.add_argument("--page", dest="pages", nargs="+", type=Path, default=DEFAULT_PAGES, help="pages to rewrite")
    parser.add_argument("--skip", **ranker_list, help="omit these rankers")
    parser.add_argument("--redo", **ranker_list, help="delete the cached runs of these rankers")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    torch.set_num_threads(1)
    cache_directory = args.cache_directory or get_data_directory() / "runs"
    for name in args.redo:
        for result_path in cache_directory.glob(f"*/{'model' if name == SHIPPED_MODEL_LABEL else name}_*.json"):
            result_path.unlink()
    runners = {name: create_runner(args.data_dir / name, cache_directory) for name in DATASET_NAMES}
    tables = ResultTables(runners, [name for name in RANKER_NAMES if name not in args.skip])
    for page in args.pages:
        text = TABLE_PATTERN.sub(lambda match: tables.render_table(match[1]), page.read_text(encoding="utf-8"))
        page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()

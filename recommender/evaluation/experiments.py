"""The three experiments of Yang et al. (section VI): ranker comparison, window sweep and ablations."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import Self

import numpy as np
from pydantic import JsonValue

from kg_cache.graph.arrays import BoolArray, FloatArray, IntArray
from recommender.data.tabular import Record, Tabular
from recommender.evaluation.runner import ExperimentRunner, RunResult
from recommender.evaluation.significance import Estimate, compute_paired_p_value, estimate_mean
from recommender.ranking.metrics import Metric, RankingOutcome
from recommender.ranking.protocol import Ranker
from recommender.registry import RankerSpec

NFMN_RANKERS = ("nfmn", "nfmn-paper")
BASELINES = ("pagerank", "gat", "seq2seq", "setexpan", "mcts", "ripplenet", "gcsan", "bert4rec")
HEURISTICS = ("random", "degree", "counts")
ALL_SIZES = "all"
# Each group's label, and its inclusive range of CSG sizes.
CSG_SIZE_GROUPS = {ALL_SIZES: (1, np.inf), "2": (2, 2), "3": (3, 3), "4": (4, 4), "5–6": (5, 6), "7+": (7, np.inf)}
STANDARD_VARIANT = "standard"
# Each variant's label, and the options that it is trained with.
ABLATION_VARIANTS: dict[str, dict[str, JsonValue]] = {
    STANDARD_VARIANT: {},
    "without negative feedback": {"without": "negatives"},
    "without Intent Attention": {"without": "attention"},
    "without knowledge features": {"without": "knowledge"},
}
PUBLISHED_LOSS_VARIANT: dict[str, dict[str, JsonValue]] = {"with the loss of Eq. 20": {"loss": "eq20"}}
DIFFERENCE_COLUMNS = ("against", "difference", "difference_low", "difference_high", "p_value")

SeedResults = Sequence[RunResult]  # one ranker's results, one for each seed


@dataclass(frozen=True)
class PairedDifference:
    """The mean difference from a reference ranker or variant on the same requests."""

    reference_name: str
    estimate: Estimate
    p_value: float


@dataclass(frozen=True)
class MetricSummary:
    """One metric of one ranker in one experimental condition: a row of results.csv."""

    experiment: str
    ranker: str
    metric: Metric
    request_count: int
    estimate: Estimate
    difference: PairedDifference | None = None  # None for the reference itself, and in the sweep
    variant: str = STANDARD_VARIANT
    csg_size: str = ALL_SIZES
    nf_length: int | None = None


class SummaryList(list[MetricSummary], Tabular):
    def to_records(self) -> list[Record]:
        return [
            {"ranker": summary.ranker, "metric": str(summary.metric), "requests": summary.request_count}
            | summary.estimate._asdict()
            | describe_difference(summary.difference)
            for summary in self
        ]


def describe_difference(difference: PairedDifference | None) -> Record:
    values = (difference.reference_name, *difference.estimate, difference.p_value) if difference else [None] * 5
    return dict(zip(DIFFERENCE_COLUMNS, values, strict=True))


@dataclass(frozen=True)
class RequestValues:
    """A metric's value for each request, averaged over seeds. NaN excludes a request; `len` counts the others."""

    values: FloatArray
    outcomes: Sequence[RankingOutcome]

    @classmethod
    def from_results(
        cls, results: SeedResults, compute_values: Callable[[Sequence[RankingOutcome]], FloatArray]
    ) -> Self:
        return cls(np.mean([compute_values(result.outcomes) for result in results], axis=0), results[0].outcomes)

    def __len__(self) -> int:
        return int(self._is_included.sum())

    def filter_by_csg_size(self, min_size: float, max_size: float) -> Self:
        """Exclude the requests whose CSG size is outside the inclusive range."""
        is_in_range = [min_size <= outcome.csg_size <= max_size for outcome in self.outcomes]
        return replace(self, values=np.where(is_in_range, self.values, np.nan))

    def estimate_mean(self) -> Estimate:
        return estimate_mean(*self._select_included(self.values))

    def compare_with(self, reference_name: str, reference: Self) -> PairedDifference:
        """Return these values minus those of `reference`, which must cover the same requests."""
        differences, session_indices = self._select_included(self.values - reference.values)
        p_value = compute_paired_p_value(differences, session_indices)
        return PairedDifference(reference_name, estimate_mean(differences, session_indices), p_value)

    @property
    def _is_included(self) -> BoolArray:
        return ~np.isnan(self.values)

    def _select_included(self, values: FloatArray) -> tuple[FloatArray, IntArray]:
        """Return the entries of `values` for the included requests, and their session indices."""
        session_indices = np.array([outcome.session for outcome in self.outcomes])
        return values[self._is_included], session_indices[self._is_included]


def compare_rankers(results_by_ranker: Mapping[str, SeedResults], metrics: Sequence[Metric]) -> Iterator[MetricSummary]:
    """Tables II and III: summarize each ranker and metric in each CSG size group that has requests.

    The reference of a group and metric is its best baseline. Without baselines it is the best heuristic, and without
    either the best ranker.
    """
    names = list(results_by_ranker)
    reference_names = [name for name in names if name in BASELINES] or [name for name in names if name in HEURISTICS]
    all_values = {
        (metric, name): RequestValues.from_results(results, metric.compute_values)
        for metric in metrics
        for name, results in results_by_ranker.items()
    }
    for group, size_range in CSG_SIZE_GROUPS.items():
        for metric in metrics:
            group_values = {name: all_values[metric, name].filter_by_csg_size(*size_range) for name in names}
            if not (request_count := len(group_values[names[0]])):
                continue
            best_name = max(reference_names or names, key=lambda name: float(np.nanmean(group_values[name].values)))
            for name, values in group_values.items():
                difference = None if name == best_name else values.compare_with(best_name, group_values[best_name])
                yield MetricSummary(
                    "comparison", name, metric, request_count, values.estimate_mean(), difference, csg_size=group
                )


def run_window_sweep(
    runner: ExperimentRunner, ranker_name: str, window_sizes: Sequence[int], seed_count: int, metrics: Sequence[Metric]
) -> Iterator[MetricSummary]:
    """Figs. 10 and 11: train a model for each pair of `window_sizes` with NF length ≤ CSG size."""
    for nf_length, csg_size in combinations_with_replacement(sorted(set(window_sizes)), 2):
        results = evaluate_seeds(runner, ranker_name, seed_count, csg_size=csg_size, nf_length=nf_length)
        for metric in metrics:
            values = RequestValues.from_results(results, metric.compute_values)
            estimate = values.estimate_mean()
            yield MetricSummary(
                "sweep", ranker_name, metric, len(values), estimate, csg_size=str(csg_size), nf_length=nf_length
            )


def run_ablations(
    runner: ExperimentRunner, ranker_name: str, seed_count: int, metrics: Sequence[Metric]
) -> Iterator[MetricSummary]:
    """Table IV: compare each variant with the standard model. `nfmn-paper` is also trained with Eq. 20."""
    standard_results = evaluate_seeds(runner, ranker_name, seed_count)
    variants = ABLATION_VARIANTS | (PUBLISHED_LOSS_VARIANT if ranker_name == "nfmn-paper" else {})
    for variant, options in variants.items():
        results = evaluate_seeds(runner, ranker_name, seed_count, **options)
        for metric in metrics:
            values = RequestValues.from_results(results, metric.compute_values)
            standard_values = RequestValues.from_results(standard_results, metric.compute_values)
            difference = values.compare_with(STANDARD_VARIANT, standard_values) if options else None
            estimate = values.estimate_mean()
            yield MetricSummary("ablation", ranker_name, metric, len(values), estimate, difference, variant)


def evaluate_seeds(
    runner: ExperimentRunner, ranker: RankerSpec | Ranker, seed_count: int, **options: JsonValue
) -> SeedResults:
    """Train and score `ranker` once for each seed in `range(seed_count)`."""
    return [runner.evaluate_ranker(ranker, seed, **options) for seed in range(seed_count)]

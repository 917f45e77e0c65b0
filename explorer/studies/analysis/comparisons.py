"""Summaries of each condition, and tests between conditions."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations
from math import isnan, nan
from statistics import fmean
from typing import NamedTuple

from explorer.studies.analysis.export_schema import ScoreRow
from explorer.studies.analysis.participant_data import ParticipantData
from explorer.studies.analysis.session_rows import CLICK_OUTCOMES
from explorer.studies.analysis.statistics import (
    ALPHA,
    DifferenceTest,
    adjust_p_values_holm,
    estimate_mean,
    run_paired_test,
    run_welch_test,
)
from explorer.studies.config.measures import get_comparable_measures
from explorer.studies.config.schema import Study
from explorer.studies.config.versions import map_condition_names
from recommender.evaluation.significance import Estimate


class MeasureSummary(NamedTuple):
    measure: str
    condition: str
    participant_count: int
    estimate: Estimate


class ConditionComparison(NamedTuple):
    measure: str
    first_condition: str
    second_condition: str
    test: DifferenceTest
    adjusted_p: float  # NaN if `test.p` is

    @property
    def is_significant(self) -> bool:
        return self.adjusted_p < ALPHA


def summarize_measures(study: Study, scores: Iterable[ScoreRow]) -> list[MeasureSummary]:
    order = {condition.name: index for index, condition in enumerate(study.conditions)}
    return [
        MeasureSummary(measure, condition, len(values), estimate_mean([*values.values()]))
        for measure, values_by_condition in _group_scores(scores).items()
        for condition, values in sorted(values_by_condition.items(), key=lambda item: order.get(item[0], len(order)))
    ]


def get_planned_tests(study: Study) -> list[tuple[str, str, str]]:
    """Return the measure and the two condition names of each test: every outcome, for every pair of conditions."""
    pairs = list(combinations((condition.name for condition in study.conditions), 2))
    measures = dict.fromkeys(study.outcomes or get_comparable_measures(study))
    return [(measure, *pair) for measure in measures for pair in pairs]


def compare_conditions(study: Study, scores: Iterable[ScoreRow]) -> list[ConditionComparison]:
    """Return one comparison for each planned test. Holm's correction covers those that have a p-value."""
    grouped_scores, tests = _group_scores(scores), {}
    for measure, first_condition, second_condition in get_planned_tests(study):
        first, second = grouped_scores[measure][first_condition], grouped_scores[measure][second_condition]
        if study.design == "between":
            test = run_welch_test([*first.values()], [*second.values()])
        else:
            paired_ids = [participant_id for participant_id in first if participant_id in second]
            test = run_paired_test([first[key] for key in paired_ids], [second[key] for key in paired_ids])
        tests[measure, first_condition, second_condition] = test
    p_values = {key: test.p for key, test in tests.items() if not isnan(test.p)}
    adjusted_p_values = dict(zip(p_values, adjust_p_values_holm([*p_values.values()]), strict=True))
    return [ConditionComparison(*key, test, adjusted_p_values.get(key, nan)) for key, test in tests.items()]


def compute_click_through_by_rank(
    study: Study, participants: Iterable[ParticipantData]
) -> dict[str, dict[int, Estimate]]:
    """Return the share of displayed suggestions that were clicked, by condition and rank.

    Each finisher contributes one value. The intervals are clipped to [0, 1].
    """
    rates: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for data in participants:
        names, clicks = map_condition_names(data.version.study, study), defaultdict(list)
        for row in data.scored_impressions:
            if row.seen:
                clicks[names[row.team or row.condition], row.rank].append(row.outcome in CLICK_OUTCOMES)
        for (condition, rank), indicators in clicks.items():
            rates[condition][rank].append(fmean(indicators))
    return {
        condition: {rank: _estimate_rate(rates_by_rank[rank]) for rank in sorted(rates_by_rank)}
        for condition, rates_by_rank in rates.items()
    }


def _estimate_rate(rates: list[float]) -> Estimate:
    mean, low, high = estimate_mean(rates)
    return Estimate(mean, max(low, 0), min(high, 1))


def _group_scores(scores: Iterable[ScoreRow]) -> dict[str, dict[str, dict[str, float]]]:
    """Return the values by measure, then by condition, then by participant id."""
    values: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for row in scores:
        values[row.measure][row.condition][row.participant] = row.value
    return values

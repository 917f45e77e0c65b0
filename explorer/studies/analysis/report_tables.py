"""Format a report as tables of text, for the dashboard, Markdown and LaTeX."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isnan

from explorer.common.latex import escape_latex, format_latex_table
from explorer.common.table_formats import escape_markdown, format_markdown_table
from explorer.common.text import format_count
from explorer.studies.analysis.comparisons import ConditionComparison
from explorer.studies.analysis.report import StudyReport
from recommender.evaluation.significance import Estimate

STATUSES = ("finished", "under_way", "dropped_out", "screened_out", "withdrawn")


@dataclass(frozen=True)
class ReportTable:
    title: str
    header: list[str]
    rows: list[list[str]]
    text_columns: tuple[int, ...]  # indices of the columns that hold names from the study file


def build_version_table(report: StudyReport) -> ReportTable:
    rows = [
        [
            row.version,
            *map(format_time, (row.started, row.last_consent)),
            str(row.enrolled),
            str(row.finished),
            row.changes,
        ]
        for row in report.version_rows
    ]
    header = ["Version", "Started (UTC)", "Last consent", "Enrolled", "Finished", "Changes"]
    return ReportTable("Versions", header, rows, text_columns=(5,))


def build_progress_table(report: StudyReport) -> ReportTable:
    header = ["Group", *(status.replace("_", " ").capitalize() for status in STATUSES)]
    rows = [[arm, *(str(counts[status]) for status in STATUSES)] for arm, counts in report.count_statuses().items()]
    return ReportTable("Progress", header, rows, text_columns=(0,))


def build_measure_table(report: StudyReport) -> ReportTable:
    rows = [
        [summary.measure, summary.condition, str(summary.participant_count), format_interval(summary.estimate)]
        for summary in report.summaries
    ]
    return ReportTable("Measures", ["Measure", "Condition", "n", "Mean"], rows, text_columns=(0, 1))


def build_comparison_table(report: StudyReport) -> ReportTable:
    """The table has a "Note" column only if a t-test was not possible."""
    effect_symbol = "g" if report.reference.study.design == "between" else "dz"
    header = ["Measure", "Conditions", "Difference", "t", "df", effect_symbol, "p", "Holm p"]
    if any(comparison.test.note for comparison in report.comparisons):
        header.append("Note")
    rows = [_format_comparison(comparison)[: len(header)] for comparison in report.comparisons]
    return ReportTable("Comparisons", header, rows, text_columns=(0, 1))


def describe_method(report: StudyReport) -> str:
    is_between = report.reference.study.design == "between"
    test_name = "Welch's t-test, with Hedges's g" if is_between else "The paired t-test, with Cohen's dz"
    test_count = sum(not isnan(comparison.adjusted_p) for comparison in report.comparisons)
    return (
        f"{test_name}, on one value for each participant who finished. Brackets hold 95% intervals, not corrected. "
        f"Holm's correction is over {format_count(test_count, 'test')}."
    )


def list_data_notes(report: StudyReport) -> Iterator[str]:
    """Yield one sentence for each way in which the data is not from one uninterrupted version."""
    pooled_ids = [version_id for version_id in report.versions if version_id not in report.pooling_conflicts]
    if len(pooled_ids) > 1:
        yield f"Measures and comparisons pool the versions {', '.join(pooled_ids)}."
    for version_id, conflict in report.pooling_conflicts.items():
        yield f"Measures and comparisons exclude version {version_id}, because {conflict}; select it for its results."
    finishers = [data for data in report.pooled_participants if data.status == "finished"]
    if count := sum(data.participant.substituted_from_step is not None for data in finishers):
        yield f"{format_count(count, 'finisher')} continued on a graph or model that was updated after their consent."
    if count := sum(bool(row.away_seconds) for data in finishers for row in data.task_rows if not row.practice):
        yield f"The page was closed during {format_count(count, 'task')}; seconds excludes that time."


def format_markdown_report(report: StudyReport) -> str:
    sections = [f"# {escape_markdown(_get_caption(report))}\n"]
    for table in _build_tables(report):
        rows = [
            [escape_markdown(cell) if index in table.text_columns else cell for index, cell in enumerate(row)]
            for row in table.rows
        ]
        sections.append(f"## {table.title}\n\n{format_markdown_table([table.header, *rows])}")
    notes = (escape_markdown(note) + "\n" for note in list_data_notes(report))
    return "\n".join((*sections, describe_method(report) + "\n", *notes))


def format_latex_report(report: StudyReport) -> str:
    comments = (_get_caption(report), describe_method(report), *list_data_notes(report))
    sections = ["".join(f"% {comment}\n" for comment in comments)]
    for table in _build_tables(report):
        rows = [[*map(escape_latex, row)] for row in (table.header, *table.rows)]
        sections.append(f"% {table.title}\n{format_latex_table(rows, 'l' * len(table.header))}")
    return "\n".join(sections)


def format_interval(estimate: Estimate) -> str:
    decimals = 3 if abs(estimate.mean) < 1 else 2 if abs(estimate.mean) < 20 else 1
    mean, low, high = (_format_number(value, f".{decimals}f") for value in estimate)
    return f"{mean} [{low}, {high}]" if low else mean


def format_time(iso_time: str) -> str:
    """Shorten an ISO 8601 time to the date, hour and minute."""
    return iso_time[:16].replace("T", " ")


def _get_caption(report: StudyReport) -> str:
    scope = f"version {report.reference.id}" if len(report.versions) == 1 else "all versions"
    return f"{report.reference.study.name}, {scope}, {report.pool} participants"


def _build_tables(report: StudyReport) -> list[ReportTable]:
    tables = [build_progress_table(report), build_measure_table(report), build_comparison_table(report)]
    return [*tables, build_version_table(report)] if len(report.version_rows) > 1 else tables


def _format_comparison(comparison: ConditionComparison) -> list[str]:
    test = comparison.test
    return [
        comparison.measure,
        f"{comparison.first_condition} minus {comparison.second_condition}",
        format_interval(test.difference),
        _format_number(test.t, ".2f"),
        _format_number(round(test.df, 1), "g"),
        _format_number(test.effect_size, ".2f"),
        *("< 0.001" if p < 0.001 else _format_number(p, ".3f") for p in (test.p, comparison.adjusted_p)),
        test.note,
    ]


def _format_number(value: float, format_spec: str) -> str:
    return "" if isnan(value) else format(value, format_spec)

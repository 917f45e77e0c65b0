"""Writes metric summaries as a CSV file and as a self-contained HTML report."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

import plotly.graph_objects as go  # type: ignore[import-untyped]
from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs  # type: ignore[import-untyped]

from kg_cache.storage.filesystem import write_atomically
from recommender.evaluation import charts
from recommender.evaluation.experiments import ALL_SIZES, DIFFERENCE_COLUMNS, MetricSummary, describe_difference
from recommender.ranking.metrics import Metric

CONDITION_COLUMNS = ("experiment", "ranker", "variant", "csg_size", "nf_length", "metric")
ESTIMATE_COLUMNS = ("requests", "mean", "low", "high")


def write_csv(path: Path, summaries: Sequence[MetricSummary]) -> None:
    """Write one row for each summary, with floats rounded to four decimals."""
    buffer = io.StringIO()
    header = CONDITION_COLUMNS + ESTIMATE_COLUMNS + DIFFERENCE_COLUMNS
    csv.writer(buffer, lineterminator="\n").writerows((header, *map(_build_csv_row, summaries)))
    write_atomically(path, buffer.getvalue().encode())


def write_html(
    path: Path, summaries: Sequence[MetricSummary], primary_metric: Metric, graph_title: str, seed_count: int
) -> None:
    """Write the report with plotly.js inlined. Its charts show `primary_metric`, and its tables every metric."""
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    environment.filters["render_figure"] = _render_figure
    html = environment.get_template("report.html").render(
        summaries=summaries,
        primary_metric=primary_metric,
        graph_title=graph_title,
        seed_count=seed_count,
        all_sizes=ALL_SIZES,
        charts=charts,
        plotly_js=get_plotlyjs(),
    )
    write_atomically(path, html.encode())


def _build_csv_row(summary: MetricSummary) -> list[object]:
    cells = (
        str(summary.metric),
        summary.request_count,
        *summary.estimate,
        *describe_difference(summary.difference).values(),
    )
    condition = summary.experiment, summary.ranker, summary.variant, summary.csg_size, summary.nf_length
    return [*condition, *(round(cell, 4) if isinstance(cell, float) else cell for cell in cells)]


def _render_figure(figure: go.Figure) -> str:
    return str(figure.to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False}))

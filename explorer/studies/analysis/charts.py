"""The dashboard's figures."""

from collections.abc import Sequence

import plotly.graph_objects as go  # type: ignore[import-untyped]

from explorer.studies.analysis.comparisons import MeasureSummary
from recommender.evaluation.charts import SERIES_COLOURS, build_error_bars, create_figure
from recommender.evaluation.significance import Estimate

CHART_HEIGHT_PX = 300


def build_rank_chart(rates: dict[str, dict[int, Estimate]], condition_names: Sequence[str]) -> go.Figure:
    """Plot the result of `compute_click_through_by_rank`."""
    figure = create_figure(CHART_HEIGHT_PX).update_xaxes(title="Rank", dtick=1)
    for name in (name for name in condition_names if name in rates):
        estimates = [*rates[name].values()]
        figure.add_scatter(
            x=[*rates[name]],
            y=[estimate.mean for estimate in estimates],
            error_y=build_error_bars(estimates),
            name=name,
            offsetgroup=name,
            line_color=get_condition_colour(name, condition_names),
            cliponaxis=False,
        )
    figure.update_yaxes(tickformat=".0%", autorangeoptions={"minallowed": 0, "clipmax": 1})
    return figure.update_layout(scattermode="group", scattergap=0.8, showlegend=True)


def get_condition_colour(name: str, condition_names: Sequence[str]) -> str:
    return SERIES_COLOURS[condition_names.index(name) % len(SERIES_COLOURS) if name in condition_names else -1]


def normalize_intervals(summaries: Sequence[MeasureSummary]) -> list[Estimate]:
    """Return each interval in per cent of the range that contains them all."""
    intervals = [
        summary.estimate if summary.participant_count > 1 else Estimate(*[summary.estimate.mean] * 3)
        for summary in summaries
    ]
    low, high = min(interval.low for interval in intervals), max(interval.high for interval in intervals)
    return [
        Estimate(*(100 * (value - low) / (high - low) if high > low else 50 for value in interval))
        for interval in intervals
    ]

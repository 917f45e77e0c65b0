"""Plotly charts for the evaluation report. Each takes the summaries of one experiment and one metric."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go  # type: ignore[import-untyped]

from recommender.evaluation.experiments import BASELINES, HEURISTICS, NFMN_RANKERS, MetricSummary
from recommender.evaluation.significance import Estimate

TEXT_COLOUR = "#1c2529"
GRID_COLOUR = "#e2ded3"
PRIMARY_COLOUR = "#0f5e59"
SECONDARY_COLOUR = "#b87700"
BASELINE_COLOUR = "#566166"
HEURISTIC_COLOUR = "#a39d8e"
RANKER_COLOURS = (
    {"nfmn-paper": SECONDARY_COLOUR}
    | dict.fromkeys(BASELINES, BASELINE_COLOUR)
    | dict.fromkeys(HEURISTICS, HEURISTIC_COLOUR)
)
SERIES_COLOURS = (PRIMARY_COLOUR, SECONDARY_COLOUR, "#5b5fa8", "#a8352a", BASELINE_COLOUR)
ROW_HEIGHT_PIXELS = 28


def build_ranking_chart(summaries: Sequence[MetricSummary]) -> go.Figure:
    """Plot each ranker's mean and interval, with the best at the top."""
    ascending = sorted(summaries, key=lambda summary: summary.estimate.mean)
    rows = [(summary.ranker, summary.ranker, summary.estimate) for summary in ascending]
    return _build_dot_plot(rows, str(summaries[0].metric))


def build_ablation_chart(summaries: Sequence[MetricSummary]) -> go.Figure:
    """Plot each variant's difference from the standard model."""
    rows = [
        (f"{summary.ranker} {summary.variant}", summary.ranker, summary.difference.estimate)
        for summary in reversed(summaries)
        if summary.difference
    ]
    return _build_dot_plot(rows, f"change in {summaries[0].metric}").add_vline(0, line_color=TEXT_COLOUR, line_width=1)


def build_csg_size_chart(summaries: Sequence[MetricSummary]) -> go.Figure:
    """Plot one line for each ranker. Baselines share a legend entry, as do heuristics; hovering shows their names."""
    figure = _create_csg_size_figure(340, str(summaries[0].metric))
    for ranker in dict.fromkeys(summary.ranker for summary in summaries):
        series = [summary for summary in summaries if summary.ranker == ranker]
        legend_group = "baselines" if ranker in BASELINES else "heuristics" if ranker in HEURISTICS else ranker
        figure.add_scatter(
            x=[summary.csg_size for summary in series],
            y=[summary.estimate.mean for summary in series],
            name=legend_group,
            legendgroup=legend_group,
            showlegend=all(trace.name != legend_group for trace in figure.data),
            line={"color": RANKER_COLOURS.get(ranker, PRIMARY_COLOUR), "width": 3 if ranker in NFMN_RANKERS else 1},
            hovertemplate=f"{ranker}: %{{y:.3f}}<extra></extra>",
        )
    return figure


def build_sweep_chart(summaries: Sequence[MetricSummary]) -> go.Figure:
    """Plot one ranker's metric against CSG size, with one line for each NF length."""
    figure = _create_csg_size_figure(300, str(summaries[0].metric))
    for series_index, nf_length in enumerate(dict.fromkeys(summary.nf_length for summary in summaries)):
        series = [summary for summary in summaries if summary.nf_length == nf_length]
        figure.add_scatter(
            x=[summary.csg_size for summary in series],
            y=[summary.estimate.mean for summary in series],
            error_y=build_error_bars([summary.estimate for summary in series]),
            name=f"NF length {nf_length}",
            offsetgroup=str(nf_length),
            line_color=SERIES_COLOURS[series_index % len(SERIES_COLOURS)],
            marker_size=8,
        )
    # `scattermode="group"` separates the error bars, but starts the y axis at zero unless it has a range.
    estimates = [summary.estimate for summary in summaries]
    y_range = min(estimate.low for estimate in estimates) - 0.01, max(estimate.high for estimate in estimates) + 0.01
    return figure.update_layout(scattermode="group", scattergap=0.8, showlegend=True, yaxis_range=y_range)


def build_error_bars(estimates: Sequence[Estimate]) -> dict[str, Any]:
    """Return the `error_x` or `error_y` argument of a trace that shows the intervals of `estimates`."""
    return {
        "array": [estimate.high - estimate.mean for estimate in estimates],
        "arrayminus": [estimate.mean - estimate.low for estimate in estimates],
        "width": 0,
        "thickness": 1.5,
    }


def create_figure(height_pixels: int) -> go.Figure:
    """Return a figure without traces, in the style that all reports share."""
    axis = {
        "gridcolor": GRID_COLOUR,
        "zeroline": False,
        "automargin": True,
        "hoverformat": ".3f",
        "ticklabelstandoff": 6,
    }
    return go.Figure(
        layout={
            "template": "none",
            "height": height_pixels,
            "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
            "font": {"family": "Inter, system-ui, sans-serif", "size": 13, "color": TEXT_COLOUR},
            "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
            "xaxis": axis,
            "yaxis": axis | {"title": {"standoff": 16}},
        }
    )


def _create_csg_size_figure(height_pixels: int, y_title: str) -> go.Figure:
    return create_figure(height_pixels).update_xaxes(type="category", title="CSG size").update_yaxes(title=y_title)


def _build_dot_plot(rows: Sequence[tuple[str, str, Estimate]], x_title: str) -> go.Figure:
    """Plot a row for each (label, ranker, estimate), from the bottom up."""
    figure = create_figure(70 + ROW_HEIGHT_PIXELS * len(rows)).update_xaxes(title=x_title).update_yaxes(showgrid=False)
    for label, ranker, estimate in rows:
        marker = {"color": RANKER_COLOURS.get(ranker, PRIMARY_COLOUR), "size": 9}
        figure.add_scatter(
            x=[estimate.mean], y=[label], error_x=build_error_bars([estimate]), marker=marker, name="", showlegend=False
        )
    return figure

"""Notes that say when the loaded neighbours are not all that the graph has."""

from explorer.services.topic_result import TopicResult
from explorer.web.components import Component, html
from explorer.web.widgets import build_request_attributes


def render_coverage_notes(result: TopicResult) -> Component:
    """The notes belong below a list, so that no card moves when one appears or disappears."""
    coverage = result.coverage
    loaded_count = len(result.graph.neighbours[result.neighbourhood.core])
    total = f"{'at least ' if coverage.at_least else ''}{coverage.total:,}"
    notes = []
    if coverage.stale:
        notes.append(_render_note(f"{result.source.title} does not answer, so this is an old copy.", "Try again"))
    elif coverage.notice:
        notes.append(_render_note(coverage.notice, "Try again"))
    if result.is_refining:
        notes += [
            _render_note(f"More is on its way from {result.source.title}…", className="refinement-pending"),
            _render_note("Better suggestions are ready.", "Show them", className="refinement-ready"),
        ]
    elif coverage.snapshot_edge:
        of_total = f"of its {total}" if coverage.total > loaded_count else "of its"
        notes.append(_render_note(f"The snapshot ends here. It holds only {loaded_count:,} {of_total} neighbours."))
    elif coverage.sample:
        text = f"A sample of {loaded_count:,} of {total} neighbours. A search in “All neighbours” finds the rest."
        notes.append(_render_note(text))
    return html.Div(notes, id="coverage", role="status")


def _render_note(text: str, refresh_label: str | None = None, **attributes: str) -> Component:
    button = html.Button(refresh_label, **build_request_attributes(refresh=True)) if refresh_label else None
    return html.P([html.Span(text), button], **attributes)

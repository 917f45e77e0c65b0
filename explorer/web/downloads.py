"""The files that `ViewState.download` requests. They travel in the response, so study participants get them too."""

from dataclasses import replace

from explorer.services.report import build_report
from explorer.services.sparql_export import build_neighbourhood_query, export_neighbours
from explorer.services.topic_result import TopicResult
from explorer.web.content_views.collection import load_table
from explorer.web.report.documents import render_html_report, render_markdown_report
from explorer.web.responses import ActionResponse, Download, Notice
from explorer.web.view_state import DownloadName, ViewState

BYTE_ORDER_MARK = "\ufeff"  # without it, Excel misreads UTF-8
# The view that a study condition must list.
VIEW_BY_DOWNLOAD: dict[DownloadName, str] = {
    "report-html": "report",
    "report-markdown": "report",
    "neighbours": "sparql",
    "neighbours-query": "sparql",
    "table": "table",
}


def attach_download(
    response: ActionResponse, result: TopicResult, view: ViewState, session_name: str
) -> ActionResponse:
    """Return `response` with the file that `view` requests, if any."""
    if view.download is None:
        return response
    if not result.is_view_enabled(VIEW_BY_DOWNLOAD[view.download]):
        return replace(response, notice=Notice("That is not part of this task."))
    notice = ""
    match view.download:
        case "report-html":
            download = Download("topic-trail-report.html", render_html_report(build_report(result, session_name)))
        case "report-markdown":
            download = Download("topic-trail-report.md", render_markdown_report(build_report(result, session_name)))
        case "table":
            download = Download("topic-trail-table.csv", BYTE_ORDER_MARK + load_table(result, view).format_csv())
        case "neighbours-query":
            download = Download("topic-trail-neighbours.rq", build_neighbourhood_query(result) or "")
        case "neighbours":
            export = export_neighbours(result)
            notice, suffix = export.notice, "-partial" * bool(export.notice)
            download = Download(f"topic-trail-neighbours{suffix}.csv", BYTE_ORDER_MARK + export.csv_text)
    return replace(response, download=download, notice=Notice(notice) if notice else None)

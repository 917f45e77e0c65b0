"""The operator's routes: progress, results and downloads."""

import io
from functools import partial
from http import HTTPStatus
from importlib.resources import files
from itertools import groupby
from operator import attrgetter

from flask import Blueprint, Response, abort, request, send_file

from explorer.studies.analysis import charts, report_tables
from explorer.studies.analysis.comparisons import compute_click_through_by_rank
from explorer.studies.analysis.export import build_archive, build_recruitment_csv, get_archive_name
from explorer.studies.analysis.report import StudyReport, read_report
from explorer.studies.config.measures import MEASURES
from explorer.studies.config.pool import Pool
from explorer.studies.participants.context import StudyContext, get_pool_token
from explorer.studies.web.rendering import disable_caching, render_error_page, render_template
from explorer.studies.web.urls import DASHBOARD_PATH, STUDY_PATH
from explorer.web.security import get_current_principal
from kg_cache import TopicTrailError


def create_dashboard_blueprint(context: StudyContext, public_origin: str) -> Blueprint:
    """Every route takes the query parameters `pool` (default: real) and `version` (default: all)."""
    blueprint = Blueprint("operator", __name__, url_prefix=DASHBOARD_PATH)
    blueprint.after_request(disable_caching)
    blueprint.register_error_handler(TopicTrailError, partial(render_error_page, context.version.study))
    previous_report: StudyReport | None = None

    def read_requested_report() -> StudyReport:
        nonlocal previous_report
        version_id, store = request.args.get("version") or None, context.session_service.store
        if version_id and version_id not in context.repository.get_versions():
            abort(HTTPStatus.NOT_FOUND)
        report = read_report(store, context.version.study.name, _get_requested_pool(), version_id, previous_report)
        previous_report = report
        return report

    @blueprint.before_request
    def require_operator() -> None:
        if not get_current_principal().is_operator:
            abort(HTTPStatus.FORBIDDEN)

    @blueprint.get("")
    def show_dashboard() -> str:
        return _render_dashboard(context, read_requested_report(), public_origin or request.host_url.rstrip("/"))

    @blueprint.get("/export.zip")
    def download_archive() -> Response:
        report = read_requested_report()
        return _send_download(build_archive(report), f"{get_archive_name(report)}.zip")

    @blueprint.get("/recruitment.csv")
    def download_recruitment_ids() -> Response:
        return _send_download(build_recruitment_csv(context.repository, _get_requested_pool()), "recruitment.csv")

    @blueprint.get("/plotly.js")
    def send_plotly() -> Response:
        return send_file(str(files("plotly") / "package_data" / "plotly.min.js"))

    return blueprint


def _get_requested_pool() -> Pool:
    return request.args.get("pool", Pool.REAL, Pool)


def _send_download(content: bytes, file_name: str) -> Response:
    return send_file(io.BytesIO(content), as_attachment=True, download_name=file_name)


def _render_dashboard(context: StudyContext, report: StudyReport, origin: str) -> str:
    condition_names = [condition.name for condition in report.reference.study.conditions]
    rates = compute_click_through_by_rank(report.reference.study, report.pooled_participants)
    return render_template(
        "dashboard",
        context.version.study,
        report=report,
        tables=report_tables,
        pools=Pool,
        selected_version_id=request.args.get("version", ""),
        running_version_id=context.version.id,
        participant_link=origin + STUDY_PATH,
        pilot_link=f"{origin}{STUDY_PATH}?pilot={get_pool_token(context.operator_key, Pool.PILOT)}",
        summaries_by_measure={name: [*group] for name, group in groupby(report.summaries, attrgetter("measure"))},
        measure_descriptions=MEASURES,
        rank_chart=charts.build_rank_chart(rates, condition_names).to_json() if rates else None,
        get_colour=partial(charts.get_condition_colour, condition_names=condition_names),
        normalize_intervals=charts.normalize_intervals,
    )

"""The request handlers of the case-study screen and the presentation screen."""

import secrets
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal

from flask import request as http_request
from pydantic import Field

from explorer.case_studies.columns import BUILT_IN_HEADINGS
from explorer.case_studies.export import EXPORTERS
from explorer.case_studies.figures import render_heat_map_svg
from explorer.case_studies.presentation import compute_slide
from explorer.case_studies.presentation_view import PRESENTATION_PATH, SlideAddress, render_presentation_screen
from explorer.case_studies.repository import TableNotFoundError
from explorer.case_studies.results import TableResult, compute_table_result, list_sources
from explorer.case_studies.service import PAPER_TABLE_ID, CaseStudyService, TableEdit, find_row
from explorer.case_studies.table import CaseTable
from explorer.case_studies.views import CaseScreen, render_case_screen
from explorer.common.text import format_sentence
from explorer.domain.errors import InvalidActionError
from explorer.domain.events import FrozenModel
from explorer.services.auth import Principal
from explorer.services.requests import ShortId
from explorer.services.sessions import SessionService
from explorer.web.handlers import get_explorer_source, open_session
from explorer.web.responses import ActionResponse, Download, GraphStatus, Notice
from explorer.web.schemas import PageRequest
from explorer.web.screen_registry import Screen
from kg_cache import TopicTrailError
from recommender import Session

CASE_SCREEN_NAME = "cases"
MAX_MENU_ENTRIES = 12


class ExportRequest(FrozenModel):
    format: Literal["md", "tex", "csv", "svg", "png"]
    heat_map_row_id: ShortId | None = None  # None exports the table


class CaseRequest(FrozenModel):
    """The fields that the screen's URL and buttons add to a request."""

    table_id: ShortId = PAPER_TABLE_ID
    edit: Annotated[TableEdit, Field(discriminator="kind")] | None = None
    export: ExportRequest | None = None
    replay_row_id: ShortId | None = None
    delete_table: bool = False


class CaseStatus(FrozenModel):
    """The response's extension, for assets/modules/case-studies.mjs."""

    table_id: str
    png_source: Download | None = None  # an SVG image that the browser converts and saves under `file_name`


def build_case_study_screens(sessions: SessionService) -> list[Screen]:
    service, get_source = CaseStudyService(sessions), partial(get_explorer_source, sessions)
    paths = ("/cases", "/cases/{table_id}")
    return [
        Screen(CASE_SCREEN_NAME, paths, partial(handle_table_request, service), get_source, "Case studies"),
        Screen("presentation", (PRESENTATION_PATH,), partial(handle_presentation_request, service)),
    ]


def handle_table_request(service: CaseStudyService, principal: Principal, request: PageRequest) -> ActionResponse:
    principal.require_explorer()
    fields = request.parse_extension(CaseRequest)
    table_id, notice = fields.table_id, None
    try:
        if fields.replay_row_id:
            table, _ = service.read_table(table_id)
            session_id = service.create_replay_session(principal, table.rows[find_row(table, fields.replay_row_id)])
            return open_session(service.sessions, principal, session_id, request)
        if fields.delete_table:
            service.repository.delete_table(table_id, principal.visitor_id)
            table_id = PAPER_TABLE_ID
        elif fields.edit:
            result = service.apply_edit(principal, table_id, request.idempotency_key, fields.edit, request.graph_key)
            table_id, notice = result.table_id, Notice(format_sentence(result.warning)) if result.warning else None
    except TopicTrailError as error:
        notice = Notice.from_error(error)  # the table is shown unchanged
    try:
        response = _build_table_response(service, principal, request, table_id, fields.export)
    except TableNotFoundError as error:
        response, notice = _build_table_response(service, principal, request, PAPER_TABLE_ID), Notice.from_error(error)
    return replace(response, notice=notice)


def handle_presentation_request(
    service: CaseStudyService, principal: Principal, request: PageRequest
) -> ActionResponse:
    principal.require_explorer()
    address = request.parse_extension(SlideAddress)
    try:
        table, _ = service.read_table(address.table_id)
        if address.row > len(table.rows):
            raise InvalidActionError(f"the table has no row {address.row}")
        case = table.rows[address.row - 1]
        source = service.sessions.graphs.get_source(case.graph_key, case.graph_title)
        slide = compute_slide(case, source, service.get_columns(), address.step - 1, address.negatives == "on")
    except TopicTrailError as error:
        return replace(handle_table_request(service, principal, request), notice=Notice.from_error(error))
    address = address.model_copy(update={"step": slide.step_index + 1})
    response = ActionResponse(screen="presentation", path=address.path, title="Case studies")
    return response.with_regions(screen=render_presentation_screen(address, len(table.rows), slide))


def add_uploaded_cases(
    sessions: SessionService, principal: Principal, uploaded_sessions: list[Session], graph_key: str | None
) -> dict[str, Any]:
    """Add rows to the table that the upload's query names, and return the fields of the page's next request."""
    table_id, service = http_request.args.get("table_id", PAPER_TABLE_ID), CaseStudyService(sessions)
    result = service.add_file_sessions(principal, table_id, secrets.token_hex(16), uploaded_sessions, graph_key)
    return {"table_id": result.table_id, "problem": result.warning or None}


def _build_table_response(
    service: CaseStudyService,
    principal: Principal,
    request: PageRequest,
    table_id: str,
    export: ExportRequest | None = None,
) -> ActionResponse:
    graphs, (table, owner) = service.sessions.graphs, service.read_table(table_id)
    search_source, result = (
        graphs.get_offered_source(request.graph_key),
        compute_table_result(table, graphs, service.get_columns()),
    )
    models = map(service.sessions.models.get_model, list_sources(table, graphs) or [search_source])
    screen = CaseScreen(
        table_id=table_id,
        is_owned=owner == principal.visitor_id,
        result=result,
        enabled_columns=table.columns,
        column_labels={name: BUILT_IN_HEADINGS.get(name, name) for name in service.list_columns(table)},
        model_description=" or ".join(dict.fromkeys(model.description for model in models)),
        saved_sessions=service.sessions.store.list_sessions(principal.visitor_id, limit=MAX_MENU_ENTRIES),
        saved_tables=service.repository.list_tables(principal.visitor_id, MAX_MENU_ENTRIES),
    )
    download = _build_download(table, result, export) if export else None
    is_png = export is not None and export.format == "png"
    return ActionResponse(
        screen=CASE_SCREEN_NAME,
        path="/cases" if table_id == PAPER_TABLE_ID else f"/cases/{table_id}",
        title="Case studies",
        graph=GraphStatus.from_source(search_source),
        download=None if is_png else download,
        extension=CaseStatus(table_id=table_id, png_source=download if is_png else None),
    ).with_regions(screen=render_case_screen(screen))


def _build_download(table: CaseTable, result: TableResult, export: ExportRequest) -> Download:
    """For PNG, the text is the SVG image."""
    if export.heat_map_row_id is None:
        return Download(f"cases.{export.format}", EXPORTERS["svg" if export.format == "png" else export.format](result))
    index = find_row(table, export.heat_map_row_id)
    if (heat_map := result.rows[index].heat_map) is None:
        raise InvalidActionError(f"row {index + 1} has no heat map")
    return Download(
        f"attention-row-{index + 1}.{'png' if export.format == 'png' else 'svg'}", render_heat_map_svg(heat_map)
    )

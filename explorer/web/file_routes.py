"""The routes for uploading graph and session files, and for downloading a session's exports."""

import io
from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Any

from flask import Flask, abort, request, send_file
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import RequestEntityTooLarge

from explorer.domain.errors import RequestRejectedError
from explorer.services.auth import Principal
from explorer.services.graph_export import EXPORT_SUFFIXES, export_session
from explorer.services.session_files import (
    MAX_SESSION_FILE_BYTES,
    SESSION_FILE_SUFFIXES,
    import_sessions,
    parse_session_upload,
)
from explorer.services.sessions import SessionService
from explorer.services.uploads import add_uploaded_graph
from explorer.web.security import get_current_principal
from explorer.web.table_preview import parse_read_options, register_table_preview_route
from kg_cache import TopicTrailError
from kg_cache.local.uploads import MAX_UPLOAD_BYTES
from kg_cache.parsers.decompression import MEGABYTE
from recommender import Session

MAX_FILE_NAME_LENGTH = 200
MAX_PROBLEM_LENGTH = 500

# Takes the sessions of an uploaded file and the selected graph's key. Returns the fields of the page's next request.
SessionUploadHandler = Callable[[SessionService, Principal, list[Session], str | None], dict[str, Any]]


def get_upload_limit(is_local: bool) -> int:
    """Return the largest accepted upload in bytes. A public server accepts session files only."""
    return MAX_UPLOAD_BYTES if is_local else MAX_SESSION_FILE_BYTES


def register_file_routes(
    server: Flask, service: SessionService, upload_handlers: Mapping[str, SessionUploadHandler]
) -> None:
    """Add the routes.

    Args:
        upload_handlers: By screen name, what a feature does with a file dropped on its screen, instead of importing.
    """
    register_table_preview_route(server)

    @server.post("/files")
    def upload_file() -> ResponseReturnValue:
        """Respond with the fields of the page's next request."""
        principal, file_name = get_current_principal(), request.args.get("name", "")[-MAX_FILE_NAME_LENGTH:]
        request.max_content_length = limit = get_upload_limit(principal.is_local)
        screen = request.args.get("screen", "")
        try:
            content = request.get_data()
            if screen in upload_handlers or file_name.lower().endswith(SESSION_FILE_SUFFIXES):
                handle_sessions = upload_handlers.get(screen, _import_uploaded_sessions)
                sessions = parse_session_upload(file_name, content)
                return handle_sessions(service, principal, sessions, request.args.get("graph"))
            source = add_uploaded_graph(service, principal, file_name, content, parse_read_options())
            return {"screen": "start", "graph_key": source.key}
        except RequestEntityTooLarge:
            remedy = "open it with --graph instead" if principal.is_local else "split the file"
            problem = f"{file_name} is larger than the limit of {limit // MEGABYTE} MB; {remedy}"
            return {"problem": problem}, HTTPStatus.REQUEST_ENTITY_TOO_LARGE
        except TopicTrailError as error:
            return {"problem": str(error)[:MAX_PROBLEM_LENGTH]}, HTTPStatus.UNPROCESSABLE_ENTITY
        except OSError as error:
            return {"problem": f"{file_name} cannot be stored: {error.strerror}"}, HTTPStatus.INSUFFICIENT_STORAGE

    @server.get("/export/<session_id_or_share_token>.<suffix>")
    def download_export(session_id_or_share_token: str, suffix: str) -> ResponseReturnValue:
        if suffix not in EXPORT_SUFFIXES:
            abort(HTTPStatus.NOT_FOUND)
        try:
            content = export_session(service, get_current_principal(), session_id_or_share_token, suffix)
        except RequestRejectedError as error:
            abort(HTTPStatus.NOT_FOUND, str(error))
        except TopicTrailError as error:
            abort(HTTPStatus.SERVICE_UNAVAILABLE, str(error))
        return send_file(
            io.BytesIO(content), "application/octet-stream", as_attachment=True, download_name=f"topic-trail.{suffix}"
        )


def _import_uploaded_sessions(
    service: SessionService, principal: Principal, sessions: list[Session], selected_key: str | None
) -> dict[str, Any]:
    session_ids = import_sessions(service, principal, sessions, selected_key)
    return {"screen": "session", "session_id": session_ids[0]} if len(session_ids) == 1 else {"screen": "sessions"}

"""Serve the API's operations over HTTP. The hooks of `explorer.web.security` guard them, as they guard the page."""

from functools import partial
from http import HTTPStatus

from flask import Blueprint, Flask, Response, abort, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from explorer.api.openapi import API_ROOT, build_description, get_models
from explorer.api.operations import OPERATION_NAMES, Operations
from explorer.domain.errors import PermissionDeniedError, RequestRejectedError, SessionNotFoundError
from explorer.services.graph_registry import GraphNotServedError
from explorer.services.sessions import SessionService
from explorer.web.security import API_PATH, get_current_principal
from kg_cache import TopicTrailError, UnknownEntityError
from recommender.data.session_files import format_validation_error

MAX_PROBLEM_LENGTH = 500
# The first match applies.
STATUS_BY_ERROR = {
    SessionNotFoundError: HTTPStatus.NOT_FOUND,
    GraphNotServedError: HTTPStatus.NOT_FOUND,
    UnknownEntityError: HTTPStatus.NOT_FOUND,
    PermissionDeniedError: HTTPStatus.FORBIDDEN,
    RequestRejectedError: HTTPStatus.CONFLICT,
    TopicTrailError: HTTPStatus.SERVICE_UNAVAILABLE,
}
HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "QUERY")


def register_api(server: Flask, service: SessionService) -> None:
    blueprint = Blueprint("api", __name__)
    # Every method is routed here, because Dash answers any other GET request with the page.
    for path, name_by_method in OPERATION_NAMES.items():
        rule = API_ROOT + path.replace("{", "<").replace("}", ">")
        view = partial(_call_operation, service, name_by_method)
        blueprint.add_url_rule(rule, next(iter(name_by_method.values())), view, methods=HTTP_METHODS)
    blueprint.add_url_rule(f"{API_ROOT}/openapi.json", view_func=build_description)
    blueprint.add_url_rule(f"{API_PATH}<path:_path>", view_func=_reject_unknown_path, methods=HTTP_METHODS)
    blueprint.register_error_handler(TopicTrailError, _report_service_error)
    blueprint.register_error_handler(HTTPException, _report_http_error)
    server.register_blueprint(blueprint)


def _call_operation(service: SessionService, name_by_method: dict[str, str], **path_fields: str) -> Response:
    if request.method not in name_by_method:
        raise MethodNotAllowed(list(name_by_method))
    if not all(value.isascii() and value.isalnum() for value in path_fields.values()):
        raise SessionNotFoundError
    name = name_by_method[request.method]
    input_model, _ = get_models(name)
    try:
        if request.method == "POST":
            fields = input_model.model_validate_json(request.get_data())
        else:
            fields = input_model.model_validate(request.args.to_dict())
    except ValidationError as error:
        abort(HTTPStatus.BAD_REQUEST, format_validation_error(error))
    result = getattr(Operations(service, get_current_principal()), name)(fields, **path_fields)
    return Response(result.model_dump_json(), mimetype="application/json")


def _reject_unknown_path(_path: str) -> Response:
    abort(HTTPStatus.NOT_FOUND, f"there is no such operation; {API_ROOT}/openapi.json lists them")


def _report_service_error(error: TopicTrailError) -> ResponseReturnValue:
    status = next(status for error_type, status in STATUS_BY_ERROR.items() if isinstance(error, error_type))
    return {"problem": str(error)[:MAX_PROBLEM_LENGTH]}, status


def _report_http_error(error: HTTPException) -> ResponseReturnValue:
    headers = [(name, value) for name, value in error.get_headers() if name != "Content-Type"]
    return {"problem": str(error.description)[:MAX_PROBLEM_LENGTH]}, error.code or HTTPStatus.BAD_REQUEST, headers

"""The OpenAPI 3.1 description, generated from the operations' annotations."""

from functools import cache
from http import HTTPStatus
from typing import Any, get_type_hints

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from explorer.api.operations import OPERATION_NAMES, Operations
from explorer.api.schemas import Problem
from explorer.web.security import API_PATH, VISITOR_COOKIE

API_ROOT = f"{API_PATH}v1"
SCHEMA_REFERENCE = "#/components/schemas/{model}"
ERROR_DESCRIPTIONS = {
    HTTPStatus.BAD_REQUEST: "The input does not fit its schema.",
    HTTPStatus.FORBIDDEN: "The session is read-only, the request is from another site, or a study is running.",
    HTTPStatus.NOT_FOUND: "There is no such graph, entity or session.",
    HTTPStatus.CONFLICT: "The action does not apply to the session, or exceeds a limit.",
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: "The body is too large.",
    HTTPStatus.TOO_MANY_REQUESTS: "The rate limit is exceeded.",
    HTTPStatus.SERVICE_UNAVAILABLE: "The graph, the database or the ranker failed. A retry may succeed.",
}


def get_models(operation_name: str) -> tuple[type[BaseModel], type[BaseModel]]:
    """Return the models of an operation's input and result."""
    input_model, *_, result_model = get_type_hints(getattr(Operations, operation_name)).values()
    return input_model, result_model


@cache
def build_description() -> dict[str, Any]:
    models: dict[type[BaseModel], None] = {Problem: None}
    for name_by_method in OPERATION_NAMES.values():
        for method, name in name_by_method.items():
            input_model, result_model = get_models(name)
            models |= dict.fromkeys((input_model, result_model) if method == "POST" else (result_model,))
    _, definitions = models_json_schema([(model, "validation") for model in models], ref_template=SCHEMA_REFERENCE)
    summary = f"Stored sessions belong to the cookie `{VISITOR_COOKIE}`, which the first response sets."
    return {
        "openapi": "3.1.0",
        "info": {"title": "Topic Trail", "version": "1", "description": summary},
        "servers": [{"url": API_ROOT}],
        "paths": {
            path: {method.lower(): _describe_operation(path, method, name) for method, name in name_by_method.items()}
            for path, name_by_method in OPERATION_NAMES.items()
        },
        "components": {"schemas": definitions["$defs"]},
    }


def _describe_operation(path: str, method: str, name: str) -> dict[str, Any]:
    input_model, result_model = get_models(name)
    session_id = {"name": "session_id", "in": "path", "required": True, "schema": {"type": "string", "minLength": 1}}
    errors = {
        f"{status:d}": {"description": text} | _describe_content(Problem) for status, text in ERROR_DESCRIPTIONS.items()
    }
    operation: dict[str, Any] = {
        "operationId": name,
        "summary": getattr(Operations, name).__doc__,
        "parameters": [session_id] if "{session_id}" in path else [],
        "responses": {"200": {"description": "Success."} | _describe_content(result_model)} | errors,
    }
    if method == "POST":
        operation["requestBody"] = {"required": True} | _describe_content(input_model)
    else:
        operation["parameters"] += _describe_query(input_model)
    return operation


def _describe_query(model: type[BaseModel]) -> list[dict[str, Any]]:
    """A query string has no null, so an optional parameter gets the schema of its value."""
    schema = model.model_json_schema()
    return [
        {
            "name": name,
            "in": "query",
            "required": name in schema.get("required", ()),
            "description": field.get("description", ""),
            "schema": field.get("anyOf", [field])[0],
        }
        for name, field in schema["properties"].items()
    ]


def _describe_content(model: type[BaseModel]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": {"$ref": SCHEMA_REFERENCE.format(model=model.__name__)}}}}

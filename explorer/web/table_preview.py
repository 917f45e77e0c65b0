"""The endpoint behind the dialog in which a user checks and corrects how a table is read."""

from http import HTTPStatus

from flask import Flask, jsonify, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, ValidationError

from explorer.services.table_preview import preview_table
from explorer.web.security import get_current_principal
from kg_cache import GraphError, ReadOptions, TopicTrailError
from kg_cache.local.uploads import MAX_UPLOAD_BYTES


class ReadOptionsSchema(BaseModel, extra="forbid"):
    """The JSON of the query parameter `options`."""

    columns: list[str] = []
    has_header: bool | None = None
    delimiter: str = ""
    encoding: str = ""


def parse_read_options() -> ReadOptions | None:
    """Return the options of the current request, or None if it has none.

    Raises:
        GraphError: If they are invalid.
    """
    if "options" not in request.args:
        return None
    try:
        return ReadOptions.from_dict(ReadOptionsSchema.model_validate_json(request.args["options"]).model_dump())
    except ValidationError as error:
        raise GraphError(f"the parameter `options` is invalid: {error.errors()[0]['msg']}") from error


def register_table_preview_route(server: Flask) -> None:
    @server.post("/files/preview")
    def get_table_preview() -> ResponseReturnValue:
        """Respond with the `TablePreview` of the request body, or with null if it is not a table."""
        principal = get_current_principal()
        try:
            principal.require_local()  # before the body is read
            request.max_content_length = MAX_UPLOAD_BYTES
            options = parse_read_options() or ReadOptions()
            return jsonify(preview_table(principal, request.args.get("name", ""), request.get_data(), options))
        except TopicTrailError as error:
            return {"problem": str(error)}, HTTPStatus.UNPROCESSABLE_ENTITY

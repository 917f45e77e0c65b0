"""Endpoints that the page calls in the background on a remote graph. None of them writes to the event log."""

from http import HTTPStatus

from flask import Blueprint, Flask, jsonify
from flask.typing import ResponseReturnValue

from explorer.domain.errors import RequestRejectedError
from explorer.services.sessions import SessionService
from explorer.web.schemas import EntityRequest, RefinementRequest, parse_request_body
from explorer.web.security import get_current_principal
from kg_cache import TopicTrailError


def register_remote_routes(server: Flask, service: SessionService) -> None:
    blueprint = Blueprint("remote", __name__)

    @blueprint.before_request
    def require_explorer() -> None:
        get_current_principal().require_explorer()

    @blueprint.errorhandler(TopicTrailError)
    def report_error(error: TopicTrailError) -> ResponseReturnValue:
        is_rejected = isinstance(error, RequestRejectedError)
        return {"message": str(error)}, HTTPStatus.FORBIDDEN if is_rejected else HTTPStatus.SERVICE_UNAVAILABLE

    @blueprint.post("/refinement")
    def wait_for_refinement() -> ResponseReturnValue:
        """Long-poll until a request with `refresh` would get the refined list of the session's open topic."""
        session_id = parse_request_body(RefinementRequest).session_id
        return {"is_ready": service.wait_for_refinement(get_current_principal(), session_id)}

    @blueprint.post("/prefetch")
    def prefetch_entity() -> ResponseReturnValue:
        body = parse_request_body(EntityRequest)
        service.prefetch_entity(get_current_principal(), body.graph_key, body.entity, body.language)
        return "", HTTPStatus.NO_CONTENT

    @blueprint.post("/summary")
    def get_article_summary() -> ResponseReturnValue:
        """Return an `ArticleSummary`, or null."""
        body = parse_request_body(EntityRequest)
        return jsonify(service.graphs.get_source(body.graph_key).get_article_summary(body.entity, body.language))

    server.register_blueprint(blueprint)

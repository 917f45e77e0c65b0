"""The requests that the page sends. Every field is untrusted input."""

from http import HTTPStatus
from typing import TypeVar

from flask import abort, request
from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from explorer.domain.events import EntityId, FrozenModel
from explorer.services.requests import ActionRequest, QueryText, SessionCommand, ShortId
from explorer.web.view_registry import CONTENT_VIEWS, GRAPH_VIEWS, PANELS
from explorer.web.view_state import ViewState
from recommender.data.sessions import Language

ModelT = TypeVar("ModelT", bound=BaseModel)


class PageRequest(ActionRequest):
    """An action request, with the screen that handles it and the view to render."""

    model_config = ConfigDict(extra="allow")

    screen: ShortId = "session"
    view: ViewState = ViewState()
    command: SessionCommand | None = None
    contact: QueryText | None = None  # the operator's answer to the contact prompt; empty declines
    delete_graph: bool = False  # delete the uploaded graph `graph_key`
    problem: QueryText | None = None  # an error of the page's own, such as a failed upload, to show as a notice

    @field_validator("view")
    @classmethod
    def check_view_names(cls, view: ViewState) -> ViewState:
        canvas_names = [*GRAPH_VIEWS, *CONTENT_VIEWS]
        if view.canvas not in canvas_names or view.panel not in PANELS:
            raise ValueError(f"canvas must be one of {canvas_names}, and panel one of {list(PANELS)}")
        return view

    def parse_extension(self, model: type[ModelT]) -> ModelT:
        """Validate the fields that a feature added to the request.

        Raises:
            ValidationError: If they do not fit `model`. The action endpoint reports it to the page.
        """
        return model.model_validate(self.model_extra)


class GraphRequest(FrozenModel):
    """A read-only request on the graph of a screen."""

    screen: ShortId = "start"
    graph_key: ShortId | None = None
    language: Language = "en"


class SearchRequest(GraphRequest):
    query: QueryText = ""


class EntityRequest(GraphRequest):
    entity: EntityId


class RefinementRequest(FrozenModel):
    session_id: ShortId  # or a share token


def parse_request_body(model: type[ModelT]) -> ModelT:
    """Validate the JSON body of the current HTTP request, or abort with status 400."""
    try:
        return model.model_validate_json(request.get_data())
    except ValidationError:
        abort(HTTPStatus.BAD_REQUEST)

"""Errors for requests that are rejected. Sending the same request again gives the same error."""

from kg_cache import TopicTrailError


class RequestRejectedError(TopicTrailError):
    """Base class of the errors in this module."""


class PermissionDeniedError(RequestRejectedError):
    """The principal may not perform the request."""


class InvalidActionError(RequestRejectedError):
    """The request does not apply to the current state of the session or graph."""


class LimitExceededError(RequestRejectedError):
    """The request exceeds a documented limit."""


class SessionNotFoundError(RequestRejectedError):
    """Also raised for another visitor's session, so that a response does not reveal which ids exist."""

    def __init__(self) -> None:
        super().__init__("there is no such session: it belongs to another browser, was deleted, or is no longer shared")

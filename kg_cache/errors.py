"""Exceptions whose message is shown to the user."""


class TopicTrailError(Exception):
    """An error that the user can act on. The message is one line and names the cause."""


class GraphError(TopicTrailError):
    """A graph cannot be opened or read."""


class TableLayoutError(GraphError):
    """A table can be read once the user states its column roles, delimiter or encoding."""


class UnknownEntityError(GraphError):
    """The graph has no node with the id `entity`."""

    def __init__(self, entity: str) -> None:
        super().__init__(f"the graph has no entity {entity!r}")


class ServiceError(GraphError):
    """A remote service returned no complete response. A later retry may succeed."""

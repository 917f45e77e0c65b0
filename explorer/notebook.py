"""The explorer inside a notebook. See docs/notebooks.md."""

import secrets
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

from explorer.domain.events import OpenTopicAction
from explorer.server.runner import BackgroundServer
from explorer.services.auth import Principal, load_operator_key
from explorer.services.model_registry import ModelRegistry
from explorer.services.requests import ActionRequest
from explorer.services.sessions import SessionService, open_session_service
from explorer.services.topic_result import TopicResult
from explorer.storage.event_store import StoredSession
from explorer.web.embedding import build_embedded_principal
from kg_cache import GraphError, ReadOptions, Source, TopicTrailError, open_graph
from kg_cache.storage.filesystem import get_data_directory
from recommender import Session
from recommender.ranking.protocol import Ranker
from recommender.registry import RankerSpec

DEFAULT_HEIGHT = 680


@dataclass(frozen=True)
class _RecordingService(SessionService):
    """Records which session the page displayed last."""

    displayed_ids: list[str] = field(default_factory=list)  # has at most one item

    def rank_and_log_impression(
        self, principal: Principal, stored: StoredSession, request: ActionRequest | None = None, read_only: bool = False
    ) -> TopicResult:
        self.displayed_ids[:] = [stored.id]
        return super().rank_and_log_impression(principal, stored, request, read_only)


class InlineExplorer:
    """A running explorer. A notebook displays it in a frame, and `url` opens it in a tab."""

    def __init__(self, source: Source, models: ModelRegistry, data_directory: Path, entity: str, height: int) -> None:
        service, token = open_session_service([source], data_directory, models), secrets.token_urlsafe(24)
        self._service = _RecordingService(service.graphs, service.models, service.store)
        self._server = BackgroundServer(self._service, embedding_token=token)
        self.source, self.height = source, height
        path = "/"
        if entity:
            jump = OpenTopicAction(kind="jump", entity=entity)
            owner = build_embedded_principal(load_operator_key(data_directory))
            session_id = service.start_session(owner, ActionRequest(idempotency_key=token, action=jump))
            self._service.displayed_ids.append(session_id)
            path = f"/s/{session_id}"
        # Jupyter's default host name, under which every browser accepts the frame's cookie.
        self.url = f"{self._server.url.replace('127.0.0.1', 'localhost')}{path}?token={token}"

    def __repr__(self) -> str:
        return f"<Topic Trail on {self.source.title} at {self.url}>"

    def _repr_html_(self) -> str:
        style = f"width: 100%; height: {self.height:d}px; border: 1px solid #ccc"
        return f'<iframe src="{escape(self.url)}" title="Topic Trail" allow="clipboard-write" style="{style}"></iframe>'

    @property
    def session(self) -> Session:
        """The session on screen as it is now, ending with its open topic. Raises `TopicTrailError` if there is none."""
        for session_id in self._service.displayed_ids:
            if stored := self._service.store.read_session(session_id):
                return stored.state.to_ranking_session(stored.id).model_copy(
                    update={"name": stored.name or None, "entity_notes": dict(stored.state.notes)}
                )
        raise TopicTrailError("there is no session yet; choose an entity in the explorer first")

    def close(self) -> None:
        """Stop the server. `session` remains available."""
        self._server.close()


def explore(
    graph: Any = "starter",
    start: str = "",
    ranker: RankerSpec | Ranker | None = None,
    *,
    height: int = DEFAULT_HEIGHT,
    options: ReadOptions | None = None,
    data: Path | str | None = None,
) -> InlineExplorer:
    """Start the explorer on a free loopback port, and return an object that a notebook displays.

    Args:
        graph: A `Source`, or anything that `open_graph` accepts, such as a DataFrame.
        start: The name or id of the first core. The default is the start screen.
        ranker: A function, a ranker's name or `Model.ranker`. The default is the model that `serve` would use.
        height: Of the frame, in pixels.
        options: As for `open_graph`.
        data: The data directory, in which the session is stored.

    Raises:
        TopicTrailError: If the graph or the ranker cannot be loaded, or nothing matches `start`.
    """
    source = graph if isinstance(graph, Source) else open_graph(graph, data, options)
    matches = source.search(start, limit=1) if start else []
    if start and not matches:
        raise GraphError(f"{source.title} has no entity that matches {start!r}")
    data_directory = get_data_directory(data)
    models = ModelRegistry(data_directory, ranker=ranker)
    return InlineExplorer(source, models, data_directory, matches[0].id if matches else "", height)

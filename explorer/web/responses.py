"""The typed response to an action request."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, get_args

from explorer.common.text import format_sentence
from explorer.domain.errors import RequestRejectedError
from explorer.services.topic_result import TopicSummary
from kg_cache import Source, TopicTrailError

# The ids of the layout's regions that a response fills.
RegionId = Literal["header", "screen", "banner", "toolbar", "stage", "hint", "details", "sidebar", "prompt", "notice"]
REGION_IDS: tuple[RegionId, ...] = get_args(RegionId)


@dataclass(frozen=True)
class Notice:
    """An error message for the user."""

    text: str
    is_retryable: bool = False

    @classmethod
    def from_error(cls, error: TopicTrailError) -> Self:
        return cls(format_sentence(error), is_retryable=not isinstance(error, RequestRejectedError))


@dataclass(frozen=True)
class GraphStatus:
    key: str
    title: str
    is_remote: bool

    @classmethod
    def from_source(cls, source: Source) -> Self:
        return cls(source.key, source.title, source.is_remote)


@dataclass(frozen=True)
class SessionStatus:
    """What the event log alone determines, so it is available while the graph is unreachable."""

    id: str  # the share token, for the reader of a shared session
    name: str
    share_token: str | None
    language: str
    topic_index: int
    core: str
    is_read_only: bool
    can_undo: bool
    can_redo: bool
    condition_views: tuple[str, ...] | None  # in a study, the views that the participant's condition enables
    language_choices: Sequence[str] = ()
    credit: str = ""  # of the data, for exported images

    def is_view_enabled(self, name: str) -> bool:
        return self.condition_views is None or name in self.condition_views


@dataclass(frozen=True)
class Download:
    file_name: str
    text: str


@dataclass(frozen=True)
class ActionResponse:
    """The result of one request: typed fields for any client, then the content that the page renders."""

    screen: str | None = None  # None keeps the current screen, as after a rejected request
    path: str | None = None  # the URL path for the browser's history. None keeps the URL
    title: str | None = None
    graph: GraphStatus | None = None
    session: SessionStatus | None = None
    topic: TopicSummary | None = None  # None if the open topic could not be ranked
    notice: Notice | None = None
    redirect_url: str | None = None
    download: Download | None = None
    is_operator: bool = False
    extension: Any = None  # a feature's own dataclass or pydantic model, for its JavaScript module

    regions: Mapping[RegionId, Any] = field(default_factory=dict)  # each value is a `Content`
    elements: list[Any] = field(default_factory=list)  # dash-cytoscape's `elements`
    viewport: Any = None  # the part of the graph to keep in view

    def with_regions(self, **contents: object) -> Self:
        """Return a copy in which each keyword, a `RegionId`, replaces the content of that region."""
        return replace(self, regions={**self.regions, **contents})  # type: ignore[dict-item]

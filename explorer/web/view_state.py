"""What one browser tab displays of a session."""

from typing import Literal

from pydantic import Field

from explorer.domain.events import MAX_COMPARED_ENTITIES, MAX_EXPANSION_STEPS, EntityId, FrozenModel
from explorer.services.requests import QueryText, ShortId

MAX_FETCH_LIMIT = 1000
MAX_COLUMN_COUNT = 12

DownloadName = Literal["report-html", "report-markdown", "neighbours", "neighbours-query", "table"]


class ViewState(FrozenModel):
    """The page sends this with each request. It is not stored in the session."""

    canvas: ShortId = "topic"  # a key of `view_registry.GRAPH_VIEWS` or `CONTENT_VIEWS`
    panel: ShortId = "suggestions"  # a key of `view_registry.PANELS`
    narrow: bool = False  # the window is as narrow as a phone's
    focus: EntityId | None = None  # the entity in the details panel
    why: EntityId | None = None  # the suggestion whose explanation is open
    goal: EntityId | None = None  # the target of the path search
    other_goals: tuple[EntityId, ...] = Field(default=(), max_length=MAX_COMPARED_ENTITIES - 2)  # beside `goal`
    is_expanded: bool = False  # the topic view shows its whole context, even past what fits
    interests: bool = False  # the intents panel is open
    filters: bool = False  # the filter bar is open
    query: QueryText = ""  # the search text of the neighbours panel
    group: QueryText | None = None  # the expanded group of the neighbours panel
    fetch_limit: int = Field(default=0, ge=0, le=MAX_FETCH_LIMIT)  # neighbours to request for that group, in a hub
    step: int = Field(default=0, ge=0)  # the action index in the replay of a participant's session
    page: int = Field(default=0, ge=0, le=1_000_000)  # the page index of the open list
    compared: tuple[EntityId, ...] = Field(default=(), max_length=MAX_COMPARED_ENTITIES)  # empty stands for the core
    steps: int = Field(default=3, ge=1, le=MAX_EXPANSION_STEPS)  # how far to follow the relation of `group`
    loaded_steps: int = Field(default=1, ge=1, le=MAX_EXPANSION_STEPS)  # how many of them an endpoint may be asked for
    scope: QueryText | None = None  # the group in the table, timeline and map; None is the session
    columns: tuple[EntityId, ...] | None = Field(default=None, max_length=MAX_COLUMN_COUNT)  # None is the default set
    sort: EntityId | None = None  # the column by which the table is sorted
    is_descending: bool = False
    row_limit: int = Field(default=100, ge=1, le=10_000)  # of the table
    term_query: QueryText = ""  # the search text of the overview
    term_limit: int = Field(default=0, ge=0, le=10_000)  # the rows of each list of the overview, beyond its first ones
    download: DownloadName | None = None  # a file to return, for this request only

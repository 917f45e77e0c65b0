"""The inputs of the session use cases. They come from the browser, so every field is bounded."""

from typing import Annotated, Literal

from pydantic import Field

from explorer.domain.events import MAX_IMPRESSION_SIZE, Action, FrozenModel, Rank
from recommender.data.sessions import Language

MAX_SESSION_NAME_LENGTH = 200

ShortId = Annotated[str, Field(max_length=48, pattern=r"^[ -~]*$")]
QueryText = Annotated[str, Field(max_length=2000)]


class SessionCommand(FrozenModel):
    """An operation on a session as a whole."""

    kind: Literal["rename", "delete", "share", "unshare", "copy", "attach"]
    session_id: ShortId  # for "copy", a share token is accepted too
    name: str = Field(default="", max_length=MAX_SESSION_NAME_LENGTH, pattern=r"^[^\x00]*$")  # for "rename"
    graph_key: ShortId | None = None  # for "attach": the graph that replaces the session's missing one


class ActionRequest(FrozenModel):
    """An optional action, with what the sender had on screen."""

    idempotency_key: ShortId
    session_id: ShortId | None = None  # or a share token; None starts a session
    graph_key: ShortId | None = None  # of a new session; None selects the first graph
    language: Language = "en"  # of a new session
    action: Annotated[Action, Field(discriminator="kind")] | None = None
    topic_index: int = Field(default=0, ge=0)
    impression_seq: int | None = None
    seen_ranks: tuple[Rank, ...] = Field(default=(), max_length=MAX_IMPRESSION_SIZE)
    displayed_ms: int = Field(default=0, ge=0)  # how long that list has been in a visible browser tab
    refresh: bool = False  # replace a provisional list, which otherwise stays until the next action

"""The rows and columns of a case-study table."""

from typing import Self

from explorer.domain.events import FrozenModel
from explorer.services.auth import compute_digest
from recommender import Session, Settings, Topic

MAX_ROWS = 12
DEFAULT_COLUMN = "default"


class Case(FrozenModel):
    """One row. Field names are stored JSON keys."""

    graph_key: str
    graph_title: str
    request: Session
    next_clicks: tuple[str, ...] | None = None  # None if they are unknown
    paper_suggestions: tuple[str, ...] = ()  # the labels that the paper prints
    is_draft: bool = False  # search results are being added to it
    session_id: str | None = None  # of the stored session that it was taken from, with which it is deleted

    @property
    def id(self) -> str:
        """Identifies the row in an edit, even if another tab has changed its position."""
        return compute_digest(self.model_dump_json())[:16]


class CaseTable(FrozenModel):
    rows: tuple[Case, ...] = ()
    columns: tuple[str, ...] = (DEFAULT_COLUMN,)

    def with_rows(self, *rows: Case) -> Self:
        """Return a copy with exactly `rows`."""
        return self.model_copy(update={"rows": rows})


def list_case_topics(session: Session) -> list[int | None]:
    """Return the indices of the topics that make rows, in opening order: those with clicks.

    The first topic has no history, so it is used only if no other has clicks. Without clicks, the result is `[None]`.
    """
    topics = session.topics
    first_index, *later_indices = sorted(range(len(topics)), key=lambda index: topics[index].number or 0)
    indices: list[int | None] = [index for index in later_indices if topics[index].clicked]
    return indices or [first_index if topics[first_index].clicked else None]


def build_case(session: Session, topic_index: int | None, graph_key: str, graph_title: str) -> Case:
    """Return the row whose request is the state on arrival at the topic, or the final state for None."""
    request = session if topic_index is None else session.rewind_to_topic(topic_index)
    return Case(
        graph_key=graph_key,
        graph_title=graph_title,
        # A table can be shared, so it keeps neither the session's id and name nor its event log.
        request=Session(topics=request.topics, settings=Settings.model_validate(request.settings.model_dump())),
        next_clicks=None if topic_index is None else session.topics[topic_index].clicked,
    )


def extend_draft(draft: Case, entity: str, is_core: bool) -> Case:
    """Click `entity` in the draft's last topic. If `is_core`, also open a topic on it."""
    *topics, last_topic = draft.request.topics
    topics.append(last_topic.model_copy(update={"clicked": tuple(dict.fromkeys((*last_topic.clicked, entity)))}))
    if is_core:
        topics.append(Topic(core=entity, ignored=()))
    return draft.model_copy(update={"request": Session(topics=tuple(topics))})

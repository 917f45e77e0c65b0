"""Labelled requests for training and evaluation, built from finished sessions."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kg_cache import Source, TopicTrailError, UnknownEntityError
from kg_cache.graph.arrays import BoolArray, IntArray
from recommender.data.sessions import Session, Topic
from recommender.ranking.protocol import Lessons
from recommender.ranking.request import Request

MAX_TRAINING_EXAMPLES = 24_000
MAX_VALIDATION_EXAMPLES = 3_000

TopicReference = tuple[int, Session, int]  # session index, session, topic index


class NoExamplesError(TopicTrailError):
    def __init__(self, source: Source, purpose: str) -> None:
        super().__init__(
            f"the {purpose} sessions have no topic in {source.title} with a clicked neighbour and two others"
        )


@dataclass(frozen=True)
class Example:
    """A request, and the feedback that followed it. The properties are parallel to `request.candidates`."""

    request: Request
    target: Topic
    session_index: int

    @property
    def clicked(self) -> BoolArray:
        return self._build_candidate_mask(self.target.clicked)

    @property
    def dismissed(self) -> BoolArray:
        return self._build_candidate_mask(self.target.dismissed)

    @property
    def ranks(self) -> IntArray | None:
        """The displayed rank of each candidate, or 0 if it was not displayed. None if the log has no ranks."""
        if self.target.ranks is None:
            return None
        ranks = {self.request.graph.ids.find_index(entity): rank for entity, rank in self.target.ranks.items()}
        return np.array([ranks.get(node, 0) for node in self.request.candidates.tolist()], dtype=np.int64)

    def _build_candidate_mask(self, entities: Iterable[str]) -> BoolArray:
        nodes = map(self.request.graph.ids.find_index, entities)
        return np.isin(self.request.candidates, [node for node in nodes if node is not None])


def list_clicked_topics(sessions: Iterable[Session], first: int = 0) -> list[TopicReference]:
    """Return every topic that has a click and whose index in its session is at least `first`."""
    return [
        (session_index, session, topic_index)
        for session_index, session in enumerate(sessions)
        for topic_index, topic in enumerate(session.topics)
        if topic_index >= first and topic.clicked
    ]


def build_examples(source: Source, topics: Iterable[TopicReference]) -> Iterator[Example]:
    """Yield the request on arrival at each of `topics`, if it has one clicked and two unclicked candidates."""
    for session_index, session, topic_index in topics:
        try:
            request = Request.from_session(session.rewind_to_topic(topic_index), source)
        except UnknownEntityError:
            continue
        example = Example(request, session.topics[topic_index], session_index)
        if 1 <= example.clicked.sum() <= len(request.candidates) - 2:
            yield example


def build_evaluation_examples(source: Source, sessions: Iterable[Session]) -> list[Example]:
    """Return the examples of every topic after a session's first."""
    return list(build_examples(source, list_clicked_topics(sessions, first=1)))


def build_training_examples(lessons: Lessons) -> tuple[list[Example], list[Example]]:
    """Return (training, validation) examples: all of a small log, or a seeded sample of a large one.

    Raises:
        NoExamplesError: If either part has no usable topic.
    """

    def sample_examples(sessions: Sequence[Session], limit: int, purpose: str) -> list[Example]:
        topics = list_clicked_topics(sessions)
        if len(topics) > limit:
            topics = random.Random(lessons.seed).sample(topics, limit)
        return require_examples(lessons.source, topics, purpose)

    return (
        sample_examples(lessons.sessions, MAX_TRAINING_EXAMPLES, "training"),
        sample_examples(lessons.valid, MAX_VALIDATION_EXAMPLES, "validation"),
    )


def require_examples(source: Source, topics: Iterable[TopicReference], purpose: str) -> list[Example]:
    """Like `build_examples`, but raise `NoExamplesError` if there are none."""
    if examples := list(build_examples(source, topics)):
        return examples
    raise NoExamplesError(source, purpose)

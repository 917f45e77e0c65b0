"""The part of a session that a model reads: the session sequence and the negative memory."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from recommender.data.sessions import Topic
from recommender.ranking.neighbourhood import Neighbourhood
from recommender.ranking.request import Request

SEQUENCE_LENGTH = 48
SLOT_SIZE = 15


@dataclass(frozen=True)
class MemoryEntry:
    node: int
    core: int  # the core of its topic, or -1 if the graph lacks that core
    age: int  # in topics; 0 is the open topic

    @property
    def is_core(self) -> bool:
        return self.node == self.core


@dataclass(frozen=True)
class MemorySlot:
    """One topic's negatives, oldest first."""

    ignored: list[MemoryEntry]
    dismissed: list[MemoryEntry]


def build_session_sequence(request: Request, csg_size: int) -> list[MemoryEntry]:
    """Return the last `SEQUENCE_LENGTH` cores and clicks of the last `csg_size` topics, oldest first.

    A click that became a core appears twice: as the click, and as the core.
    """
    entries = []
    for age, topic in get_latest_topics(request, csg_size):
        entries += _build_entries(request, topic, age, request.get_nodes((topic.core, *dict.fromkeys(topic.clicked))))
    return entries[-SEQUENCE_LENGTH:]


def build_memory_slots(request: Request, nf_length: int) -> list[MemorySlot]:
    """Return the Hierarchical Memory Slots (Eq. 14): a FIFO queue of topics, each a FIFO queue of negatives.

    An entity that the session explored at any time is not a negative.
    """
    explored = set(request.get_nodes(request.session.iter_explored()))

    def build_queue(topic: Topic, age: int, nodes: list[int]) -> list[MemoryEntry]:
        queue = deque((node for node in dict.fromkeys(nodes) if node not in explored), maxlen=SLOT_SIZE)
        return _build_entries(request, topic, age, list(queue))

    return [
        MemorySlot(
            build_queue(topic, age, get_ignored_nodes(request, topic, age)),
            build_queue(topic, age, request.get_nodes(topic.dismissed)),
        )
        for age, topic in get_latest_topics(request, nf_length)
    ]


def get_ignored_nodes(request: Request, topic: Topic, age: int) -> list[int]:
    """Return the nodes that were ignored in `topic`.

    For a finished topic with `ignored=None`, the whole neighbourhood was displayed. Only its most notable unclicked
    nodes are returned, since those are the most informative negatives.
    """
    if topic.ignored is not None or age == 0 or topic.core not in request.node_by_entity:
        return request.get_nodes(topic.ignored or ())
    nodes = Neighbourhood.from_core(request.graph, request.node_by_entity[topic.core], topic.direction).nodes
    nodes = nodes[~np.isin(nodes, request.get_nodes((*topic.clicked, *topic.dismissed)))]
    return [int(node) for node in nodes[np.argsort(request.graph.notability[nodes], kind="stable")[-2 * SLOT_SIZE :]]]


def get_latest_topics(request: Request, count: int) -> list[tuple[int, Topic]]:
    """Return (age, topic) for the last `count` topics, oldest first."""
    topics = request.session.topics
    return [(age, topics[-1 - age]) for age in reversed(range(min(count, len(topics))))]


def _build_entries(request: Request, topic: Topic, age: int, nodes: list[int]) -> list[MemoryEntry]:
    return [MemoryEntry(node, request.node_by_entity.get(topic.core, -1), age) for node in nodes]

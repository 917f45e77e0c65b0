"""The data preparation of Yang et al. (section V-B): filtering, negative sampling, splitting and statistics."""

import random
from collections.abc import Iterator, Sequence

from kg_cache import Source, UnknownEntityError
from recommender.data.sessions import Session, Topic
from recommender.data.topic_segmentation import (
    compute_average_tsg_size,
    compute_mean_average_tsg_size,
    compute_mean_csg_size,
    get_csg_size,
    get_tsg_size,
)
from recommender.ranking.neighbourhood import Neighbourhood

MIN_SESSIONS_TO_SPLIT = 3


def filter_sessions_by_size(sessions: Sequence[Session], min_csg_size: int, min_tsg_size: float) -> list[Session]:
    """Keep the sessions whose CSG size (Eq. 2) and average TSG size (Eq. 6) reach these minimums."""
    return [
        session
        for session in sessions
        if get_csg_size(session) >= min_csg_size and compute_average_tsg_size(session) >= min_tsg_size
    ]


def add_sampled_negatives(session: Session, source: Source, topic_size: int, rng: random.Random) -> Session:
    """Return `session` with each topic's `ignored` set to a random sample of its core's unexplored neighbours.

    The sample fills the topic up to `topic_size` entities, counting the core and the clicks.
    """
    topics = []
    for topic, neighbours in _iter_unexplored_neighbours(session, source):
        negative_count = min(max(topic_size - 1 - get_tsg_size(topic), 0), len(neighbours))
        topics.append(topic.model_copy(update={"ignored": tuple(rng.sample(neighbours, negative_count))}))
    return session.model_copy(update={"topics": tuple(topics)})


def split_dataset(sessions: Sequence[Session], rng: random.Random) -> dict[str, list[Session]]:
    """Split at least `MIN_SESSIONS_TO_SPLIT` sessions at random into train, valid and test, in the ratio 80:10:10."""
    shuffled, held_out_count = rng.sample(sessions, len(sessions)), max(len(sessions) // 10, 1)
    return {
        "train": shuffled[2 * held_out_count :],
        "valid": shuffled[:held_out_count],
        "test": shuffled[held_out_count : 2 * held_out_count],
    }


def compute_dataset_statistics(sessions: Sequence[Session], source: Source) -> dict[str, str]:
    """Return the formatted rows of Table I. "Relations" counts the distinct edges from cores to clicks or negatives."""
    edges = {
        (topic.core, entity)
        for session in sessions
        for topic, neighbours in _iter_unexplored_neighbours(session, source)
        for entity in (*topic.clicked, *(neighbours if topic.ignored is None else topic.ignored))
    }
    entities = {topic.core for session in sessions for topic in session.topics} | {entity for _, entity in edges}
    return {
        "Entities": f"{len(entities):,}",
        "Relations": f"{len(edges):,}",
        "Total sessions": f"{len(sessions):,}",
        "Mean size of CSGs": f"{compute_mean_csg_size(sessions):.3f}",
        "Mean avg. size of TSGs": f"{compute_mean_average_tsg_size(sessions):.3f}",
    }


def _iter_unexplored_neighbours(session: Session, source: Source) -> Iterator[tuple[Topic, list[str]]]:
    """Yield each topic with the neighbours of its core that are unexplored when the topic ends."""
    explored: set[str] = set()
    for topic in session.topics:
        explored.update((topic.core, *topic.clicked))
        try:
            graph = source.get_neighbourhood_graph(topic.core)
        except UnknownEntityError:
            yield topic, []
            continue
        nodes = Neighbourhood.from_core(graph, graph.get_node(topic.core), topic.direction).nodes
        yield topic, [entity for node in nodes.tolist() if (entity := graph.ids[node]) not in explored]

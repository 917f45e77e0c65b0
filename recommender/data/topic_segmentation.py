"""Algorithm 1 of Yang et al., which segments an entity sequence into topics, and the size measures of Eq. 2–7."""

from collections.abc import Callable, Sequence
from statistics import fmean

from recommender.data.sessions import Session, Topic


def split_into_topics(entities: Sequence[str], are_adjacent: Callable[[str, str], bool]) -> list[Topic]:
    """Algorithm 1: start a topic at each entity that is not adjacent to the core, or is adjacent to its successor.

    An entity is a click of the current topic only if it is adjacent to that topic's core.

    Args:
        entities: At least one entity, in exploration order. The first is the first core.
        are_adjacent: Whether the graph has an edge between two entities.
    """
    topics: list[tuple[str, list[str]]] = [(entities[0], [])]
    for entity, next_entity in zip(entities[1:], [*entities[2:], None], strict=False):
        core, context = topics[-1]
        if entity == core:
            continue
        if is_context := are_adjacent(core, entity):
            context.append(entity)
        if not is_context or (next_entity is not None and are_adjacent(entity, next_entity)):
            topics.append((entity, []))
    return [Topic(core=core, clicked=tuple(dict.fromkeys(context))) for core, context in topics]


def get_csg_size(session: Session) -> int:
    """Eq. 2–3: the number of cores."""
    return len(session.topics)


def compute_mean_csg_size(sessions: Sequence[Session]) -> float:
    """Eq. 4: the mean CSG size over sessions."""
    return fmean(map(get_csg_size, sessions))


def get_tsg_size(topic: Topic) -> int:
    """Eq. 5: the number of distinct entities in the topic, excluding its core."""
    return len({topic.core, *topic.clicked}) - 1


def compute_average_tsg_size(session: Session) -> float:
    """Eq. 6: the mean TSG size over the topics of one session."""
    return fmean(map(get_tsg_size, session.topics))


def compute_mean_average_tsg_size(sessions: Sequence[Session]) -> float:
    """Eq. 7: the mean of Eq. 6 over sessions."""
    return fmean(map(compute_average_tsg_size, sessions))

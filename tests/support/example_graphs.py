"""Small graphs and sessions in the namespace `urn:x:`."""

import numpy as np

from kg_cache import open_graph
from recommender import Session, Topic

NAMESPACE = "urn:x:"


def open_turtle(path, turtle):
    """Write `turtle` to `path`, with `:` bound to `NAMESPACE`, and return the opened source."""
    path.write_text(f"@prefix : <{NAMESPACE}>.\n{turtle}", encoding="utf-8")
    return open_graph(path, path.parent)


def get_nodes(graph, *names):
    return np.array([graph.get_node(NAMESPACE + name) for name in names])


def build_session(*core_names, **feedback):
    """Return a session with one topic for each core. `feedback` maps fields of the last topic to entity names."""
    *earlier_cores, last_core = (NAMESPACE + name for name in core_names)
    last_feedback = {field: [NAMESPACE + name for name in names] for field, names in feedback.items()}
    earlier_topics = [Topic(core=core, ignored=[]) for core in earlier_cores]
    return Session(topics=[*earlier_topics, Topic(core=last_core, **last_feedback)])

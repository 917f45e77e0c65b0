import pytest

from kg_cache import open_graph
from recommender import Session, load_model
from recommender.ranking.request import Request


@pytest.fixture(scope="session")
def shipped():
    return load_model().ranker


@pytest.fixture
def build_request(tmp_path):
    """Build a request on a small graph from topics whose ids lack the prefix `urn:`."""
    hub_edges = "".join(f"<urn:hub> <urn:has> <urn:s{index:02}> .\n" for index in range(20))
    other_edges = """
        <urn:a> <urn:p> <urn:b>, <urn:c>, <urn:d>, <urn:a>; <urn:q> <urn:b>; <urn:year> 1993; a <urn:Type> .
        <urn:e> <urn:p> <urn:a> . <urn:b> <urn:p> <urn:c>, <urn:d>, <urn:hub> .
    """
    (tmp_path / "graph.ttl").write_text(hub_edges + other_edges)
    source = open_graph(tmp_path / "graph.ttl")

    def add_prefix(names):
        return f"urn:{names}" if isinstance(names, str) else [f"urn:{name}" for name in names]

    def build_request(*topics):
        topics = [
            {key: value if key == "direction" else add_prefix(value) for key, value in topic.items()}
            for topic in topics
        ]
        return Request.from_session(Session(topics=topics), source)

    return build_request

import pytest

from recommender import recommend
from tests.support.example_graphs import open_turtle

FILM_TRIPLES = """
:star :actedIn :ran, :ikiru, :alien, :heat, :dune.
:ran :by :kurosawa. :ikiru :by :kurosawa. :alien :by :scott. :gladiator :by :scott.
:heat :in :paris, :rome, :oslo.
"""


@pytest.fixture
def source(tmp_path):
    return open_turtle(tmp_path / "graph.ttl", FILM_TRIPLES)


@pytest.fixture
def get_suggestions(source):
    """Return a function that maps a ranker and a session to the suggestions by label, in rank order."""
    return lambda ranker, session: {
        suggestion.entity.label: suggestion for suggestion in recommend(source, ranker, session)
    }

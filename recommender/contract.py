"""The contract that every ranker must satisfy, as checks that its author can run. It needs no test framework.

from recommender.contract import check_ranker

def test_contract():
    check_ranker(score)
"""

import random
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from kg_cache import Source, open_graph
from recommender.data.sessions import Session
from recommender.model_files import load_model, train_model
from recommender.ranking.pipeline import Suggestion, recommend
from recommender.ranking.protocol import Lessons, Ranker
from recommender.ranking.request import Request
from recommender.registry import RankerSpec

NAMESPACE = "http://example.org/"
FILM_COUNT = 12
HUB_SIZE = 3000


class ContractError(AssertionError):
    """A ranker violates the contract."""


def check_ranker(ranker: RankerSpec) -> Ranker:
    """Train `ranker` on a small graph, check it on a later version of that graph, and return the trained ranker.

    Args:
        ranker: A function, a class, or any name that `--ranker` accepts.

    Raises:
        ContractError: If it depends on chance or on earlier requests, or changes when it is saved and loaded.
        TopicTrailError: If it raises, hangs or returns invalid scores.
    """
    films, later_films = open_film_graph(), open_film_graph(is_later_version=True)
    session = build_session(("film0", {"clicked": ["actor1"], "dismissed": ["actor2"]}), ("film1", {}))
    model = train_model(Lessons(films, generate_sessions(60, 0), generate_sessions(8, 1)), ranker)
    expected = recommend(films, model.ranker, session)
    for description, other_session in _build_edge_cases().items():
        _check_scores(model.ranker, Request.from_session(other_session, later_films), description)
    _check_equal(recommend(films, model.ranker, session), expected, "after other requests")
    with TemporaryDirectory() as directory:
        model.save(directory)
        _check_equal(recommend(films, load_model(directory, ranker).ranker, session), expected, "after saving")
    lessons = Lessons(films, generate_sessions(4, 0), generate_sessions(2, 1), seed=7)
    first, second = (recommend(films, train_model(lessons, ranker).ranker, session) for _ in range(2))
    _check_equal(second, first, "after training again with the same seed")
    return model.ranker


@cache
def open_film_graph(is_later_version: bool = False) -> Source:
    """Each film has a director, three actors, a genre and a year. The later version adds entities and a hub."""
    lines = [
        f":film{n} :director :director{n % 4}; :actor :actor{n}, :actor{n + 1}, :actor{n + 2}; :genre :genre{n % 2}; "
        f':year "{1990 + n}".'
        for n in range(FILM_COUNT)
    ]
    if is_later_version:
        lines += [f":aFan{n} :adores :film1." for n in range(HUB_SIZE)]
        lines += [
            ":newFilm :scoredBy :newcomer, :another.",
            ':hermit <http://www.w3.org/2000/01/rdf-schema#label> "H".',
        ]
    with TemporaryDirectory() as directory:
        path = Path(directory, "films.ttl")
        path.write_text("\n".join((f"@prefix : <{NAMESPACE}>.", *lines)))
        return open_graph(path, Path(directory, "data"))


def generate_sessions(count: int, seed: int) -> list[Session]:
    """Return sessions of three films, in each of which the simulated user clicks the director."""
    rng = random.Random(seed)
    return [
        build_session(*((f"film{n}", {"clicked": [f"director{n % 4}"]}) for n in rng.sample(range(FILM_COUNT), 3)))
        for _ in range(count)
    ]


def build_session(*topics: tuple[str, dict[str, list[str]]]) -> Session:
    """Each topic is its core and its feedback, all as local names."""
    return Session.model_validate(
        {
            "topics": [
                {"core": NAMESPACE + core} | {key: [NAMESPACE + name for name in feedback[key]] for key in feedback}
                for core, feedback in topics
            ]
        }
    )


def _build_edge_cases() -> dict[str, Session]:
    return {
        "a hub": build_session(("film0", {"clicked": ["actor1"], "dismissed": ["actor2"]}), ("film1", {})),
        "a first topic": build_session(("film3", {})),
        "entities that the graph lacks": build_session(
            ("nowhere", {"clicked": ["nothing"]}), ("hermit", {}), ("film2", {"ignored": ["genre0"]})
        ),
        "entities that training lacked": build_session(("film0", {}), ("newFilm", {})),
        "one candidate": build_session(("newFilm", {"clicked": ["newcomer"]})),
        "no negative feedback": build_session(("film0", {}), ("film2", {})).with_settings(csg_size=1, nf_length=0),
        "a long session": build_session(*((f"film{n % FILM_COUNT}", {"clicked": [f"aFan{n}"]}) for n in range(100))),
    }


def _check_scores(ranker: Ranker, request: Request, description: str) -> None:
    scores = ranker.score_candidates(request)
    if scores.values.shape != request.candidates.shape or not np.isfinite(scores.values).all():
        raise ContractError(f"{ranker.name} does not give each candidate one finite score, with {description}")
    for index in (scores.values.argmax(), scores.values.argmin()):
        if len(scores.get_reason(int(index)).splitlines()) > 1:
            raise ContractError(f"{ranker.name} gives a reason of several lines, with {description}")


def _check_equal(suggestions: list[Suggestion], expected: list[Suggestion], condition: str) -> None:
    if suggestions != expected:
        raise ContractError(f"the same request gets other suggestions {condition}: {suggestions}, not {expected}")

import itertools
import sys
import threading

import numpy as np
import pytest
import torch

from kg_cache import TopicTrailError
from recommender import Lessons, load_model, load_ranker, recommend, train_model
from recommender.contract import (
    NAMESPACE,
    ContractError,
    build_session,
    check_ranker,
    generate_sessions,
    open_film_graph,
)
from tests.support.docs import list_code_blocks

SESSION = build_session(("film0", {"clicked": ["actor1"], "dismissed": ["actor2"]}), ("film1", {}))


@pytest.fixture
def films():
    return open_film_graph()


@pytest.fixture
def popularity():
    exec(list_code_blocks("own-ranker.md", "python")[1], namespace := {})
    return namespace["Popularity"]


def test_candidates_are_objects_with_their_relation_and_edges(films):
    received = {}

    def score(session, candidates):
        received.update({candidate.entity.label: candidate for candidate in candidates}, session=session)
        return [0] * len(candidates)

    recommend(films, score, SESSION)

    assert received.pop("session") == SESSION
    assert sorted(received) == ["1991", "actor3", "director1", "genre1"]
    director = received["director1"]
    assert (director.relation.label, director.direction, director.notability) == ("director", "out", 3)
    assert [(edge.entity.label, edge.relation.incoming) for edge in director.edges] == [
        (f"film{n}", True) for n in (1, 5, 9)
    ]
    assert [director.is_linked_to(NAMESPACE + name) for name in ("film5", "film2", "nothing")] == [True, False, False]


@pytest.mark.parametrize("convert", [list, iter, np.array, lambda values: torch.tensor(values, requires_grad=True)])
def test_scores_are_used_without_reordering(films, convert):
    order = ["1990", "actor2", "actor0", "actor1", "genre0", "director0"]  # a literal first, then one relation thrice

    def score(_session, candidates):
        return convert([-0.01 * order.index(candidate.entity.label) for candidate in candidates])

    assert [item.entity.label for item in recommend(films, score, build_session(("film0", {})))] == order


def test_session_lacks_negatives_when_negative_feedback_is_off(films):
    def count_dismissals(session, candidates):
        return [len(session.topics[0].dismissed)] * len(candidates)

    scores = [recommend(films, count_dismissals, SESSION.with_settings(nf_length=length))[0].score for length in (2, 0)]
    assert scores == [1, 0]


@pytest.mark.parametrize(
    ("get_result", "expected_problem"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError in score"),
        (sys.exit, "raised SystemExit in score"),
        (lambda: [1, 2], "returned 2 scores for 4 candidates"),
        (lambda: [1, float("nan"), 3, 4], "returned nan for '"),
        (lambda: [1, float("inf"), 3, 4], "returned inf for '"),
        (lambda: None, "returned None"),
        (lambda: ["1", "2", "3", "4"], r"returned \['1'"),
        (lambda: [[1], [2], [3], [4]], r"returned \[\[1\]"),
        (lambda: dict.fromkeys(range(4), 1), r"returned \{0: 1"),
    ],
)
def test_faulty_ranker_is_named(films, get_result, expected_problem):
    def faulty(_session, _candidates):
        return get_result()

    with pytest.raises(TopicTrailError, match=f"the ranker faulty {expected_problem}"):
        recommend(films, faulty, SESSION)


def test_endless_loop_is_stopped_and_the_next_request_is_served(films):
    has_stopped = threading.Event()

    def loop_once(_session, candidates):
        try:
            while not has_stopped.is_set():
                pass
        finally:
            has_stopped.set()
        return [0] * len(candidates)

    loop_once.timeout_seconds = 1
    ranker = load_ranker(loop_once)

    with pytest.raises(TopicTrailError, match="loop_once did not finish score within 1 s"):
        recommend(films, ranker, SESSION)
    assert has_stopped.wait(30)
    assert len(recommend(films, ranker, SESSION)) == 4


def test_class_is_trained_saved_and_gives_reasons(films, popularity, tmp_path):
    lessons = Lessons(films, generate_sessions(5, 0), [], options={"smoothing": "0.5"})
    train_model(lessons, popularity).save(tmp_path)

    best = recommend(films, load_model(tmp_path, popularity).ranker, SESSION)[0]

    assert (best.entity.label, best.reason) == ("director1", f"Clicks in past sessions: {best.score - 0.5:.0f}")
    with pytest.raises(TopicTrailError, match="Popularity learns from sessions"):
        recommend(films, popularity, SESSION)


def test_contract_accepts_the_documented_class_and_rejects_hidden_state(popularity):
    counter = itertools.count()

    assert check_ranker(popularity).name == "Popularity"
    with pytest.raises(ContractError, match="after other requests"):
        check_ranker(lambda _session, candidates: [next(counter) for _ in candidates])
    popularity.get_state = lambda _self: {"clicks": {}}
    with pytest.raises(ContractError, match="after saving"):
        check_ranker(popularity)

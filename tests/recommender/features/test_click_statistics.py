import numpy as np
import pytest

from kg_cache import open_graph
from recommender import Session, Topic
from recommender.features.click_counter import ClickCounter
from recommender.features.click_statistics import CountColumn
from recommender.ranking.request import Request


@pytest.fixture
def count_sessions(tmp_path):
    edges = "".join(f"<urn:{core}> <urn:p> <urn:w>, <urn:x>, <urn:y>, <urn:z>." for core in "abcd")
    (tmp_path / "graph.ttl").write_text(edges)
    source = open_graph(tmp_path / "graph.ttl")
    return lambda *sessions: ClickCounter(source, sessions).build_statistics()


def build_session(*steps):
    return Session(topics=[Topic(core=f"urn:{core}", clicked=[f"urn:{click}"]) for core, click in steps])


def test_arrays_do_not_reveal_which_steps_formed_a_session(count_sessions):
    first = count_sessions(build_session("aw", "bx"), build_session("cy", "dz")).to_arrays()
    second = count_sessions(build_session("dz", "aw"), build_session("bx", "cy")).to_arrays()
    assert {name: array.tolist() for name, array in first.items()} == {
        name: array.tolist() for name, array in second.items()
    }


def test_pair_is_counted_from_its_second_session(count_sessions):
    statistics = count_sessions(build_session("aw", "bx"), build_session("aw", "bx"), build_session("aw", "cy"))
    w, x, y = (statistics.entities[f"urn:{name}"] for name in "wxy")
    assert statistics.pair_counts.toarray()[w, [w, x, y]].tolist() == [3, 2, 0]


def test_succession_is_directed_and_counted_from_its_second_session(count_sessions, tmp_path):
    statistics = count_sessions(build_session("aw", "bx"), build_session("aw", "cx"), build_session("aw", "cy"))
    request = Request.from_session(Session(topics=[Topic(core="urn:a")]), open_graph(tmp_path / "graph.ttl"))
    core = np.array([request.neighbourhood.core])

    # The candidates are w, x, y and z. y followed a in one session only.
    assert statistics.count_successions(request, core, request.candidates).tolist() == [[3, 2, 0, 0]]
    assert statistics.count_successions(request, request.candidates, core).tolist() == [[0]] * 4


def test_offers_are_weighted_by_examination_probability(count_sessions):
    topic = Topic(core="urn:a", clicked=["urn:x"], dismissed=["urn:y"], ranks={"urn:w": 1, "urn:x": 4, "urn:gone": 2})
    statistics = count_sessions(Session(topics=[topic]))
    counts = statistics.by_entity[[statistics.entities[f"urn:{name}"] for name in "wxyz"]]
    expected = [[0, 2 / 3, 1, 0], [1, 1 / 3, 0.5, 0], [0, 0, 0, 1], [0, 0, 0, 0]]
    assert counts[:, : CountColumn.VISITS] == pytest.approx(np.array(expected))

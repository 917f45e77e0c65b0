import pytest

from kg_cache.starter import build_iri
from recommender import Lessons, Session, Topic, train_model, write_sessions

SESSIONS = [Session(topics=[Topic(core=build_iri("Tom Hanks"), clicked=[build_iri("Cast Away")])])]


def test_default_table_has_the_papers_rows(run):
    header, _, *rows = run("cases --compare degree").splitlines()

    assert header == "| Request | Topic Trail | degree | The paper's picks |"
    last_cores = [row.split(", ?")[0].rpartition("], ")[2] for row in rows]
    assert last_cores == ["Farewell My Concubine", "Matt Damon", "Tom Hanks"]


def test_learned_model_answers_under_its_own_heading_unless_shipped_is_given(run, starter, tmp_path):
    write_sessions(tmp_path / "sessions.jsonl", SESSIONS)
    shipped_table = run("cases sessions.jsonl")
    train_model(Lessons(starter, SESSIONS, SESSIONS), "counts").save(tmp_path / "data" / "models" / "starter")

    header, _, row = run("cases sessions.jsonl --compare shipped --compare data/models/starter").splitlines()

    assert header.startswith("| Request | Topic Trail (the model learned from the log")
    _, learned_cell, shipped_cell, directory_cell = row.strip("| ").split(" | ")
    assert learned_cell == directory_cell
    assert learned_cell.startswith("**Cast Away**")
    assert shipped_cell in shipped_table
    assert run("cases sessions.jsonl --shipped") == shipped_table


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("--compare nothing", "no ranker or model directory 'nothing'"), ("--compare gat", "learns from sessions")],
)
def test_invalid_column_is_rejected(run, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        run(f"cases {arguments}")

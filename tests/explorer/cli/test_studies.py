import pytest

from kg_cache.rdf.namespaces import WD
from recommender import read_sessions
from tests.support.studies import TASK, read_archive, write_study


def test_example_study_passes_the_check_and_is_not_overwritten(run):
    run("study init study.yaml")

    output = run("study check study.yaml")

    assert "no mistakes" in output
    assert "172 finishers find an effect of d = 0.5" in output
    with pytest.raises(RuntimeError, match="File exists"):
        run("study init study.yaml")


def test_study_of_a_remote_graph_runs_on_a_snapshot(wikidata_proxy, tmp_path, run):
    write_study(tmp_path, graph="wikidata", tasks=[TASK | {"start": WD + "Q134773"}])

    run("study snapshot study.yaml --depth 1")

    wikidata_proxy.inject_failure("overloaded")
    assert "the snapshot's edge is 1 move away" in run("study check study.yaml")
    with pytest.raises(RuntimeError, match="a study may be running on it"):
        run("study snapshot study.yaml")


def test_rehearsal_is_marked_as_simulated_and_its_sessions_can_be_trained_on(run, tmp_path):
    write_study(tmp_path, design="within", tasks=[TASK, TASK | {"name": "again", "start": "Sean Penn"}])

    output = run("study rehearse study.yaml --participants 8 --seed 0")

    assert all(text in output for text in ("simulated participants", "| alpha → beta | 4 |", "paired t-test"))
    assert "| alpha → beta | 0 |" in run("study report study.yaml")
    with pytest.raises(RuntimeError, match="has no version abc; choose from"):
        run("study report study.yaml --version abc")
    run("study export study.yaml --pool simulated --out data.zip --ids ids.csv")
    files = read_archive((tmp_path / "data.zip").read_bytes())
    assert {row["pool"] for row in files["participants.csv"]} == {"simulated"}
    assert (tmp_path / "ids.csv").read_text().count("finished") == 8
    (tmp_path / "s.jsonl").write_text(files["sessions.jsonl"])
    assert [session.id[:10] for session in read_sessions(tmp_path / "s.jsonl")] == ["simulated-"] * 16
    run("train --graph starter --sessions s.jsonl --ranker counts --out model")
    assert "counts" in run("evaluate --graph starter --sessions s.jsonl --test s.jsonl --ranker counts --out report")

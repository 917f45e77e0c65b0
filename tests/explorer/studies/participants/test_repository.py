"""A study that is edited and restarted while it recruits."""

import csv
import io
import shutil

import pytest

from explorer.studies.config.pool import Pool
from kg_cache.starter import build_iri
from recommender import Lessons, Session, Topic, train_model
from tests.support.studies import MINIMAL_STUDY, TASK

pytestmark = pytest.mark.usefixtures("database")
ALPHA, BETA = MINIMAL_STUDY["conditions"]


def move_to_server(client, server):
    """Reload the client's page from a restarted server."""
    path, client.url = client.page.url.removeprefix(client.url), server.url
    return client.open(path)


def test_quota_payment_list_and_export_span_versions(serve_study):
    old_server = serve_study(quota=4)
    for recruitment_id in ("p1", "p2", "p3"):
        old_server.enrol_participant(PROLIFIC_PID=recruitment_id).complete_task()
    server = serve_study(quota=4, consent="We record your clicks!", conditions=[BETA, ALPHA | {"name": "first"}])
    operator = server.open_operator_client()
    assert "3 of 4 finished" in operator.open("operator").page.text

    server.enrol_participant(PROLIFIC_PID="p4").complete_task()

    assert server.open_link(PROLIFIC_PID="p5").heading == "The study is full"
    assert server.open_link(PROLIFIC_PID="p1").heading == "You have a place already"
    old_id, new_id = old_server.loaded_study.version.id, server.loaded_study.version.id
    payment_rows = csv.DictReader(io.StringIO(operator.open("operator/recruitment.csv").page.text))
    assert [(row["PROLIFIC_PID"], row["version"]) for row in payment_rows] == [
        ("p1", old_id),
        ("p2", old_id),
        ("p3", old_id),
        ("p4", new_id),
    ]
    files = server.download_archive()
    for name in ("participants", "tasks", "impressions", "events", "scores"):
        assert {row["version"] for row in files[f"{name}.csv"]} == {old_id, new_id}
    assert [(row["version"], row["finished"], row["changes"]) for row in files["versions.csv"]] == [
        (old_id, "3", ""),
        (new_id, "1", "consent, conditions.alpha, conditions.first"),
    ]
    assert "| clicks | beta | 2 |" in files["results.md"]
    assert "| clicks | first | 2 |" in files["results.md"]
    assert len(server.download_archive(version=old_id)["participants.csv"]) == 3


def test_participant_under_way_keeps_their_texts_and_gets_the_corrected_code(serve_study):
    old_server = serve_study()
    client, reader = old_server.enrol_participant(), old_server.open_link()

    server = serve_study(tasks=[TASK | {"prompt": "Another prompt."}], exits={"finished": {"code": "NEW1"}})

    assert "Look" in move_to_server(client, server).page.text
    assert "NEW1" in client.complete_task().page.text
    reader.url, reader.page.url = server.url, server.url + "study"
    assert "has been updated" in reader.agree().page.text


def test_participant_under_way_keeps_a_replaced_ranker_and_is_not_pooled(serve_study):
    client = serve_study(conditions=[ALPHA]).enrol_participant().start_task()
    expected_entities = client.get_suggested_entities()

    server = serve_study(conditions=[ALPHA | {"ranker": "random"}])

    assert move_to_server(client, server).load_task().get_suggested_entities() == expected_entities
    client.finish_task()
    server.enrol_participant().complete_task()
    files = server.download_archive()
    assert [row["substituted"] for row in files["tasks.csv"]] == ["0", "0"]
    assert "| clicks | alpha | 1 |" in files["results.md"]
    assert "because its condition alpha has other settings" in files["results.md"]


def test_participant_under_way_continues_on_an_updated_model_and_is_flagged(serve_study, starter, tmp_path):
    def serve_model_trained_on(film):
        sessions = [Session(topics=[Topic(core=build_iri("Tom Hanks"), clicked=[build_iri(film)])])]
        train_model(Lessons(starter, sessions, sessions), "counts").save(tmp_path / "model")
        tasks = [TASK | {"name": name} for name in ("before", "during", "after")]
        return serve_study(conditions=[{"name": "trained", "model": "model"}], tasks=tasks)

    client = serve_model_trained_on("Cast Away").enrol_participant().complete_task().start_task()
    logged_entities = client.get_suggested_entities()

    server = serve_model_trained_on("Forrest Gump")

    move_to_server(client, server).load_task().send_action("dismiss", entity=logged_entities[-1])
    assert client.get_suggested_entities()[0] == build_iri("Forrest Gump")
    assert client.finish_task().complete_task().heading == "Thank you"
    files = server.download_archive()
    assert [row["substituted"] for row in files["tasks.csv"]] == ["0", "1", "1"]
    assert files["versions.csv"][-1]["changes"] == "model of trained"
    operator = server.open_operator_client()
    operator.send(screen="replay", session_id=files["tasks.csv"][0]["session"])
    assert operator.get_suggested_entities() == logged_entities


@pytest.mark.parametrize(("new_file_name", "is_substituted"), [("other.nt", 0), ("graph.nt", 1)])
def test_participant_under_way_keeps_their_graph_unless_it_was_edited(
    serve_study, tmp_path, new_file_name, is_substituted
):
    settings = {"conditions": [ALPHA], "tasks": [TASK | {"start": "a:x"}]}
    (tmp_path / "graph.nt").write_text("<a:x> <a:p> <a:old> .")
    client = serve_study(graph="graph.nt", **settings).enrol_participant().start_task()
    (tmp_path / new_file_name).write_text("<a:x> <a:p> <a:new> .")

    server = serve_study(graph=new_file_name, **settings)

    assert move_to_server(client, server).load_task().get_suggested_entities() == [
        "a:new" if is_substituted else "a:old"
    ]
    assert server.read_report().participants[0].participant_row.substituted == is_substituted


def test_participant_is_told_if_their_model_was_deleted(serve_study, starter, tmp_path):
    sessions = [Session(topics=[Topic(core=build_iri("Tom Hanks"), clicked=[build_iri("Cast Away")])])]
    train_model(Lessons(starter, sessions, sessions), "counts").save(tmp_path / "model")
    client = serve_study(conditions=[{"name": "trained", "model": "model"}]).enrol_participant().start_task()
    shutil.rmtree(tmp_path / "model")

    client.url = serve_study().url

    assert client.finish_task().heading == "The study has changed"


def test_rehearsal_of_an_edited_file_does_not_change_the_default_export(serve_study):
    server = serve_study()
    server.enrol_participant().complete_task()
    expected_files = server.download_archive()

    rehearsal = serve_study(conditions=[ALPHA | {"k": 3}, BETA])
    assert (
        rehearsal.create_simulated_participant(0).complete_study(rehearsal.get_pool_parameters(Pool.SIMULATED))
        == "finished"
    )

    files = server.download_archive()
    assert all(files[name] == expected_files[name] for name in ("study.json", "participants.csv", "scores.csv"))
    assert expected_files["results.md"].partition("## Comparisons")[0] in files["results.md"]

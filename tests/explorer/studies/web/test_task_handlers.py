"""A participant gets their condition and nothing else."""

import pytest

from explorer.services.ranking import rank_condition
from kg_cache import TopicTrailError
from kg_cache.starter import build_iri
from recommender import Session, Topic
from recommender.ranking.request import Request
from tests.support.studies import INTERLEAVED_CONDITIONS, TASK, ParticipantClient


def search_entities(client, screen):
    return client.http.post(client.url + "search", json={"query": "Spielb", "screen": screen}).text


@pytest.mark.parametrize("negative_feedback", [True, False])
def test_dismissal_changes_other_scores_only_with_negative_feedback(serve_study, negative_feedback):
    server = serve_study(conditions=[{"name": "only", "negative_feedback": negative_feedback}])
    client, loaded_study = server.enrol_participant().start_task(), server.loaded_study
    entity = client.get_suggested_entities()[0]
    client.send_action("dismiss", entity=entity)
    assert entity not in client.get_suggested_entities()
    condition, models = (
        server.store.read_session(client.session.id).settings.trial,
        loaded_study.create_service().models,
    )
    models.pinned_rankers.update(loaded_study.rankers)

    def compute_scores(dismissed):
        session = Session(topics=[Topic(core=build_iri("Tom Hanks"), dismissed=dismissed)])
        request = Request.from_session(session, loaded_study.source)
        return dict(zip(request.candidates, rank_condition(condition, models, request)[0].scores.values, strict=True))

    before, after = compute_scores([]), compute_scores([entity])
    assert (max(abs(after[node] - before[node]) for node in after) > 1e-4) == negative_feedback


def test_views_outside_the_condition_are_neither_sent_nor_accepted(serve_study):
    server = serve_study(conditions=[{"name": "secret-name", "k": 3, "reasons": False, "views": ["chain"]}])
    client = server.enrol_participant().start_task()
    view = {"canvas": "session", "panel": "memory", "interests": True, "filters": True}

    response = client.send(screen="task", view=view | {"why": client.get_suggested_entities()[0]})

    assert [suggestion.reason for suggestion in response.topic.suggestions] == [""] * 3
    hidden_words = ("secret-name", "nfmn", "Why", "memory", "interests", "filters", "tab-session")
    assert [word for word in hidden_words if word in repr(response) + client.page.text] == []
    for action in ({"kind": "adjust", "k": 9}, {"kind": "jump", "entity": build_iri("Cast Away")}, {"kind": "filter"}):
        client.send_action(**action)
        assert "not part of this task" in client.get_notice_text()
    assert "Spielberg" not in search_entities(client, "task") + search_entities(client, "start")


@pytest.mark.parametrize("has_images", [False, True])
def test_search_and_images_follow_the_study_file(serve_study, tmp_path, has_images):
    triples = "<a:Spielberg> <a:p> <a:y> ; <http://xmlns.com/foaf/0.1/depiction> <https://p.example/1> ."
    (tmp_path / "graph.ttl").write_text(triples)
    conditions = [{"name": "only", "ranker": "degree", "views": ["topic", "search"]}]
    tasks = [TASK | {"start": "a:Spielberg"}]

    client = serve_study(conditions=conditions, graph="graph.ttl", tasks=tasks, images=has_images).enrol_participant()

    assert ("p.example" in repr(client.start_task().response)) == has_images
    assert ("img-src 'self'" in client.page.headers["Content-Security-Policy"]) != has_images
    assert "Spielberg" in search_entities(client, "task")


def test_participant_reaches_only_their_own_task(serve_study):
    server = serve_study()
    other_id, client = server.enrol_participant().start_task().session.id, server.enrol_participant().start_task()
    own_id = client.session.id
    paths = ["operator", "operator/export.zip", "operator/recruitment.csv", f"operator/replay/{other_id}", "cases"]
    paths += [f"export/{own_id}.jsonl", f"s/{other_id}", "?key=wrong"]
    rejected_requests = [
        {"session_id": other_id},
        {"session_id": own_id},
        {"screen": "replay", "session_id": other_id},
        {"screen": "start"},
        {"screen": "cases"},
        {"session_id": None, "action": {"kind": "jump", "entity": build_iri("Tom Hanks")}},
        *({"command": {"kind": kind, "session_id": own_id}} for kind in ("copy", "share", "delete")),
    ]
    retraining_callback = {
        "output": "retraining-status.children",
        "outputs": {"id": "retraining-status", "property": "children"},
        "inputs": [{"id": "retrain", "property": "n_clicks", "value": 1}],
        "state": [{"id": "graph-key", "property": "data", "value": "starter"}],
        "changedPropIds": [],
    }

    assert {client.open(path).page.status_code for path in paths} == {403}
    assert client.http.post(server.url + "files?name=a.nt", b"<a:x> <a:p> <a:y> .").status_code == 403
    assert all(list(client.send(**fields).regions) == ["notice"] for fields in rejected_requests)
    assert client.send(screen="task", session_id=other_id).session.id == own_id
    assert ParticipantClient(server.url).send_action().redirect_url == "/study"
    assert "Only the operator" in client.http.post(server.url + "_dash-update-component", json=retraining_callback).text


def test_interleaving_hides_the_teams_and_credits_each_click(serve_study):
    server = serve_study(design="interleaving", conditions=INTERLEAVED_CONDITIONS)
    client = server.enrol_participant().start_task()
    first_list, response = client.get_suggested_entities(), client.send_action()
    assert client.get_suggested_entities() == first_list
    assert [word for word in ("alpha", "beta", "degree'", "nfmn", "score") if word in repr(response)] == []

    for team in ("beta", "beta", "beta", "alpha"):
        items = server.store.read_session(client.session.id).state.impressions[client.topic.impression_seq][1].items
        assert sorted(item.team for item in items) == ["alpha"] * 4 + ["beta"] * 4
        client.send_action("click", entity=next(item.entity for item in items if item.team == team))
    client.send_action("click", entity=client.get_suggested_entities()[0])
    client.send_action("undo")
    client.finish_task()

    rows = [row for row in server.download_archive()["scores.csv"] if row["measure"] == "click_share"]
    assert {row["condition"]: row["value"] for row in rows} == {"alpha": "0.25", "beta": "0.75"}


FAILING_RANKER = """
from pathlib import Path
def Score(session, candidates):
    assert not Path(__file__).with_name("broken").exists(), "a secret"
    return range(len(candidates))
"""


def test_failing_custom_ranker_is_named_and_loses_no_action(serve_study, tmp_path):
    (tmp_path / "Mine.py").write_text(FAILING_RANKER)
    server = serve_study(conditions=[{"name": "only", "ranker": "Mine.py:Score"}])
    client = server.enrol_participant().start_task()
    entity = client.get_suggested_entities()[0]

    (tmp_path / "broken").touch()
    client.send_action("click", entity=entity)
    notice = client.response.notice
    (tmp_path / "broken").unlink()
    client.send_action()

    assert notice.text.startswith("The ranker Mine:Score raised AssertionError") and "secret" not in notice.text
    assert server.store.read_session(client.session.id).state.current_topic.clicked == (entity,)
    assert len(client.get_suggested_entities()) == 8


def test_edit_of_a_custom_ranker_starts_a_version_and_only_the_study_file_names_code(serve_study, tmp_path):
    def serve_ranker(name, source):
        (tmp_path / name).write_text(source)
        return serve_study(conditions=[{"name": "only", "ranker": f"{name}:Score"}]).loaded_study

    first, edited = serve_ranker("one.py", FAILING_RANKER), serve_ranker("one.py", FAILING_RANKER + "# edited")

    assert first.version.id != edited.version.id
    assert edited.load_resources(first.version).is_substitute
    with pytest.raises(TopicTrailError, match="no longer names the ranker"):
        serve_ranker("two.py", FAILING_RANKER).load_resources(first.version)

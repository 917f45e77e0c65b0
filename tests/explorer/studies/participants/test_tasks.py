import pytest

from tests.support.studies import TASK

pytestmark = pytest.mark.usefixtures("database")
NEXT_TASK = TASK | {"name": "next"}


def read_task_rows(server):
    return server.read_report().participants[0].task_rows


def test_time_limit_runs_across_reloads_and_rejects_a_late_click(serve_study, advance_clock):
    server = serve_study(tasks=[TASK | {"seconds": 600}, NEXT_TASK])
    client = server.enrol_participant().start_task()
    advance_clock(seconds=400)
    assert client.load_task(closed_seconds=1).response.extension["elapsed_seconds"] >= 400

    advance_clock(seconds=201)
    client.send_action("click", entity=client.get_suggested_entities()[0], task={"elapsed_seconds": 601})

    assert "time for that task is up" in client.follow_redirect().page.text
    [row] = read_task_rows(server)
    assert (row.ending, row.seconds, row.away_seconds, row.clicks) == ("time", 600, 0, 0)


def test_clicks_queued_before_the_deadline_count_when_delivered_after_it(serve_study, advance_clock):
    server = serve_study(tasks=[TASK | {"seconds": 600}])
    client = server.enrol_participant().start_task()
    displayed_topic = client.topic
    advance_clock(seconds=700)

    for suggestion in displayed_topic.suggestions[:2]:
        client.topic = displayed_topic
        assert not client.send_action("click", entity=suggestion.entity, task={"elapsed_seconds": 300}).redirect_url
    # This list was ranked after the deadline, whatever time the request states.
    assert client.send_action(
        "click", entity=client.get_suggested_entities()[0], task={"elapsed_seconds": 1}
    ).redirect_url

    [row] = read_task_rows(server)
    assert (row.ending, row.seconds, row.clicks) == ("time", 600, 2)


def test_task_finished_offline_ends_when_the_button_was_pressed(serve_study, advance_clock):
    server = serve_study()
    client = server.enrol_participant().start_task()
    advance_clock(seconds=700)

    client.send_action(task={"done": True, "elapsed_seconds": 300})

    assert read_task_rows(server)[0].seconds == 300


@pytest.mark.parametrize(("report", "expected_away_seconds"), [({"closed_seconds": 900}, 900), ({}, 1000)])
def test_time_with_the_page_closed_is_reported_separately(serve_study, advance_clock, report, expected_away_seconds):
    server = serve_study()
    client = server.enrol_participant().start_task()
    advance_clock(seconds=1000)
    client.load_task(**report).load_task()
    advance_clock(seconds=200)
    client.finish_task()

    files = server.download_archive()

    [row] = files["tasks.csv"]
    assert float(row["away_seconds"]) == pytest.approx(expected_away_seconds, abs=20)
    assert float(row["seconds"]) == pytest.approx(1200 - expected_away_seconds, abs=20)
    assert float(files["impressions.csv"][0]["dwell_seconds"]) <= float(row["seconds"])
    assert "The page was closed during 1 task" in files["results.md"]


def test_step_limit_ends_the_task_and_a_stale_tab_cannot_act_in_the_next(serve_study):
    server = serve_study(tasks=[TASK | {"steps": 2}, NEXT_TASK])
    client = server.enrol_participant().start_task()
    first_session_id, entity = client.session.id, client.get_suggested_entities()[0]
    client.send_action("click", entity=entity)
    client.send_action("undo")
    client.send_action("more")
    client.follow_redirect().start_task()

    action = {"kind": "click", "entity": entity}
    client.send(screen="task", session_id=first_session_id, action=action, task={"done": True})

    assert [(row.ending, row.clicks) for row in read_task_rows(server)] == [("steps", 0), ("", 0)]


def test_double_click_costs_one_step(serve_study):
    client = serve_study(tasks=[TASK | {"steps": 5}]).enrol_participant().start_task()
    entity = client.get_suggested_entities()[0]

    client.send_action("click", entity=entity)
    response = client.send_action("core", entity=entity)

    assert (response.session.core, response.extension["steps_left"]) == (entity, 4)

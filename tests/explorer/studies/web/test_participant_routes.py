import sqlite3
import time
from contextlib import closing

from sqlalchemy import select

from explorer.services.auth import compute_digest
from explorer.storage import schema
from tests.support.studies import TASK

ADULT = {"name": "adult", "kind": "choice", "text": "Adult?", "options": ["Yes", "No"], "expect": "Yes"}
COMMENT = {"name": "comment", "kind": "text", "text": "Anything else?"}


def withdraw(client):
    return client.open("study/withdraw").submit()


def read_database_files(server):
    return b"".join(path.read_bytes() for path in server.data_directory.glob("events.*"))


def test_failed_screening_or_attention_checks_screen_out(serve_study, database):
    checks = [{"name": name, "text": "Choose 2.", "expect": "2"} for name in ("check1", "check2")]
    questionnaires = [{"when": "screening", "questions": [ADULT]}, {"when": "before", "questions": checks}]
    server = serve_study(questionnaires=questionnaires, exits={"screened_out": {"code": "OUT1"}})

    assert "OUT1" in server.enrol_participant().answer(adult="No").page.text
    assert "OUT1" in server.enrol_participant().answer(adult="Yes").answer(check1=1, check2=5).page.text
    assert server.enrol_participant().answer(adult="Yes").answer(check1=2, check2=5).heading == "Task 1 of 1"

    assert [data.participant_row.failed_checks for data in server.read_report().participants] == [0, 2, 1]


def test_invalid_answer_is_asked_again_and_repeated_form_counts_once(serve_study, database):
    client = serve_study(questionnaires=[{"when": "before", "questions": [ADULT, COMMENT]}]).enrol_participant()

    assert client.answer(adult="Maybe", comment="<b>kept").page.status_code == 422
    assert "&lt;b&gt;kept" in client.page.text

    form_page = client.page
    for _ in range(2):
        client.page = form_page
        assert client.answer(adult="Yes", comment="fine").heading == "Task 1 of 1"


def test_question_texts_are_rendered_as_markdown_without_html(serve_study):
    question = ADULT | {"text": "Are you **18** <i>or older</i>?", "options": ["Yes", "*No*"]}

    client = serve_study(questionnaires=[{"when": "before", "questions": [question]}]).enrol_participant()

    assert "Are you <strong>18</strong> &lt;i&gt;or older" in client.page.text
    assert "<em>No</em>" in client.page.text
    assert client.answer(adult="*No*").heading == "Task 1 of 1"


def test_withdrawal_leaves_only_a_salted_tombstone(serve_study, database, advance_clock):
    server = serve_study(questionnaires=[{"when": "before", "questions": [COMMENT]}])
    link = {"PROLIFIC_PID": "private-id", "SESSION_ID": "private-secret"}
    client = server.enrol_participant(**link).answer(comment="private words").start_task()
    advance_clock(minutes=1)
    other_browser = server.open_link(**link).load_task()

    assert withdraw(client).heading == "You have withdrawn"

    with server.store.database.begin_transaction() as connection:
        rows = {name: connection.execute(select(table)).all() for name, table in schema.metadata.tables.items()}
    assert {name: len(rows[name]) for name in rows if rows[name]} == {"versions": 1, "participants": 1}
    unsalted_claim = compute_digest("small", "real", "private-id")
    assert unsalted_claim not in str(rows)
    assert not any(text.encode() in read_database_files(server) for text in ("private", unsalted_claim))
    assert client.reload().heading == client.open("study/withdraw").heading == "You have withdrawn"
    assert other_browser.finish_task().heading == server.open_link(**link).heading == "You have withdrawn"
    assert server.list_statuses() == ["withdrawn"]


def test_withdrawal_during_a_read_transaction_is_purged_when_it_ends(serve_study):
    server = serve_study()
    client = server.enrol_participant(PROLIFIC_PID="private-id")
    with closing(sqlite3.connect(server.data_directory / "events.sqlite")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM recruits").fetchall()
        assert withdraw(client).heading == "You have withdrawn"

    timeout_at = time.monotonic() + 60
    while b"private-id" in read_database_files(server):
        assert time.monotonic() < timeout_at, "the recruitment id is still in the database files"
        time.sleep(0.1)


def test_stale_tabs_do_not_act_for_the_next_participant(serve_study, database):
    server = serve_study(questionnaires=[{"when": "before", "questions": [COMMENT]}])
    client = server.enrol_participant(PROLIFIC_PID="first")
    question_tab, withdrawal_tab = client.page, client.follow_link("Withdraw").page
    client.open(PROLIFIC_PID="second").agree()

    for tab in (question_tab, withdrawal_tab):
        client.page = tab
        assert client.answer(comment="by the first").heading == "This page is not yours"
    assert client.open(withdrawal_tab.url).heading == "This page is not yours"

    rows = [data.participant_row for data in server.read_report().participants]
    assert [(row.status, row.steps_done) for row in rows] == [("under_way", 0)] * 2


def test_answer_page_lists_what_was_explored(serve_study):
    client = serve_study(tasks=[TASK | {"answer": COMMENT}]).enrol_participant().start_task()
    suggestion = client.topic.suggestions[0]
    client.send_action("click", entity=suggestion.entity)

    assert f"You explored: Tom Hanks · {suggestion.label}" in client.finish_task().page.text

import pytest
from sqlalchemy import select

from explorer.storage import schema
from explorer.studies.config.pool import Pool
from tests.support.studies import ParticipantClient

pytestmark = pytest.mark.usefixtures("database")
FULL_LINK = {"PROLIFIC_PID": "p1", "SESSION_ID": "s1"}
USED_BROWSER_HEADING = "Someone has taken part in this browser"


def read_personal_rows(server):
    tables = [table for table in schema.metadata.sorted_tables if table is not schema.versions]
    with server.store.database.begin_transaction() as connection:
        return [tuple(row) for table in tables for row in connection.execute(select(table))]


def test_nothing_is_stored_without_valid_consent(serve_study):
    server = serve_study(exits={"declined": {"link": "https://recruiter.example/no"}}, smallest_window={"width": 1000})
    client = ParticipantClient(server.url).open("", PROLIFIC_PID="p1")
    assert client.heading == "Would you like to take part?"

    assert "window larger" in client.submit(choice="agree", width=999, height=900).page.text
    assert 'href="https://recruiter.example/no"' in client.submit(choice="decline").page.text

    assert (read_personal_rows(server), len(client.http.cookies)) == ([], 0)


def test_finisher_gets_the_code_and_no_ip_address_is_stored(serve_study):
    server = serve_study()
    client = server.enrol_participant(PROLIFIC_PID="p1")
    assert "DONE1" not in client.page.text

    assert "DONE1" in client.complete_task().page.text

    assert "DONE1" in client.reload().page.text
    assert "DONE1" in client.open(PROLIFIC_PID="p1").page.text
    assert server.list_statuses() == ["finished"]
    assert "127.0.0.1" not in str(read_personal_rows(server))


def test_second_browser_needs_the_secret(serve_study):
    server = serve_study()
    server.enrol_participant(**FULL_LINK)

    assert server.open_link(PROLIFIC_PID="P1", SESSION_ID="wrong").heading == "You have a place already"
    assert server.open_link(PROLIFIC_PID="p1").agree().heading == "You have a place already"
    assert server.list_statuses() == ["under_way"]


def test_every_browser_with_the_link_continues_the_same_run(serve_study):
    server = serve_study()
    first = server.enrol_participant(**FULL_LINK).start_task()
    second, third = (server.open_link(**FULL_LINK).load_task() for _ in range(2))

    first.send_action("click", entity=first.get_suggested_entities()[0])

    assert first.response.redirect_url is None
    assert second.load_task().get_suggested_entities() == first.get_suggested_entities()
    assert third.finish_task().heading == first.finish_task().heading == "Thank you"
    assert server.list_statuses() == ["finished"]


def test_repeated_consent_form_enrols_once(serve_study):
    server = serve_study()
    first, second = server.open_link(), ParticipantClient(server.url)
    second.page = first.page

    assert first.agree().heading == second.agree().heading == "Task 1 of 1"
    assert server.list_statuses() == ["under_way"]


def test_shared_computer_enrols_the_next_recruitment_id(serve_study):
    server = serve_study(recruitment={"id": "seat", "required": True})
    assert server.open_link(seat="{{%SEAT%}}").heading == "This link is not complete"
    client = server.enrol_participant(seat="1").complete_task()

    assert client.open(seat="2").agree().heading == "Task 1 of 1"
    assert server.list_statuses() == ["finished", "under_way"]


def test_plain_link_on_a_shared_computer_hides_the_previous_code_and_offers_a_start(serve_study):
    server = serve_study()
    client = server.enrol_participant().complete_task()
    previous_url = client.page.url

    assert client.open().heading == USED_BROWSER_HEADING
    assert not any(text in client.page.text for text in ("DONE1", "withdraw", previous_url.rpartition("/")[2]))
    assert client.follow_link("I am someone else").agree().heading == "Task 1 of 1"

    assert "DONE1" not in client.open(previous_url).page.text
    assert server.list_statuses() == ["finished", "under_way"]


def test_plain_link_asks_before_resuming_an_abandoned_run(serve_study, advance_clock):
    client = serve_study().enrol_participant()
    assert client.open().heading == "Task 1 of 1"

    advance_clock(minutes=31)

    assert client.open().heading == USED_BROWSER_HEADING
    assert client.follow_link("Continue where").heading == "Task 1 of 1"


def test_pilots_fill_no_quota_and_do_not_capture_the_plain_link(serve_study):
    server = serve_study(quota=2)
    client = ParticipantClient(server.url)
    for _ in range(3):
        client.open(**server.get_pool_parameters(Pool.PILOT)).agree().complete_task()
    client.open(**server.get_pool_parameters(Pool.PILOT)).agree()

    assert (server.list_statuses(), len(server.read_report(Pool.PILOT).participants)) == ([], 4)
    assert client.open().heading == "Would you like to take part?"
    assert server.open_link(pilot="wrong").heading == "This link is not complete"


def test_expired_slot_is_reassigned_and_full_quota_rejects_enrolment(serve_study, advance_clock):
    server = serve_study(quota=2, expire_minutes=10)
    finisher, slow_client = server.enrol_participant().complete_task(), server.enrol_participant()
    assert server.open_link().heading == "The study is full"
    advance_clock(minutes=11)
    assert slow_client.reload().heading == "Task 1 of 1"  # the slot was still free

    advance_clock(minutes=11)
    server.enrol_participant().complete_task()

    assert slow_client.reload().heading == "Your place has expired"
    assert (finisher.reload().heading, server.open_link().heading) == ("Thank you", "The study is full")
    assert [counts["finished"] for counts in server.read_report().count_statuses().values()] == [1, 1]

import pytest

from explorer.storage import event_store
from kg_cache import open_graph
from tests.support.sessions import Tab, create_service

pytestmark = pytest.mark.usefixtures("database")


def test_cache_follows_a_database_that_was_restored_from_a_backup(service, starter, tmp_path):
    tab = Tab(service)
    tab.send_action("click", entity=tab.suggested[0])
    assert tab.event_kinds == ["jump", "shown", "click", "shown"]

    with service.store.database.begin_transaction() as connection:
        connection.exec_driver_sql("DELETE FROM events WHERE seq > 2")
    Tab(create_service([starter], tmp_path), session_id=tab.session_id).send_action("more")

    assert tab.event_kinds == ["jump", "shown", "more", "shown"]
    assert tab.topics[0].clicked == ()


def test_changing_a_returned_session_does_not_change_the_cache(service):
    tab = Tab(service)
    tab.send_action("core", entity=tab.suggested[0])

    tab.stored.state.visit_topic(0)

    assert tab.stored.state.current_index == 1


def test_sessions_of_one_graph_are_read_without_parsing_the_others(starter, tmp_path, monkeypatch):
    (tmp_path / "small.nt").write_text("<urn:a> <urn:p> <urn:b> .")
    source = open_graph(tmp_path / "small.nt")
    service = create_service([starter, source], tmp_path)
    Tab(service)
    expected_id = Tab(service, "urn:a", graph_key=source.key).session_id
    parsed_ids, select_events = [], event_store._select_events
    monkeypatch.setattr(event_store, "_select_events", lambda *args: parsed_ids.append(args[1]) or select_events(*args))

    sessions = list(service.store.iter_graph_sessions(source.key))

    assert [stored.id for stored in sessions] == parsed_ids == [expected_id]


def test_deleted_session_leaves_no_rows_and_no_share_link(service):
    tab = Tab(service)
    tab.send_command("share")
    share_token = tab.stored.share_token

    tab.send_command("delete")

    assert service.store.read_session(share_token) is None
    with service.store.database.begin_transaction() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM events").scalar() == 0

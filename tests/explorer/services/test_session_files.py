import json
import shutil

import pytest

from explorer.domain.errors import InvalidActionError, LimitExceededError
from explorer.services.overview import list_session_page
from explorer.services.session_files import import_sessions, parse_session_upload, serialize_stored_session
from kg_cache import open_graph
from kg_cache.starter import build_iri
from recommender import Session
from tests.support.sessions import OWNER, TOM_HANKS, Tab, create_service

CAST_AWAY = build_iri("Cast Away")


def import_content(service, content, selected_key=None):
    session_ids = import_sessions(service, OWNER, parse_session_upload("a.jsonl", content), selected_key)
    return [service.store.read_session(session_id) for session_id in session_ids]


def export_json(tab):
    return json.loads(serialize_stored_session(tab.stored, tab.result.source))


@pytest.mark.usefixtures("database")
def test_import_restores_the_name_links_and_dragged_nodes(service, starter):
    tab = Tab(service)
    tab.send_action("core", entity=CAST_AWAY)
    tab.send_action("drag", node="n", x=1, y=2)
    tab.send_command("rename", name="Islands")

    (imported,) = import_content(service, serialize_stored_session(tab.stored, starter))

    assert (imported.name, imported.is_copy) == ("Islands", True)
    assert imported.state == tab.stored.state


def test_edited_topics_take_precedence_over_the_event_log(service):
    session = export_json(Tab(service))
    session["topics"][0]["clicked"] = [CAST_AWAY]

    (imported,) = import_content(service, json.dumps(session).encode())

    assert imported.state.topics[0].clicked == (CAST_AWAY,)


@pytest.mark.parametrize(
    "event",
    [
        {"topic_index": 5, "body": {"kind": "more"}},
        {"topic_index": 0, "body": {"kind": "redo"}},
        {"topic_index": 0, "body": {"kind": "unknown"}},
    ],
)
def test_invalid_event_log_is_replaced_by_the_topics(service, event):
    session = export_json(Tab(service))
    session["event_log"]["events"].append(event)

    (imported,) = import_content(service, json.dumps(session).encode())

    assert [event.body.kind for event in imported.events] == ["jump"]


@pytest.mark.parametrize("graph_key", [None, "file-0123456789abcdef"])
def test_import_finds_the_graph_that_has_its_cores(starter, tmp_path, graph_key):
    (tmp_path / "own.nt").write_text("<urn:a> <urn:p> <urn:b> .")
    source = open_graph(tmp_path / "own.nt")
    content = Session(topics=[{"core": "urn:a"}], settings={"graph": graph_key}).model_dump_json().encode()

    (imported,) = import_content(create_service([starter, source], tmp_path), content, selected_key="starter")

    assert imported.settings.graph == source.key


def test_exported_file_names_the_graph_by_the_key_that_a_colleague_gets(tmp_path):
    path = tmp_path / "own.nt"
    path.write_text("<urn:a> <urn:p> <urn:b> .\n")
    open_graph(path)
    path.write_text("<urn:a> <urn:p> <urn:b> .\n<urn:a> <urn:p> <urn:c> .\n")

    session = export_json(Tab(create_service([open_graph(path)], tmp_path), "urn:a"))

    colleague_source = open_graph(shutil.copy(path, tmp_path / "copy.nt"), tmp_path / "colleague")
    assert session["settings"]["graph"] == colleague_source.key


def test_file_with_one_invalid_session_stores_nothing(service):
    lines = (Session(topics=[{"core": core}]).model_dump_json() for core in (TOM_HANKS, "urn:nothing"))

    with pytest.raises(InvalidActionError, match="has no entity 'urn:nothing'"):
        import_content(service, "\n".join(lines).encode())

    assert list_session_page(service, OWNER).sessions == []


def test_download_omits_the_event_log_if_it_could_not_be_uploaded_again(service, starter, monkeypatch):
    tab = Tab(service)
    tab.send_action("click", entity=CAST_AWAY)
    full_size = len(serialize_stored_session(tab.stored, starter, as_request=True))
    monkeypatch.setattr("explorer.services.session_files.MAX_SESSION_FILE_BYTES", full_size - 1)

    (imported,) = import_content(service, serialize_stored_session(tab.stored, starter, as_request=True))

    assert imported.state.topics[0].clicked == (CAST_AWAY,)


def test_short_event_log_does_not_hide_the_size_of_the_topics(service):
    session = export_json(Tab(service))
    session["topics"][0]["dismissed"] = [f"urn:{index}" for index in range(4000)]

    with pytest.raises(LimitExceededError, match="20,000 per upload"):
        import_content(service, (json.dumps(session) + "\n").encode() * 6)


def test_identical_sessions_of_one_file_are_all_stored_but_a_repeated_upload_is_not(service):
    content = (json.dumps({"topics": [{"core": TOM_HANKS}]}) + "\n").encode() * 2

    import_content(service, content)
    import_content(service, content)

    assert len(list_session_page(service, OWNER).sessions) == 2

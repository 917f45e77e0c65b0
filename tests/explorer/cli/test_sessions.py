import json

import pytest

from explorer.services.requests import SessionCommand
from kg_cache import open_graph
from kg_cache.storage.filesystem import get_data_directory
from tests.support.sessions import OWNER, Tab, create_service

pytestmark = pytest.mark.usefixtures("database")
GRAPH = '@prefix : <urn:> . :a :knows :b, :c; :address [ :street "High Street" ] .\n'


@pytest.fixture
def tab(tmp_path):
    (tmp_path / "old.ttl").write_text(GRAPH)
    return Tab(create_service([open_graph(tmp_path / "old.ttl")], get_data_directory()), "urn:a")


def export_sessions(run, graph_name):
    return [json.loads(line) for line in run(f"export --graph {graph_name}").splitlines()]


def test_export_includes_copies_and_names(run, tab):
    tab.send_command("rename", name="Original")
    copy_id = tab.send_command("copy")
    tab.service.apply_command(OWNER, SessionCommand(kind="rename", session_id=copy_id, name="Copy"))

    assert [session["name"] for session in export_sessions(run, "old.ttl")] == ["Original", "Copy"]


def test_sessions_follow_a_file_that_is_renamed_and_edited(run, tab, tmp_path):
    tab.send_action("core", entity=next(entity for entity in tab.suggested if entity.startswith("_:")))
    (tmp_path / "old.ttl").unlink()
    (tmp_path / "new.ttl").write_text('<urn:b> <urn:address> [ <urn:street> "Low Road" ] .\n' + GRAPH)

    assert [session["id"] for session in export_sessions(run, "new.ttl")] == [tab.session_id]
    resumed = Tab(create_service([open_graph("new.ttl")], get_data_directory()), session_id=tab.session_id).result
    assert "High Street" in repr(resumed.get_entity(resumed.topic.core))


def test_export_without_sessions_names_the_other_graphs_and_attach_moves_them(run, tab, tmp_path):
    (tmp_path / "other.nt").write_text("<urn:a> <urn:likes> <urn:z> .")

    with pytest.raises(RuntimeError, match=r"no sessions on other\.nt.* 1 on old\.ttl .*topictrail attach"):
        run("export --graph other.nt")
    with pytest.raises(RuntimeError, match="must name exactly one other graph"):
        run("attach --from unknown.ttl --graph other.nt")
    assert run("attach --from old.ttl --graph other.nt") == "Sessions attached to other.nt: 1\n"

    assert [session["id"] for session in export_sessions(run, "other.nt")] == [tab.session_id]


def test_sessions_under_a_former_key_are_adopted(run, tab):
    source = tab.result.source
    tab.service.store.move_sessions([source.key], source.former_keys[0], "")

    assert [session["id"] for session in export_sessions(run, "old.ttl")] == [tab.session_id]

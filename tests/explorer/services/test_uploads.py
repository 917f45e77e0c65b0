import shutil

import pytest

from explorer.domain.errors import InvalidActionError, PermissionDeniedError
from explorer.server.serve_options import ServeOptions
from explorer.services.auth import Principal
from explorer.services.uploads import add_uploaded_graph, delete_uploaded_graph
from recommender import Model, load_ranker
from tests.support.sessions import OWNER, Tab

CONTENT = b"<urn:a> <urn:p> <urn:confidential> ."


def open_service(data_directory):
    data_directory.mkdir(exist_ok=True)
    return ServeOptions(data_directory, ["starter"]).open_service(is_public=False)[0]


@pytest.mark.usefixtures("database")
def test_session_on_an_upload_resumes_after_the_data_directory_is_moved(tmp_path):
    service = open_service(tmp_path / "old")
    tab = Tab(service, "urn:a", graph_key=add_uploaded_graph(service, OWNER, "own.nt", CONTENT).key)
    service.store.database.close_connections()

    moved_service = open_service(shutil.move(tmp_path / "old", tmp_path / "new"))

    assert Tab(moved_service, session_id=tab.session_id).suggested == ["urn:confidential"]


def test_deletion_removes_the_file_its_index_and_its_model(service, tmp_path):
    source = add_uploaded_graph(service, OWNER, "own.nt", CONTENT)
    Model(load_ranker(), "own.nt", ("urn:confidential",)).save(service.models.get_learned_model_directory(source))

    delete_uploaded_graph(service, OWNER, source.key)

    assert list(service.graphs.sources) == ["starter"]
    assert [path for path in tmp_path.rglob("*") if path.is_file() and b"confidential" in path.read_bytes()] == []


def test_only_a_local_user_deletes_and_only_an_upload(service):
    source = add_uploaded_graph(service, OWNER, "own.nt", CONTENT)

    with pytest.raises(PermissionDeniedError):
        delete_uploaded_graph(service, Principal("visitor", is_local=False), source.key)
    with pytest.raises(InvalidActionError, match="World cinema was not uploaded"):
        delete_uploaded_graph(service, OWNER, "starter")

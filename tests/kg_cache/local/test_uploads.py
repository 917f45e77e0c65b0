import pytest

from kg_cache import GraphError, delete_upload, open_uploads, store_upload
from kg_cache.local import source as local_source
from kg_cache.local import uploads

TABLE = b"Ran,director,Akira Kurosawa\n"


@pytest.fixture(autouse=True)
def index_in_process(monkeypatch):
    monkeypatch.setattr(local_source, "call_with_limits", lambda function, *_: function())


def list_files(directory):
    return [path for path in directory.rglob("*") if path.is_file()]


@pytest.mark.parametrize("name", ["films.csv", "../../films.csv", "C:\\Users\\me\\films.csv", "..\0films.csv"])
def test_upload_is_stored_inside_the_data_directory_and_reopened(tmp_path, name):
    source = store_upload(name, TABLE, tmp_path / "data")

    assert [path.parts[-4:-2] for path in tmp_path.rglob("*.csv")] == [("data", "imports")]
    assert [(upload.key, upload.title, upload.is_upload) for upload in open_uploads(tmp_path / "data")] == [
        (source.key, "films.csv", True)
    ]


def test_uploads_of_one_name_are_distinguished_by_content():
    keys = [store_upload("a.csv", content).key for content in (b"a,b,c", b"a,b,d", b"a,b,c")]

    assert keys[0] == keys[2] != keys[1]
    assert len(open_uploads()) == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.exe", TABLE, "must end in"),
        ("a.nt", b"oops", "^a.nt .*line 1"),
        ("a.nt", b"", "^a.nt holds no facts"),
        ("a.nt", b" " * 101, "limit"),
    ],
)
def test_refused_upload_leaves_no_file(tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", 100)

    with pytest.raises(GraphError, match=cause):
        store_upload(name, content, tmp_path)

    assert list_files(tmp_path) == []


def test_deleted_upload_leaves_no_file(tmp_path):
    source = store_upload("secret.ttl", b'<urn:a> <urn:p> [ <urn:q> "secret" ] .', tmp_path)

    delete_upload(source.key, tmp_path)

    assert list_files(tmp_path) == []


def test_upload_removed_by_hand_loses_its_index(tmp_path):
    store_upload("films.csv", TABLE, tmp_path).paths[0].unlink()

    assert (open_uploads(tmp_path), list_files(tmp_path)) == ([], [])


def test_deleting_an_unknown_key_is_refused(tmp_path):
    with pytest.raises(GraphError, match="no uploaded graph has the key 'starter'"):
        delete_upload("starter", tmp_path)

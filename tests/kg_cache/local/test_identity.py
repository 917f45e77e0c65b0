import shutil
from hashlib import blake2b

import pytest

from kg_cache import open_graph, open_uploads, store_upload
from kg_cache.graph.array_files import write_arrays
from kg_cache.graph.arrays import StringArray
from kg_cache.local import source as local_source
from kg_cache.local.identity import find_graph_title
from tests.support.graph_queries import EX, TURTLE_PREFIXES, get_entity, write_file

GRAPH = TURTLE_PREFIXES + ":a :p :b, :c, :d, :e .\n"
EDITED_GRAPH = GRAPH + ":e :p :f .\n"
OTHER_GRAPH = TURTLE_PREFIXES + ":v :p :w, :x, :y, :z .\n"


@pytest.fixture(autouse=True)
def index_in_process(monkeypatch):
    monkeypatch.setattr(local_source, "call_with_limits", lambda function, *_: function())


@pytest.fixture
def path(tmp_path):
    return write_file(tmp_path / "graph.ttl", GRAPH)


def get_path_key(path):
    """Return the key that release 0.1.0 gave the file at `path`."""
    return "file-" + blake2b(bytes(path.resolve()), digest_size=8).hexdigest()


def write_released_index(data_directory, key, byte_count):
    ids = StringArray.from_strings(EX + name for name in "abcdep")
    arrays, metadata = {"ids.starts": ids.offsets, "ids.utf8": ids.utf8}, {"stamp": str([(byte_count, 1, 1)])}
    write_arrays(data_directory / "indexes" / f"{key}.safetensors", arrays, metadata)


def test_key_survives_an_edit_a_move_and_both_at_once(path, tmp_path):
    key = open_graph(path).key

    assert open_graph(write_file(path, EDITED_GRAPH)).key == key
    moved_path = path.rename(tmp_path / "moved.ttl")
    assert open_graph(moved_path).key == key
    moved_path.unlink()
    assert open_graph(write_file(tmp_path / "last.ttl", EDITED_GRAPH + ":f :p :g .")).key == key
    assert find_graph_title(key, tmp_path / "data") == "last.ttl"
    assert len(list((tmp_path / "data" / "indexes").iterdir())) == 1


def test_copy_has_the_same_key_in_any_data_directory(path, tmp_path):
    copy_path = shutil.copy(path, tmp_path / "copy.ttl")

    assert open_graph(path).key == open_graph(copy_path).key == open_graph(copy_path, tmp_path / "elsewhere").key


def test_content_key_of_an_edited_file_is_its_key_elsewhere(path, tmp_path):
    open_graph(path)
    source = open_graph(write_file(path, EDITED_GRAPH))

    assert open_graph(path, tmp_path / "elsewhere").key == source.content_key != source.key
    assert source.content_key in source.former_keys


def test_unrelated_graph_does_not_take_the_key_of_a_deleted_one(path, tmp_path):
    key = open_graph(path).key
    path.unlink()

    assert open_graph(write_file(tmp_path / "other.ttl", OTHER_GRAPH)).key != key


def test_copy_that_becomes_another_graph_leaves_the_key_to_the_original(path, tmp_path):
    key, copy_path = open_graph(path).key, shutil.copy(path, tmp_path / "copy.ttl")
    open_graph(copy_path)

    other = open_graph(write_file(copy_path, OTHER_GRAPH))

    assert key not in (other.key, *other.former_keys)
    assert open_graph(path).key == key


def test_upload_keeps_its_key_when_the_data_directory_moves(tmp_path):
    key = store_upload("graph.ttl", GRAPH.encode(), tmp_path / "before").key

    assert [source.key for source in open_uploads((tmp_path / "before").rename(tmp_path / "after"))] == [key]


def test_released_path_key_is_a_former_key_even_after_a_move(path, tmp_path):
    path_key = get_path_key(path)

    assert path_key in open_graph(path).former_keys
    assert path_key in open_graph(path.rename(tmp_path / "moved.ttl")).former_keys


@pytest.mark.parametrize("former_name", ["graph.ttl", "before-the-move.ttl"])
def test_released_index_gives_its_key(path, tmp_path, former_name):
    released_key = get_path_key(tmp_path / former_name)
    write_released_index(tmp_path / "data", released_key, path.stat().st_size)

    assert open_graph(path).key == open_graph(path).key == released_key


def test_released_index_of_another_file_is_not_claimed(path, tmp_path):
    write_released_index(tmp_path / "data", "file-0123456789abcdef", path.stat().st_size + 1)

    source = open_graph(path)

    assert "file-0123456789abcdef" not in (source.key, *source.former_keys)


def test_positional_blank_node_id_stays_on_its_node_after_an_edit(path):
    graph = TURTLE_PREFIXES + ':ada :address [ :street "Main Street" ] .\n'
    assert get_entity(open_graph(write_file(path, graph)), "_:b1").label == "Main Street"

    source = open_graph(write_file(path, graph.replace(":ada", ':bob :address [ :street "Side Street" ] . :ada')))

    assert get_entity(source, "_:b1").label == "Main Street"
    assert source.graph.ids.find_index("_:b2") is None

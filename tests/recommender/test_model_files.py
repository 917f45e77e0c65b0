import json
import shutil

import pytest

from kg_cache import open_graph
from kg_cache.graph.array_files import read_arrays, write_arrays
from recommender import load_model, read_sessions, recommend
from recommender.data.model_paths import MODEL_FILE
from recommender.model_files import read_model_metadata, remove_session_data
from recommender.registry import ModelError


@pytest.fixture
def fixtures(pytestconfig):
    return pytestconfig.rootpath / "tests/released/fixtures"


@pytest.mark.parametrize(("ranker_name", "prefix"), [("nfmn", "tally."), ("counts", "")])
def test_session_lists_are_removed_from_released_file(fixtures, tmp_path, ranker_name, prefix):
    directory = shutil.copytree(fixtures / "models" / ranker_name, tmp_path / "model")
    source, (request, *_) = open_graph(fixtures / "papers.ttl"), read_sessions(fixtures / "requests.jsonl")
    expected = recommend(source, load_model(directory).ranker, request)

    assert [remove_session_data(directory), remove_session_data(directory)] == [True, False]

    arrays, _ = read_arrays(directory / MODEL_FILE)
    entities = json.loads(arrays[prefix + "entities"].tobytes())
    assert not [name for name in arrays if "session" in name]
    assert entities == sorted(entities)
    assert recommend(source, load_model(directory).ranker, request) == expected


def test_metadata_identifies_training_graph(fixtures, starter):
    metadata = read_model_metadata(fixtures / "models/nfmn")
    assert metadata.is_compatible_with(open_graph(fixtures / "papers.ttl"))
    assert not metadata.is_compatible_with(starter)


def test_newer_format_is_rejected(tmp_path):
    write_arrays(tmp_path / MODEL_FILE, {}, {"format": "3"})
    with pytest.raises(ModelError, match="has format 3, and this release reads up to 2"):
        load_model(tmp_path)

import os
import shutil
from pathlib import Path

from explorer.server.serve_options import ServeOptions
from explorer.services.model_registry import ModelRegistry
from kg_cache import open_graph
from kg_cache.starter import build_iri
from recommender import Model, load_ranker
from recommender.data.model_paths import MODEL_FILE
from recommender.model_files import remove_session_data

RELEASED_MODEL_DIRECTORY = Path(__file__).parents[2] / "released" / "fixtures" / "models" / "nfmn"


def test_damaged_learned_model_is_logged_and_the_shipped_one_is_used(starter, tmp_path, caplog):
    models = ModelRegistry(tmp_path)
    Model(load_ranker()).save(directory := models.get_learned_model_directory(starter))
    with (directory / MODEL_FILE).open("r+b") as file:
        file.seek(-100, os.SEEK_END)
        file.write(b"oops")

    assert models.get_model(starter).description == "the shipped model"
    assert "is damaged" in caplog.text


def test_server_start_removes_sessions_from_released_learned_models(tmp_path):
    directory = shutil.copytree(RELEASED_MODEL_DIRECTORY, tmp_path / "models" / "file-of-an-unserved-graph")
    released_content = (directory / MODEL_FILE).read_bytes()

    ServeOptions(tmp_path, ["starter"]).open_service(is_public=False)

    assert (directory / MODEL_FILE).read_bytes() != released_content
    assert not remove_session_data(directory)


def test_model_is_matched_to_live_graphs_without_a_request(wikidata_proxy, dbpedia_proxy, tmp_path):
    Model(load_ranker(), "World cinema", (build_iri("Tom Hanks"),)).save(tmp_path / "model")
    sources = [open_graph(name) for name in ("wikidata", "dbpedia")]

    models = ModelRegistry(tmp_path, sources, tmp_path / "model")

    assert [models.has_fixed_model(source) for source in sources] == [False, True]
    assert wikidata_proxy.requests == dbpedia_proxy.requests == []

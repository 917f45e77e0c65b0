import json

import pytest

from explorer.services.model_registry import ModelRegistry
from kg_cache.starter import build_iri
from kg_cache.storage.filesystem import get_data_directory
from recommender import Model, Session, load_model, load_ranker, recommend, write_sessions
from tests.support.sessions import TOM_HANKS, Tab, create_service

FIRST_TOPIC = {"core": build_iri("Forrest Gump"), "clicked": [TOM_HANKS]}
REQUEST = Session(id="s1", topics=[FIRST_TOPIC, {"core": TOM_HANKS}])


@pytest.fixture(autouse=True)
def request_file(tmp_path):
    write_sessions(tmp_path / "requests.jsonl", [REQUEST])


def list_entities(output):
    return [suggestion["entity"] for suggestion in json.loads(output)["suggestions"]]


def test_recommend_prints_the_suggestions_of_the_python_api(run, starter):
    expected = [
        {
            "entity": suggestion.entity.id,
            "label": suggestion.entity.label,
            "relation": suggestion.relation.iri,
            "score": suggestion.score,
            "reason": suggestion.reason,
        }
        for suggestion in recommend(starter, load_model().ranker, REQUEST, 3)
    ]

    assert json.loads(run("recommend --graph starter -k 3 requests.jsonl")) == {"id": "s1", "suggestions": expected}


def test_trained_model_suggests_what_users_chose(run, tmp_path):
    session = Session(topics=[FIRST_TOPIC, {"core": TOM_HANKS, "clicked": [build_iri("Playtone")]}])
    write_sessions(tmp_path / "log.jsonl", [session] * 40)

    assert run("train --graph starter --sessions log.jsonl --out model") == "model\n"

    assert list_entities(run("recommend --graph starter --model model -k 1 requests.jsonl")) == [build_iri("Playtone")]


def test_unknown_setting_is_named(run):
    with pytest.raises(RuntimeError, match="setting size"):
        run("train --graph starter --sessions requests.jsonl --valid requests.jsonl --set size=3 --out model")


def test_commands_and_page_use_the_learned_model_unless_shipped_is_given(run, starter, tmp_path, caplog):
    write_sessions(tmp_path / "requests.jsonl", [Session(topics=[{"core": TOM_HANKS}])])
    service = create_service([starter], get_data_directory())
    shipped_list, shipped_table = Tab(service).suggested, run("cases")
    Model(load_ranker("degree")).save(ModelRegistry(get_data_directory()).get_learned_model_directory(starter))
    tab = Tab(service)
    assert tab.suggested != shipped_list

    assert list_entities(run("recommend --graph starter requests.jsonl")) == tab.suggested
    assert f"Ranking with {tab.result.model_description}." in caplog.text
    assert list_entities(run("recommend --graph starter --shipped requests.jsonl")) == shipped_list
    assert run("cases --shipped") == shipped_table != run("cases")

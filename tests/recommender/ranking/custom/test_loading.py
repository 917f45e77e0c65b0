import sys
from pathlib import Path

import pytest

from kg_cache import TopicTrailError
from kg_cache.graph.array_files import write_arrays
from recommender import load_model, load_ranker
from recommender.model_files import ModelMetadata

SOURCE = "from weights_of_test import WEIGHT\ndef score(session, candidates): return [WEIGHT] * len(candidates)\n"


@pytest.fixture(autouse=True)
def write_ranker(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("ranker_of_test.py").write_text(SOURCE)
    Path("weights_of_test.py").write_text("WEIGHT = 1")
    yield
    for name in ("ranker_of_test", "weights_of_test"):
        sys.modules.pop(name, None)


def test_file_and_module_give_one_name_without_a_directory(tmp_path):
    rankers = [load_ranker(name) for name in (f"{tmp_path}/ranker_of_test.py:score", "ranker_of_test:score")]

    assert {ranker.name for ranker in rankers} == {"ranker_of_test:score"}
    assert rankers[0].get_state() == rankers[1].get_state()


def test_state_covers_the_file_and_the_files_that_it_imports():
    def get_digest_after(name, text):
        Path(name).write_bytes(text.encode())
        return load_ranker("ranker_of_test.py:score").source_digest

    original = get_digest_after("unrelated.py", "")

    assert get_digest_after("unrelated.py", "X = 1") == original
    assert get_digest_after("ranker_of_test.py", SOURCE.replace("\n", "\r\n")) == original
    changed = get_digest_after("weights_of_test.py", "WEIGHT = 2")
    assert len({original, changed, get_digest_after("ranker_of_test.py", SOURCE + "# edited")}) == 3


@pytest.mark.parametrize(
    ("reference", "expected_message"),
    [
        ("missing.py:score", "there is no file missing.py"),
        ("missing_module:score", "raised ModuleNotFoundError in the import of missing_module"),
        ("ranker_of_test.py:scores", "ranker_of_test.py defines no 'scores'"),
        ("ranker_of_test.py:WEIGHT", "neither a function nor a class"),
        ("ranker_of_test.py", "FILE.py:NAME"),
    ],
)
def test_bad_reference_names_its_cause(reference, expected_message):
    with pytest.raises(TopicTrailError, match=expected_message):
        load_ranker(reference)


@pytest.mark.parametrize("name", ["ranker_of_test:score", "ranker_of_test.py:score"])
def test_model_file_imports_nothing(name):
    header = {"format": "2", "card": ModelMetadata(ranker=name).model_dump_json()}
    write_arrays(Path("model/model.safetensors"), {}, header)

    with pytest.raises(TopicTrailError, match="name its code with --ranker"):
        load_model("model")
    assert "weights_of_test" not in sys.modules

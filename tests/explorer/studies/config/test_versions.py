import pytest

from explorer.studies.config.loader import read_study
from explorer.studies.config.resources import load_study
from explorer.studies.config.schema import Study
from explorer.studies.config.versions import find_pooling_conflict, list_changes, map_arm_names
from tests.support.studies import MINIMAL_STUDY, TASK, write_study

ALPHA, BETA = MINIMAL_STUDY["conditions"]
GRAPH_TASK = TASK | {"start": "a:x"}


@pytest.fixture
def load_version(tmp_path, indexes):
    def load_version(triples="<a:x> <a:p> <a:y> .", **overrides):
        (tmp_path / "graph.nt").write_text(triples)
        path = write_study(tmp_path, **{"graph": "graph.nt", "tasks": [GRAPH_TASK]} | overrides)
        return load_study(read_study(path), indexes).version

    return load_version


def test_quota_is_not_part_of_the_version(load_version):
    original, with_quota = load_version(), load_version(quota=10)

    assert (with_quota.id, list_changes(original, with_quota)) == (original.id, [])


@pytest.mark.parametrize(
    ("overrides", "expected_changes", "expected_conflict"),
    [
        ({"consent": "Other words."}, ["consent"], None),
        ({"tasks": [GRAPH_TASK | {"prompt": "Other."}]}, ["tasks.look.prompt"], None),
        ({"exits": {"finished": {"code": "X"}}}, ["exits.finished.code"], None),
        ({"triples": "<a:x> <a:p> <a:z> ."}, ["graph content"], None),
        ({"conditions": [BETA, ALPHA]}, ["conditions"], None),
        (
            {"conditions": [ALPHA | {"ranker": "pagerank"}, BETA]},
            ["conditions.alpha.ranker", "model of alpha"],
            "its condition alpha has other settings",
        ),
        (
            {"design": "within", "tasks": [GRAPH_TASK, GRAPH_TASK | {"name": "again"}]},
            ["design", "tasks.again"],
            "its design is between",
        ),
    ],
)
def test_edit_creates_a_version_and_is_described(load_version, overrides, expected_changes, expected_conflict):
    original, edited = load_version(), load_version(**overrides)

    assert edited.id != original.id
    assert list_changes(original, edited) == expected_changes
    assert find_pooling_conflict(original.study, edited.study) == expected_conflict


@pytest.mark.parametrize(
    ("question", "edit", "is_pooled"),
    [
        ({"scale": "fun"}, {"points": 7}, False),
        ({"scale": "fun"}, {"reversed": True}, False),
        ({"kind": "choice", "options": ["a", "b"], "expect": "a"}, {"expect": "b"}, False),
        ({"kind": "choice", "options": ["a", "b"], "expect": "a"}, {"options": ["aa", "b"], "expect": "aa"}, True),
    ],
)
def test_versions_are_pooled_only_if_a_question_is_scored_alike(question, edit, is_pooled):
    original, edited = (
        Study.model_validate(MINIMAL_STUDY | {"tasks": [TASK | {"answer": {"name": "q", "text": "?", **keys}}]})
        for keys in (question, question | edit)
    )

    assert find_pooling_conflict(original, edited) == (None if is_pooled else "its question q is scored differently")


def test_renamed_condition_is_matched_only_if_its_settings_are_unchanged(load_version):
    renamed = load_version(conditions=[ALPHA | {"name": "first"}, BETA | {"name": "second", "k": 3}])

    assert map_arm_names(load_version().study, renamed.study) == ["first", "beta"]

from importlib.resources import files

import pytest

from explorer.studies.config.loader import MAX_FILE_BYTES, StudyFileError, read_study
from explorer.studies.config.resources import load_study
from tests.support.studies import TASK, write_study

EXAMPLE = (files("explorer.studies") / "example.yaml").read_text(encoding="utf-8")


@pytest.fixture
def load_version(tmp_path, indexes):
    def load_version(content):
        (tmp_path / "study.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_study(read_study(tmp_path / "study.yaml"), indexes).version

    return load_version


def find_line_number(text, content):
    return content[: content.index(text)].count("\n") + 1


@pytest.mark.parametrize(
    ("old_text", "new_text", "cause"),
    [
        ("negative_feedback: off", "negative_feedbak: off", "did you mean 'negative_feedback'"),
        ("seconds: 240", "seconds: four minutes", "valid integer"),
        ("views: [topic, chain]   #", "views: [topic, memory] #", "no view 'memory'"),
        ("steps: 15", "steps: 0", "greater than or equal to 1"),
        ("design: between", "design: across", "'between', 'within' or 'interleaving'"),
        ("- name: without negatives", "- name: With Negatives", "another condition"),
        ("start: Chungking Express", "start: Chungking Expres", "the nearest: .*Chungking_Express"),
        ("start: Spirited Away", "start: Forrest Gump", "several entities"),
        ("expect: Wong Kar-wai", "expect: Wong", "one of the answers"),
        ("quota: 172", "quota: 173", "multiple of 2"),
        ("outcomes: [clicks,", "outcomes: [klicks,", "compares no 'klicks'"),
        ("ranker: nfmn    #", "ranker: gat #", "learns from sessions"),
        ("ranker: nfmn    #", "model: nowhere #", "not a model directory"),
        ("graph: starter", "graph: films.ttl", "no such file"),
        ("graph: starter", "graph: wikidata", "topictrail study snapshot"),
        ("prompt: Find three", "prompt: Now: find three", "colon"),
        ("    seconds: 240", "\tseconds: 240", "spaces, not tabs"),
        ("expire_minutes: 30", "QUOTA: 30", "also given on line"),
        ("# link: https:", "link: javascript:", "starts with https"),
        ("name: learned,", "name: suited ,", "another question"),
        ("scale: relevance, reversed: yes", "scale: relevance, points: 7", "same points"),
    ],
)
def test_error_names_its_line_and_cause(load_version, old_text, new_text, cause):
    content = EXAMPLE.replace(old_text, new_text)
    with pytest.raises(StudyFileError, match=f"line {find_line_number(old_text, EXAMPLE)}: .*{cause}") as error:
        load_version(content)
    assert "\n" not in str(error.value)


def test_all_schema_errors_are_reported_together(load_version):
    with pytest.raises(StudyFileError) as error:
        load_version(EXAMPLE.replace("k: 8", "k: 80").replace("title: Exploring", "titel: Exploring"))
    assert [line.split(": ")[1] for line in str(error.value).splitlines()] == ["title", "titel", "k", "k"]


def test_interleaving_rejects_settings_that_reveal_the_ranker(tmp_path):
    conditions = [{"name": "a", "reasons": False, "views": ["interests"]}, {"name": "b", "k": 5}]
    with pytest.raises(StudyFileError, match=r"(?s)interests shows one ranker.*k and views.*reasons would reveal"):
        read_study(write_study(tmp_path, design="interleaving", conditions=conditions))


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + EXAMPLE.replace("\n", "\r\n"),
        EXAMPLE.encode("utf-16"),
        "\n\n---\n" + EXAMPLE.replace("\ngraph:", "\n\n\nGraph:").replace("after_condition", "After condition"),
        EXAMPLE.replace("negative_feedback: on", "Negative feedback: YES").replace("quota: 172", "quota: 200"),
    ],
    ids=["byte-order mark and CRLF", "UTF-16", "case and blank lines", "another quota"],
)
def test_formatting_variant_has_the_same_version_id(load_version, content):
    assert load_version(content).id == load_version(EXAMPLE).id


def test_scalars_are_not_converted_by_yaml(load_version):
    study = load_version(EXAMPLE.replace("code: TRAIL42", "code: 0012")).study
    assert (study.exits["finished"].code, study.questionnaires[0].questions[0].options) == ("0012", ("Yes", "No"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("My study\n" + EXAMPLE, "line 6"),
        ("", "contains no study"),
        (EXAMPLE.replace("cinema", "cinéma").encode("latin-1"), "not UTF-8"),
        ("#" * (MAX_FILE_BYTES + 1), "over the limit"),
        ("a: " + "[" * 100_000, "nested"),
        ("a: &a [*a]", "nested"),
        (
            "a0: &a0 x\n" + "".join(f"a{level + 1}: &a{level + 1} [{f'*a{level}, ' * 9}]\n" for level in range(9)),
            "20,000 values",
        ),
    ],
    ids=["title line", "empty", "Latin-1", "large", "deep", "circular", "aliases"],
)
def test_unreadable_file_is_rejected_with_its_cause(load_version, content, cause):
    with pytest.raises(StudyFileError, match=cause):
        load_version(content)


def test_outcome_that_is_asked_once_in_a_within_design_is_rejected(tmp_path):
    tasks = [TASK, TASK | {"name": "again"}]
    path = write_study(tmp_path, design="within", tasks=tasks, questionnaires=[{"use": "sus"}], outcomes=["sus"])

    with pytest.raises(StudyFileError, match="set when: after_condition"):
        read_study(path)

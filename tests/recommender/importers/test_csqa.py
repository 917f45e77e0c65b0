import csv
import json
import unicodedata
import zipfile

import pytest

from kg_cache.rdf.namespaces import WD, WDT
from recommender.importers.csqa import read_csqa
from recommender.importers.input_files import ImportFileError

# Question type, question entities, relations, answer entities and query.
EXCHANGES = [
    ("Simple Question (Direct)", ["Q1"], ["P19"], ["Q2"], "(Q1,P19,c(Q5))"),
    ("Simple Question (Coreferenced)", ["Q1"], ["P57"], ["Q3", "Q4"], "(c(Q5),P57,Q1)"),
    ("Quantitative Reasoning (All)", ["Q1"], ["P27"], ["Q9"], ""),
    ("Simple Question (Direct)", ["Q1", "Q2"], ["P17"], ["Q9"], ""),
    ("Simple Question (Ellipsis)", ["Q10"], [], ["Q6"], "(Q10,P17,c(Q5))"),
]
TURNS = [
    turn
    for question_type, entities, relations, answers, query in EXCHANGES
    for turn in (
        {"speaker": "USER", "question-type": question_type, "entities_in_utterance": entities, "relations": relations},
        {"speaker": "SYSTEM", "entities_in_utterance": answers, "active_set": [query]},
    )
]
CSV_HEADER = "speaker,question_type,entities_in_utterance,relations,utterance\n"


def test_simple_questions_give_topics_and_directed_triples(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("QA_1/QA_7.json", json.dumps(TURNS))
    corpus = read_csqa([tmp_path / "all.zip"])
    (session,) = corpus.sessions
    assert session.id == "QA_1/QA_7"
    assert [(topic.core, len(topic.clicked)) for topic in session.topics] == [(WD + "Q1", 3), (WD + "Q10", 1)]
    expected_triples = [("Q1", "P19", "Q2"), ("Q3", "P57", "Q1"), ("Q4", "P57", "Q1"), ("Q10", "P17", "Q6")]
    assert corpus.triples == {(WD + head, WDT + relation, WD + tail) for head, relation, tail in expected_triples}


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("unicode_form", ["NFC", "NFD"])
def test_csv_gives_labels_and_skips_clarifications(tmp_path, delimiter, unicode_form):
    label = unicodedata.normalize(unicode_form, 'L\'"Été"')
    with (tmp_path / "dialogue.csv").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            [
                ["Question Type", "speaker", "entities_in_utterance", "relations", "utterance"],
                ["Simple Question (Direct)", "USER", {"Q1": label}, {"P57": "director"}, "Who?"],
                [""] * 5,
                ["", "SYSTEM", {"Q2": "Varda"}, {}, "Varda"],
                ["Simple Question (Coreferenced)", "USER", {"Q2": "Varda"}, {"P19": "born in"}, "Where?"],
                ["", "SYSTEM", {"Q3": "Demy"}, {}, "Did you mean Demy ?"],
            ]
        )
    corpus = read_csqa([tmp_path / "dialogue.csv"])
    assert [(topic.core, topic.clicked) for topic in corpus.sessions[0].topics] == [(WD + "Q1", (WD + "Q2",))]
    assert corpus.labels == {WD + "Q1": 'L\'"Été"', WD + "Q2": "Varda", WDT + "P57": "director"}


@pytest.mark.parametrize(
    ("file_name", "text", "expected_message"),
    [
        ("a.json", "[{", "not a CSQA dialogue: Invalid JSON"),
        ("a.csv", "speaker;relations\n", "lacks question_type, entities_in_utterance"),
        ("a.csv", "\n" + CSV_HEADER + "USER,,{'Q1,", "line 3 is not a CSQA turn"),
        ("a.csv", CSV_HEADER + 'USER,,{},{},"Who?\nSYSTEM,,{},{},Varda\n', "line 2 is not valid CSV"),
        ("a.csv", CSV_HEADER + "SYSTEM,,{},{},Varda, Demy\n", "line 2 has 6 cells, and the header has 5"),
    ],
)
def test_invalid_file_is_rejected_with_its_cause(tmp_path, file_name, text, expected_message):
    (tmp_path / file_name).write_text(text)
    with pytest.raises(ImportFileError, match=expected_message):
        read_csqa([tmp_path / file_name])

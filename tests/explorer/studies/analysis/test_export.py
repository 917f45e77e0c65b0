import pytest

from kg_cache.starter import build_iri
from recommender import Session, recommend
from tests.support.studies import TASK

FORMULA = '=HYPERLINK("http://x.example", "a, b")\n\x00second line'
QUESTIONS = [
    {"name": "good", "text": "Good?", "scale": "quality", "points": 7},
    {"name": "bad", "text": "Bad?", "scale": "quality", "points": 7, "reversed": True},
    {"name": "comment", "kind": "text", "text": "More?"},
]
TLX_ANSWERS = {"mental": 21, "physical": 1, "temporal": 11, "performance": 5, "effort": 13, "frustration": 3}


def test_export_holds_exactly_what_one_participant_did(serve_study, database):
    answer = {"name": "who", "kind": "text", "text": "Who?", "expect": "Tom  Hanks"}
    questionnaires = [{"questions": QUESTIONS}, {"use": "sus"}, {"use": "tlx"}]
    practice = TASK | {"name": "warm up"}
    server = serve_study(tasks=[TASK | {"answer": answer}], questionnaires=questionnaires, practice=practice)
    client = server.enrol_participant(PROLIFIC_PID="recruit-1", STUDY_ID="=1+1").complete_task().start_task()
    first, second, third = client.get_suggested_entities()[:3]
    client.send_action("click", entity=second, task={"hovers": [[first, 300], [second, 450], [first, 200]]})
    client.send_action("dismiss", entity=first)
    client.send_action("click", entity=third)
    client.send_action("undo")
    client.finish_task().answer(who=" tom hanks ").answer(good=6, bad=3, comment=FORMULA)
    client.answer(**{f"sus_{item}": point for item, point in enumerate((5, 1, 4, 2, 3, 3, 5, 2, 4, 1), start=1)})
    client.answer(**{f"tlx_{name}": point for name, point in TLX_ANSWERS.items()})

    files = server.download_archive()

    scores = {row["measure"]: float(row["value"]) for row in files["scores.csv"]}
    expected_scores = {"clicks": 1, "dismissals": 1, "csg_size": 1, "tsg_size": 1, "variety": 1, "correct": 1}
    expected_scores |= {"quality": 5.5, "sus": 80, "tlx": 40}
    assert {name: scores[name] for name in expected_scores} == pytest.approx(expected_scores)
    practice_row, task_row = files["tasks.csv"]
    assert (practice_row["practice"], task_row["practice"], task_row["ending"]) == ("1", "0", "done")
    impressions = [row for row in files["impressions.csv"] if row["session"] == task_row["session"]]
    top_rows = [(row["entity"], row["seen"], row["hover_ms"], row["outcome"]) for row in impressions[:3]]
    assert top_rows == [(first, "1", "500", ""), (second, "1", "450", "click"), (third, "1", "0", "")]
    assert impressions[3]["seen"] == "0"
    assert scores["click_through"] == 1 / len({row["entity"] for row in impressions if row["seen"] == "1"})
    assert [row["entity"] for row in files["events.csv"] if row["undone"] == "1"] == [third]
    assert next(row["answer"] for row in files["answers.csv"] if row["question"] == "comment") == "'" + FORMULA

    [participant], version = files["participants.csv"], server.loaded_study.version
    assert (participant["study_hash"], participant["graph_hash"]) == (version.study_hash, version.graph_hash)
    assert version.model_hashes[participant["group"]] in participant["model_hashes"]
    documented_columns = {(f"{row['table']}.csv", row["column"]) for row in files["codebook.csv"] if row["meaning"]}
    table_names = [name for name in files if name.endswith(".csv") and name != "codebook.csv"]
    assert {(name, column) for name in table_names for column in files[name][0]} <= documented_columns
    assert "recruit-1" not in str(files)
    payment_list = server.open_operator_client().open("operator/recruitment.csv").page.text
    assert f"{participant['participant']},finished,recruit-1,,'=1+1" in payment_list


def test_exported_branched_session_reproduces_the_list_on_arrival(serve_study, database):
    server = serve_study(conditions=[{"name": "shipped"}])
    client, lists_on_arrival = server.enrol_participant().start_task(), []
    lists_on_arrival.append(client.get_suggested_entities())
    client.send_action("core", entity=build_iri("Academy Award for Best Actor"))
    lists_on_arrival.append(client.get_suggested_entities())
    client.send_action("click", entity=build_iri("Sean Penn"))
    client.send(screen="task", topic_index=0, action={"kind": "return"})
    client.send_action("click", entity=build_iri("Cast Away"))
    client.send_action("core", entity=build_iri("Forrest Gump"))
    lists_on_arrival.append(client.get_suggested_entities())
    client.finish_task()

    session = Session.model_validate_json(server.download_archive()["sessions.jsonl"])

    source, [ranker] = server.loaded_study.source, server.loaded_study.rankers.values()
    for index, expected_entities in enumerate(lists_on_arrival):
        suggestions = recommend(source, ranker, session.rewind_to_topic(index))
        assert [suggestion.entity.id for suggestion in suggestions] == expected_entities
    assert session.rewind_to_topic(1).topics[0].clicked == (build_iri("Academy Award for Best Actor"),)

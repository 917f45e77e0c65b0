from dataclasses import replace

import pytest

from explorer.case_studies.repository import TableNotFoundError
from explorer.case_studies.service import AddEntity, AddSession, CaseStudyService, EditRow, SetColumn
from explorer.case_studies.table import MAX_ROWS
from explorer.domain.errors import InvalidActionError, LimitExceededError, SessionNotFoundError
from kg_cache import TopicTrailError
from kg_cache.starter import build_iri
from recommender import Lessons, Session, Topic, train_model
from tests.support.sessions import TOM_HANKS, Tab

pytestmark = pytest.mark.usefixtures("database")
BEST_ACTOR, SEAN_PENN, FORREST_GUMP = map(build_iri, ("Academy Award for Best Actor", "Sean Penn", "Forrest Gump"))
ENABLE_DEGREE = SetColumn(kind="column", name="degree", is_enabled=True)


def list_top_labels(tab):
    return [suggestion.entity.label for suggestion in tab.result.ranking.suggestions[:3]]


def test_rows_of_a_branched_session_match_the_explorer_on_arrival(open_editor):
    editor = open_editor()
    tab = Tab(editor.service.sessions)
    tab.send_action("core", entity=BEST_ACTOR)
    expected_labels = [list_top_labels(tab)]
    tab.send_action("click", entity=SEAN_PENN)
    tab.send_action("return", topic_index=0)
    for film in ("Cast Away", "Saving Private Ryan"):
        tab.send_action("click", entity=build_iri(film))
    tab.send_action("core", entity=FORREST_GUMP)
    expected_labels.append(list_top_labels(tab))
    tab.send_action("click", entity=tab.suggested[0])

    editor.apply_edit(AddSession(kind="session", session_id=tab.session_id))
    editor.add_file_sessions([Session.model_validate_json(tab.stored.to_exported_session().model_dump_json())])

    award_row, film_row, file_row = editor.compute_result().rows[3:]
    assert award_row.request_text == "[(Tom Hanks, Academy Award for Best Actor)], Academy Award for Best Actor, ?"
    assert award_row.case.next_clicks == (SEAN_PENN,)
    for row, labels in zip((award_row, film_row), expected_labels, strict=True):
        assert [suggestion.text.rpartition(": ")[2] for suggestion in row.cells[0].suggestions] == labels
    assert (film_row.cells[0].suggestions[0].is_hit, file_row.cells) == (True, film_row.cells)


def test_table_over_256_kb_survives_a_restart(open_editor):
    ignored = tuple(f"urn:example:{index:0200}" for index in range(2000))
    editor = open_editor()

    editor.add_file_sessions([Session(topics=[Topic(core=TOM_HANKS, ignored=ignored), Topic(core=FORREST_GUMP)])])

    assert open_editor(table_id=editor.table_id).table.rows[-1].request.topics[0].ignored == ignored


def test_surplus_rows_are_counted_and_a_failed_row_is_kept(open_editor):
    editor = open_editor()
    sessions = [Session(topics=[Topic(core=core)]) for core in ["urn:example:unknown", *[TOM_HANKS] * 19]]

    result = editor.add_file_sessions(sessions)

    assert "only the first 9 of 20 rows were added" in result.warning
    rows = editor.compute_result().rows
    assert (len(rows), [index for index, row in enumerate(rows) if row.error]) == (MAX_ROWS, [3])
    with pytest.raises(LimitExceededError, match="limit of 12 rows"):
        editor.apply_edit(AddEntity(kind="core", entity=TOM_HANKS))


def test_edit_by_a_reader_applies_to_a_copy(open_editor):
    owner = open_editor()
    owner.apply_edit(ENABLE_DEGREE)
    reader = open_editor("reader", owner.table_id)

    reader.apply_edit(EditRow(kind="remove", row_id=reader.table.rows[0].id))
    reader.service.repository.delete_table(owner.table_id, "reader")

    assert (len(owner.table.rows), len(reader.table.rows), reader.table.columns) == (3, 2, ("default", "degree"))
    owner.service.repository.delete_table(owner.table_id, "owner")
    with pytest.raises(TableNotFoundError):
        owner.service.read_table(owner.table_id)


def test_repeated_edit_applies_once_and_a_stale_row_id_is_rejected(open_editor):
    editor = open_editor()
    editor.apply_edit(AddEntity(kind="core", entity=TOM_HANKS))
    removal = EditRow(kind="remove", row_id=editor.table.rows[0].id)

    for edit, key in [(AddEntity(kind="core", entity=FORREST_GUMP), "a")] * 2 + [(removal, "b")] * 2:
        editor.apply_edit(edit, key)

    assert [len(case.request.topics) for case in editor.table.rows] == [3, 4, 2]
    with pytest.raises(InvalidActionError, match="no longer in the table"):
        editor.apply_edit(removal)


def test_deleting_a_session_deletes_its_rows_from_every_table(open_editor):
    owner = open_editor()
    tab = Tab(owner.service.sessions)
    edit = AddSession(kind="session", session_id=tab.session_id)
    owner.apply_edit(edit)
    reader = open_editor("reader", owner.table_id)
    reader.apply_edit(ENABLE_DEGREE)
    with pytest.raises(SessionNotFoundError):
        reader.apply_edit(edit)
    assert (len(owner.table.rows), len(reader.table.rows)) == (4, 4)

    tab.send_command("delete")

    assert (len(owner.table.rows), len(reader.table.rows)) == (3, 3)


def test_storage_limit_rejects_an_edit_and_keeps_the_table(open_editor):
    editor = open_editor()
    editor.service = CaseStudyService(replace(editor.service.sessions, storage_limit_bytes=100_000))
    editor.apply_edit(ENABLE_DEGREE)
    topic = Topic(core=TOM_HANKS, ignored=[f"urn:example:{index:0200}" for index in range(1000)])

    with pytest.raises(LimitExceededError, match=r"0\.1 MB per visitor"):
        editor.add_file_sessions([Session(topics=[topic])])

    assert len(editor.table.rows) == 3


def test_replaying_a_row_twice_creates_one_session(open_editor):
    editor = open_editor()

    session_ids = {editor.service.create_replay_session(editor.principal, editor.table.rows[1]) for _ in range(2)}

    assert [session.id for session in editor.service.sessions.store.list_sessions("owner")] == [*session_ids]


def test_trained_model_in_the_comparison_directory_is_a_column(open_editor, starter, tmp_path):
    sessions = [Session(topics=[Topic(core=TOM_HANKS, clicked=[build_iri("Cast Away")])])]
    train_model(Lessons(starter, sessions, sessions), "counts").save(tmp_path / "comparisons" / "mine")
    editor = open_editor()

    for name in ("model mine", str(tmp_path / "comparisons" / "mine")):
        editor.apply_edit(SetColumn(kind="column", name=name, is_enabled=True))

    result = editor.compute_result()
    assert result.headings == ["Topic Trail", "model mine", "The paper's picks"]
    assert result.rows[2].cells[1].suggestions[0].text == "Cast Away"


def test_page_selects_only_the_custom_rankers_that_the_operator_named(open_editor, tmp_path):
    for name in ("named", "unnamed"):
        (tmp_path / f"{name}.py").write_text("def score(session, candidates): return range(len(candidates))")
    editor = open_editor()
    editor.service.sessions.models.add_compared_ranker(f"{tmp_path}/named.py:score")

    for name in ("named:score", f"{tmp_path}/unnamed.py:score"):
        editor.apply_edit(SetColumn(kind="column", name=name, is_enabled=True))

    assert editor.table.columns == ("default", "named:score")
    assert len(editor.compute_result().rows[0].cells[1].suggestions) == 3
    with pytest.raises(TopicTrailError, match="does not offer the column"):
        editor.service.get_columns().get_ranker(f"{tmp_path}/unnamed.py:score", None)

"""Export a report as a zip archive, and the recruitment ids as a separate file."""

import io
from collections.abc import Iterable, Iterator, Sequence
from zipfile import ZIP_DEFLATED, ZipFile

from explorer.common.table_formats import format_csv
from explorer.studies.analysis import export_schema
from explorer.studies.analysis.report import StudyReport
from explorer.studies.analysis.report_tables import format_latex_report, format_markdown_report
from explorer.studies.config.design import build_step_sequence
from explorer.studies.config.measures import TEAM_MEASURES
from explorer.studies.config.pool import Pool
from explorer.studies.config.questionnaires import CREDITS
from explorer.studies.config.schema import Question, Study
from explorer.studies.participants.repository import ParticipantRepository
from recommender.data.session_files import serialize_session

Row = Sequence[object]


def build_archive(report: StudyReport) -> bytes:
    """Return the zip archive that docs/studies.md describes. It contains no recruitment id."""
    files = {
        **_build_csv_files(report),
        "sessions.jsonl": "".join(_serialize_sessions(report)).encode(),
        "results.md": format_markdown_report(report).encode(),
        "results.tex": format_latex_report(report).encode(),
    }
    for version_id, version in report.versions.items():
        name = "study.json" if version_id == report.reference.id else f"study-{version_id}.json"
        files[name] = version.model_dump_json(indent=2).encode()
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(f"{get_archive_name(report)}/{name}", content)
    return buffer.getvalue()


def get_archive_name(report: StudyReport) -> str:
    scope = report.reference.id if len(report.versions) == 1 else "all"
    return f"{report.reference.study.name}-{scope}-{report.pool}"


def build_recruitment_csv(repository: ParticipantRepository, pool: Pool) -> bytes:
    """Return the payment list, across all versions. Only this file links a participant to a recruitment id."""
    participants, versions = repository.list_participants(pool), repository.get_versions()
    studies = [versions[participant.version_id].study for participant in participants]
    studies = studies or [version.study for version in versions.values()]
    names = dict.fromkeys(name for study in studies for name in study.recruitment.parameter_names)
    rows: list[Row] = [("participant", "status", *names, "version")]
    for participant in participants:
        if parameters := repository.get_recruitment_parameters(participant):
            status = participant.get_detailed_status(versions[participant.version_id].study)
            rows.append((participant.id, status, *map(parameters.get, names), participant.version_id))
    return _encode_csv(rows)


def _build_csv_files(report: StudyReport) -> dict[str, bytes]:
    participants = report.participants
    sessions = [session for data in participants for session in data.sessions.values()]
    tables: dict[str, tuple[type[tuple[object, ...]], Iterable[Row]]] = {
        "participants": (export_schema.ParticipantRow, (data.participant_row for data in participants)),
        "tasks": (export_schema.TaskRow, (row for data in participants for row in data.task_rows)),
        "impressions": (export_schema.ImpressionRow, (row for session in sessions for row in session.impressions)),
        "events": (export_schema.EventRow, (row for session in sessions for row in session.get_event_rows())),
        "answers": (export_schema.AnswerRow, (row for data in participants for row in data.get_answer_rows())),
        "scores": (export_schema.ScoreRow, (row for data in participants for row in data.score_rows)),
        "versions": (export_schema.VersionRow, report.version_rows),
    }
    files, codebook = {}, [("table", "column", "meaning")]
    for name, (row_type, rows) in tables.items():
        descriptions = dict(export_schema.get_column_descriptions(row_type))
        files[f"{name}.csv"] = _encode_csv([[*descriptions], *rows])
        codebook += [(name, column, description) for column, description in descriptions.items()]
    codebook += [("scores", f"measure = {name}", description) for name, description in TEAM_MEASURES.items()]
    return files | {"codebook.csv": _encode_csv([*codebook, *_describe_all_questions(report)])}


def _encode_csv(rows: Iterable[Row]) -> bytes:
    return format_csv(rows).encode("utf-8-sig")  # Excel needs the byte-order mark to read UTF-8


def _serialize_sessions(report: StudyReport) -> Iterator[str]:
    prefix = "" if report.pool == Pool.REAL else f"{report.pool}-"
    for data in report.participants:
        for rows in data.scored_sessions:
            session = rows.session.to_exported_session().model_copy(update={"id": prefix + rows.session.id})
            yield serialize_session(session) + "\n"


def _describe_all_questions(report: StudyReport) -> Iterator[tuple[str, str, str]]:
    """Yield codebook rows. One that differs from the reference version's names its version."""
    reference_rows = dict.fromkeys(_describe_questions(report.reference.study))
    yield from reference_rows
    for version_id, version in report.versions.items():
        for table, column, meaning in dict.fromkeys(_describe_questions(version.study)):
            if (table, column, meaning) not in reference_rows:
                yield table, f"{column}, version = {version_id}", meaning


def _describe_questions(study: Study) -> Iterator[tuple[str, str, str]]:
    for step in build_step_sequence(study, 0):
        for question in step.questions:
            yield "answers", f"question = {question.name}", f"{question.text} ({_describe_answers(question)})"
    for questionnaire in study.questionnaires:
        if questionnaire.use:
            yield "scores", f"measure = {questionnaire.use}", f"From 0 to 100. {CREDITS[questionnaire.use]}"


def _describe_answers(question: Question) -> str:
    if question.kind != "likert":
        return " / ".join(question.options) or "free text"
    lowest, highest = question.anchors
    return f"1 = {lowest}, {question.points} = {highest}" + (", reversed" if question.reversed else "")

"""The tidy tables of the export. Field names are CSV columns, and their annotations are the codebook."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple, get_type_hints

from explorer.studies.config.measures import OVERALL_CONDITION, TASK_MEASURES

ParticipantId = Annotated[str, "The participant's id in this study. It is not their recruitment id"]
VersionId = Annotated[str, "The version that the participant consented to; see versions.csv"]
SessionId = Annotated[str, "The session: one participant's run of one task"]
TaskName = Annotated[str, "The task's name"]
ConditionName = Annotated[str, "The condition's name. Two that are interleaved are joined by +"]


class ParticipantRow(NamedTuple):
    participant: ParticipantId
    pool: Annotated[str, "real, pilot or simulated"]
    group: Annotated[str, "The condition, or the order of conditions, that they were assigned to"]
    status: Annotated[str, "finished, under_way, dropped_out, screened_out or withdrawn. Only finishers are compared"]
    steps_done: Annotated[int, "Pages and tasks completed"]
    consented: Annotated[str, "The time of consent, in UTC"]
    seconds: Annotated[float | None, "Wall-clock time from consent to the last completed step, including breaks"]
    failed_checks: Annotated[int, "Attention checks failed"]
    version: VersionId
    study_hash: Annotated[str, "The hash of the study file's content, without its comments and its quota"]
    graph_hash: Annotated[str, "The hash of the graph file"]
    model_hashes: Annotated[str, "The hash of the model of each condition that they were assigned"]
    substituted: Annotated[int, "1 if one of their tasks has substituted = 1"]


class TaskRow(NamedTuple):
    participant: ParticipantId
    session: SessionId
    task: TaskName
    condition: ConditionName
    practice: Annotated[int, "1 for the practice task, which no score includes"]
    ending: Annotated[str, "done, time (limit) or steps (limit); empty if it has not ended"]
    seconds: Annotated[float, TASK_MEASURES["seconds"]]
    clicks: Annotated[int, TASK_MEASURES["clicks"]]
    dismissals: Annotated[int, TASK_MEASURES["dismissals"]]
    click_through: Annotated[float | None, TASK_MEASURES["click_through"]]
    csg_size: Annotated[int, TASK_MEASURES["csg_size"]]
    tsg_size: Annotated[float, TASK_MEASURES["tsg_size"]]
    variety: Annotated[int, TASK_MEASURES["variety"]]
    correct: Annotated[int | None, TASK_MEASURES["correct"]]
    away_seconds: Annotated[float, "Time with the task's page closed. It counts toward a time limit"]
    substituted: Annotated[int, "1 if it ran, in whole or part, on a later graph or model than the version's hashes"]
    version: VersionId


class ImpressionRow(NamedTuple):
    participant: ParticipantId
    session: SessionId
    condition: ConditionName
    list: Annotated[int, "The seq of the event that showed the list"]
    dwell_seconds: Annotated[float, "Time until the next list or the end of the task, less time with the page closed"]
    rank: Annotated[int, "The suggestion's position in the list, from 1"]
    entity: Annotated[str, "The suggested entity's IRI"]
    relation: Annotated[str, "The IRI of the predicate that links it to the core"]
    score: Annotated[float, "The ranker's score. Scores of different rankers cannot be compared"]
    team: Annotated[str | None, "The condition whose ranker contributed it, and which its click is credited to"]
    seen: Annotated[int, "1 if it was on screen"]
    hover_ms: Annotated[int, "Time under the pointer or the keyboard focus. Hovers under 150 ms are omitted"]
    outcome: Annotated[str, "click, core or dismiss, unless that was undone; otherwise empty"]
    version: VersionId


class EventRow(NamedTuple):
    participant: ParticipantId
    session: SessionId
    seq: Annotated[int, "The event's position in the session, from 1"]
    at: Annotated[str, "When the server logged it, in UTC"]
    kind: Annotated[str, "An action; shown, for a list; or looked, for hovers"]
    topic: Annotated[int, "The topic's index, from 0"]
    list: Annotated[int | None, "The seq of the list that was on screen"]
    entity: Annotated[str, "The IRI of the entity acted on"]
    undone: Annotated[int, "1 for an action that was undone"]
    detail: Annotated[str, "The event's other fields, as JSON. A list's items are in impressions"]
    version: VersionId


class AnswerRow(NamedTuple):
    participant: ParticipantId
    step: Annotated[int, "The step's index in this participant's sequence, from 0"]
    condition: Annotated[str, "The condition that the question is about, if any"]
    task: Annotated[str, "The task that the question is about, if any"]
    question: Annotated[str, "The question's name"]
    answer: Annotated[str, "The option or the text; for a Likert question, the point from 1"]
    scale: Annotated[str | None, "The scale that the question belongs to"]
    score: Annotated[int | None, "The Likert point, inverted for a reversed item"]
    expected: Annotated[int | None, "1 if it passed screening, passed an attention check or solved the task"]
    version: VersionId


class ScoreRow(NamedTuple):
    participant: ParticipantId
    condition: Annotated[str, f"The condition's name, or {OVERALL_CONDITION} for a scale about no single condition"]
    measure: Annotated[str, "A column of tasks, a scale, or a team's credit"]
    value: Annotated[float, "The mean over a finisher's tasks in the condition. The tests use these values"]
    version: VersionId


class VersionRow(NamedTuple):
    version: Annotated[str, "The version's id, computed from the hashes of the study file, the graph and the models"]
    started: Annotated[str, "When it was first served or rehearsed, in UTC"]
    last_consent: Annotated[str, "The latest consent to it in this pool, in UTC"]
    enrolled: Annotated[int, "Participants of this pool who consented to it"]
    finished: Annotated[int, "Those of them who finished"]
    changes: Annotated[str, "What differs from the version in the previous row"]


def get_column_descriptions(row_type: type[tuple[object, ...]]) -> Iterator[tuple[str, str]]:
    """Yield the name and the description of each column."""
    return ((name, hint.__metadata__[0]) for name, hint in get_type_hints(row_type, include_extras=True).items())

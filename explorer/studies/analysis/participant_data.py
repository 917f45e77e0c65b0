"""All data of one participant, as rows of the tidy tables."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Self

from explorer.storage.event_store import EventStore
from explorer.studies.analysis.export_schema import AnswerRow, ImpressionRow, ParticipantRow, ScoreRow, TaskRow
from explorer.studies.analysis.session_rows import CLICK_OUTCOMES, SessionRows, get_elapsed_seconds
from explorer.studies.config.design import StudyStep, build_arms, build_step_sequence, get_arm_names
from explorer.studies.config.measures import OVERALL_CONDITION, TASK_MEASURES
from explorer.studies.config.questionnaires import compute_scale_score
from explorer.studies.config.versions import StudyVersion
from explorer.studies.participants.progress import count_failed_checks, count_unexpected_answers, get_session_id
from explorer.studies.participants.repository import CompletedStep, Participant, ParticipantRepository

Observation = tuple[str, str, float]  # condition, measure, value


@dataclass(frozen=True)
class ParticipantData:
    version: StudyVersion
    participant: Participant
    steps: list[StudyStep]
    completed_steps: list[CompletedStep]
    sessions: dict[int, SessionRows]  # by step index

    @classmethod
    def from_store(cls, store: EventStore, version: StudyVersion, participant: Participant) -> Self:
        repository = ParticipantRepository(store.database, version.study.name)
        steps = build_step_sequence(version.study, participant.arm_index)
        completed_steps, absences = repository.get_completed_steps(participant), repository.get_absences(participant)
        sessions = {}
        for index, step in enumerate(steps[: len(completed_steps) + 1]):
            if step.kind == "explore" and (session := store.read_session(get_session_id(participant, index))):
                completed_step = completed_steps[index] if index < len(completed_steps) else None
                step_absences = [absence for absence in absences if absence.step_index == index]
                sessions[index] = SessionRows(session, participant.version_id, step, completed_step, step_absences)
        return cls(version, participant, steps, completed_steps, sessions)

    @property
    def status(self) -> str:
        return self.participant.get_detailed_status(self.version.study)

    @property
    def participant_row(self) -> ParticipantRow:
        version, participant, consented_at = self.version, self.participant, self.participant.consented_at
        ended_at = self.completed_steps[-1].ended_at if self.completed_steps else None
        names = (condition.name for block in build_arms(version.study)[participant.arm_index] for condition in block)
        return ParticipantRow(
            participant=participant.id,
            pool=participant.pool,
            group=get_arm_names(version.study)[participant.arm_index],
            status=self.status,
            steps_done=len(self.completed_steps),
            consented=consented_at.isoformat(timespec="seconds") if consented_at else "",
            seconds=get_elapsed_seconds(consented_at, ended_at) if consented_at and ended_at else None,
            failed_checks=count_failed_checks(self.steps, self.completed_steps),
            version=participant.version_id,
            study_hash=version.study_hash,
            graph_hash=version.graph_hash,
            model_hashes="; ".join(f"{name}: {version.model_hashes[name]}" for name in names),
            substituted=int(participant.substituted_from_step is not None),
        )

    @cached_property
    def task_rows(self) -> list[TaskRow]:
        first_substituted = self.participant.substituted_from_step
        return [
            rows.get_task_row(
                self._grade_answer(index + 1), first_substituted is not None and index >= first_substituted
            )
            for index, rows in self.sessions.items()
        ]

    @property
    def scored_sessions(self) -> list[SessionRows]:
        """The sessions of a finisher, except the practice task."""
        is_finished = self.participant.status == "finished"
        return [rows for rows in self.sessions.values() if is_finished and not rows.step.is_practice]

    @property
    def scored_impressions(self) -> list[ImpressionRow]:
        return [row for rows in self.scored_sessions for row in rows.impressions]

    @cached_property
    def score_rows(self) -> list[ScoreRow]:
        """One value for each condition and measure. Only a finisher has any."""
        if self.participant.status != "finished":
            return []
        values = defaultdict(list)
        for condition, measure, value in (*self._credit_teams(), *self._measure_tasks(), *self._score_scales()):
            values[condition, measure].append(value)
        return [
            ScoreRow(self.participant.id, condition, measure, fmean(task_values), self.participant.version_id)
            for (condition, measure), task_values in values.items()
        ]

    def get_answer_rows(self) -> Iterator[AnswerRow]:
        for step, completed_step in zip(self.steps, self.completed_steps, strict=False):
            for question in step.questions:
                answer = completed_step.answers.get(question.name, "")
                yield AnswerRow(
                    participant=self.participant.id,
                    step=completed_step.step_index,
                    condition=step.condition_name,
                    task=step.task_name,
                    question=question.name,
                    answer=answer,
                    scale=question.scale,
                    score=question.get_score(answer) if answer and question.kind == "likert" else None,
                    expected=int(question.is_expected(answer)) if question.expect else None,
                    version=self.participant.version_id,
                )

    def _grade_answer(self, step_index: int) -> int | None:
        """Return 1 or 0 if the step is a completed task answer that has an expected value, else None."""
        if step_index >= len(self.completed_steps):
            return None
        step = self.steps[step_index]
        if step.kind != "answer" or not step.questions[0].expect:
            return None
        return 1 - count_unexpected_answers(step, self.completed_steps[step_index])

    def _measure_tasks(self) -> Iterator[Observation]:
        for row in self.task_rows:
            for measure in TASK_MEASURES:
                if not row.practice and (value := getattr(row, measure)) is not None:
                    yield row.condition, measure, value

    def _score_scales(self) -> Iterator[Observation]:
        for step, completed_step in zip(self.steps, self.completed_steps, strict=False):
            item_scores = defaultdict(list)
            for question in step.questions:
                if question.scale and question.name in completed_step.answers and not step.is_practice:
                    score = question.get_score(completed_step.answers[question.name])
                    item_scores[question.scale, question.points].append(score)
            for (scale, points), scores in item_scores.items():
                yield step.condition_name or OVERALL_CONDITION, scale, compute_scale_score(scale, fmean(scores), points)

    def _credit_teams(self) -> Iterator[Observation]:
        study = self.version.study
        if study.design != "interleaving":
            return
        clicked_teams = [row.team for row in self.scored_impressions if row.outcome in CLICK_OUTCOMES]
        dismissed_teams = [row.team for row in self.scored_impressions if row.outcome == "dismiss"]
        for team in (condition.name for condition in study.conditions):
            if clicked_teams:
                yield team, "click_share", clicked_teams.count(team) / len(clicked_teams)
            yield team, "team_clicks", clicked_teams.count(team) / len(study.tasks)
            yield team, "team_dismissals", dismissed_teams.count(team) / len(study.tasks)

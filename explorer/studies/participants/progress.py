"""A participant's current step, and the transition to the next."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from explorer.common.clock import get_current_time
from explorer.domain.events import Event, OpenTopicAction
from explorer.domain.validation import add_core_label
from explorer.services.auth import Principal, compute_digest
from explorer.storage.database import WriteConflictError
from explorer.storage.event_store import StoredSession
from explorer.studies.config.design import StudyStep, build_step_sequence
from explorer.studies.config.schema import Task
from explorer.studies.config.versions import StudyVersion
from explorer.studies.participants.context import StudyContext
from explorer.studies.participants.repository import Answers, CompletedStep, EndReason, Participant, ParticipantStatus


@dataclass(frozen=True)
class ParticipantProgress:
    context: StudyContext
    participant: Participant

    @cached_property
    def version(self) -> StudyVersion:
        """The version that the participant consented to, whose steps they follow to the end."""
        return self.context.get_version(self.participant.version_id)

    @cached_property
    def steps(self) -> list[StudyStep]:
        return build_step_sequence(self.version.study, self.participant.arm_index)

    @property
    def step(self) -> StudyStep:
        return self.steps[self.participant.step_index]

    @property
    def task(self) -> Task:
        assert self.step.task, "the current step belongs to no task"
        return self.step.task

    @property
    def task_title(self) -> str:
        tasks = self.version.study.tasks
        return "Practice" if self.step.is_practice else f"Task {tasks.index(self.task) + 1} of {len(tasks)}"

    @property
    def session_owner(self) -> Principal:
        """Sessions belong to the participant, not to one browser."""
        return Principal(self.participant.id)

    def renew_slot(self) -> None:
        """Raises `QuotaFullError` if the participant's slot has expired and was reassigned."""
        self.context.repository.renew_slot(self.participant, self.version.study, self.context.version.study)

    def get_or_create_session(self) -> StoredSession:
        """Return the session of the current task. Its time limit runs from the first call."""
        service, participant = self.context.session_service, self.participant
        resources = self.context.pin_resources(self.version)
        if resources.is_substitute and participant.substituted_from_step is None:
            self.context.repository.update_participant(participant, substituted_from_step=participant.step_index)
        session_id = get_session_id(participant, participant.step_index)
        if not service.store.has_session(session_id):
            draft_seed = compute_digest(self.context.operator_key, session_id)[:16]
            settings = self.version.build_session_settings(self.step.block, draft_seed)
            action = OpenTopicAction(kind="jump", entity=self.version.starts[self.task.name])
            action = add_core_label(resources.source, action, (), settings.language)
            events = [Event(seq=1, idempotency_key="start", topic_index=0, body=action)]
            session = StoredSession(session_id, participant.id, settings, events, participant_id=participant.id)
            with suppress(WriteConflictError):
                service.store.create_session(session)
        return service.get_owned_session(self.session_owner, session_id)

    def list_explored_labels(self) -> list[str]:
        """Return the labels of the cores and clicks of the previous step's session, for the task's answer page."""
        session_id = get_session_id(self.participant, self.participant.step_index - 1)
        if (session := self.context.session_service.store.read_session(session_id)) is None:
            return []
        entities = dict.fromkeys(session.state.to_training_session("").iter_explored())
        graph = self.context.pin_resources(self.version).source.graph
        nodes = (graph.ids.find_index(entity) for entity in entities)
        return [graph.get_label(node, session.settings.language) for node in nodes if node is not None]

    def complete_step(self, answers: Answers, end_reason: EndReason = "done", ended_at: datetime | None = None) -> None:
        participant = self.participant
        step = CompletedStep(
            participant.id, participant.step_index, ended_at or get_current_time(), end_reason, answers
        )
        self.context.repository.complete_step(step, self._get_status_after(step))

    def _get_status_after(self, completed_step: CompletedStep) -> ParticipantStatus:
        if self.step.kind == "screening" and count_unexpected_answers(self.step, completed_step):
            return "screened_out"
        if self.step.kind == "questions":
            completed_steps = [*self.context.repository.get_completed_steps(self.participant), completed_step]
            if count_failed_checks(self.steps, completed_steps) > self.version.study.failed_checks_allowed:
                return "screened_out"
        return "finished" if completed_step.step_index == len(self.steps) - 1 else "active"


def find_progress(context: StudyContext, principal: Principal) -> ParticipantProgress | None:
    """Return the progress of the participant whose cookie the browser holds."""
    participant = context.repository.find_by_browser_key(principal.participant_key)
    return ParticipantProgress(context, participant) if participant else None


def get_session_id(participant: Participant, step_index: int) -> str:
    return compute_digest(participant.id, str(step_index))[:20]


def count_unexpected_answers(step: StudyStep, completed_step: CompletedStep) -> int:
    checks = (question for question in step.questions if question.expect)
    return sum(not question.is_expected(completed_step.answers.get(question.name, "")) for question in checks)


def count_failed_checks(steps: list[StudyStep], completed_steps: list[CompletedStep]) -> int:
    """Count failed attention checks. Screening questions and task answers are not attention checks."""
    pairs = zip(steps, completed_steps, strict=False)
    return sum(count_unexpected_answers(step, completed) for step, completed in pairs if step.kind == "questions")

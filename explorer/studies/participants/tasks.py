"""Apply a participant's requests to their task. The server enforces the time and step limits."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Annotated

from pydantic import Field

from explorer.common.clock import get_current_time
from explorer.domain.events import FeedbackAction, HoverDurations, Impression, OpenTopicAction
from explorer.services.requests import ActionRequest
from explorer.storage.event_store import StoredSession
from explorer.studies.config.schema import Task
from explorer.studies.participants.progress import ParticipantProgress
from explorer.studies.participants.repository import Absence

COUNTED_ACTION_KINDS = ("click", "dismiss", "core", "jump", "follow", "expand", "more")
MIN_ABSENCE = timedelta(seconds=5)  # a shorter interval is a reload

Seconds = Annotated[float, Field(ge=0, le=1e9)]


class TaskReport(HoverDurations):
    """What a participant's page adds to each request."""

    done: bool = False  # the participant pressed "Finish this task"
    elapsed_seconds: Seconds | None = None  # since the task began, when the request was queued
    closed_seconds: Seconds | None = None  # how long the page had been closed or suspended, if it knows


@dataclass(frozen=True)
class RunningTask:
    task: Task
    session: StoredSession

    @property
    def deadline(self) -> datetime | None:
        return self.session.started_at + timedelta(seconds=self.task.seconds) if self.task.seconds else None

    @property
    def elapsed_seconds(self) -> float:
        return max((get_current_time() - self.session.started_at).total_seconds(), 0)

    @property
    def steps_left(self) -> int | None:
        return max(self.task.steps - count_steps(self.session), 0) if self.task.steps else None


def apply_task_request(progress: ParticipantProgress, request: ActionRequest, report: TaskReport) -> RunningTask | None:
    """Log the request in the current task's session. Return None if that ends the task."""
    service, running = progress.context.session_service, RunningTask(progress.task, progress.get_or_create_session())
    # A tab that shows an earlier task, or none yet, is only brought up to date.
    is_current = request.session_id == running.session.id
    requested_at = _get_request_time(running.session, request, report) if is_current else get_current_time()
    is_late = running.deadline is not None and requested_at >= running.deadline
    if request.session_id is None or (is_current and report.closed_seconds is not None):
        _record_absence(progress, running.session, report, requested_at)
    if is_current and (report.hovers or report.done or is_late):
        service.log_hover_durations(running.session, request, HoverDurations(hovers=report.hovers))
    if is_late:
        progress.complete_step({}, "time", running.deadline)
        return None
    if is_current and report.done:
        progress.complete_step({}, "done", requested_at)
        return None
    if is_current and running.steps_left != 0:
        running = RunningTask(running.task, service.apply_action(progress.session_owner, running.session.id, request))
    if running.steps_left == 0:
        progress.complete_step({}, "steps", requested_at)
        return None
    return running


def count_steps(session: StoredSession) -> int:
    """Count the actions that a step limit applies to. An undo refunds none.

    Making the entity that was just clicked the core is free: a double click sends both, and equals the move alone.
    """
    actions = [event.body for event in session.events if event.body.kind not in ("shown", "looked")]
    return sum(
        action.kind in COUNTED_ACTION_KINDS and not _is_double_click(previous, action)
        for previous, action in pairwise(actions)
    )


def _is_double_click(first: object, second: object) -> bool:
    if not (isinstance(first, FeedbackAction) and isinstance(second, OpenTopicAction)):
        return False
    return (first.kind, second.kind, first.entity) == ("click", "core", second.entity)


def _get_request_time(session: StoredSession, request: ActionRequest, report: TaskReport) -> datetime:
    """Return when the participant acted, which is earlier than now if the page queued the request while offline.

    The page's claim cannot precede the list that it acted on, so it gives no access to lists after the deadline.
    """
    now = get_current_time()
    impression = next((event for event in session.events if event.seq == request.impression_seq), None)
    if report.elapsed_seconds is None or impression is None or not isinstance(impression.body, Impression):
        return now
    return min(max(session.started_at + timedelta(seconds=report.elapsed_seconds), impression.at), now)


def _record_absence(
    progress: ParticipantProgress, session: StoredSession, report: TaskReport, ended_at: datetime
) -> None:
    """Record the time before `ended_at` with the page closed. Without a report, it begins at the last event."""
    participant, repository = progress.participant, progress.context.repository
    bounds = [session.events[-1].at, *(absence.ended_at for absence in repository.get_absences(participant))]
    if report.closed_seconds is not None:
        bounds.append(ended_at - timedelta(seconds=report.closed_seconds))
    if ended_at - max(bounds) >= MIN_ABSENCE:
        repository.add_absence(Absence(participant.id, participant.step_index, max(bounds), ended_at))

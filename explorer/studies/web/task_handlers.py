"""The "task" screen: the explorer, restricted to a participant's condition."""

from dataclasses import replace
from functools import partial

from explorer.common.text import format_count
from explorer.domain.errors import PermissionDeniedError
from explorer.domain.events import FrozenModel
from explorer.services.auth import Principal
from explorer.studies.participants.context import StudyContext
from explorer.studies.participants.progress import ParticipantProgress, find_progress
from explorer.studies.participants.repository import QuotaFullError
from explorer.studies.participants.tasks import RunningTask, TaskReport, apply_task_request
from explorer.studies.web.rendering import strip_markdown
from explorer.studies.web.urls import STUDY_PATH, TASK_PATH, get_participant_url, get_withdrawal_url
from explorer.web.components import Component, html
from explorer.web.responses import ActionResponse
from explorer.web.schemas import PageRequest
from explorer.web.screen_registry import Screen
from explorer.web.widgets import build_command_attributes
from explorer.web.workspace import build_session_response
from kg_cache import Source, TopicTrailError


class TaskRequest(FrozenModel):
    task: TaskReport = TaskReport()


class TaskStatus(FrozenModel):
    """The response's extension, for assets/modules/study-task.mjs."""

    elapsed_seconds: float
    limit_seconds: int | None
    steps_left: int | None
    min_width: int
    min_height: int


def build_task_screen(context: StudyContext) -> Screen:
    return Screen("task", (TASK_PATH,), partial(handle_task_request, context), partial(get_task_source, context))


def handle_task_request(context: StudyContext, principal: Principal, request: PageRequest) -> ActionResponse:
    """Redirect to the participant's current page unless that is a task that is still running after the request."""
    report, progress = request.parse_extension(TaskRequest).task, find_progress(context, principal)
    if progress is None:
        return ActionResponse(redirect_url=STUDY_PATH)
    running = apply_task_request(progress, request, report) if _can_explore(progress) else None
    if running is None:
        return ActionResponse(redirect_url=get_participant_url(progress.participant.id))
    # The `seq` and ranks in a request from another task's tab refer to another session.
    own_request = request if request.session_id == running.session.id else None
    service, window = context.session_service, progress.version.study.smallest_window
    rank_topic = partial(service.rank_and_log_impression, progress.session_owner, running.session, own_request)
    response = build_session_response(running.session, request.view, rank_topic)
    status = TaskStatus(
        elapsed_seconds=running.elapsed_seconds,
        limit_seconds=running.task.seconds,
        steps_left=running.steps_left,
        min_width=window.width,
        min_height=window.height,
    )
    return replace(response, screen="task", extension=status).with_regions(banner=_render_task_bar(progress, running))


def get_task_source(context: StudyContext, principal: Principal, _graph_key: str | None) -> Source:
    progress = find_progress(context, principal)
    if not (progress and _can_explore(progress) and {"search", "connect", "compare"} & {*progress.step.block[0].views}):
        raise PermissionDeniedError("search is not part of this task")
    return context.pin_resources(progress.version).source


def _can_explore(progress: ParticipantProgress) -> bool:
    """If this is false, the participant's own page shows why."""
    if progress.participant.status != "active" or progress.step.kind != "explore":
        return False
    try:
        progress.context.pin_resources(progress.version)
    except TopicTrailError:
        return False
    try:
        progress.renew_slot()
    except QuotaFullError:
        return False
    return True


def _render_task_bar(progress: ParticipantProgress, running: RunningTask) -> Component:
    task, steps_left = running.task, running.steps_left
    controls = [
        html.Span(f"{format_count(steps_left, 'step')} left", className="task-limit") if steps_left else None,
        html.Span(id="clock", className="task-limit", role="timer") if task.seconds else None,
        html.A("Withdraw", href=get_withdrawal_url(progress.participant.id), className="button quiet"),
        html.Button("Finish this task", className="button primary", **build_command_attributes("finish")),
    ]
    return html.Div(
        [
            html.P([html.Strong(progress.task_title), strip_markdown(task.prompt)], tabIndex=0),
            html.Span(controls, className="task-controls"),
            html.Span("This window is too small for the study. Please make it larger.", id="too-small", role="alert"),
        ],
        className="task-bar",
    )

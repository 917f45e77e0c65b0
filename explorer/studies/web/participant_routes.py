"""The routes of a participant's pages: the link, each step outside the explorer, and withdrawal."""

import logging
from functools import partial
from http import HTTPStatus

from flask import Blueprint, redirect, request
from werkzeug.wrappers import Response

from explorer.studies.config.schema import ExitName, Question
from explorer.studies.participants.context import StudyContext
from explorer.studies.participants.progress import ParticipantProgress, find_progress
from explorer.studies.participants.repository import Answers, QuotaFullError
from explorer.studies.web.enrolment import EnrolmentHandler
from explorer.studies.web.rendering import (
    ParticipantPage,
    disable_caching,
    render_error_page,
    render_exit_page,
    render_message_page,
    render_page,
)
from explorer.studies.web.urls import NEW_PARTICIPANT_PATH, STUDY_PATH, TASK_PATH, WITHDRAWAL_PATH, get_participant_url
from explorer.web.security import get_current_principal
from kg_cache import TopicTrailError

logger = logging.getLogger(__name__)

MAX_ANSWER_LENGTH = 5000
END_REASON_MESSAGES = {"time": "The time for that task is up.", "steps": "You have used all the steps of that task."}


def create_participant_blueprint(context: StudyContext) -> Blueprint:
    blueprint, methods = Blueprint("participant", __name__), ("GET", "POST")
    blueprint.after_request(disable_caching)
    blueprint.register_error_handler(TopicTrailError, partial(render_error_page, context.version.study))

    @blueprint.route(STUDY_PATH, methods=methods, strict_slashes=False)
    def open_link() -> Response:
        return EnrolmentHandler(context).handle_link(find_progress(context, get_current_principal()))

    @blueprint.route(NEW_PARTICIPANT_PATH, methods=methods)
    def enrol_new_participant() -> Response:
        return EnrolmentHandler(context).handle_consent()

    @blueprint.route(get_participant_url("<participant_id>"), methods=methods)
    def handle_step(participant_id: str) -> Response:
        progress = _authorize_participant(context, participant_id)
        return _handle_step(progress) if isinstance(progress, ParticipantProgress) else progress

    @blueprint.route(WITHDRAWAL_PATH, methods=methods)
    def handle_withdrawal() -> Response:
        # The confirmation form always names the participant; only the request for that form may leave it out.
        is_confirmed = request.method == "POST"
        participant_id = request.form.get("participant", "") if is_confirmed else request.args.get("participant")
        progress = _authorize_participant(context, participant_id)
        if not isinstance(progress, ParticipantProgress):
            return progress
        participant = progress.participant
        if is_confirmed:
            context.repository.withdraw_participant(participant)
            return redirect(get_participant_url(participant.id), HTTPStatus.SEE_OTHER)
        page = ParticipantPage(heading="Withdraw from the study?", hidden_fields={"participant": participant.id})
        return render_page("withdraw", progress.version.study, page)

    return blueprint


def _authorize_participant(context: StudyContext, participant_id: str | None) -> ParticipantProgress | Response:
    """Return the progress of the browser's participant, or the page to show if the request is not theirs to make."""
    progress, study = find_progress(context, get_current_principal()), context.version.study
    if progress and progress.participant.status == "withdrawn":
        return render_exit_page(study, "withdrawn")
    if progress and participant_id in (None, progress.participant.id):
        return progress
    text = "It was opened for another participant, or in another browser. Nothing has been changed."
    links = {"Go to the study": STUDY_PATH}
    return render_message_page(study, "This page is not yours", text, HTTPStatus.CONFLICT, links=links)


def _handle_step(progress: ParticipantProgress) -> Response:
    participant = progress.participant
    if participant.status != "active":
        return _render_own_exit_page(progress, participant.status)
    if blocking_page := _find_blocking_page(progress):
        return blocking_page
    if request.method == "POST":
        return _submit_step(progress)
    return redirect(TASK_PATH) if progress.step.kind == "explore" else _render_step(progress, {}, [])


def _render_own_exit_page(progress: ParticipantProgress, exit_name: ExitName) -> Response:
    """The running version's exit takes precedence, so that a corrected completion code reaches everyone."""
    running_study = progress.context.version.study
    study = running_study if exit_name in running_study.exits else progress.version.study
    return render_exit_page(study, exit_name, participant=progress.participant)


def _find_blocking_page(progress: ParticipantProgress) -> Response | None:
    """Renew the participant's slot, and return a page only if they cannot continue."""
    study, participant = progress.version.study, progress.participant
    try:
        progress.context.pin_resources(progress.version)
    except TopicTrailError as error:
        logger.warning("participant %s cannot continue version %s: %s", participant.id, participant.version_id, error)
        text = "It was changed after you began, so you cannot finish it now. Please tell the researcher."
        return render_message_page(study, "The study has changed", text, participant=participant)
    try:
        progress.renew_slot()
    except QuotaFullError:
        text = "You were away for a while, and your place has gone to someone else."
        return render_message_page(study, "Your place has expired", text, participant=participant)
    return None


def _submit_step(progress: ParticipantProgress) -> Response:
    """A form for any step but the current one is ignored."""
    participant, step = progress.participant, progress.step
    if request.form.get("step", type=int) == participant.step_index and step.kind != "explore":
        # A browser submits each line break as CRLF.
        values = {name: value.replace("\r\n", "\n").strip() for name, value in request.form.items()}
        answers = {question.name: values.get(f"q-{question.name}", "") for question in step.questions}
        invalid_names = [
            question.name for question in step.questions if not _is_valid(question, answers[question.name])
        ]
        if invalid_names:
            return _render_step(progress, answers, invalid_names)
        progress.complete_step({name: answer for name, answer in answers.items() if answer})
    return redirect(get_participant_url(participant.id), HTTPStatus.SEE_OTHER)


def _is_valid(question: Question, answer: str) -> bool:
    if not answer:
        return not question.required
    return answer in question.choices if question.choices else len(answer) <= MAX_ANSWER_LENGTH


def _render_step(progress: ParticipantProgress, answers: Answers, invalid_names: list[str]) -> Response:
    step, participant = progress.step, progress.participant
    completed_steps = progress.context.repository.get_completed_steps(participant)
    if step.questionnaire:
        heading = step.questionnaire.title
    else:
        heading = progress.task_title if step.kind == "brief" else "How it works"
    page = ParticipantPage(
        heading=heading,
        hidden_fields={"step": str(participant.step_index)},
        question_names=tuple(question.name for question in step.questions),
    )
    return render_page(
        "step",
        progress.version.study,
        page,
        HTTPStatus.UNPROCESSABLE_ENTITY if invalid_names else HTTPStatus.OK,
        participant=participant,
        pool=participant.pool,
        step=step,
        step_count=len(progress.steps),
        note=END_REASON_MESSAGES.get(completed_steps[-1].end_reason) if completed_steps else None,
        explored_labels=progress.list_explored_labels() if step.kind == "answer" else [],
        answers=answers,
        invalid_names=invalid_names,
        max_answer_length=MAX_ANSWER_LENGTH,
    )

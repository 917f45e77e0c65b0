"""Handle the participants' link: consent, enrolment and resumption. Nothing is stored before consent."""

import re
import secrets
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus

from flask import redirect, request
from werkzeug.wrappers import Response

from explorer.services.auth import compute_digest, is_same_secret
from explorer.storage.database import WriteConflictError
from explorer.studies.config.pool import Pool
from explorer.studies.config.schema import Study
from explorer.studies.participants.context import StudyContext, get_pool_token
from explorer.studies.participants.progress import ParticipantProgress
from explorer.studies.participants.repository import Answers, Participant, QuotaFullError
from explorer.studies.web.rendering import ParticipantPage, render_exit_page, render_message_page, render_page
from explorer.studies.web.urls import NEW_PARTICIPANT_PATH, get_participant_url
from explorer.web.security import PARTICIPANT_COOKIE, set_cookie

MAX_PARAMETER_LENGTH = 200
TOKEN_PATTERN = re.compile(r"[\w-]{32}")


@dataclass(frozen=True)
class EnrolmentHandler:
    """Handles one request for the participants' link."""

    context: StudyContext

    def handle_link(self, progress: ParticipantProgress | None) -> Response:
        """Resume the run of the participant in the browser's cookie if the link is theirs, else ask for consent."""
        if progress and self._should_resume(progress):
            return redirect(get_participant_url(progress.participant.id), HTTPStatus.SEE_OTHER)
        was_used = progress.participant.pool == Pool.REAL if progress else PARTICIPANT_COOKIE in request.cookies
        if was_used and self._pool == Pool.REAL and not self._claim:
            return self._render_used_browser_page(progress)
        return self.handle_consent()

    def handle_consent(self) -> Response:
        """Render the consent form, or process it."""
        if request.form.get("choice") == "decline":
            return render_exit_page(self._study, "declined")
        if self._pool is None or (self._pool == Pool.REAL and self._study.recruitment.required and not self._claim):
            text = "Please open the study by the whole link that you were given."
            return render_message_page(self._study, "This link is not complete", text, HTTPStatus.BAD_REQUEST)
        if self._claim and (participant := self.context.repository.find_by_claim(self._claim)):
            return self._resume_in_this_browser(participant)
        if request.form.get("choice") == "agree":
            return self._enrol(self._pool)
        return self._render_consent_form(self._pool)

    @property
    def _study(self) -> Study:
        return self.context.version.study

    @cached_property
    def _pool(self) -> Pool | None:
        """None if the link names a pool with a wrong token."""
        for pool in (Pool.PILOT, Pool.SIMULATED):
            if pool in request.args:
                is_valid = is_same_secret(request.args[pool], get_pool_token(self.context.operator_key, pool))
                return pool if is_valid else None
        return Pool.REAL

    @cached_property
    def _recruitment_parameters(self) -> Answers:
        """A placeholder that the recruiter did not fill in counts as missing."""
        arguments = {name.lower(): value.strip()[:MAX_PARAMETER_LENGTH] for name, value in request.args.items()}
        values = {name: arguments.get(name.lower(), "") for name in self._study.recruitment.parameter_names}
        return {name: value for name, value in values.items() if value and not value.startswith("{{")}

    @cached_property
    def _claim(self) -> str | None:
        recruitment_id = self._recruitment_parameters.get(self._study.recruitment.id)
        return recruitment_id and compute_digest(self._study.name, str(self._pool), recruitment_id.casefold())

    def _should_resume(self, progress: ParticipantProgress) -> bool:
        """A link without a recruitment id identifies nobody, so it resumes only a run that is under way."""
        participant = progress.participant
        if self._claim:
            return self._claim == participant.claim
        return participant.pool == self._pool and participant.get_detailed_status(progress.version.study) == "under_way"

    def _enrol(self, pool: Pool) -> Response:
        version, form, repository = self.context.version, request.form, self.context.repository
        # The form carries the cookie's value, so submitting it twice enrols one participant.
        token, window = form.get("token", ""), self._study.smallest_window
        if not TOKEN_PATTERN.fullmatch(token) or form.get("version") != version.id:
            return self._render_consent_form(pool, "The study has been updated. Please read this again.")
        if form.get("width", 0, int) < window.width or form.get("height", 0, int) < window.height:
            return self._render_consent_form(pool, "Please make the window larger, or use a larger screen.")
        browser_key = compute_digest(token)
        claim = self._claim or browser_key
        try:
            participant = repository.enrol_participant(version, pool, claim, browser_key, self._recruitment_parameters)
        except QuotaFullError:
            return render_exit_page(self._study, "full")
        except WriteConflictError:
            if existing_participant := repository.find_by_claim(claim):
                return self._resume_in_this_browser(existing_participant)
            return self._render_consent_form(pool, "This form was used before. Please read it again.")
        return _sign_in(participant, token)

    def _resume_in_this_browser(self, participant: Participant) -> Response:
        """Admit this browser in addition to the first one, if it has the participant's consent form or secret."""
        if participant.status == "withdrawn":
            return render_exit_page(self._study, "withdrawn")
        if participant.browser_key == compute_digest(token := request.form.get("token", "")):
            return _sign_in(participant, token)
        secret_name = self._study.recruitment.secret
        secret = self.context.repository.get_recruitment_parameters(participant).get(secret_name)
        if not (secret and is_same_secret(self._recruitment_parameters.get(secret_name, ""), secret)):
            text = "Please go on in the browser in which you began. Each person can take part once."
            return render_message_page(self._study, "You have a place already", text, HTTPStatus.CONFLICT)
        # Derived from the secret, so every further browser gets the same cookie.
        token = compute_digest(self.context.operator_key, participant.id, secret)
        self.context.repository.update_participant(participant, resume_key=compute_digest(token))
        return _sign_in(participant, token)

    def _render_consent_form(self, pool: Pool, problem: str = "") -> Response:
        version = self.context.version
        if self.context.repository.is_full(version, pool):
            return render_exit_page(self._study, "full")
        hidden_fields = {"token": secrets.token_urlsafe(24), "version": version.id}
        page = ParticipantPage(heading="Would you like to take part?", hidden_fields=hidden_fields)
        return render_page("consent", self._study, page, pool=pool, problem=problem)

    def _render_used_browser_page(self, progress: ParticipantProgress | None) -> Response:
        """The visitor may be another person, so this shows no completion code and no withdrawal link."""
        links = {}
        if progress and progress.participant.status == "active":
            links["Continue where I stopped"] = get_participant_url(progress.participant.id)
        if not self._study.recruitment.required:
            links["I am someone else: start"] = f"{NEW_PARTICIPANT_PATH}?{request.query_string.decode(errors='ignore')}"
        text = (
            "Each person can take part once. If that was you, your own page is at the whole link that you were given, "
            "or in this browser's history."
        )
        return render_message_page(self._study, "Someone has taken part in this browser", text, links=links)


def _sign_in(participant: Participant, token: str) -> Response:
    response = redirect(get_participant_url(participant.id), HTTPStatus.SEE_OTHER)
    set_cookie(response, PARTICIPANT_COOKIE, token)
    return response

"""Storage of study versions, participants and their completed steps."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from explorer.common.clock import get_current_time
from explorer.services.auth import compute_digest
from explorer.storage.database import Database, WriteConflictError
from explorer.storage.schema import absences, participants, recruits, steps, versions
from explorer.studies.config.design import get_arm_names
from explorer.studies.config.pool import Pool
from explorer.studies.config.schema import Study
from explorer.studies.config.versions import StudyVersion, map_arm_names

ParticipantStatus = Literal["active", "finished", "screened_out", "withdrawn"]
EndReason = Literal["done", "time", "steps"]
Answers = dict[str, str]

MAX_RENEWAL_INTERVAL = timedelta(seconds=30)  # saves a write on most requests


class QuotaFullError(Exception):
    """Every slot belongs to a participant who has finished or is under way."""


@dataclass(frozen=True)
class Participant:
    """A row of the `participants` table, with the fields in column order."""

    id: str
    version_id: str
    pool: str
    claim: str  # a digest of the study, the pool and the recruitment id; salted after withdrawal
    browser_key: str | None  # a digest of the cookie of the browser that gave consent
    arm_index: int
    status: ParticipantStatus = "active"
    step_index: int = 0
    consented_at: datetime | None = None
    last_active_at: datetime | None = None
    resume_key: str | None = None  # a digest of the cookie of every other browser that opened the complete link
    claim_salt: str | None = None
    substituted_from_step: int | None = None  # the first task that ran on `VersionResources.is_substitute`

    def get_idle_time(self) -> timedelta:
        return get_current_time() - self.last_active_at if self.last_active_at else timedelta.max

    def has_dropped_out(self, study: Study) -> bool:
        return self.status == "active" and self.get_idle_time() > timedelta(minutes=study.expire_minutes)

    def get_detailed_status(self, study: Study) -> str:
        """Return `status`, with "active" split into "under_way" and "dropped_out"."""
        if self.status != "active":
            return self.status
        return "dropped_out" if self.has_dropped_out(study) else "under_way"


@dataclass(frozen=True)
class CompletedStep:
    participant_id: str
    step_index: int
    ended_at: datetime
    end_reason: EndReason
    answers: Answers


@dataclass(frozen=True)
class Absence:
    """An interval of a task during which its page was closed."""

    participant_id: str
    step_index: int
    started_at: datetime
    ended_at: datetime


@dataclass(frozen=True)
class SlotCounts:
    """The occupied slots of one pool across all versions, by arm name."""

    finished: Counter[str]
    occupied: Counter[str]  # finished or under way
    quota: int | None
    arm_count: int

    def has_free_slot(self, arm_name: str) -> bool:
        if self.quota is None:
            return True
        return self.occupied.total() < self.quota and self.occupied[arm_name] < self.quota // self.arm_count


@dataclass(frozen=True)
class ParticipantRepository:
    """The participants of all versions of the study named `study_name`."""

    database: Database
    study_name: str

    def save_version(self, version: StudyVersion) -> None:
        """Store a new version, or update the quota of a known one."""
        content = version.model_dump(mode="json")
        with suppress(WriteConflictError), self.database.begin_transaction() as connection:
            if not connection.execute(update(versions).filter_by(id=version.id).values(content=content)).rowcount:
                row = {"id": version.id, "study": self.study_name, "content": content}
                connection.execute(insert(versions).values(published=get_current_time(), **row))

    def get_versions(self) -> dict[str, StudyVersion]:
        with self.database.begin_transaction() as connection:
            return self._select_versions(connection)

    def get_version_dates(self) -> dict[str, datetime]:
        """Return when each version was stored, by its id."""
        query = select(versions.c.id, versions.c.published).filter_by(study=self.study_name)
        with self.database.begin_transaction() as connection:
            return {row.id: row.published for row in connection.execute(query)}

    def list_participants(self, pool: str) -> list[Participant]:
        """Return the participants in the order of consent, with withdrawn ones last."""
        with self.database.begin_transaction() as connection:
            return self._select_participants(connection, participants.c.pool == pool)

    def find_by_id(self, participant_id: str) -> Participant | None:
        return self._find_participant(participants.c.id == participant_id)

    def find_by_browser_key(self, key: str) -> Participant | None:
        return self._find_participant((participants.c.browser_key == key) | (participants.c.resume_key == key))

    def find_by_claim(self, claim: str) -> Participant | None:
        with self.database.begin_transaction() as connection:
            return self._find_by_claim(connection, claim)

    def is_full(self, version: StudyVersion, pool: Pool) -> bool:
        with self.database.begin_transaction() as connection:
            slots = self._count_slots(connection, version.study, pool)
        return not any(map(slots.has_free_slot, get_arm_names(version.study)))

    def enrol_participant(
        self, version: StudyVersion, pool: Pool, claim: str, browser_key: str, recruitment_parameters: Answers
    ) -> Participant:
        """Assign the arm with the fewest occupied slots, then with the fewest finishers, then at random.

        Raises:
            WriteConflictError: If `claim` or `browser_key` belongs to a participant already.
            QuotaFullError: If no arm has a free slot.
        """
        with self._lock_study() as connection:
            if self._find_by_claim(connection, claim):
                raise WriteConflictError
            slots = self._count_slots(connection, version.study, pool)
            loads = {
                arm_index: (slots.occupied[name], slots.finished[name])
                for arm_index, name in enumerate(get_arm_names(version.study))
                if slots.has_free_slot(name)
            }
            if not loads:
                raise QuotaFullError
            arm_index = secrets.choice([index for index, load in loads.items() if load == min(loads.values())])
            now = get_current_time()
            participant = Participant(
                _create_id(), version.id, pool, claim, browser_key, arm_index, consented_at=now, last_active_at=now
            )
            connection.execute(insert(participants), asdict(participant))
            connection.execute(insert(recruits).values(participant=participant.id, parameters=recruitment_parameters))
        return participant

    def renew_slot(self, participant: Participant, own_study: Study, running_study: Study) -> None:
        """Record that the participant is active. An expired slot is restored if the running quota has room for it.

        Raises:
            QuotaFullError: If the slot has expired and was reassigned.
        """
        if participant.get_idle_time() < min(timedelta(minutes=own_study.expire_minutes) / 20, MAX_RENEWAL_INTERVAL):
            return
        is_participant = participants.c.id == participant.id
        with self._lock_study() as connection:
            # Read again under the lock: a concurrent request may have renewed the slot.
            if any(row.has_dropped_out(own_study) for row in self._select_participants(connection, is_participant)):
                arm_name = map_arm_names(own_study, running_study)[participant.arm_index]
                if not self._count_slots(connection, running_study, participant.pool).has_free_slot(arm_name):
                    raise QuotaFullError
            connection.execute(update(participants).where(is_participant).values(last_active_at=get_current_time()))

    def update_participant(self, participant: Participant, **columns: str | int) -> None:
        with self.database.begin_transaction() as connection:
            connection.execute(update(participants).filter_by(id=participant.id).values(columns))

    def complete_step(self, step: CompletedStep, status: ParticipantStatus) -> None:
        """Store the step and advance the participant. A second call for the same step changes nothing."""
        changes = {"step_index": step.step_index + 1, "status": status, "last_active_at": get_current_time()}
        with suppress(WriteConflictError), self.database.begin_transaction() as connection:
            connection.execute(insert(steps), asdict(step))
            connection.execute(update(participants).filter_by(id=step.participant_id).values(changes))

    def add_absence(self, absence: Absence) -> None:
        with suppress(WriteConflictError), self.database.begin_transaction() as connection:
            connection.execute(insert(absences), asdict(absence))

    def withdraw_participant(self, participant: Participant) -> None:
        """Delete the participant; foreign keys cascade to their sessions, steps, absences and recruitment id.

        A tombstone with a new id keeps the arm, and the salted claim and browser keys that prevent a second enrolment.
        """
        salt = secrets.token_hex(16)
        tombstone = replace(
            participant,
            id=_create_id(),
            claim=compute_digest(salt, participant.claim),
            claim_salt=salt,
            status="withdrawn",
            step_index=0,
            consented_at=None,
            last_active_at=None,
            substituted_from_step=None,
        )
        with self._lock_study() as connection:
            if connection.execute(delete(participants).filter_by(id=participant.id)).rowcount:
                connection.execute(insert(participants), asdict(tombstone))
        self.database.purge_deleted_rows()

    def get_completed_steps(self, participant: Participant) -> list[CompletedStep]:
        query = select(steps).filter_by(participant_id=participant.id).order_by(steps.c.step_index)
        with self.database.begin_transaction() as connection:
            return [CompletedStep(*row) for row in connection.execute(query)]

    def get_absences(self, participant: Participant) -> list[Absence]:
        query = select(absences).filter_by(participant_id=participant.id).order_by(absences.c.started_at)
        with self.database.begin_transaction() as connection:
            return [Absence(*row) for row in connection.execute(query)]

    def get_recruitment_parameters(self, participant: Participant) -> Answers:
        with self.database.begin_transaction() as connection:
            return connection.scalar(select(recruits.c.parameters).filter_by(participant=participant.id)) or {}

    @contextmanager
    def _lock_study(self) -> Iterator[Connection]:
        """Begin a transaction that excludes other processes, whichever version they serve.

        It starts by writing to the study's oldest version row, which is a lock in both SQLite and PostgreSQL.
        """
        other = versions.alias()
        oldest = select(other.c.id).filter_by(study=self.study_name).order_by(other.c.published, other.c.id).limit(1)
        with self.database.begin_transaction() as connection:
            connection.execute(update(versions).filter_by(id=oldest.scalar_subquery()).values(study=self.study_name))
            yield connection

    def _select_versions(self, connection: Connection) -> dict[str, StudyVersion]:
        rows = connection.execute(select(versions.c.id, versions.c.content).filter_by(study=self.study_name))
        return {row.id: StudyVersion.model_validate(row.content) for row in rows}

    def _select_participants(self, connection: Connection, condition: ColumnElement[bool]) -> list[Participant]:
        query = select(participants).join(versions).where(versions.c.study == self.study_name, condition)
        rows = connection.execute(query.order_by(participants.c.consented_at.nulls_last()))
        return [Participant(*row) for row in rows]

    def _find_participant(self, condition: ColumnElement[bool]) -> Participant | None:
        with self.database.begin_transaction() as connection:
            return next(iter(self._select_participants(connection, condition)), None)

    def _find_by_claim(self, connection: Connection, claim: str) -> Participant | None:
        condition = (participants.c.claim == claim) | participants.c.claim_salt.is_not(None)
        for participant in self._select_participants(connection, condition):
            if participant.claim_salt is None or participant.claim == compute_digest(participant.claim_salt, claim):
                return participant
        return None

    def _count_slots(self, connection: Connection, running_study: Study, pool: str) -> SlotCounts:
        studies = {version_id: version.study for version_id, version in self._select_versions(connection).items()}
        arm_names = {version_id: map_arm_names(study, running_study) for version_id, study in studies.items()}
        arm_counts = defaultdict[str, Counter[str]](Counter)  # by status
        for participant in self._select_participants(connection, participants.c.pool == pool):
            arm_name = arm_names[participant.version_id][participant.arm_index]
            arm_counts[participant.get_detailed_status(studies[participant.version_id])][arm_name] += 1
        finished, under_way = arm_counts["finished"], arm_counts["under_way"]
        quota = running_study.quota if pool == Pool.REAL else None
        return SlotCounts(finished, finished + under_way, quota, len(get_arm_names(running_study)))


def _create_id() -> str:
    return secrets.token_hex(8)

"""The results of one pool of participants, for one version of a study or for all of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from explorer.storage.event_store import EventStore
from explorer.studies.analysis.comparisons import (
    ConditionComparison,
    MeasureSummary,
    compare_conditions,
    summarize_measures,
)
from explorer.studies.analysis.export_schema import ScoreRow, VersionRow
from explorer.studies.analysis.participant_data import ParticipantData
from explorer.studies.config.design import get_arm_names
from explorer.studies.config.pool import Pool
from explorer.studies.config.versions import (
    StudyVersion,
    find_pooling_conflict,
    list_changes,
    map_arm_names,
    map_condition_names,
)
from explorer.studies.participants.repository import Participant, ParticipantRepository
from kg_cache import TopicTrailError


@dataclass(frozen=True)
class StudyReport:
    pool: Pool
    reference: StudyVersion  # its conditions and outcomes define the tests
    participants: Sequence[ParticipantData]
    version_rows: Sequence[VersionRow]  # of the whole study, even if one version was selected

    @cached_property
    def versions(self) -> dict[str, StudyVersion]:
        """The reference, then the other versions that have participants in this report."""
        versions = {data.participant.version_id: data.version for data in self.participants}
        return {self.reference.id: self.reference, **versions}

    @cached_property
    def pooling_conflicts(self) -> dict[str, str]:
        """The reason why a version is excluded from the summaries and tests, by its id."""
        return {
            version_id: conflict
            for version_id, version in self.versions.items()
            if (conflict := find_pooling_conflict(version.study, self.reference.study))
        }

    @property
    def pooled_participants(self) -> list[ParticipantData]:
        return [data for data in self.participants if data.participant.version_id not in self.pooling_conflicts]

    @cached_property
    def pooled_scores(self) -> list[ScoreRow]:
        """The scores that are summarized and tested, with each condition named as in the reference."""
        scores = []
        for data in self.pooled_participants:
            names = map_condition_names(data.version.study, self.reference.study)
            scores += [row._replace(condition=names.get(row.condition, row.condition)) for row in data.score_rows]
        return scores

    @cached_property
    def summaries(self) -> list[MeasureSummary]:
        return summarize_measures(self.reference.study, self.pooled_scores)

    @cached_property
    def comparisons(self) -> list[ConditionComparison]:
        return compare_conditions(self.reference.study, self.pooled_scores)

    def count_statuses(self) -> dict[str, Counter[str]]:
        """Return the number of participants by arm name and status."""
        study = self.reference.study
        counts = {name: Counter[str]() for name in get_arm_names(study)}
        arm_names = {version_id: map_arm_names(version.study, study) for version_id, version in self.versions.items()}
        for data in self.participants:
            arm_name = arm_names[data.participant.version_id][data.participant.arm_index]
            counts.setdefault(arm_name, Counter())[data.status] += 1
        return counts


def read_report(
    store: EventStore,
    study_name: str,
    pool: Pool,
    version_id: str | None = None,
    previous: StudyReport | None = None,
) -> StudyReport:
    """Read the data of a pool. The reference is the version of its latest consent, so other pools never affect it.

    Args:
        version_id: Selects one version. None selects all.
        previous: An earlier report. The data of participants who had ended by then is not read again.

    Raises:
        TopicTrailError: If the study or `version_id` is not in the database.
    """
    repository = ParticipantRepository(store.database, study_name)
    participants, versions = repository.list_participants(pool), repository.get_versions()
    if not versions:
        raise TopicTrailError(f"the study {study_name!r} has not run with this data directory; check --data")
    if version_id and version_id not in versions:
        raise TopicTrailError(f"{study_name} has no version {version_id}; choose from {', '.join(versions)}")
    version_rows = _build_version_rows(versions, repository.get_version_dates(), participants)
    consented_ids = [participant.version_id for participant in participants if participant.consented_at]
    reference_id = version_id or (consented_ids[-1] if consented_ids else version_rows[-1].version)
    cached_data = {data.participant: data for data in previous.participants} if previous else {}
    participant_data = [
        cached_data[participant]
        if participant in cached_data and participant.status != "active"
        else ParticipantData.from_store(store, versions[participant.version_id], participant)
        for participant in participants
        if version_id in (None, participant.version_id)
    ]
    return StudyReport(pool, versions[reference_id], participant_data, version_rows)


def _build_version_rows(
    versions: dict[str, StudyVersion], dates: dict[str, datetime], participants: Sequence[Participant]
) -> list[VersionRow]:
    """Return a row for each version that has participants in the pool, and for the newest version, oldest first."""
    members = {version_id: [row for row in participants if row.version_id == version_id] for version_id in versions}
    consent_times = {key: [row.consented_at for row in rows if row.consented_at] for key, rows in members.items()}
    # A database of revision 0001 has the time of a version's latest start, which can follow its first consent.
    start_times = {version_id: min([dates[version_id], *consent_times[version_id]]) for version_id in versions}
    *older_ids, newest_id = sorted(versions, key=start_times.__getitem__)
    rows: list[VersionRow] = []
    for version_id in [*(older_id for older_id in older_ids if members[older_id]), newest_id]:
        times = consent_times[version_id]
        row = VersionRow(
            version=version_id,
            started=start_times[version_id].isoformat(timespec="seconds"),
            last_consent=max(times).isoformat(timespec="seconds") if times else "",
            enrolled=len(members[version_id]),
            finished=sum(member.status == "finished" for member in members[version_id]),
            changes=", ".join(list_changes(versions[rows[-1].version], versions[version_id])) if rows else "",
        )
        rows.append(row)
    return rows

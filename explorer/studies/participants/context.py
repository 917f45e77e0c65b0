"""The study that a server runs."""

from dataclasses import dataclass, field
from functools import cached_property

from explorer.services.auth import compute_digest
from explorer.services.sessions import SessionService
from explorer.studies.config.pool import Pool
from explorer.studies.config.resources import LoadedStudy, VersionResources
from explorer.studies.config.versions import StudyVersion
from explorer.studies.participants.repository import ParticipantRepository


@dataclass(frozen=True)
class StudyContext:
    loaded_study: LoadedStudy
    session_service: SessionService
    operator_key: str
    _resources_by_version: dict[str, VersionResources] = field(default_factory=dict)

    @property
    def version(self) -> StudyVersion:
        """The running version, in which new participants enrol."""
        return self.loaded_study.version

    @cached_property
    def repository(self) -> ParticipantRepository:
        return ParticipantRepository(self.session_service.store.database, self.version.study.name)

    def get_version(self, version_id: str) -> StudyVersion:
        return self.version if version_id == self.version.id else self.repository.get_versions()[version_id]

    def pin_resources(self, version: StudyVersion) -> VersionResources:
        """Make the graph and models of `version` available to the session service. They are loaded once.

        Raises:
            TopicTrailError: If they cannot be loaded any more.
        """
        if version.id not in self._resources_by_version:
            resources = self.loaded_study.load_resources(version)
            self.session_service.graphs.pinned_sources[version.graph_key] = resources.source
            self.session_service.models.pinned_rankers.update(resources.rankers)
            self._resources_by_version[version.id] = resources
        return self._resources_by_version[version.id]


def get_pool_token(operator_key: str, pool: Pool) -> str:
    """Return the query parameter that marks a run as a pilot or as simulated. Participants cannot compute it."""
    return compute_digest(operator_key, pool)[:16]

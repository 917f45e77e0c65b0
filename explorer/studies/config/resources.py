"""Load the graph and the models of a study."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import file_digest, sha256
from pathlib import Path

from explorer.services.model_registry import load_compatible_rankers
from explorer.services.sessions import SessionService, open_session_service
from explorer.studies.config.loader import StudyFile
from explorer.studies.config.schema import Condition, Study
from explorer.studies.config.validation import ValidationIssue, list_tasks
from explorer.studies.config.versions import StudyVersion, hash_strings
from kg_cache import Source, TopicTrailError
from kg_cache.local.source import LocalSource, open_file, open_starter
from kg_cache.rdf.entity_reference import EntityReference
from kg_cache.remote.source import is_remote_graph
from recommender import load_ranker
from recommender.ranking.protocol import Ranker
from recommender.registry import BUILT_IN_RANKERS, DEFAULT_RANKER


@dataclass(frozen=True)
class VersionResources:
    """What serves the sessions of one version."""

    source: LocalSource  # has the version's `graph_key`
    rankers: dict[str, Ranker]  # by the version's model hashes
    is_substitute: bool  # the graph or a model is a later revision of the one that the version hashed


@dataclass(frozen=True)
class LoadedStudy:
    file: StudyFile
    data_directory: Path
    version: StudyVersion
    source: LocalSource
    rankers: dict[str, Ranker]  # by model hash

    def create_service(self) -> SessionService:
        """Return a service that offers the study's graph to the operator. `StudyContext` pins the tasks' resources."""
        return open_session_service([self.source], self.data_directory)

    def load_resources(self, version: StudyVersion) -> VersionResources:
        """Load the graph and models that this or an earlier `version` names, with their present content.

        Raises:
            TopicTrailError: If a model cannot be loaded, or the graph lacks a start entity.
        """
        original_source = self._find_original_graph(version)
        source, is_substitute = original_source or self.source, original_source is None
        for entity in version.starts.values():
            source.get_neighbourhood_graph(entity)
        rankers = {}
        named_code = {None, *BUILT_IN_RANKERS, *(condition.ranker for condition in self.file.study.conditions)}
        for condition in version.study.conditions:
            model_hash = version.model_hashes[condition.name]
            if model_hash not in self.rankers and condition.ranker not in named_code:
                # `version` was read from the database, which must not decide what is imported.
                raise TopicTrailError(f"the study file no longer names the ranker of the condition {condition.name}")
            rankers[model_hash] = self.rankers.get(model_hash) or _load_ranker(self.file, source, condition)
            is_substitute |= model_hash not in self.rankers and _hash_model(rankers[model_hash]) != model_hash
        return VersionResources(replace(source, key=version.graph_key), rankers, is_substitute)

    def _find_original_graph(self, version: StudyVersion) -> LocalSource | None:
        if version.graph_hash == self.version.graph_hash:
            return self.source
        # The version of a remote graph does not store its name, so the snapshot is a candidate too.
        for name in (version.study.graph, str(get_snapshot_path(self.file, version.study).absolute())):
            with suppress(TopicTrailError):
                if _hash_graph(source := _open_local_graph(self.file, name, self.data_directory)) == version.graph_hash:
                    return source
        return None


def load_study(file: StudyFile, data_directory: Path) -> LoadedStudy:
    """Open the study's graph, resolve its start entities and load its models.

    Raises:
        StudyFileError: If any of these fails. The message has the line of the key concerned.
    """
    source = _open_graph(file, data_directory)
    starts = _resolve_start_entities(file, source)  # before the models, which take seconds to import
    rankers = _load_rankers(file, source)
    # An endpoint's URL may contain a secret, and the version is stored and exported.
    study = file.study.model_copy(update={"graph": source.title}) if is_remote_graph(file.study.graph) else file.study
    version = StudyVersion(
        study=study,
        # The quota changes nothing that a participant sees.
        study_hash=hash_strings([study.model_dump_json(exclude={"quota"}, exclude_defaults=True)]),
        graph_hash=_hash_graph(source),
        model_hashes={name: _hash_model(ranker) for name, ranker in rankers.items()},
        starts=starts,
    )
    rankers_by_hash = {version.model_hashes[name]: ranker for name, ranker in rankers.items()}
    return LoadedStudy(file, data_directory, version, source, rankers_by_hash)


def get_snapshot_path(file: StudyFile, study: Study) -> Path:
    return file.resolve_path(study.snapshot or f"{file.path.stem}.nt.gz")


def resolve_start_entity(source: Source, start: str, language: str) -> str:
    """Return the id of the entity that `start` gives: an IRI, a Q-id, or a label that only one entity has."""
    matches = source.search(start, language)
    if EntityReference.from_text(start).raw_iri:
        exact_matches = matches[:1]
    else:
        exact_matches = [entity for entity in matches if entity.label.casefold() == start.casefold()]
    if len(exact_matches) == 1:
        return exact_matches[0].id
    options = ", ".join(f"{match.id} ({match.description or match.label})" for match in (exact_matches or matches)[:3])
    if exact_matches:
        raise TopicTrailError(f"several entities are named {start!r}; give one of {options}")
    raise TopicTrailError(f"{source.title} has no {start!r}" + (f"; the nearest: {options}" if options else ""))


def _open_graph(file: StudyFile, data_directory: Path) -> LocalSource:
    try:
        if not is_remote_graph(file.study.graph):
            return _open_local_graph(file, file.study.graph, data_directory)
        if not (snapshot_path := get_snapshot_path(file, file.study)).exists():
            raise TopicTrailError(f"a study runs on a snapshot; create it with: topictrail study snapshot {file.path}")
        return open_file(snapshot_path, data_directory)
    except TopicTrailError as error:
        file.raise_issues([(("graph",), str(error))])
        raise


def _open_local_graph(file: StudyFile, name: str, data_directory: Path) -> LocalSource:
    return open_starter(data_directory) if name == "starter" else open_file(file.resolve_path(name), data_directory)


def _resolve_start_entities(file: StudyFile, source: Source) -> dict[str, str]:
    starts, issues = {}, list[ValidationIssue]()
    for key_path, task in list_tasks(file.study):
        try:
            starts[task.name] = resolve_start_entity(source, task.start, file.study.language)
        except TopicTrailError as error:
            issues.append(((*key_path, "start"), str(error)))
    file.raise_issues(issues)
    return starts


def _load_rankers(file: StudyFile, source: Source) -> dict[str, Ranker]:
    rankers, issues = {}, list[ValidationIssue]()
    for index, condition in enumerate(file.study.conditions):
        try:
            rankers[condition.name] = _load_ranker(file, source, condition)
        except TopicTrailError as error:
            issues.append((("conditions", index, "model" if condition.model else "ranker"), str(error)))
    file.raise_issues(issues)
    return rankers


def _load_ranker(file: StudyFile, source: Source, condition: Condition) -> Ranker:
    if not condition.model:
        return load_ranker(condition.ranker or DEFAULT_RANKER, file.path.parent)
    rankers = load_compatible_rankers(file.resolve_path(condition.model), [source], condition.ranker, file.path.parent)
    return rankers[source.key]


def _hash_graph(source: LocalSource) -> str:
    digests = []
    for path in source.paths:
        with path.open("rb") as file:
            digests.append(file_digest(file, sha256).hexdigest())
    return hash_strings(digests)


def _hash_model(ranker: Ranker) -> str:
    state = ranker.get_state()
    array_digests = (name + sha256(array.tobytes()).hexdigest() for name, array in sorted(state.arrays.items()))
    return hash_strings([ranker.name, json.dumps(state.config, sort_keys=True), *array_digests])

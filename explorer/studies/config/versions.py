"""A version of a study, and the relations between two versions."""

from collections.abc import Iterable, Iterator
from hashlib import sha256

from pydantic import JsonValue

from explorer.domain.condition import ConditionSettings, Team
from explorer.domain.events import FrozenModel
from explorer.domain.session_state import SessionSettings
from explorer.studies.config.design import Block, get_arm_names
from explorer.studies.config.measures import list_scored_questions
from explorer.studies.config.schema import Condition, Study
from recommender.registry import DEFAULT_RANKER


class StudyVersion(FrozenModel):
    """A study with the hashes of its graph and models. Field names are stored JSON keys."""

    study: Study
    study_hash: str
    graph_hash: str
    model_hashes: dict[str, str]  # by condition name
    starts: dict[str, str]  # the id of the start entity, by task name

    @property
    def id(self) -> str:
        return hash_strings([self.study_hash, self.graph_hash, *self.model_hashes.values()])[:12]

    @property
    def graph_key(self) -> str:
        return f"study-{self.graph_hash}"

    def build_session_settings(self, block: Block, draft_seed: str) -> SessionSettings:
        teams = tuple(
            Team(name=team.name, model=self.model_hashes[team.name], negative_feedback=team.negative_feedback)
            for team in block
        )
        condition = block[0]  # interleaved conditions have the same `k`, `reasons` and `views`
        settings = ConditionSettings(
            teams=teams, reasons=condition.reasons, images=self.study.images, views=condition.views, seed=draft_seed
        )
        return SessionSettings(graph=self.graph_key, k=condition.k, language=self.study.language, trial=settings)


def hash_strings(parts: Iterable[str]) -> str:
    return sha256("\n".join(parts).encode()).hexdigest()[:32]


def list_changes(old: StudyVersion, new: StudyVersion) -> list[str]:
    """Return the keys whose values differ, such as `tasks.film night.prompt`, then the changed graph and models."""
    old_content, new_content = (version.study.model_dump(mode="json", exclude={"quota"}) for version in (old, new))
    changes = list(_find_changed_keys(old_content, new_content, ()))
    if old.graph_hash != new.graph_hash:
        changes.append("graph content")
    for name, model_hash in new.model_hashes.items():
        if old.model_hashes.get(name, model_hash) != model_hash:
            changes.append(f"model of {name}")
    return changes


def map_condition_names(study: Study, reference: Study) -> dict[str, str]:
    """Return the name in `reference` of each condition of `study`. It differs if only the name was edited."""
    names = {condition.name: condition.name for condition in study.conditions}
    reference_names = {condition.name for condition in reference.conditions}
    added = [condition for condition in reference.conditions if condition.name not in names]
    for condition in study.conditions:
        matches = [other for other in added if _get_treatment(other) == _get_treatment(condition)]
        if condition.name not in reference_names and matches:
            names[condition.name] = matches[0].name
            added.remove(matches[0])
    return names


def map_arm_names(study: Study, reference: Study) -> list[str]:
    """Return the arm names of `study`, with each condition named as in `reference`."""
    names = map_condition_names(study, reference)
    conditions = tuple(condition.model_copy(update={"name": names[condition.name]}) for condition in study.conditions)
    return get_arm_names(study.model_copy(update={"conditions": conditions}))


def find_pooling_conflict(study: Study, reference: Study) -> str | None:
    """Return why the scores of two versions measure different things, or None if they can be pooled."""
    if study.design != reference.design:
        return f"its design is {study.design}"
    treatments = {condition.name: _get_treatment(condition) for condition in reference.conditions}
    for condition in study.conditions:
        if condition.name in treatments and treatments[condition.name] != _get_treatment(condition):
            return f"its condition {condition.name} has other settings"
    reference_keys = _get_scoring_keys(reference)
    for name, scoring_key in _get_scoring_keys(study).items():
        if reference_keys.get(name, scoring_key) != scoring_key:
            return f"its question {name} is scored differently"
    return None


def _get_scoring_keys(study: Study) -> dict[str, object]:
    """Return what determines each question's score. An option counts by position, so rewording it changes nothing."""
    questions = list_scored_questions(study)
    keys: dict[str, object] = {item.name: (item.scale, item.points, item.reversed) for item in questions if item.scale}
    for answer in (task.answer for task in study.tasks if task.answer and task.answer.expect):
        expected = [*map(answer.is_expected, answer.choices)] or {text.casefold() for text in answer.expect}
        keys[answer.name] = keys.get(answer.name), expected
    return keys


def _get_treatment(condition: Condition) -> tuple[object, ...]:
    ranker = condition.model or condition.ranker or DEFAULT_RANKER
    return ranker, condition.k, condition.negative_feedback, condition.reasons, frozenset(condition.views)


def _find_changed_keys(old: JsonValue, new: JsonValue, key_path: tuple[str, ...]) -> Iterator[str]:
    if old == new:
        return
    old_children, new_children = _get_children(old), _get_children(new)
    keys = {**old_children, **new_children}
    changed_keys = [key for key in keys if old_children.get(key) != new_children.get(key)]
    if not (old_children and new_children and changed_keys):  # a scalar, an added or removed section, or a new order
        yield ".".join(key_path)
        return
    for key in changed_keys:
        yield from _find_changed_keys(old_children.get(key), new_children.get(key), (*key_path, key))


def _get_children(value: JsonValue) -> dict[str, JsonValue]:
    """Return the entries of a mapping, or the sections of a list by their name or 1-based position."""
    if isinstance(value, list):
        sections = (entry for entry in value if isinstance(entry, dict))
        return {str(section.get("name", position)): section for position, section in enumerate(sections, start=1)}
    return value if isinstance(value, dict) else {}

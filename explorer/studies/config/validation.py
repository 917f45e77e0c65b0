"""Checks that involve several keys of a study."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches

from explorer.studies.config.design import build_arms
from explorer.studies.config.measures import MEASURES, get_comparable_measures, get_overall_scales
from explorer.studies.config.questionnaires import INSTRUMENTS
from explorer.studies.config.schema import Question, Study, Task
from explorer.web.view_registry import CONDITION_VIEWS
from recommender.registry import BUILT_IN_RANKERS, DEFAULT_RANKER, ModelError, validate_ranker_name

KeyPath = tuple[str | int, ...]
ValidationIssue = tuple[KeyPath, str]

SINGLE_RANKER_VIEWS = ("neighbours", "interests", "table")


def find_issues(study: Study) -> Iterator[ValidationIssue]:
    yield from _validate_conditions(study)
    yield from _validate_design(study)
    yield from _find_duplicates([((*path, "name"), task.name) for path, task in list_tasks(study)], "task")
    yield from _validate_questions(study)
    yield from _validate_outcomes(study)


def list_tasks(study: Study) -> list[tuple[KeyPath, Task]]:
    """Return the practice task and the scored tasks, each with its key path."""
    tasks: list[tuple[KeyPath, Task]] = [(("tasks", index), task) for index, task in enumerate(study.tasks)]
    return [(("practice",), study.practice), *tasks] if study.practice else tasks


def format_suggestion(word: str, known_words: Iterable[str]) -> str:
    """Return a "did you mean" clause, or an empty string if no known word is similar."""
    return "".join(f"; did you mean {match!r}?" for match in get_close_matches(word, list(known_words), n=1))


def _find_duplicates(names: Sequence[tuple[KeyPath, str]], noun: str) -> Iterator[ValidationIssue]:
    seen_names = set()
    for key_path, name in names:
        if name.casefold() in seen_names:
            yield key_path, f"another {noun} is also named {name!r}"
        seen_names.add(name.casefold())


def _validate_conditions(study: Study) -> Iterator[ValidationIssue]:
    names: list[tuple[KeyPath, str]] = []
    for index, condition in enumerate(study.conditions):
        names.append((("conditions", index, "name"), condition.name))
        if condition.ranker in BUILT_IN_RANKERS and condition.model:
            yield ("conditions", index, "model"), "give a ranker or a model, not both"
        try:
            validate_ranker_name(condition.ranker or DEFAULT_RANKER)
        except ModelError as error:
            yield ("conditions", index, "ranker"), str(error)
        for view in (view for view in condition.views if view not in CONDITION_VIEWS):
            yield ("conditions", index, "views"), f"there is no view {view!r}; choose from {', '.join(CONDITION_VIEWS)}"
    yield from _find_duplicates(names, "condition")


def _validate_design(study: Study) -> Iterator[ValidationIssue]:
    condition_count, arm_count = len(study.conditions), len(build_arms(study))
    if study.design == "within" and len(study.tasks) % condition_count:
        yield ("tasks",), f"{len(study.tasks)} tasks cannot be divided evenly among {condition_count} conditions"
    if study.quota and study.quota % arm_count:
        yield ("quota",), f"{study.quota} is not a multiple of {arm_count}, the number of groups to balance"
    if study.design != "interleaving":
        return
    if condition_count != 2:
        yield ("conditions",), f"interleaving takes two conditions, not {condition_count}"
    first = study.conditions[0]
    for index, condition in enumerate(study.conditions):
        if condition.reasons:
            yield ("conditions", index, "reasons"), "reasons would reveal the ranker; set reasons: off"
        if view := next((view for view in condition.views if view in SINGLE_RANKER_VIEWS), None):
            yield ("conditions", index, "views"), f"{view} shows one ranker's scores, so interleaving cannot have it"
        if (condition.k, {*condition.views}) != (first.k, {*first.views}):
            yield ("conditions", index), "interleaved conditions share one list, so k and views must be the same"


def _validate_questions(study: Study) -> Iterator[ValidationIssue]:
    names: list[tuple[KeyPath, str]] = []
    questions: list[tuple[KeyPath, Question]] = [
        ((*key_path, "answer"), task.answer) for key_path, task in list_tasks(study) if task.answer
    ]
    for index, questionnaire in enumerate(study.questionnaires):
        key_path: KeyPath = ("questionnaires", index)
        if questionnaire.use:
            names += [((*key_path, "use"), item.name) for item in INSTRUMENTS[questionnaire.use].questions]
        elif not questionnaire.questions:
            yield key_path, "it needs questions, or use: sus or tlx"
        questions += [
            ((*key_path, "questions", question_index), question)
            for question_index, question in enumerate(questionnaire.questions)
        ]
    names += [((*key_path, "name"), question.name) for key_path, question in questions]
    yield from _find_duplicates(names, "question")
    first_item_by_scale: dict[str, tuple[KeyPath, int]] = {}
    for key_path, question in questions:
        yield from (((*key_path, key), message) for key, message in _validate_question(question))
        section_and_points = key_path[:2], question.points
        if question.scale and first_item_by_scale.setdefault(question.scale, section_and_points) != section_and_points:
            yield (*key_path, "scale"), "the items of a scale must be in one questionnaire, with the same points"


def _validate_question(question: Question) -> Iterator[tuple[str, str]]:
    """Yield the key and the message of each issue."""
    if question.kind == "choice" and len({*question.options}) < max(len(question.options), 2):
        yield "options", "a choice needs two or more options, all different"
    if question.kind != "choice" and question.options:
        yield "options", "only a question with kind: choice has options"
    if question.scale and question.kind != "likert":
        yield "scale", "only a Likert question can be in a scale"
    if question.scale in (*INSTRUMENTS, *MEASURES):
        yield "scale", f"{question.scale!r} is the name of a built-in measure"
    if question.choices and sum(map(question.is_expected, question.choices)) < len(question.expect):
        yield "expect", f"it must be one of the answers: {', '.join(question.choices)}"


def _validate_outcomes(study: Study) -> Iterator[ValidationIssue]:
    measures = get_comparable_measures(study)
    for index, outcome in enumerate(study.outcomes):
        if outcome in get_overall_scales(study) and study.design != "interleaving":
            message = f"{outcome!r} is not asked for each condition; set when: after_condition to compare it"
            yield ("outcomes", index), message
        elif outcome not in measures:
            yield ("outcomes", index), f"this study compares no {outcome!r}; choose from {', '.join(measures)}"

"""The arms of a study, and the sequence of steps in each."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from explorer.studies.config.questionnaires import expand_instrument
from explorer.studies.config.schema import Condition, Question, Questionnaire, QuestionnaireTiming, Study, Task

Block = tuple[Condition, ...]  # one condition, or the two that are interleaved


@dataclass(frozen=True)
class StudyStep:
    """One page or one task. The database refers to a step by its index in `build_step_sequence`."""

    kind: Literal["instructions", "screening", "questions", "brief", "explore", "answer"]
    block: Block = ()
    task: Task | None = None
    is_practice: bool = False
    questionnaire: Questionnaire | None = None

    @property
    def questions(self) -> tuple[Question, ...]:
        return self.questionnaire.questions if self.questionnaire else ()

    @property
    def condition_name(self) -> str:
        return get_block_name(self.block)

    @property
    def task_name(self) -> str:
        return self.task.name if self.task else ""


def get_block_name(block: Block) -> str:
    return " + ".join(condition.name for condition in block)


def build_balanced_latin_square(size: int) -> list[list[int]]:
    """Return a Williams design: each index occupies each position, and follows each other index, equally often."""
    first_row = [(position + 1) // 2 if position % 2 else -position // 2 % size for position in range(size)]
    rows = [[(index + shift) % size for index in first_row] for shift in range(size)]
    return rows + [row[::-1] for row in rows] if size % 2 and size > 1 else rows


def build_arms(study: Study) -> list[list[Block]]:
    """Return the sequences of blocks that a participant can be assigned to."""
    conditions = study.conditions
    if study.design == "within":
        return [[(conditions[index],) for index in row] for row in build_balanced_latin_square(len(conditions))]
    return [[conditions]] if study.design == "interleaving" else [[(condition,)] for condition in conditions]


def get_arm_names(study: Study) -> list[str]:
    return [" → ".join(map(get_block_name, blocks)) for blocks in build_arms(study)]


def build_step_sequence(study: Study, arm_index: int) -> list[StudyStep]:
    """Tasks keep their order and are divided among the blocks, so across arms each task occurs in each condition."""
    blocks = build_arms(study)[arm_index]
    steps = [*_build_questionnaire_steps(study, "screening"), *_build_questionnaire_steps(study, "before")]
    if study.instructions:
        steps.append(StudyStep("instructions"))
    if study.practice:
        steps += _build_task_steps(study.practice, blocks[0], is_practice=True)
    tasks_per_block = len(study.tasks) // len(blocks)
    for block_index, block in enumerate(blocks):
        for task in study.tasks[block_index * tasks_per_block : (block_index + 1) * tasks_per_block]:
            steps += [*_build_task_steps(task, block), *_build_questionnaire_steps(study, "after_task", block, task)]
        steps += _build_questionnaire_steps(study, "after_condition", block)
    return [*steps, *_build_questionnaire_steps(study, "end", blocks[0] if len(blocks) == 1 else ())]


def _build_task_steps(task: Task, block: Block, is_practice: bool = False) -> Iterator[StudyStep]:
    yield StudyStep("brief", block, task, is_practice)
    yield StudyStep("explore", block, task, is_practice)
    if task.answer:
        questionnaire = Questionnaire(title="Your answer", questions=(task.answer,))
        yield StudyStep("answer", block, task, is_practice, questionnaire)


def _build_questionnaire_steps(
    study: Study, timing: QuestionnaireTiming, block: Block = (), task: Task | None = None
) -> Iterator[StudyStep]:
    kind: Literal["screening", "questions"] = "screening" if timing == "screening" else "questions"
    for questionnaire in study.questionnaires:
        if questionnaire.when == timing:
            yield StudyStep(kind, block, task, questionnaire=expand_instrument(questionnaire))

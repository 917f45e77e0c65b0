"""The schema of a study file. docs/studies.md describes each key.

Field names, their order and their defaults are part of a version's id: changing one starts a new version of every
running study.
"""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from explorer.domain.events import MAX_IMPRESSION_SIZE
from recommender.data.sessions import Language
from recommender.registry import BUILT_IN_RANKERS

Design = Literal["between", "within", "interleaving"]
QuestionnaireTiming = Literal["screening", "before", "after_task", "after_condition", "end"]
ExitName = Literal["finished", "declined", "screened_out", "withdrawn", "full"]
Instrument = Literal["sus", "tlx"]


def normalize_keyword(value: object) -> object:
    """Convert a string to snake case, so that `After task` and `after-task` mean `after_task`."""
    return re.sub(r"[ -]+", "_", value.strip().lower()) if isinstance(value, str) else value


def _validate_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w -]{0,47}", name):
        raise ValueError("a name has up to 48 letters, digits, spaces, hyphens and underscores")
    return name


def _normalize_graph_name(name: str) -> str:
    return name.lower() if name.lower() in ("starter", "wikidata", "dbpedia") else name


def _normalize_ranker_name(name: str) -> str:
    return name.lower() if name.lower() in BUILT_IN_RANKERS else name


def _validate_url(url: str) -> str:
    if not re.fullmatch(r"(?i)https?://\S+", url):
        raise ValueError("a link starts with https:// or http://, and has no spaces")
    return url


Keyword = BeforeValidator(normalize_keyword)
OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Name = Annotated[str, AfterValidator(_validate_name)]
Text = Annotated[str, Field(min_length=1, max_length=50_000)]
Texts = Annotated[tuple[Text, ...], OneOrMore]


class StudySection(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)


class Question(StudySection):
    name: Name
    text: Text
    kind: Annotated[Literal["likert", "choice", "text"], Keyword] = "likert"
    required: bool = True
    options: Texts = ()
    points: int = Field(default=5, ge=2, le=21)
    anchors: tuple[Text, Text] = ("Strongly disagree", "Strongly agree")
    scale: Name | None = None
    reversed: bool = False
    expect: Texts = ()  # the answers that pass screening, pass an attention check, or solve a task

    @property
    def choices(self) -> tuple[str, ...]:
        """The valid answers; empty for a text question."""
        return tuple(str(point) for point in range(1, self.points + 1)) if self.kind == "likert" else self.options

    def is_expected(self, answer: str) -> bool:
        """Compare `answer` with `expect`, ignoring case and whitespace differences."""
        return answer.casefold().split() in (expected.casefold().split() for expected in self.expect)

    def get_score(self, answer: str) -> int:
        """Return the points of a Likert answer, from 1, inverted for a reversed item."""
        return self.points + 1 - int(answer) if self.reversed else int(answer)


class Questionnaire(StudySection):
    use: Annotated[Instrument, Keyword] | None = None
    when: Annotated[QuestionnaireTiming, Keyword] = "end"
    title: Text = "A few questions"
    text: str = ""
    questions: tuple[Question, ...] = Field(default=(), max_length=200)


class Condition(StudySection):
    name: Name
    ranker: Annotated[str, AfterValidator(_normalize_ranker_name)] | None = None
    model: str | None = None  # a model directory, relative to the study file
    k: int = Field(default=8, ge=1, le=MAX_IMPRESSION_SIZE)
    negative_feedback: bool = True
    reasons: bool = True
    views: Annotated[tuple[Annotated[str, Keyword], ...], OneOrMore] = ("topic", "chain")


class Task(StudySection):
    name: Name
    start: Text
    prompt: Text
    seconds: int | None = Field(default=None, ge=1, le=86_400)
    steps: int | None = Field(default=None, ge=1, le=2000)
    answer: Question | None = None


class ExitPage(StudySection):
    text: str = ""
    code: str = ""
    link: Annotated[str, AfterValidator(_validate_url)] | None = None


class Recruitment(StudySection):
    """The names of the query parameters in the participants' link. The defaults are Prolific's."""

    id: Name = "PROLIFIC_PID"
    secret: Name = "SESSION_ID"  # known only to the participant, so it authenticates them in another browser
    keep: Annotated[tuple[Name, ...], OneOrMore] = ("STUDY_ID",)
    required: bool = False

    @property
    def parameter_names(self) -> tuple[str, ...]:
        return self.id, self.secret, *self.keep


class WindowSize(StudySection):
    width: int = Field(default=0, ge=0, le=4000)
    height: int = Field(default=0, ge=0, le=4000)


class Study(StudySection):
    name: Name
    title: Text
    consent: Text
    instructions: str = ""
    graph: Annotated[Text, AfterValidator(_normalize_graph_name)]
    snapshot: str | None = None
    language: Language = "en"
    images: bool = False
    design: Annotated[Design, Keyword] = "between"
    conditions: tuple[Condition, ...] = Field(min_length=1, max_length=12)
    practice: Task | None = None
    tasks: tuple[Task, ...] = Field(min_length=1, max_length=60)
    questionnaires: tuple[Questionnaire, ...] = Field(default=(), max_length=30)
    failed_checks_allowed: int = Field(default=1, ge=0)
    outcomes: Annotated[tuple[Name, ...], OneOrMore] = ()
    quota: int | None = Field(default=None, ge=1)
    expire_minutes: float = Field(default=30, gt=0, le=100_000)
    smallest_window: WindowSize = WindowSize()
    recruitment: Recruitment = Recruitment()
    exits: dict[ExitName, ExitPage] = {}

    @property
    def all_tasks(self) -> tuple[Task, ...]:
        """The practice task, if there is one, followed by the scored tasks."""
        return (self.practice, *self.tasks) if self.practice else self.tasks

"""The interface of a ranker: its input for training, its scores and its serializable state."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from kg_cache import Source
from kg_cache.graph.arrays import BoolArray, FloatArray, NamedArrays
from recommender.data.sessions import Session
from recommender.ranking.explanations import Intent, MemoryView, ScoreExplanation
from recommender.ranking.request import Request


@dataclass(frozen=True)
class Scores:
    """A ranker's result. The callables take an index into `Request.candidates`, and run only on demand."""

    values: FloatArray  # one for each candidate; higher is better
    get_reason: Callable[[int], str]  # one line, or "" if there is no specific evidence
    diversity_weight: float = 0.0  # scales the Top-K's penalty for repeating a relation, in units of `values`
    get_intents: Callable[[], Sequence[Intent]] = tuple  # by descending weight
    explain_score: Callable[[int], ScoreExplanation] | None = None
    memory: MemoryView | None = None
    withheld: BoolArray | None = None  # candidates that the Top-K must omit
    demoted: BoolArray | None = None  # candidates that must not lead the Top-K


@dataclass(frozen=True)
class Lessons:
    """The training data of a ranker."""

    source: Source
    sessions: Sequence[Session]
    valid: Sequence[Session]  # only for early stopping and tuning
    seed: int = 0
    options: dict[str, Any] = field(default_factory=dict)  # ranker-specific hyperparameters


@dataclass(frozen=True)
class RankerState:
    """A trained ranker as JSON values and arrays, so that loading a model executes no code."""

    config: dict[str, Any] = field(default_factory=dict)
    arrays: NamedArrays = field(default_factory=dict)

    def get_arrays_with_prefix(self, prefix: str) -> NamedArrays:
        """Return the arrays whose names start with `prefix`, with `prefix` removed."""
        return {name.removeprefix(prefix): array for name, array in self.arrays.items() if name.startswith(prefix)}


def add_name_prefix(prefix: str, arrays: NamedArrays) -> NamedArrays:
    return {prefix + name: array for name, array in arrays.items()}


@runtime_checkable
class Ranker(Protocol):
    @property
    def name(self) -> str: ...

    def score_candidates(self, request: Request) -> Scores:
        """Score `request.candidates`, which is never empty. Equal requests must get equal scores."""

    def get_state(self) -> RankerState: ...


class RankerFactory(Protocol):
    """For a built-in ranker, this is its class."""

    def from_state(self, state: RankerState) -> Ranker: ...

    def train_on_lessons(self, lessons: Lessons) -> Ranker:
        """Train a ranker. Equal `lessons` must give equal rankers."""

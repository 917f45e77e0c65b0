"""Adapt a custom function, class or instance to the `Ranker` and `RankerFactory` protocols."""

import json
import reprlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np

from kg_cache.graph.arrays import FloatArray, NamedArrays
from recommender.data.sessions import Session
from recommender.ranking.custom.candidates import Candidate, build_candidates
from recommender.ranking.custom.guard import DEFAULT_TIMEOUT_SECONDS, CallGuard, RankerError, report_exceptions
from recommender.ranking.protocol import Lessons, Ranker, RankerState, Scores, add_name_prefix
from recommender.ranking.request import Request

MAX_REASON_LENGTH = 300
SOURCE_KEY = "source"  # in the configuration of every custom ranker, and of no built-in one
STATE_ARRAY = "state"  # the JSON of the saved values that are not arrays
ARRAY_PREFIX = "array."

ScoreFunction = Callable[[Session, Sequence[Candidate]], Iterable[float]]


class Scorer(Protocol):
    def score(self, session: Session, candidates: Sequence[Candidate]) -> Iterable[float]: ...


CustomCode = ScoreFunction | Scorer | type[Scorer]


@dataclass(frozen=True)
class CustomRanker:
    name: str
    implementation: Any  # a function, or an instance with the method `score`
    source_digest: str
    options: dict[str, Any] = field(default_factory=dict)  # of the class's constructor

    def score_candidates(self, request: Request) -> Scores:
        """The scores are used as they are: nothing is penalised, withheld or demoted."""
        session, candidates = _apply_nf_length(request.session), build_candidates(request)

        def call_score() -> object:
            result = getattr(self.implementation, "score", self.implementation)(session, candidates.copy())
            return list(result) if isinstance(result, Iterator) else result

        def get_reason(index: int) -> str:
            if not hasattr(self.implementation, "get_reason"):
                return ""
            reason = self._guard.run_call(
                "get_reason", lambda: self.implementation.get_reason(session, candidates[index])
            )
            return " ".join(str(reason or "").split())[:MAX_REASON_LENGTH]

        return Scores(self._convert_scores(self._guard.run_call("score", call_score), candidates), get_reason)

    def get_state(self) -> RankerState:
        arrays: NamedArrays = {}
        if hasattr(self.implementation, "get_state"):
            with report_exceptions(self.name, "get_state"):
                state = self.implementation.get_state()
                own_arrays = {key: value for key, value in state.items() if isinstance(value, np.ndarray)}
                text = json.dumps({key: state[key] for key in state if key not in own_arrays}, sort_keys=True)
            arrays = add_name_prefix(ARRAY_PREFIX, own_arrays) | {STATE_ARRAY: np.frombuffer(text.encode(), np.uint8)}
        return RankerState({SOURCE_KEY: self.source_digest, "options": self.options}, arrays)

    def _convert_scores(self, result: Any, candidates: Sequence[Candidate]) -> FloatArray:
        values = np.array(None)
        with suppress(ValueError, TypeError, RuntimeError):
            values = np.asarray(result.tolist() if hasattr(result, "tolist") else result)
        if values.ndim != 1 or values.dtype.kind not in "biuf":
            raise RankerError(self.name, f"returned {reprlib.repr(result)}; return one number for each candidate")
        if len(values) != len(candidates):
            raise RankerError(self.name, f"returned {len(values):,} scores for {len(candidates):,} candidates")
        for index in np.flatnonzero(~np.isfinite(values))[:1]:
            label = candidates[index].entity.label
            raise RankerError(self.name, f"returned {values[index]} for {label!r}; every score must be finite")
        return values.astype(np.float64)

    @cached_property
    def _guard(self) -> CallGuard:
        return CallGuard(self.name, getattr(self.implementation, "timeout_seconds", DEFAULT_TIMEOUT_SECONDS))


@dataclass(frozen=True)
class CustomRankerFactory:
    name: str
    code: Any  # a `CustomCode`
    source_digest: str = ""  # empty if the code was given as an object

    def __post_init__(self) -> None:
        if not callable(getattr(self.code, "score", None if isinstance(self.code, type) else self.code)):
            raise RankerError(self.name, "is neither a function nor a class with the method `score`")

    @classmethod
    def from_object(cls, code: CustomCode) -> Self:
        return cls(getattr(code, "__name__", type(code).__name__), code)

    @property
    def needs_training(self) -> bool:
        return isinstance(self.code, type) and hasattr(self.code, "train")

    def validate_saving(self) -> None:
        """Raise `RankerError` if a model file would lose what the ranker learns."""
        if hasattr(self.code, "train") and not (hasattr(self.code, "get_state") and hasattr(self.code, "set_state")):
            raise RankerError(self.name, "cannot be saved: add the methods `get_state` and `set_state`")

    def from_state(self, state: RankerState) -> CustomRanker:
        ranker = self._create_ranker(state.config.get("options", {}))
        if STATE_ARRAY in state.arrays:
            values = json.loads(state.arrays[STATE_ARRAY].tobytes()) | state.get_arrays_with_prefix(ARRAY_PREFIX)
            with report_exceptions(self.name, "set_state"):
                ranker.implementation.set_state(values)
        elif self.needs_training:
            self.validate_saving()
            raise RankerError(self.name, "learns from sessions: train it, then give its directory as --model too")
        return ranker

    def train_on_lessons(self, lessons: Lessons) -> CustomRanker:
        ranker = self._create_ranker({name: _parse_option(value) for name, value in lessons.options.items()})
        if not hasattr(self.code, "train"):
            return ranker
        with report_exceptions(self.name, "train"):
            implementation = deepcopy(self.code) if ranker.implementation is self.code else ranker.implementation
            implementation.train(lessons)
        return CustomRanker(self.name, implementation, self.source_digest, ranker.options)

    def _create_ranker(self, options: dict[str, Any]) -> CustomRanker:
        if isinstance(self.code, type):
            with report_exceptions(self.name, "its constructor"):
                return CustomRanker(self.name, self.code(**options), self.source_digest, options)
        if options:
            raise RankerError(self.name, f"cannot take the setting {next(iter(options))}: only a class has settings")
        return CustomRanker(self.name, self.code, self.source_digest)


def convert_to_ranker(ranker: Ranker | CustomCode) -> Ranker:
    """Return `ranker` if it implements the protocol, and else wrap it."""
    if isinstance(ranker, Ranker):
        return ranker
    return CustomRankerFactory.from_object(ranker).from_state(RankerState())


def _apply_nf_length(session: Session) -> Session:
    """Remove the negatives if negative feedback is off, so that the setting needs no code in the ranker."""
    if session.settings.nf_length != 0:
        return session
    topics = tuple(topic.model_copy(update={"ignored": (), "dismissed": (), "ranks": None}) for topic in session.topics)
    return session.model_copy(update={"topics": topics})


def _parse_option(value: Any) -> Any:
    """`--set` gives text. Numbers, booleans and lists are read as JSON."""
    with suppress(TypeError, ValueError):
        return json.loads(value)
    return value

"""Trains and scores rankers on one data set, and caches each run's result on disk."""

import json
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

from pydantic import BaseModel, JsonValue, ValidationError

from kg_cache import Source, TopicTrailError
from kg_cache.storage.filesystem import write_atomically
from recommender.data.model_paths import MODEL_FILE
from recommender.data.sessions import Session
from recommender.model_files import load_model, load_ranker
from recommender.ranking.custom.ranker import CustomRankerFactory
from recommender.ranking.examples import Example, build_evaluation_examples
from recommender.ranking.metrics import RankingOutcome, compute_outcomes
from recommender.ranking.protocol import Lessons, Ranker
from recommender.registry import RankerSpec, import_ranker_factory

log = logging.getLogger(__name__)


class RunResult(BaseModel):
    """The result of one ranker with one seed. The field names are the keys of the cache files."""

    settings: dict[str, JsonValue]  # the ranker's configuration after tuning
    cpu_seconds: float  # training time, including tuning
    outcomes: list[RankingOutcome]  # one for each test example


@dataclass(frozen=True)
class ExperimentRunner:
    """Evaluates rankers on `test_sessions`. A run whose result is in `cache_directory` is not repeated."""

    source: Source
    train_sessions: Sequence[Session]
    valid_sessions: Sequence[Session]
    test_sessions: Sequence[Session]
    cache_directory: Path | None = None

    @cached_property
    def test_examples(self) -> list[Example]:
        """The requests that every ranker is scored on."""
        return build_evaluation_examples(self.source, self.test_sessions)

    def validate_test_sessions(self) -> None:
        """Raise `TopicTrailError` if `test_examples` is empty."""
        if not self.test_examples:
            raise TopicTrailError(
                f"no test session (of {len(self.test_sessions):,}) has a topic after its first with at least 1 clicked "
                f"and 2 unclicked neighbours in {self.source.title}; give sessions that were recorded on this graph"
            )

    def evaluate_ranker(self, ranker: RankerSpec | Ranker, seed: int = 0, **options: JsonValue) -> RunResult:
        """Train `ranker`, with `options` overriding its default configuration, and score it.

        A ranker object is scored as it is. So is any other ranker, if there are no training sessions.
        """
        if isinstance(ranker, Ranker) or not self.train_sessions:
            ready = load_ranker(ranker)
            return self._execute_run(ready.name, lambda: ready)
        # Imported before the run is timed, because it may import torch.
        factory = import_ranker_factory(ranker)
        lessons = Lessons(self.source, self.train_sessions, self.valid_sessions, seed, options)
        if isinstance(factory, CustomRankerFactory):  # never cached: its author is editing it, or the files it reads
            return self._execute_run(factory.name, lambda: factory.train_on_lessons(lessons))
        assignments = (f"{key}={value}" for key, value in sorted(options.items()))
        run_name = "_".join((str(ranker), *assignments, f"seed={seed}"))
        return self._execute_cached_run(run_name, lambda: factory.train_on_lessons(lessons))

    def evaluate_saved_model(self, model_directory: Path, custom_ranker: str | None = None) -> RunResult:
        """Score the model in `model_directory` without training it. `custom_ranker` is as for `load_model`.

        Raises:
            TopicTrailError: If the model cannot be loaded, or was trained on another graph.
        """
        model = load_model(model_directory, custom_ranker)
        if not model.is_compatible_with(self.source):
            raise TopicTrailError(
                f"{model_directory} was trained on {model.graph}, not on {self.source.title}; "
                "evaluate it on that graph, or train a model on this one"
            )
        run_name = f"model_{_compute_digest((model_directory / MODEL_FILE).read_bytes())}"
        return (self._execute_run if custom_ranker else self._execute_cached_run)(run_name, lambda: model.ranker)

    def _execute_cached_run(self, run_name: str, create_ranker: Callable[[], Ranker]) -> RunResult:
        if self.cache_directory is None:
            return self._execute_run(run_name, create_ranker)
        path = self.cache_directory / self._dataset_digest / f"{run_name}.json"
        with suppress(FileNotFoundError, ValidationError):
            return RunResult.model_validate_json(path.read_bytes())
        result = self._execute_run(run_name, create_ranker)
        write_atomically(path, result.model_dump_json().encode())
        return result

    def _execute_run(self, run_name: str, create_ranker: Callable[[], Ranker]) -> RunResult:
        self.validate_test_sessions()
        log.info("running %s on %d requests", run_name, len(self.test_examples))
        start_time = time.process_time()
        ranker = create_ranker()
        cpu_seconds = time.process_time() - start_time
        outcomes = compute_outcomes(ranker, self.test_examples)
        return RunResult(settings=ranker.get_state().config, cpu_seconds=cpu_seconds, outcomes=outcomes)

    @cached_property
    def _dataset_digest(self) -> str:
        """A hash of the graph's identity and of all sessions, so that a change to either invalidates the cache."""
        splits = self.train_sessions, self.valid_sessions, self.test_sessions
        sessions = [[session.model_dump_json(exclude_defaults=True) for session in split] for split in splits]
        return _compute_digest(json.dumps([self.source.key, self.source.summary, sessions]).encode())


def _compute_digest(content: bytes) -> str:
    return blake2b(content, digest_size=6).hexdigest()

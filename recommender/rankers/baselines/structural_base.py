"""The base class of the baselines that have no learned weights, and score from the graph structure alone."""

import random
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from kg_cache import TopicTrailError
from kg_cache.graph.arrays import FloatArray, IntArray
from recommender.data.sessions import MAX_WINDOW
from recommender.features.session_memory import build_session_sequence
from recommender.rankers.baselines.tuning import SearchSpace, tune_hyperparameters
from recommender.ranking.examples import build_examples, list_clicked_topics
from recommender.ranking.metrics import Metric, compute_outcomes
from recommender.ranking.protocol import Lessons, RankerState, Scores
from recommender.ranking.request import Request

MAX_TUNING_REQUESTS = 600
TUNING_METRIC = Metric("MAP", 5)


class StructuralRanker(BaseModel, ABC):
    """The fields are the hyperparameters (`--set` keys). The defaults work without training, which only tunes them."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: ClassVar[str]
    search_space: ClassVar[SearchSpace]

    retention: float = Field(default=0.7, gt=0, le=1)  # the weight of a topic, relative to the next one

    @abstractmethod
    def score_candidates(self, request: Request) -> Scores: ...

    def select_seeds(self, request: Request) -> tuple[IntArray, FloatArray]:
        """Return the distinct nodes of the session's cores and clicks, and their recency weights, which sum to 1."""
        sequence = build_session_sequence(request, request.session.settings.csg_size or MAX_WINDOW)
        age_by_node = {entry.node: entry.age for entry in sequence}
        weights = self.retention ** np.array(list(age_by_node.values()), dtype=np.float64)
        return np.array(list(age_by_node)), weights / weights.sum()

    def get_state(self) -> RankerState:
        return RankerState(self.model_dump())

    @classmethod
    def from_state(cls, state: RankerState) -> Self:
        return cls.model_validate(state.config)

    @classmethod
    def train_on_lessons(cls, lessons: Lessons) -> Self:
        """Maximize `TUNING_METRIC` on a sample of the validation requests. The training sessions are not used."""
        clicked_topics = list_clicked_topics(lessons.valid)
        sample = random.Random(lessons.seed).sample(clicked_topics, min(len(clicked_topics), MAX_TUNING_REQUESTS))
        if not (examples := list(build_examples(lessons.source, sample))):
            raise TopicTrailError(
                f"the validation sessions ({len(lessons.valid):,}) have no topic with at least 1 clicked and 2 "
                f"unclicked neighbours in {lessons.source.title}; give more sessions that were recorded on this graph"
            )

        def run_trial(options: dict[str, Any]) -> tuple[float, Self]:
            ranker = cls.model_validate(options)
            return float(TUNING_METRIC.compute_values(compute_outcomes(ranker, examples)).mean()), ranker

        return tune_hyperparameters(cls.search_space, lessons.options, run_trial)

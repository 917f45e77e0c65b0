"""Heuristic rankers, as lower bounds for the models: random order, degree and click counts."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Self
from zlib import crc32

import numpy as np

from kg_cache.graph.arrays import FloatArray
from recommender.features.click_counter import ClickCounter
from recommender.features.click_statistics import ClickStatistics, CountColumn
from recommender.rankers.nfmn.text_formatting import format_times
from recommender.ranking.protocol import Lessons, RankerState, Scores
from recommender.ranking.request import Request


def draw_tie_breakers(request: Request, seed: int = 0) -> FloatArray:
    """Return a random number in [0, 1) for each candidate, which is constant while the topic is open."""
    cores = " ".join(topic.core for topic in request.session.topics)
    rng = np.random.default_rng([seed, crc32(cores.encode())])
    return rng.random(len(request.neighbourhood.nodes))[request.candidate_indices]


def format_click_counts(statistics: ClickStatistics, request: Request, candidate_index: int) -> str:
    """Return the reason that states how often past sessions clicked the candidate."""
    nodes = request.candidates[candidate_index : candidate_index + 1]
    if core_clicks := int(statistics.count_step_clicks(request, nodes)[0]):
        return f"Chosen here {format_times(core_clicks)} in past sessions"
    if total_clicks := int(statistics.get_entity_counts(request, nodes)[0, CountColumn.CLICKS]):
        return f"Chosen {format_times(total_clicks)} elsewhere"
    return "Not yet chosen by anyone"


@dataclass(frozen=True)
class _SeededRanker:
    """The base class of the rankers whose only state is a random seed."""

    seed: int = 0

    def get_state(self) -> RankerState:
        return RankerState({"seed": self.seed})

    @classmethod
    def from_state(cls, state: RankerState) -> Self:
        return cls(state.config.get("seed", 0))

    @classmethod
    def train_on_lessons(cls, lessons: Lessons) -> Self:
        return cls(lessons.seed)


class RandomRanker(_SeededRanker):
    name: ClassVar[str] = "random"

    def score_candidates(self, request: Request) -> Scores:
        return Scores(draw_tie_breakers(request, self.seed), lambda _: "Picked at random")


class DegreeRanker(_SeededRanker):
    """Ranks by neighbour count, and breaks ties at random."""

    name: ClassVar[str] = "degree"

    def score_candidates(self, request: Request) -> Scores:
        degrees = request.graph.degree[request.candidates]
        return Scores(
            degrees + draw_tie_breakers(request, self.seed) / 2,
            lambda index: f"Has {degrees[index]:,} neighbour{'' if degrees[index] == 1 else 's'}",
        )


@dataclass(frozen=True)
class CountsRanker:
    """Ranks by training clicks at this core, then by training clicks at any core, and breaks ties at random."""

    name: ClassVar[str] = "counts"

    statistics: ClickStatistics

    def score_candidates(self, request: Request) -> Scores:
        core_clicks = self.statistics.count_step_clicks(request, request.candidates)
        total_clicks = self.statistics.get_entity_counts(request, request.candidates)[:, CountColumn.CLICKS].astype(int)

        tie_breakers = (total_clicks + draw_tie_breakers(request)) / (total_clicks.max() + 1)
        return Scores(core_clicks + tie_breakers, partial(format_click_counts, self.statistics, request))

    def get_state(self) -> RankerState:
        return RankerState(arrays=self.statistics.to_arrays())

    @classmethod
    def from_state(cls, state: RankerState) -> Self:
        return cls(ClickStatistics.from_arrays(state.arrays))

    @classmethod
    def train_on_lessons(cls, lessons: Lessons) -> Self:
        return cls(ClickCounter(lessons.source, lessons.sessions).build_statistics())

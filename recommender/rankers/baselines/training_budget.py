"""The training examples and the trial count that every tuned neural ranker gets, so that their comparison is fair."""

import random
from dataclasses import dataclass
from typing import Self

from recommender.rankers.baselines.tuning import SearchSpace
from recommender.ranking.examples import (
    MAX_TRAINING_EXAMPLES,
    Example,
    build_examples,
    build_training_examples,
    list_clicked_topics,
)
from recommender.ranking.protocol import Lessons

MAX_SINGLE_TRIAL_EXAMPLES = 150_000


@dataclass(frozen=True)
class TrainingBudget:
    train_examples: list[Example]
    valid_examples: list[Example]
    search_space: SearchSpace

    @classmethod
    def from_lessons(cls, lessons: Lessons, search_space: SearchSpace) -> Self:
        """Allow every trial of `search_space` on a small log, and a single trial on a large one.

        These rankers learn an entity only from the requests that contain it. A log with more than
        `MAX_TRAINING_EXAMPLES` requests is therefore used whole, up to `MAX_SINGLE_TRIAL_EXAMPLES`.
        """
        train_examples, valid_examples = build_training_examples(lessons)
        topics = list_clicked_topics(lessons.sessions)
        if len(topics) <= MAX_TRAINING_EXAMPLES:
            return cls(train_examples, valid_examples, search_space)
        sample = random.Random(lessons.seed).sample(topics, min(len(topics), MAX_SINGLE_TRIAL_EXAMPLES))
        return cls(list(build_examples(lessons.source, sample)), valid_examples, {})

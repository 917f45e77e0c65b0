"""Train a model on the app's own log, and test whether it beats the serving model."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from kg_cache import Source, TopicTrailError
from recommender.data.sessions import Session
from recommender.features.click_counter import get_examination_probability
from recommender.model_files import Model, train_model
from recommender.ranking.examples import Example, build_examples, list_clicked_topics
from recommender.ranking.protocol import Lessons, Ranker

log = logging.getLogger(__name__)

MIN_HELD_OUT_SESSIONS = 8
# The gain must be this many standard errors, which has a one-sided p-value of about 0.05.
MIN_Z_SCORE = 1.7
# These bound the running time on a large log. The click statistics still count every training session.
MAX_TRAINING_EXAMPLES = 2400
MAX_TEST_EXAMPLES = 700
# The buckets of a session id's hash.
TEST_BUCKETS, VALIDATION_BUCKETS, TRAINING_BUCKETS = range(2), range(2, 3), range(3, 8)


@dataclass(frozen=True)
class ModelComparison:
    new_model: Model
    held_out_session_count: int
    serving_score: float
    new_score: float
    is_improvement: bool

    def __str__(self) -> str:
        scores = (
            f"{self.new_score:.3f} against {self.serving_score:.3f} on {self.held_out_session_count} held-out sessions"
        )
        if self.is_improvement:
            return f"The new model is better ({scores}), and now serves."
        return f"The new model is not clearly better ({scores}), so the old one stays."


def train_and_compare_model(source: Source, sessions: Sequence[Session], serving: Ranker) -> ModelComparison:
    """Train `nfmn` on part of `sessions`, and compare it with `serving` on the latest held-out ones.

    Progress is logged at the level INFO, under the logger `recommender`.

    Args:
        source: The graph of the sessions.
        sessions: Oldest first.
        serving: The ranker to beat.

    Raises:
        TopicTrailError: If fewer than `MIN_HELD_OUT_SESSIONS` held-out sessions have a usable click.
    """
    # The split depends only on the session id, so no earlier model was trained on a session that is held out now.
    buckets = [crc32(str(session.id).encode()) % TRAINING_BUCKETS.stop for session in sessions]
    test, valid, train = (
        [session for session, bucket in zip(sessions, buckets, strict=True) if bucket in selected_buckets]
        for selected_buckets in (TEST_BUCKETS, VALIDATION_BUCKETS, TRAINING_BUCKETS)
    )
    # A limit for each session, so that a few long sessions cannot fill the test set.
    topics = [
        topic for topic in list_clicked_topics(test) if topic[2] < MAX_TEST_EXAMPLES // (2 * MIN_HELD_OUT_SESSIONS)
    ]
    examples = list(build_examples(source, topics[-MAX_TEST_EXAMPLES:]))
    held_out, example_sessions = np.unique([example.session_index for example in examples], return_inverse=True)
    if len(held_out) < MIN_HELD_OUT_SESSIONS or not list_clicked_topics(valid):
        session_count = sum(any(topic.clicked for topic in session.topics) for session in sessions)
        raise TopicTrailError(
            f"{session_count} sessions with clicks are too few to judge a new model; it takes about 40"
        )
    new_model = train_model(Lessons(source, train, valid, options={"max_examples": MAX_TRAINING_EXAMPLES}))
    log.info("comparing the two models on %d held-out sessions", len(held_out))
    serving_gains, new_gains = (
        np.bincount(example_sessions, [_compute_weighted_gain(ranker, example) for example in examples])
        / np.bincount(example_sessions)
        for ranker in (serving, new_model.ranker)
    )
    differences = new_gains - serving_gains
    is_improvement = bool(differences.mean() > MIN_Z_SCORE * differences.std(ddof=1) / len(held_out) ** 0.5)
    return ModelComparison(
        new_model, len(held_out), float(serving_gains.mean()), float(new_gains.mean()), is_improvement
    )


def _compute_weighted_gain(ranker: Ranker, example: Example) -> float:
    """Return the mean discounted gain of the clicks when `ranker` reorders the displayed candidates.

    Each click is weighted by the inverse of its examination probability, which corrects for position bias.
    """
    clicked, ranks = example.clicked, example.ranks
    ranks = np.ones(len(clicked), dtype=np.int64) if ranks is None else ranks
    scores = ranker.score_candidates(example.request).values
    new_ranks = (scores[(ranks > 0) | clicked][:, None] >= scores[clicked]).sum(0)
    # A click outside the lists counts as one just below the last rank.
    weights = 1 / get_examination_probability(np.where(ranks > 0, ranks, ranks.max() + 1)[clicked])
    return float(np.average(1 / np.log2(1 + new_ranks), weights=weights))

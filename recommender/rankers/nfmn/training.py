"""Train `nfmn` on one graph's logs."""

import logging
import random
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from kg_cache.graph.arrays import NamedArrays
from recommender.data.sessions import Session
from recommender.features.click_counter import FOLD_COUNT, ClickCounter
from recommender.features.click_statistics import ClickStatistics
from recommender.nn.batches import Batch
from recommender.nn.training import TrainingSchedule, build_targets, compute_listwise_loss, fit_network
from recommender.rankers.nfmn.config import NfmnConfig
from recommender.rankers.nfmn.encoding import EncodedRequest, RequestEncoder
from recommender.rankers.nfmn.network import NfmnNetwork
from recommender.rankers.nfmn.prior import PriorNetwork
from recommender.ranking.examples import Example, list_clicked_topics, require_examples
from recommender.ranking.protocol import Lessons

log = logging.getLogger(__name__)

# A long list is trained on its hardest negatives and a sample of the others.
HARD_NEGATIVE_COUNT = 40
SAMPLED_NEGATIVE_COUNT = 24
MAX_EPOCHS = 40
FULL_SAMPLE_EPOCHS = 10  # with `max_examples` examples; a smaller log gets proportionally more
TRAINING_TO_VALIDATION_RATIO = 8
DISMISSAL_WEIGHT = 0.5
PROGRESS_INTERVAL = 1000  # examples
# These modules transfer between graphs, so they start from the shipped weights.
PRETRAINED_MODULES = ("knowledge", "interest", "memory", "adaptation")


def train_on_logs(
    lessons: Lessons, prior: PriorNetwork, pretrained: NfmnNetwork
) -> tuple[NfmnNetwork, ClickStatistics]:
    """Count all of `lessons.sessions`, and train a network on a sample of them. `prior` is not trained."""
    # Where users saw whole neighbourhoods, the logs already show how much of one relation they want.
    has_ranks = any(topic.ranks for session in lessons.sessions for topic in session.topics)
    config = NfmnConfig.model_validate({"variety": float(has_ranks)} | lessons.options | {"logged": True})
    torch.manual_seed(lessons.seed)
    log.info("counting %d sessions", len(lessons.sessions))
    counter = ClickCounter(lessons.source, lessons.sessions)
    statistics, fold_statistics = counter.build_statistics(), counter.build_fold_statistics()
    encoder = RequestEncoder(config, prior)

    def encode_sample(
        sessions: Sequence[Session], limit: int, purpose: str, get_statistics: Callable[[int], ClickStatistics]
    ) -> list[NamedArrays]:
        # Whole sessions are sampled, so that the encoder's cache serves each topic's feedback to the later topics.
        rng = random.Random(lessons.seed)
        positions = rng.sample(range(len(sessions)), len(sessions))
        topics = sorted(list_clicked_topics(sessions), key=lambda topic: positions[topic[0]])[:limit]
        examples, rows = require_examples(lessons.source, topics, purpose), list[NamedArrays]()
        while examples:
            if len(rows) % PROGRESS_INTERVAL == 0:
                log.info("encoding %s examples: %d of %d", purpose, len(rows), len(rows) + len(examples))
            example = examples.pop()  # releases the arrays that its request caches
            encoded = encoder.encode_request(example.request, get_statistics(example.session_index))
            rows.append(build_training_row(example, encoded))
        return rows

    train = encode_sample(
        lessons.sessions, config.max_examples, "training", lambda index: fold_statistics[index % FOLD_COUNT]
    )
    valid_limit = max(config.max_examples // TRAINING_TO_VALIDATION_RATIO, 100)
    valid = encode_sample(lessons.valid, valid_limit, "validation", lambda _: statistics)
    network = NfmnNetwork(config)
    for name in PRETRAINED_MODULES:
        network.get_submodule(name).load_state_dict(pretrained.get_submodule(name).state_dict())
    epochs = min(MAX_EPOCHS, FULL_SAMPLE_EPOCHS * config.max_examples // len(train))
    fit_network(network, train, valid, TrainingSchedule(epochs, learning_rate=2e-3), compute_feedback_loss)
    return network, statistics


def build_training_row(example: Example, encoded: EncodedRequest) -> NamedArrays:
    """Return the inputs and targets of one example, for its candidates with feedback and a sample of the others."""
    targets = build_targets(example, encoded.shortlist)
    has_feedback = targets["clicked"] | targets["dismissed"]
    order = np.lexsort((-encoded.first_stage_scores[encoded.shortlist], -targets["exposure"], ~has_feedback))
    kept, sampled = np.split(order, [has_feedback.sum() + HARD_NEGATIVE_COUNT])
    if len(sampled) > SAMPLED_NEGATIVE_COUNT:
        # The importance weight of a sampled negative.
        targets["exposure"][sampled] += np.log(len(sampled) / SAMPLED_NEGATIVE_COUNT)
        sampled = sampled[torch.randperm(len(sampled))[:SAMPLED_NEGATIVE_COUNT].numpy()]
    rows = np.concatenate((kept, sampled))
    arrays = encoded.select_rows(rows) | {name: array[rows] for name, array in targets.items()}
    # The copy releases the request's full arrays, and half precision halves the largest ones.
    return {
        name: array.astype(np.float16 if name.endswith("similarity") else array.dtype) for name, array in arrays.items()
    }


def compute_feedback_loss(scores: Tensor, batch: Batch) -> Tensor:
    """The listwise loss, plus a pairwise loss of each click against each dismissal in its topic. (B, m) -> ()"""
    pairs = batch["clicked"][:, :, None] & batch["dismissed"][:, None]
    pair_losses = softplus(scores[:, None] - scores[:, :, None]) * pairs
    request_losses = pair_losses.sum((1, 2)) / pairs.sum((1, 2)).clamp(min=1)
    return compute_listwise_loss(scores, batch) + DISMISSAL_WEIGHT * request_losses.mean()

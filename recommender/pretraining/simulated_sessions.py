"""Training rows from a population of simulated users, whose variety teaches the network how far to adapt."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from kg_cache import Source
from kg_cache.graph.arrays import FloatArray, NamedArrays
from recommender.data.sessions import Session, Settings, Topic
from recommender.evaluation.user_simulation import SimulatedUser, sample_start_entities, simulate_feedback
from recommender.rankers.nfmn.encoding import FEATURE_COUNT, SESSION_CHANNELS, RequestEncoder
from recommender.rankers.nfmn.neighbour_features import PriorFeature
from recommender.rankers.nfmn.similarity import SimilarityChannel
from recommender.rankers.nfmn.training import build_training_row
from recommender.ranking.examples import Example
from recommender.ranking.request import Request

TOPIC_COUNT = 6
LISTS_PER_TOPIC = 2
TARGET_COUNT = 3  # the user's best candidates, which are the target of each request
MIN_CORE_DEGREE = 8
JUMP_PROBABILITY = 0.25  # that a typical user leaves a topic by searching for an unrelated core, without a click
# The population: typical users who see ranked lists, as in the app; typical users who choose from whole
# neighbourhoods; and users who do the same with a task of their own, for whom the prior is a poor guide.
POPULATION_SHARES = (0.3, 0.12, 0.58)

# A user's weights over the network's features are normally distributed: (mean, standard deviation) by column.
MAXIMUM_COLUMNS = {channel: 1 + len(PriorFeature) + index for index, channel in enumerate(SESSION_CHANNELS)}
MEAN_COLUMNS = {channel: column + len(SESSION_CHANNELS) for channel, column in MAXIMUM_COLUMNS.items()}
OTHER_WEIGHT = (0.0, 0.15)
TYPICAL_WEIGHTS = {
    0: (2.4, 0.4),
    1 + PriorFeature.NOTABILITY: (0.0, 0.6),
    MAXIMUM_COLUMNS[SimilarityChannel.LINKED]: (0.5, 0.3),
    MEAN_COLUMNS[SimilarityChannel.NEIGHBOURS]: (0.4, 0.4),
    MEAN_COLUMNS[SimilarityChannel.TEXT]: (0.4, 0.4),
}
TASK_WEIGHTS = {
    0: (0.2, 0.5),
    1 + PriorFeature.NOTABILITY: (2.5, 2.5),
    1 + PriorFeature.IMPORTANCE: (-0.1, 0.3),
    1 + PriorFeature.LABEL_COSINE: (0.7, 0.7),
    1 + PriorFeature.SHARED_NEIGHBOURS: (0.2, 0.6),
    MAXIMUM_COLUMNS[SimilarityChannel.LINKED]: (0.4, 0.4),
    MEAN_COLUMNS[SimilarityChannel.NEIGHBOURS]: (1.2, 1.0),
    MEAN_COLUMNS[SimilarityChannel.TEXT]: (1.0, 0.8),
}


def simulate_training_rows(source: Source, encoder: RequestEncoder, start: str, seed: int) -> Iterator[NamedArrays]:
    """Simulate one user from the entity `start`, and yield a training row for each of their requests."""
    rng, graph = np.random.default_rng(seed), source.get_full_graph()
    start_node = graph.get_node(start)
    user = SimulatedUser(seed, np.append(rng.choice(graph.neighbours[start_node], 2), start_node))
    group = rng.choice(len(POPULATION_SHARES), p=POPULATION_SHARES)
    sees_lists, is_typical, max_click_count = group == 0, group < 2, rng.integers(1, 6)
    feature_weights = _sample_feature_weights(rng, TYPICAL_WEIGHTS if is_typical else TASK_WEIGHTS)
    user_weight = rng.uniform(0.1, 0.7)
    # A user who sees no lists either ignores all else (Eq. 1), or gives no negative feedback.
    unlisted_ignored = None if rng.random() < 0.5 else ()
    topics, next_cores = list[Topic](), [start]
    while next_cores and len(topics) < TOPIC_COUNT:
        topic = Topic(core=next_cores.pop(), ignored=())
        jumps = is_typical and rng.random() < JUMP_PROBABILITY
        for _ in range(LISTS_PER_TOPIC if sees_lists and not jumps else 1):
            request = Request.from_session(Session(topics=(*topics, topic)), source)
            if len(request.candidates) < TARGET_COUNT + 2:
                break
            encoded = encoder.encode_request(request)
            nodes, features = request.candidates[encoded.shortlist], encoded.arrays["candidate_features"]
            utility = features @ feature_weights + rng.gumbel(size=len(nodes))
            utility += user_weight * user.compute_utility(graph, nodes, encoded.arrays["candidate_relations"])
            best_entities = tuple(graph.ids[node] for node in nodes[np.argsort(-utility)[:5]].tolist())
            target = Topic(core=topic.core, clicked=best_entities[:TARGET_COUNT])
            yield build_training_row(Example(request, target, seed), encoded)
            if sees_lists:
                rows = np.argsort(-features[:, 0] - 0.3 * rng.gumbel(size=len(nodes)))[: Settings().k]
                entities = [graph.ids[node] for node in nodes[rows].tolist()]
                topic = topic.model_copy(update={"ranks": dict(zip(entities, count(1))) | (topic.ranks or {})})
                if not jumps:
                    topic = simulate_feedback(topic, entities, utility[rows] - np.quantile(utility[rows], 0.65), rng)
            elif not jumps:
                topic = Topic(core=topic.core, clicked=best_entities[: rng.integers(max_click_count) + 1])
        ignored = tuple(entity for entity in topic.ranks or () if entity not in (*topic.clicked, *topic.dismissed))
        topics.append(topic.model_copy(update={"ignored": ignored if sees_lists else unlisted_ignored}))
        next_cores += [entity for entity in topic.clicked if graph.degree[graph.get_node(entity)] >= MIN_CORE_DEGREE]
        if jumps:
            next_cores += sample_start_entities(graph, 1, int(rng.integers(1 << 30)))


def _sample_feature_weights(rng: np.random.Generator, distributions: dict[int, tuple[float, float]]) -> FloatArray:
    means, deviations = np.array([distributions.get(column, OTHER_WEIGHT) for column in range(FEATURE_COUNT)]).T
    return rng.normal(means, deviations, FEATURE_COUNT)

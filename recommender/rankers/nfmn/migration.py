"""Convert the network weights of release 0.1, so that the current network can run them."""

import numpy as np

from kg_cache.graph.arrays import NamedArrays
from recommender.nn.batches import get_weights
from recommender.rankers.nfmn.adaptation import SessionAdaptation
from recommender.rankers.nfmn.encoding import FEATURE_COUNT, SUMMARY_WIDTH, TRAIT_COUNT
from recommender.rankers.nfmn.network import POSITIVE_SUMMARY_COUNT
from recommender.rankers.nfmn.route_features import ROUTE_FEATURE_COUNT
from recommender.ranking.protocol import add_name_prefix

OLD_CHANNEL_COUNT = 8
OLD_FEATURE_COUNT = 8
DISABLED_LOGIT = -30.0  # its softplus is 0


def migrate_network_weights(weights: NamedArrays, is_logged: bool) -> NamedArrays:
    """Give zero weight to what release 0.1 lacked: the `TEXT` channel, the later features, and adaptation."""
    width = len(weights["memory.embed.weight"])
    # The aggregation reads: intent, positive summaries by channel, negative intent, one summary by channel, candidate.
    positive_ends = width + OLD_CHANNEL_COUNT * np.arange(1, POSITIVE_SUMMARY_COUNT + 1)
    summary_ends = [*positive_ends, positive_ends[-1] + width + OLD_CHANNEL_COUNT]
    new_features = [TRAIT_COUNT + OLD_FEATURE_COUNT] * (FEATURE_COUNT + SUMMARY_WIDTH - OLD_FEATURE_COUNT)
    new_features += [weights["candidate.0.weight"].shape[1]] * (ROUTE_FEATURE_COUNT * is_logged)
    insertions = {  # name: (indices, value, axis)
        "candidate.0.weight": (new_features, 0.0, 1),
        "aggregation.intent.0.weight": (summary_ends, 0.0, 1),
        "interest.weights.weight": ([OLD_CHANNEL_COUNT], 0.0, 0),
        "interest.weights.bias": ([OLD_CHANNEL_COUNT], 0.0, 0),
        "interest.base_weights": ([OLD_CHANNEL_COUNT], DISABLED_LOGIT, 1),
        "memory.weights": ([OLD_CHANNEL_COUNT], DISABLED_LOGIT, 2),
        "memory.agreement": ([OLD_CHANNEL_COUNT], DISABLED_LOGIT, 0),
    }
    padded = {name: np.insert(weights[name], *insertion) for name, insertion in insertions.items()}
    adaptation = {name: np.zeros_like(array) for name, array in get_weights(SessionAdaptation()).items()}
    return weights | padded | add_name_prefix("adaptation.", adaptation)

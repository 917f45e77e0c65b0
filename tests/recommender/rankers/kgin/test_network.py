"""Compares the network with direct implementations of the equations in docs/kgin.md."""

import numpy as np
import pytest
import torch
from torch.nn.functional import normalize
from torch.testing import assert_close

from recommender.rankers.kgin.aggregation import RelationalAggregator
from recommender.rankers.kgin.config import KginConfig
from recommender.rankers.kgin.network import Kgin
from recommender.rankers.kgin.sparse import SparseMatrix
from tests.support.kgin import EDGES, ENTITY_COUNT, RELATION_COUNT, WIDTH, aggregate_edge_by_edge


@pytest.fixture
def network():
    return Kgin(RELATION_COUNT, KginConfig(width=WIDTH, intents=3, message_dropout=0.25)).eval()


def test_intent_embeddings_follow_eq_k1_and_k2(network):
    for logits, intent in zip(network.w, network.compute_intent_embeddings(), strict=True):
        alpha = logits.exp() / logits.exp().sum()
        assert_close(intent, sum(alpha[relation] * network.relation[relation] for relation in range(RELATION_COUNT)))


def test_entity_layers_follow_eq_k7_with_unit_length(network):
    entities = torch.randn(ENTITY_COUNT, WIDTH)
    layers = network.compute_entity_layers(entities, RelationalAggregator(EDGES, ENTITY_COUNT, RELATION_COUNT))
    aggregated_layers = [normalize(aggregate_edge_by_edge(layer, network.relation)) for layer in layers[:3]]
    assert_close(layers, [entities, *aggregated_layers])


def test_user_embeddings_follow_eq_k5_and_k6(network):
    users, entity_layers, items = torch.randn(2, WIDTH), torch.randn(4, ENTITY_COUNT, WIDTH), [0, 2, 3]
    history = SparseMatrix.from_coordinates(np.zeros(3, dtype=int), np.array(items), (2, ENTITY_COUNT))
    intents = network.compute_intent_embeddings()
    attention = (intents @ users[0]).exp()
    betas = attention / attention.sum()
    pairs = [(beta * intent, item) for beta, intent in zip(betas, intents, strict=True) for item in items]
    user_layers = [sum(intent * layer[item] for intent, item in pairs) / len(pairs) for layer in entity_layers[:3]]
    with_history, without_history = network.compute_user_embeddings(
        users, network.compute_beta(users), history, entity_layers
    )
    assert_close(with_history, users[0] + sum(layer / layer.norm() for layer in user_layers))
    assert_close(without_history, users[1])


@pytest.mark.parametrize(("training", "expected_rate"), [(False, 0), (True, 0.25)])
def test_message_dropout_applies_only_in_training(network, training, expected_rate):
    aggregator = RelationalAggregator(np.array([(leaf, 0, 0) for leaf in range(2000)]), 2000, RELATION_COUNT)
    layer = network.train(training).compute_entity_layers(torch.ones(2000, WIDTH), aggregator)[1]
    assert (layer == 0).float().mean() == pytest.approx(expected_rate, rel=0.1)

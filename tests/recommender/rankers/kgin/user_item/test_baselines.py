"""Each baseline equals its paper's equations, evaluated edge by edge on a tiny graph."""

import numpy as np
import pytest
import torch
from torch.nn.functional import leaky_relu, normalize, softplus
from torch.testing import assert_close

from recommender.rankers.kgin.aggregation import add_inverse_edges
from recommender.rankers.kgin.config import KginConfig
from recommender.rankers.kgin.user_item.baselines.ckan import Ckan
from recommender.rankers.kgin.user_item.baselines.cke import Cke
from recommender.rankers.kgin.user_item.baselines.kgat import Kgat
from recommender.rankers.kgin.user_item.baselines.kgnn_ls import KgnnLs
from recommender.rankers.kgin.user_item.baselines.rgcn import Rgcn
from recommender.rankers.kgin.user_item.dataset import UserItemDataset

# Items 0 to 3, of which item 3 has no triple. One pair has two relations.
TRIPLES = np.array([(0, 0, 4), (1, 0, 4), (2, 0, 4), (0, 1, 4), (0, 1, 5), (2, 1, 5), (1, 1, 0)])
ITEMS_BY_USER = [[0, 1], [1, 2, 3], [2]]
ROWS = np.array([(user, item, 1) for user, items in enumerate(ITEMS_BY_USER) for item in items])
DATASET = UserItemDataset(3, 4, 6, 2, TRIPLES, ROWS, ROWS)
GRAPH_EDGES = add_inverse_edges(TRIPLES).tolist()
COLLABORATIVE_EDGES = add_inverse_edges(np.vstack((TRIPLES, [(6 + user, 2, item) for user, item, _ in ROWS]))).tolist()
USERS, WIDTH = np.arange(3), 4


@pytest.fixture(autouse=True)
def disable_gradients():
    with torch.no_grad():
        yield


def create_model(model_class):
    model = model_class(DATASET, KginConfig(width=WIDTH, depth=2), seed=0).eval()
    for parameter in model.parameters():
        parameter.normal_(std=0.5)
    model.prepare_epoch()
    return model


def list_edges(edges, head):
    return [(relation, tail) for other, relation, tail in edges if other == head]


def sum_by_softmax(logits, values):
    return sum(weight * value for weight, value in zip(torch.stack(logits).softmax(0), values, strict=True))


def assert_scores_equal(model, users, items):
    assert_close(model.build_scorer().score_all_items(USERS), users @ items.T, atol=1e-4, rtol=1e-4)


def test_cke_adds_the_entity_to_the_item_offset():
    model = create_model(Cke)
    assert_scores_equal(model, model.user, model.offset + model.entity[:4])


def test_transr_loss_contrasts_projected_distances():
    model, rng = create_model(Cke), np.random.default_rng(0)
    transr, entities = model.transr, model.entity
    triples, false_tails = transr.triples[np.sort(rng.integers(7, size=9))], rng.integers(6, size=9)

    def compute_distance(head, relation, tail):
        matrix = transr.projection[relation]
        return (entities[head] @ matrix + transr.relation[relation] - entities[tail] @ matrix).square().sum()

    losses = [
        softplus(compute_distance(head, relation, tail) - compute_distance(head, relation, false_tail))
        for (head, relation, tail), false_tail in zip(triples, false_tails, strict=True)
    ]
    assert_close(transr.compute_loss(entities, 9, np.random.default_rng(0)), torch.stack(losses).mean())


def test_kgat_concatenates_attentive_bi_interaction_layers():
    model = create_model(Kgat)
    initial, transr = torch.cat((model.entity, model.user)), model.transr

    def aggregate(nodes, head):
        edges = list_edges(COLLABORATIVE_EDGES, head)
        logits = [
            initial[t] @ transr.projection[r] @ (initial[head] @ transr.projection[r] + transr.relation[r]).tanh()
            for r, t in edges
        ]
        return sum_by_softmax(logits, [nodes[t] for _, t in edges])

    nodes, layers = initial, [initial]
    for first, second in zip(model.sum_layers, model.product_layers, strict=True):
        messages = torch.stack([aggregate(nodes, head) for head in range(9)])
        nodes = leaky_relu(first(nodes + messages)) + leaky_relu(second(nodes * messages))
        layers.append(normalize(nodes))
    assert_scores_equal(model, torch.cat(layers, 1)[6:], torch.cat(layers, 1)[:4])


def test_rgcn_applies_a_matrix_for_each_relation():
    model = create_model(Rgcn)

    def apply_layer(layer, nodes):
        matrices = torch.einsum("br,bij->rij", layer.coefficients[..., 0], layer.bases)
        messages = [[nodes[t] @ matrices[r] for r, t in list_edges(COLLABORATIVE_EDGES, head)] for head in range(9)]
        return nodes @ layer.self_loop + torch.stack([torch.stack(row).mean(0) for row in messages])

    nodes = apply_layer(model.layers[1], apply_layer(model.layers[0], torch.cat((model.entity, model.user))).relu())
    assert_scores_equal(model, nodes[6:], nodes[:4])


def test_ckan_attends_over_the_triple_sets_of_users_and_items():
    model = create_model(Ckan)

    def propagate(heads):
        layers = []
        for _ in range(2):
            triples = [(head, *edge) for head in heads for edge in list_edges(GRAPH_EDGES, head)]
            logits = [model.attention(torch.cat((model.entity[h], model.relation[r]))).sigmoid() for h, r, _ in triples]
            heads = [tail for *_, tail in triples]
            layers.append(sum_by_softmax(logits, model.entity[heads]))
        return layers

    users = [torch.cat((model.entity[items].mean(0), *propagate(items))) for items in ITEMS_BY_USER]
    item_sets = [[other for items in ITEMS_BY_USER if item in items for other in items] for item in range(4)]
    items = [torch.cat((model.entity[item], *propagate(item_sets[item]))) for item in range(4)]
    assert_scores_equal(model, torch.stack(users), torch.stack(items))


def average_neighbours(model, user, entity, get_value):
    logits = [model.user[user] @ model.relation[relation] for relation in model.neighbour_relations[entity]]
    return sum_by_softmax(logits, map(get_value, model.neighbours[entity]))


def test_kgnn_ls_weighs_edges_by_the_users_relation_scores():
    model = create_model(KgnnLs)

    def embed(user, entity, layer):
        if not layer:
            return model.entity[entity]
        message = average_neighbours(model, user, entity, lambda other: embed(user, other, layer - 1))
        return (torch.tanh if layer == 2 else torch.relu)(
            (embed(user, entity, layer - 1) + message) @ model.layers[layer - 1]
        )

    expected = torch.tensor([[model.user[user] @ embed(user, item, 2) for item in range(4)] for user in USERS])
    assert_close(model.score_all_items(USERS), expected)
    assert model.score_pairs(ROWS) == pytest.approx(expected[ROWS[:, 0], ROWS[:, 1]].numpy(), abs=1e-5)
    assert set(zip(model.neighbour_relations[0], model.neighbours[0], strict=True)) == set(list_edges(GRAPH_EDGES, 0))


def test_kgnn_ls_predicts_a_held_out_label_from_its_neighbours():
    model = create_model(KgnnLs)

    def predict(user, item, entity, hop_count):
        if entity in ITEMS_BY_USER[user] and entity != item:
            return 1.0
        if not hop_count:
            return 0.5
        return average_neighbours(model, user, entity, lambda other: predict(user, item, other, hop_count - 1))

    labels = model.propagate_labels(USERS, *model.expand_items(model.user, np.tile(np.arange(4), (3, 1))))

    assert_close(labels, torch.tensor([[float(predict(user, item, item, 2)) for item in range(4)] for user in USERS]))

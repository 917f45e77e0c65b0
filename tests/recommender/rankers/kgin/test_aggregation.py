import math

import pytest
import torch
from torch.testing import assert_close

from recommender.rankers.kgin.aggregation import RelationalAggregator
from tests.support.kgin import EDGES, ENTITY_COUNT, RELATION_COUNT, WIDTH, aggregate_edge_by_edge, get_outgoing_edges

AGGREGATOR = RelationalAggregator(EDGES, ENTITY_COUNT, RELATION_COUNT)


def list_paths(start, length):
    """Return each path of `length` edges from `start`, as a list of (head, relation, tail)."""
    if not length:
        return [[]]
    return [
        [(start, relation, tail), *remainder]
        for relation, tail in get_outgoing_edges(start)
        for remainder in list_paths(tail, length - 1)
    ]


def test_output_and_gradients_follow_eq_k7():
    inputs = [torch.randn(row_count, WIDTH, requires_grad=True) for row_count in (ENTITY_COUNT, RELATION_COUNT)]
    actual, expected = AGGREGATOR(*inputs), aggregate_edge_by_edge(*inputs)
    gradient = torch.randn(ENTITY_COUNT, WIDTH)
    assert_close(actual, expected)
    assert_close(torch.autograd.grad(actual, inputs, gradient), torch.autograd.grad(expected, inputs, gradient))


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_stacked_layers_equal_the_path_sum_of_eq_k8(depth):
    entities, relations = torch.randn(ENTITY_COUNT, WIDTH), torch.randn(RELATION_COUNT, WIDTH)
    layer = entities
    for _ in range(depth):
        layer = AGGREGATOR(layer, relations)
    for start in range(ENTITY_COUNT):
        path_terms = (
            math.prod(relations[relation] / len(get_outgoing_edges(head)) for head, relation, _ in path)
            * entities[path[-1][2]]
            for path in list_paths(start, depth)
        )
        assert_close(layer[start], sum(path_terms, torch.zeros(WIDTH)))

from math import exp

import pytest
import torch

from recommender.nn.layers import InputEncoder, apply_intent_attention

SOURCES = torch.tensor([[[2.0, 0, 0, 0], [0, 4.0, 0, 0], [9.0, 9, 9, 9]]])
TARGET = torch.tensor([[[1.0, 1, 0, 0]]])
MASK = torch.tensor([[True, True, False]])


def test_intent_attention_follows_equations_21_to_23():
    # The dot products are 2 and 4, and the square root of d is 2.
    first, second = exp(1) / (exp(1) + exp(2)), exp(2) / (exp(1) + exp(2))
    intent, weights = apply_intent_attention(SOURCES, TARGET, MASK)
    assert weights.flatten().tolist() == pytest.approx([first, second, 0])
    assert intent.flatten().tolist() == pytest.approx([2 * first, 4 * second, 0, 0])


def test_abstaining_attention_weights_sum_below_one():
    _, weights = apply_intent_attention(SOURCES, TARGET, MASK, abstain=True)
    assert weights.sum().item() == pytest.approx((exp(1) + exp(2)) / (1 + exp(1) + exp(2)))


def test_fully_masked_sources_give_zero_intent():
    intent, _ = apply_intent_attention(SOURCES, TARGET, torch.zeros_like(MASK))
    assert not intent.any()


def test_input_encoding_follows_equation_9_with_reversed_positions():
    encoder = InputEncoder(4)
    encoded = encoder(SOURCES, torch.tensor([[3, 0, 0]]), MASK)[0]
    assert torch.allclose(encoded[0], SOURCES[0, 0] + encoder.topic.weight[3] + encoder.position.weight[1])
    assert torch.allclose(encoded[1], SOURCES[0, 1] + encoder.topic.weight[0] + encoder.position.weight[0])

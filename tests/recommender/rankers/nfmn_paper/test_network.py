"""Compares the network with direct implementations of the paper's equations."""

import math

import pytest
import torch

from recommender.nn.layers import apply_intent_attention
from recommender.rankers.nfmn_paper.embeddings import EMBEDDING_NORM
from recommender.rankers.nfmn_paper.network import compute_published_loss


def test_intent_attention_follows_eq_21_to_23():
    sources = torch.tensor([[[2.0, 0, 0, 0], [0, 2.0, 0, 0], [9.0, 9, 9, 9]]])
    target = torch.tensor([[[math.log(3), 0, 0, 0]]])  # scores of ln 3 and 0, so weights of 3/4 and 1/4
    intent, _ = apply_intent_attention(sources, target, torch.tensor([[True, True, False]]))
    assert intent.flatten().tolist() == pytest.approx([1.5, 0.5, 0, 0])


@pytest.mark.parametrize("ablation", [None, "attention", "negatives"])
@torch.no_grad()
def test_scores_follow_eq_9_to_18(three_topic_request, create_ranker, ablation):
    ranker = create_ranker(without=ablation)
    network, inputs = ranker.network, ranker.encode_request(three_topic_request)
    sequence, negatives, candidates = (
        EMBEDDING_NORM * network.knowledge.points[inputs[name][:, 0]] for name in ("sequence", "memory", "candidates")
    )
    sequence = sequence + network.input.topic.weight[[2, 1, 0]] + network.input.position.weight[[2, 1, 0]]
    for block in network.encoder.blocks:
        sequence = block(sequence)
    negatives = negatives @ network.embedding_unit.weight.T
    hidden_layer, _, output_layer, _ = network.aggregation.intent

    def apply_attention(sources, target):
        weights = [1.0 if ablation == "attention" else math.exp(source @ target / 128**0.5) for source in sources]
        terms = (weight / sum(weights) * source for weight, source in zip(weights, sources, strict=True))
        return sum(terms, torch.zeros_like(target))

    def compute_score(candidate):
        intents = apply_attention(sequence, candidate), -apply_attention(negatives, candidate)
        return float(output_layer(hidden_layer(torch.cat((*intents, candidate))).relu()).relu() @ candidate)

    expected_scores = [compute_score(candidate) for candidate in candidates]
    assert ranker.score_candidates(three_topic_request).values == pytest.approx(expected_scores, abs=1e-4)
    assert (hidden_layer.weight.shape, output_layer.weight.shape) == ((512, 384), (128, 512))
    assert (len(negatives) == 0) == (ablation == "negatives")


def test_published_loss_applies_a_sigmoid_to_a_softmax():
    batch = {"clicked": torch.tensor([[True, False, False]]), "competing": torch.tensor([[True, True, False]])}
    loss = compute_published_loss(torch.tensor([[math.log(3), 0.0, 5.0]]), batch)
    # y′ = (3/4, 1/4), so both terms of Eq. 20 are −log σ(3/4).
    assert float(loss) == pytest.approx(2 * math.log(1 + math.exp(-0.75)))

import numpy as np
import torch

from recommender import Session, Topic
from recommender.evaluation.user_simulation import sample_start_entities
from recommender.rankers.nfmn.adaptation import _differentiate_likelihood
from recommender.ranking.request import Request


def test_gradient_and_hessian_match_autograd():
    scores = torch.tensor([0.5, -1.0, 2.0, 0.0, 9.0])
    clicked, unclicked = torch.tensor([1, 1, 0, 0, 0]).bool(), torch.tensor([0, 0, 1, 1, 0]).bool()

    def compute_log_likelihood(values):
        return 2 * 2**0.5 * torch.nn.functional.logsigmoid(values[clicked, None] - values[unclicked]).mean()

    gradient, curvature = _differentiate_likelihood(scores[None, None], clicked[None, None], unclicked[None, None])
    torch.testing.assert_close(gradient[0, 0], torch.autograd.functional.jacobian(compute_log_likelihood, scores))
    torch.testing.assert_close(curvature[0, 0], -torch.autograd.functional.hessian(compute_log_likelihood, scores))


def test_preference_for_obscure_entities_transfers_only_with_negative_feedback(starter, shipped):
    graph = starter.graph
    *cores, open_core = dict.fromkeys(sample_start_entities(graph, 7, 0))

    def measure_notability_correlation(clicks_notable, nf_length):
        topics = []
        for core in cores:
            nodes = [node for node in graph.neighbours[graph.get_node(core)].tolist() if not graph.is_literal[node]]
            nodes.sort(key=lambda node: graph.notability[node], reverse=clicks_notable)
            topics.append(Topic(core=core, clicked=[graph.ids[node] for node in nodes[:3]]))
        session = Session(topics=[*topics, Topic(core=open_core)], settings={"nf_length": nf_length})
        request = Request.from_session(session, starter)
        return np.corrcoef(shipped.score_candidates(request).values, np.log(graph.notability[request.candidates] + 1))[
            0, 1
        ]

    with_negatives, without_negatives = (
        measure_notability_correlation(True, nf_length) - measure_notability_correlation(False, nf_length)
        for nf_length in (8, 0)
    )
    assert with_negatives > max(without_negatives, 0) + 0.3

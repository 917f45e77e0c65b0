"""Adaptation within a session: fit linear weights to what was clicked against what was not.

Shapes: B requests, m candidates, t topics, e sampled neighbours per topic, f features.
"""

import torch
from torch import Tensor, nn

from recommender.nn.batches import Batch
from recommender.rankers.nfmn.encoding import FEATURE_COUNT, PRIOR_SCALE, SUMMARY_WIDTH


class SessionAdaptation(nn.Module):
    """Bayesian pairwise logistic regression, solved by one Newton step from a learned Gaussian prior.

    The step is proportional to the error of the initial weights on the session's own clicks, so it is small where
    those weights are right. Training differentiates through the step, and so learns how far each weight may move.
    """

    def __init__(self) -> None:
        super().__init__()
        # The mean of the weights, and the gains of the two steps, are linear in `session_summary`.
        self.mean = nn.Parameter(torch.zeros(SUMMARY_WIDTH, FEATURE_COUNT))
        self.log_deviation = nn.Parameter(torch.full((FEATURE_COUNT,), -1.0))
        # A linear approximation of the network's other terms, which are not computed for past topics.
        self.baseline = nn.Parameter(torch.zeros(FEATURE_COUNT))
        self.log_relation_precision = nn.Parameter(torch.zeros(()))
        self.gains = nn.Parameter(torch.zeros(SUMMARY_WIDTH, 2))
        nn.init.ones_(self.gains[0])
        self.log_pull_scale = nn.Parameter(torch.zeros(SUMMARY_WIDTH))

    def compute_pull_scale(self, batch: Batch) -> Tensor:
        """-> (B,): the factor of `pull`, which is 0 where the prior alone decides"""
        summary = batch["session_summary"]
        return summary[:, 0] * (summary @ self.log_pull_scale).exp()

    def forward(self, batch: Batch) -> Tensor:
        """-> (B, m)"""
        features = batch["feedback_features"]
        initial_weights, gains = batch["session_summary"] @ self.mean, batch["session_summary"] @ self.gains
        scores = features[..., 0] / PRIOR_SCALE + (features * (initial_weights + self.baseline)[:, None, None]).sum(-1)
        residuals, curvature = _differentiate_likelihood(scores, batch["feedback_clicked"], batch["feedback_unclicked"])

        deviation = self.log_deviation.exp()
        whitened = features * deviation
        transposed = whitened.flatten(1, 2).mT  # (B, f, t·e)
        hessian = torch.eye(FEATURE_COUNT) + transposed @ (curvature @ whitened).flatten(1, 2)
        step = deviation * torch.linalg.solve(hessian, transposed @ residuals.flatten(1)[..., None])[..., 0]
        weights = initial_weights + gains[:, :1] * step

        # Each relation also has an intercept, with a diagonal Newton step of its own.
        matches = (batch["candidate_relations"][..., None] == batch["feedback_relations"].flatten(1)[:, None]).float()
        sums = matches @ torch.stack((residuals, curvature.diagonal(0, -2, -1)), -1).flatten(1, 2)
        intercepts = sums[..., 0] / (self.log_relation_precision.exp() + sums[..., 1])
        adjustment: Tensor = (batch["candidate_features"] @ weights[..., None])[..., 0] + gains[:, 1:] * intercepts
        return adjustment


def _differentiate_likelihood(scores: Tensor, clicked: Tensor, unclicked: Tensor) -> tuple[Tensor, Tensor]:
    """Differentiate the log-likelihood that each click beats each unclicked neighbour of its topic.

    (B, t, e), (B, t, e), (B, t, e) -> gradient (B, t, e), negative Hessian (B, t, e, e), both by `scores`
    """
    pairs = clicked[..., None] & unclicked[..., None, :]
    # A topic's pairs are correlated, so together they weigh as the square root of its click count.
    pair_weights = pairs * (2 * clicked.sum(-1).sqrt() / pairs.sum((-1, -2)).clamp(min=1))[..., None, None]
    error = (scores[..., None, :] - scores[..., None]).sigmoid()
    gradient = pair_weights * error
    coupling = gradient * (1 - error)
    coupling = coupling + coupling.mT
    return gradient.sum(-1) - gradient.sum(-2), coupling.sum(-1).diag_embed() - coupling

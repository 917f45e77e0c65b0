"""Eq. K3 and K4: the two forms of L_IND, which penalize dependence between intent embeddings."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

TEMPERATURE = 0.2  # τ
EPSILON = 1e-12  # keeps the gradient of the square root finite at 0


def compute_mutual_information_loss(intents: Tensor) -> Tensor:
    """Eq. K3: Σ_p -ln [exp(s(e_p, e_p)/τ) / Σ_p' exp(s(e_p, e_p')/τ)], where s is the cosine. (P, d) -> ()."""
    directions = normalize(intents)
    return -(directions @ directions.T / TEMPERATURE).log_softmax(1).trace()


def compute_distance_correlation_loss(intents: Tensor) -> Tensor:
    """Eq. K4: Σ_{p < p'} dCor(e_p, e_p'), Székely's statistic with the d coordinates as the sample. (P, d) -> ()."""
    distances = (intents[:, :, None] - intents[:, None, :]).abs()  # (P, d, d)
    for axis in (1, 2):  # double centring
        distances = distances - distances.mean(axis, keepdim=True)
    directions = normalize(distances.flatten(1))
    rows, columns = torch.triu_indices(len(intents), len(intents), 1)
    return (directions @ directions.T)[rows, columns].clamp(min=EPSILON).sqrt().sum()


INDEPENDENCE_LOSSES = {"mutual": compute_mutual_information_loss, "distance": compute_distance_correlation_loss}

"""The prior: how likely a user is to want a neighbour before the session says anything about them."""

import torch
from torch import Tensor, nn

from recommender.data.text_encoder import TEXT_WIDTH
from recommender.nn.batches import Batch
from recommender.rankers.nfmn.neighbour_features import PriorFeature

HIDDEN_WIDTH = 96
TEXT_INPUTS = ("relation_vectors", "label_vectors", "type_vectors", "core_type_vector")


class PriorNetwork(nn.Module):
    """A linear model over the numeric features, plus one hidden layer over those and the text vectors."""

    def __init__(self) -> None:
        super().__init__()
        self.linear = nn.Linear(len(PriorFeature), 1, bias=False)
        self.features = nn.Linear(len(PriorFeature), HIDDEN_WIDTH)
        self.texts = nn.ModuleDict({name: nn.Linear(TEXT_WIDTH, HIDDEN_WIDTH, bias=False) for name in TEXT_INPUTS})
        self.output = nn.Sequential(nn.ReLU(), nn.Dropout(0.3), nn.Linear(HIDDEN_WIDTH, 1, bias=False))

    def forward(self, batch: Batch) -> Tensor:
        """`features` (…, m, PriorFeature) and `TEXT_INPUTS` (…, m or 1, `TEXT_WIDTH`) -> logits (…, m)"""
        hidden = self.features(batch["features"])
        for name, projection in self.texts.items():
            hidden = hidden + projection(batch[name])
        return torch.squeeze(self.linear(batch["features"]) + self.output(hidden), -1)

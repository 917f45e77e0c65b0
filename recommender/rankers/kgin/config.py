"""KGIN's hyperparameters. The field names are the `--set` keys. This module does not import torch."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class KginConfig(BaseModel):
    """For user–item data. The defaults of the fields from `width` to `batch_size` are the authors'."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    width: int = Field(default=64, ge=2, le=1024)  # d
    depth: int = Field(default=3, ge=1, le=3)  # L
    intents: int = Field(default=4, ge=1, le=64)  # P
    independence: Literal["distance", "mutual"] = "distance"  # Eq. K4 or Eq. K3
    independence_weight: float = Field(default=1e-4, ge=0)  # λ_1 in Eq. K10
    l2: float = Field(default=1e-5, ge=0)  # λ_2 in Eq. K10
    edge_dropout: float = Field(default=0.5, ge=0, lt=1)
    message_dropout: float = Field(default=0.1, ge=0, le=0.9)
    negatives: int = Field(default=1, ge=1, le=256)  # sampled for each click
    batch_size: int = Field(default=1024, ge=1)
    learning_rate: float = Field(default=0.003, gt=0, le=1)
    epochs: int = Field(default=200, ge=1)  # the maximum
    patience: int = Field(default=10, ge=1)  # of early stopping, in epochs
    graph_weight: float = Field(default=0.1, ge=0)  # of the second loss of CKE, KGAT and KGNN-LS


class SessionKginConfig(KginConfig):
    """For the `kgin` ranker. The defaults were tuned on the validation sessions of the four public data sets."""

    batch_size: int = Field(default=512, ge=1)
    negatives: int = Field(default=16, ge=1, le=256)
    l2: float = Field(default=1e-3, ge=0)
    learning_rate: float = Field(default=0.02, gt=0, le=1)
    epochs: int = Field(default=40, ge=1)
    patience: int = Field(default=3, ge=1)
    fade: float = Field(default=0.9, gt=0, le=1)  # the factor by which an entity's weight decays with each topic

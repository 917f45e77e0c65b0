"""Early stopping, for every training loop."""

import math
from copy import deepcopy
from dataclasses import dataclass, field

from torch import Tensor, nn


@dataclass
class EarlyStopping:
    """Tracks the best validation value, and keeps a copy of the weights that achieved it.

    Attributes:
        patience: The number of epochs without improvement after which to stop.
        min_delta: The margin by which a value must beat `best_value` to count as an improvement.
        higher_is_better: True for a metric, False for a loss.
    """

    patience: int
    min_delta: float = 0.0
    higher_is_better: bool = False
    best_value: float = field(default=math.nan, init=False)
    best_epoch: int = field(default=0, init=False)
    _last_epoch: int = field(default=0, init=False)
    _best_weights: dict[str, Tensor] = field(default_factory=dict, init=False)

    @property
    def should_stop(self) -> bool:
        return self._last_epoch - self.best_epoch >= self.patience

    def record_epoch(self, epoch: int, value: float, network: nn.Module) -> None:
        """Record the validation `value` of `network` after `epoch`. The first value recorded is always the best."""
        self._last_epoch = epoch
        gain = value - self.best_value if self.higher_is_better else self.best_value - value
        if math.isnan(self.best_value) or gain > self.min_delta:
            self.best_value, self.best_epoch, self._best_weights = value, epoch, deepcopy(network.state_dict())

    def restore_best_weights(self, network: nn.Module) -> None:
        network.load_state_dict(self._best_weights)

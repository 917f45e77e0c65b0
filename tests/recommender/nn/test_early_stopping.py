import pytest
from torch import nn

from recommender.nn.early_stopping import EarlyStopping


@pytest.mark.parametrize(("higher_is_better", "sign"), [(True, 1), (False, -1)])
def test_stops_after_patience_and_restores_best_weights(higher_is_better, sign):
    network, stopping = nn.Linear(1, 1), EarlyStopping(2, min_delta=0.1, higher_is_better=higher_is_better)
    decisions = []
    for epoch, value in enumerate([1.0, 2.0, 2.05, 1.5], start=1):
        nn.init.constant_(network.weight, epoch)
        stopping.record_epoch(epoch, sign * value, network)
        decisions.append(stopping.should_stop)
    stopping.restore_best_weights(network)

    assert decisions == [False, False, False, True]
    assert (stopping.best_epoch, stopping.best_value, network.weight.item()) == (2, sign * 2.0, 2)

import pytest

from kg_cache import TopicTrailError
from recommender import Lessons, train_model
from recommender.rankers.baselines import neural_base, training_budget
from tests.support.example_graphs import build_session

SESSION = build_session("star", clicked=["dune"])


@pytest.mark.parametrize(("session_count", "expected_trial_sizes"), [(3, [3, 3, 3]), (5, [5])])
def test_large_log_gets_one_trial_on_all_examples(source, monkeypatch, session_count, expected_trial_sizes):
    trial_sizes = []
    monkeypatch.setattr(training_budget, "MAX_TRAINING_EXAMPLES", 3)
    monkeypatch.setattr(neural_base, "fit_network", lambda network, rows, *_: trial_sizes.append(len(rows)) or 0.0)
    train_model(Lessons(source, [SESSION] * session_count, [SESSION]), "seq2seq")
    assert trial_sizes == expected_trial_sizes


def test_unknown_option_is_rejected(source):
    with pytest.raises(TopicTrailError, match="colour"):
        train_model(Lessons(source, [SESSION], [SESSION], options={"colour": 1}), "gat")


def test_validation_sessions_without_clicks_are_rejected(source):
    with pytest.raises(TopicTrailError, match="validation sessions"):
        train_model(Lessons(source, [SESSION], [build_session("star")]), "gat")

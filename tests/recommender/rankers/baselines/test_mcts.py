import numpy as np

from recommender.rankers.baselines import mcts
from tests.support.example_graphs import build_session


def test_aversion_lowers_candidates_similar_to_a_dismissal(get_suggestions):
    session = build_session("gladiator", "star", clicked=["dune"], dismissed=["ran"])

    def compute_margin(aversion):
        suggestions = get_suggestions(mcts.MctsRanker(aversion=aversion), session)
        return suggestions["ikiru"].score - suggestions["heat"].score

    assert compute_margin(aversion=1) < compute_margin(aversion=0)


def test_search_prefers_high_rewards_to_a_high_prior(monkeypatch):
    monkeypatch.setattr(mcts, "SIMULATION_COUNT", 400)
    candidate_vectors = np.repeat(np.eye(5), 2, axis=0)  # two candidates for each pattern
    rewards, prior = np.repeat([-1.0, 1, 1, 1, 0], 2), np.array([0.4, 0.15, 0.15, 0.15, 0.15])
    delayed_rewards = mcts.PatternTreeSearch(candidate_vectors, rewards, prior).compute_delayed_rewards()
    assert delayed_rewards[2:8].min() > 2 * delayed_rewards[0]

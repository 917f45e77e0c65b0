import numpy as np
import pytest

from recommender import Lessons, train_model
from recommender.rankers.baselines.pagerank import PageRankRanker, compute_personalised_pagerank
from tests.support.example_graphs import build_session, get_nodes


def test_power_series_converges_to_the_linear_system_solution(source):
    graph = source.get_full_graph()
    seeds, transitions = get_nodes(graph, "ran"), np.zeros((len(graph), len(graph)))
    for node in np.flatnonzero(graph.degree):
        transitions[graph.neighbours[node], node] = 1 / graph.degree[node]
    expected_ranks = 0.5 * np.linalg.inv(np.eye(len(graph)) - 0.5 * transitions)[:, seeds[0]]
    ranks = compute_personalised_pagerank(graph, seeds, np.ones(1), damping=0.5, step_count=40)
    assert ranks == pytest.approx(expected_ranks, abs=5e-4)


def test_tuning_demotes_hubs_when_clicks_avoid_them(source, get_suggestions):
    tuned_ranker = train_model(Lessons(source, [], [build_session("star", clicked=["dune"])]), "pagerank").ranker
    assert next(iter(get_suggestions(PageRankRanker(), build_session("star")))) == "heat"
    assert next(iter(get_suggestions(tuned_ranker, build_session("star")))) == "dune"

import pytest

from recommender.evaluation.experiments import compare_rankers
from recommender.evaluation.runner import RunResult
from recommender.ranking.metrics import Metric, RankingOutcome


def build_result(*click_ranks):
    """Return a result with one session for each rank. The first two have CSG size 2, and the next two size 3."""
    outcomes = [RankingOutcome(index, 2 + index // 2, (rank,)) for index, rank in enumerate(click_ranks)]
    return RunResult(settings={}, cpu_seconds=0, outcomes=outcomes)


def test_seed_mean_is_compared_with_the_best_baseline_of_each_csg_size():
    results = {
        "nfmn": [build_result(1, 1, 1), build_result(1, 2, 2)],
        "counts": [build_result(1, 1, 1)],
        "gat": [build_result(1, 1, 2)],
        "mcts": [build_result(2, 2, 1)],
    }
    summaries = [summary for summary in compare_rankers(results, [Metric("P", 1)]) if summary.ranker == "nfmn"]
    groups = [(summary.csg_size, summary.request_count, summary.difference.reference_name) for summary in summaries]
    assert groups == [("all", 3, "gat"), ("2", 2, "gat"), ("3", 1, "mcts")]
    assert [summary.difference.estimate.mean for summary in summaries] == pytest.approx([0, -0.25, -0.5])

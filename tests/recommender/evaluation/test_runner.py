from recommender.evaluation.runner import ExperimentRunner
from recommender.rankers.baselines.heuristics import DegreeRanker
from tests.support.example_graphs import build_session, open_turtle


def test_results_are_cached_until_the_seed_or_the_sessions_change(tmp_path, monkeypatch):
    trained_seeds = []
    monkeypatch.setattr(
        DegreeRanker, "train_on_lessons", lambda lessons: trained_seeds.append(lessons.seed) or DegreeRanker()
    )
    source = open_turtle(tmp_path / "graph.ttl", ":hub :p :a, :b, :c, :d.")

    def evaluate_degree(session_count, seed):
        test_sessions = [build_session("a", "hub", clicked=["b"])] * session_count
        return ExperimentRunner(source, test_sessions, [], test_sessions, tmp_path / "runs").evaluate_ranker(
            "degree", seed
        )

    assert evaluate_degree(session_count=1, seed=0) == evaluate_degree(session_count=1, seed=0)
    evaluate_degree(session_count=1, seed=1)
    evaluate_degree(session_count=2, seed=0)
    assert trained_seeds == [0, 1, 0]

"""The contract that every registered ranker must satisfy."""

import pytest

from kg_cache import Source, TopicTrailError
from recommender import Lessons, load_ranker, recommend, train_model
from recommender.contract import build_session, check_ranker, generate_sessions, open_film_graph
from recommender.ranking.examples import build_evaluation_examples
from recommender.ranking.metrics import Metric, compute_outcomes
from recommender.registry import BUILT_IN_RANKERS, UNTRAINED_RANKERS


@pytest.fixture
def films():
    return open_film_graph()


@pytest.mark.parametrize("name", BUILT_IN_RANKERS)
def test_ranker_satisfies_the_contract_and_learns_the_clicked_relation(name, films):
    ranker = check_ranker(name)

    assert ranker.name == name
    if name not in UNTRAINED_RANKERS:
        outcomes = compute_outcomes(ranker, build_evaluation_examples(films, generate_sessions(20, 2)))
        assert Metric("P", 1).compute_values(outcomes).mean() > 0.9


@pytest.mark.parametrize("name", BUILT_IN_RANKERS)
def test_only_heuristic_rankers_and_the_default_work_untrained(name, films):
    if name in ("nfmn", *UNTRAINED_RANKERS):
        assert len(recommend(films, load_ranker(name), build_session(("film0", {})), k=3)) == 3
    else:
        with pytest.raises(TopicTrailError, match="train it"):
            load_ranker(name)


def test_ranker_without_training_accepts_sessions_without_examples(films):
    lessons = Lessons(films, [build_session(("nowhere", {"clicked": ["nothing"]}))], generate_sessions(2, 1))
    assert train_model(lessons, "pagerank").ranker.name == "pagerank"


class SubgraphOnlySource(Source):
    """Like a remote source, it does not implement `get_full_graph`."""

    key = title = summary = "Partial"
    get_examples = search = get_neighbourhood_graph = get_coverage = None

    def __init__(self, source):
        self.get_neighbourhood_graph, self.get_coverage = source.get_neighbourhood_graph, source.get_coverage


def test_only_embedding_rankers_require_the_full_graph(films):
    lessons = Lessons(SubgraphOnlySource(films), generate_sessions(4, 0), generate_sessions(2, 1))
    with pytest.raises(TopicTrailError, match="Partial"):
        train_model(lessons, "nfmn-paper")
    for name in ("nfmn", "gat", "pagerank", "counts"):
        assert train_model(lessons, name).graph == "Partial"

import pytest
import torch

from recommender import Session, Topic
from recommender.features.graph_triples import build_graph_vocabulary
from recommender.rankers.nfmn_paper.network import PaperConfig, PaperNetwork
from recommender.rankers.nfmn_paper.ranker import PaperRanker
from recommender.ranking.request import Request


@pytest.fixture(scope="module")
def three_topic_request(starter):
    cores = [entity.id for entity in starter.get_examples()[:3]]
    return Request.from_session(Session(topics=[Topic(core=core) for core in cores]), starter)


@pytest.fixture
def create_ranker(starter):
    """Return a function that creates an untrained ranker from `--set` options."""

    def create_ranker(**options):
        torch.manual_seed(0)
        config, vocabulary = PaperConfig(**options), build_graph_vocabulary(starter.get_full_graph())
        return PaperRanker(config, vocabulary, PaperNetwork(config, vocabulary).eval())

    return create_ranker

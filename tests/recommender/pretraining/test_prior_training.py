import pytest

from kg_cache import open_graph
from recommender import Session, recommend
from recommender.pretraining import prior_training
from recommender.pretraining.judgements import MODEL_LABELLED, CoreJudgement
from recommender.rankers.nfmn.ranker import NfmnRanker


@pytest.mark.parametrize("preferred", ["river", "mayor"])
def test_trained_prior_generalises_to_unjudged_core(tmp_path, monkeypatch, shipped, preferred):
    monkeypatch.setattr(prior_training, "STEP_COUNT", 40)
    edges = (f"<urn:c{index}> <urn:river> <urn:river{index}>; <urn:mayor> <urn:mayor{index}>." for index in range(6))
    (tmp_path / "graph.ttl").write_text("".join(edges))
    source = open_graph(tmp_path / "graph.ttl")
    judgements = [
        CoreJudgement(
            MODEL_LABELLED,
            source,
            f"urn:c{index}",
            {f"urn:{name}{index}": 3 * (name == preferred) for name in ("river", "mayor")},
        )
        for index in range(5)
    ]

    ranker = NfmnRanker(prior_training.train_prior(judgements), shipped.network)

    assert recommend(source, ranker, Session(topics=[{"core": "urn:c5"}]))[0].entity.id == f"urn:{preferred}5"

import random

import pytest

from explorer.services import retraining
from explorer.services.auth import Principal
from explorer.services.model_registry import ModelRegistry
from explorer.services.retraining import retrain_model
from kg_cache import TopicTrailError
from kg_cache.starter import build_iri
from recommender import Session, load_ranker, recommend
from tests.support.sessions import TOM_HANKS, Tab

START_NAMES = ("Tom Hanks", "Sean Penn", "Matt Damon", "Julia Stiles")


def log_sessions(service, session_count, select_entity):
    """Each simulated user sees one list, and clicks the entity that `select_entity` picks from it."""
    for index in range(session_count):
        principal, core = Principal(str(index)), build_iri(START_NAMES[index % len(START_NAMES)])
        tab = Tab(service, core, principal=principal, idempotency_key="start")
        service.apply_action(principal, tab.session_id, tab.build_request("click", entity=select_entity(tab.suggested)))


def test_better_model_is_served_by_every_process_and_ranks_new_entities(service, starter, tmp_path):
    request = Session(topics=[{"core": TOM_HANKS}])
    expected = recommend(starter, load_ranker(), request)[6].entity
    log_sessions(service, 80, lambda suggested: suggested[6])
    other_process = ModelRegistry(tmp_path)
    assert other_process.get_model(starter).description == "the shipped model"

    assert retrain_model(service.models, service.store, starter).is_improvement

    learned = other_process.get_model(starter)
    assert learned.description.startswith("the model learned from the log")
    assert recommend(starter, learned.ranker, request)[0].entity == expected
    assert len(recommend(starter, learned.ranker, Session(topics=[{"core": build_iri("Akira Kurosawa")}]))) == 8
    assert not retrain_model(service.models, service.store, starter).is_improvement


def test_clicks_that_depend_on_position_alone_keep_the_old_model(service, starter):
    rng, position_weights = random.Random(0), [rank**-0.5 for rank in range(1, 9)]
    log_sessions(service, 80, lambda suggested: rng.choices(suggested, position_weights)[0])

    assert not retrain_model(service.models, service.store, starter).is_improvement
    assert service.models.get_model(starter).ranker is load_ranker()


def test_too_few_sessions_are_rejected(service, starter):
    log_sessions(service, 3, lambda suggested: suggested[0])

    with pytest.raises(TopicTrailError, match="3 sessions with clicks"):
        retrain_model(service.models, service.store, starter)


def test_training_requests_hold_no_later_clicks_and_no_copies(service, starter, monkeypatch):
    tab = Tab(service)
    tab.send_action("core", entity=build_iri("Forrest Gump"))
    tab.send_action("click", entity=build_iri("Cast Away"), topic_index=0)
    tab.send_command("copy")
    training_sessions = []

    def record_sessions(_source, sessions, _ranker):
        training_sessions.extend(sessions)
        raise TopicTrailError("stop before training")

    monkeypatch.setattr(retraining, "train_and_compare_model", record_sessions)
    with pytest.raises(TopicTrailError, match="stop before training"):
        retrain_model(service.models, service.store, starter)

    (session,) = training_sessions
    assert session.rewind_to_topic(1).topics[0].clicked == (build_iri("Forrest Gump"),)

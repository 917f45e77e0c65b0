import pytest

from kg_cache.rdf.namespaces import DBO
from kg_cache.starter import build_iri
from recommender import Session, Topic, recommend
from recommender.ranking.request import Request

GUMP = Topic(core=build_iri("Forrest Gump"), clicked=[build_iri("Robert Zemeckis"), build_iri("Tom Hanks")], ignored=[])
HANKS = Topic(core=build_iri("Tom Hanks"))


def get_intents(source, ranker, *topics, **settings):
    return ranker.score_candidates(
        Request.from_session(Session(topics=topics, settings=settings), source)
    ).get_intents()


def test_weights_sum_to_one_and_clicked_relations_lead(starter, shipped):
    intents = get_intents(starter, shipped, GUMP, HANKS)
    assert sum(intent.weight for intent in intents) == pytest.approx(1)
    assert {intent.name for intent in intents[:2]} == {"directors and their films", "cast members and their films"}


def test_only_steered_intents_are_listed_before_first_click(starter, shipped):
    assert get_intents(starter, shipped, HANKS) == []
    (intent,) = get_intents(starter, shipped, HANKS, steering={DBO + "director": 1})
    assert (intent.keys, intent.weight) == ((DBO + "director",), 0)


def test_steering_acts_at_core_without_the_relation(starter, shipped):
    def get_cast_away_score(level):
        topics = [GUMP, Topic(core=build_iri("Helen Hunt"))]
        suggestions = recommend(
            starter, shipped, Session(topics=topics, settings={"steering": {DBO + "director": level}})
        )
        return next(item.score for item in suggestions if item.entity.id == build_iri("Cast Away"))

    assert get_cast_away_score(-1) < get_cast_away_score(0) < get_cast_away_score(1)

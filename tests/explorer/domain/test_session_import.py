from explorer.domain.session_import import convert_session_to_events
from explorer.domain.session_state import build_session_state
from kg_cache.starter import build_iri
from recommender import Session, Topic, load_model, recommend


def test_imported_topic_without_ignored_key_gives_same_suggestions_as_file(starter):
    film, ranker = build_iri("Forrest Gump"), load_model().ranker
    session = Session(topics=[Topic(core=build_iri("Tom Hanks"), clicked=[film]), Topic(core=film)])

    imported = build_session_state(*convert_session_to_events(starter, session)).to_ranking_session()

    assert recommend(starter, ranker, imported) == recommend(starter, ranker, session)

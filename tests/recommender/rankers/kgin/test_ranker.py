"""The trained `kgin` ranker: scores, intents, steering, attributions, negatives and unseen entities."""

import random
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from kg_cache import Source, TopicTrailError
from recommender import Lessons, Session, Topic
from recommender.rankers.kgin.ranker import KginRanker
from recommender.ranking.request import Request
from tests.support.example_graphs import NAMESPACE, get_nodes, open_turtle

FILM_COUNT, ACTORS_PER_GROUP = 24, 4
OPTIONS = {"intents": 2, "width": 16, "batch_size": 128, "epochs": 25, "patience": 25}


def open_film_graph(directory, extra_turtle=""):
    """Each film has a director, a composer, and one actor from each of the groups `a` and `b`."""
    films = (
        f":film{index} :director :director{index}; :composer :composer{index}; "
        f":actor :a{index % ACTORS_PER_GROUP}, :b{index % ACTORS_PER_GROUP}."
        for index in range(FILM_COUNT)
    )
    groups = (f":{group}{index} :memberOf :{group}." for group in "ab" for index in range(ACTORS_PER_GROUP))
    return open_turtle(directory / "films.ttl", "\n".join((*films, *groups, extra_turtle)))


def build_topics(preference, film_indices):
    """Return a topic for each film, with a click on its director or on its actor from the group `preference`."""
    modulus = FILM_COUNT if preference == "director" else ACTORS_PER_GROUP
    return [
        Topic(core=f"{NAMESPACE}film{index}", clicked=[f"{NAMESPACE}{preference}{index % modulus}"], ignored=[])
        for index in film_indices
    ]


def generate_sessions(session_count, seed):
    rng = random.Random(seed)
    preferences = rng.choices(["director", "a", "b"], k=session_count)
    return [Session(topics=build_topics(preference, rng.sample(range(FILM_COUNT), 4))) for preference in preferences]


def build_open_session(preference, core="film2", **feedback):
    """Return two topics with clicks that show `preference`, followed by an open topic at `core`."""
    return Session(topics=[*build_topics(preference, (0, 1)), Topic(core=NAMESPACE + core, **feedback)])


def remove_entity(session, removed_entity):
    """A removed core is replaced with an entity that the graph lacks, so that the other topics keep their age."""

    def filter_topic(topic):
        feedback = {
            field: [entity for entity in getattr(topic, field) or () if entity != removed_entity]
            for field in ("clicked", "ignored", "dismissed")
        }
        return Topic(core=NAMESPACE + "missing" if topic.core == removed_entity else topic.core, **feedback)

    return session.model_copy(update={"topics": tuple(map(filter_topic, session.topics))})


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    return open_film_graph(tmp_path_factory.mktemp("films"))


@pytest.fixture(scope="module")
def ranker(films):
    lessons = Lessons(films, generate_sessions(90, seed=0), generate_sessions(20, seed=1), options=OPTIONS)
    return KginRanker.train_on_lessons(lessons)


@pytest.fixture
def score_session(ranker, films):
    """Return a function that scores a session's open topic, and indexes the result by label."""

    def score_session(session, source=films):
        request = Request.from_session(session, source)
        scores, labels = ranker.score_candidates(request), list(map(request.get_label, request.candidates.tolist()))
        return SimpleNamespace(
            scores=dict(zip(labels, scores.values.tolist(), strict=True)),
            top_label=labels[scores.values.argmax()],
            intents={intent.name: intent for intent in scores.get_intents()},
            explain_score=lambda label: scores.explain_score(labels.index(label)),
            get_reason=lambda label: scores.get_reason(labels.index(label)),
        )

    return score_session


@pytest.mark.parametrize("preference", ["director", "a", "b"])
def test_new_session_is_ranked_by_its_clicks(score_session, preference):
    assert score_session(build_open_session(preference)).top_label == f"{preference}2"


@pytest.mark.parametrize(("preference", "expected_intent"), [("director", "directors"), ("a", "actors")])
def test_intents_are_labelled_by_relation_and_weighted_by_clicks(score_session, preference, expected_intent):
    result = score_session(build_open_session(preference))
    assert {name: intent.keys for name, intent in result.intents.items()} == {
        "directors": (NAMESPACE + "director",),
        "actors": (NAMESPACE + "actor",),
    }
    assert sum(intent.weight for intent in result.intents.values()) == pytest.approx(1)
    assert next(iter(result.intents)) == result.explain_score(result.top_label).intent == expected_intent


def test_each_steering_level_raises_the_intent_and_its_candidates(score_session):
    session = Session(topics=[Topic(core=NAMESPACE + "film2")])
    results = [score_session(session.with_settings(steering={NAMESPACE + "director": level})) for level in range(-2, 3)]
    assert (np.diff([result.intents["directors"].weight for result in results]) > 0).all()
    assert (np.diff([result.scores["director2"] - result.scores["a2"] for result in results]) > 0).all()
    assert results[0].top_label != results[-1].top_label == "director2"


def test_attribution_equals_the_score_change_on_removing_the_entity(score_session, films):
    session = build_open_session("a", ignored=[NAMESPACE + "b0"], dismissed=[NAMESPACE + "b3", NAMESPACE + "a3"])
    result, effect_signs = score_session(session), set()
    for label, score in result.scores.items():
        for attribution in result.explain_score(label).attributions:
            reduced_session = remove_entity(session, films.get_full_graph().ids[attribution.node])
            assert score - score_session(reduced_session).scores[label] == pytest.approx(attribution.effect, abs=1e-4)
            effect_signs.add(np.sign(attribution.effect))
    assert effect_signs == {1, -1}


def test_reason_names_a_click_that_raises_the_score(score_session):
    session = Session(topics=[*build_topics("a", [0]), Topic(core=NAMESPACE + "film2")])
    assert score_session(session).get_reason("a2") == "Goes with a0, on your trail"
    assert score_session(remove_entity(session, NAMESPACE + "a0")).scores["a2"] < score_session(session).scores["a2"]


def test_additional_dismissal_never_raises_a_score(score_session):
    dismissed = [f"{NAMESPACE}{name}{index}" for name in ("a", "composer", "film") for index in range(3, 12)]
    results = [score_session(build_open_session("b", dismissed=dismissed[:count])) for count in range(len(dismissed))]
    assert (np.diff([list(result.scores.values()) for result in results], axis=0) <= 1e-6).all()
    assert results[1].scores["a2"] < results[0].scores["a2"] - 0.1  # the first dismissal is a3


def test_nf_length_of_zero_disables_negatives(score_session):
    session = build_open_session("a", dismissed=[NAMESPACE + "a3"]).with_settings(nf_length=0)
    assert score_session(session).scores == score_session(build_open_session("a")).scores


@pytest.mark.parametrize("group", "ab")
def test_unseen_entity_is_scored_by_its_neighbours(score_session, tmp_path, group):
    source = open_film_graph(tmp_path, ":sequel :actor :anew, :bnew. :anew :memberOf :a. :bnew :memberOf :b.")
    assert score_session(build_open_session(group, core="sequel"), source).top_label == f"{group}new"


def test_unseen_entity_gets_the_layers_of_a_known_entity_with_equal_edges(ranker, tmp_path):
    graph = open_film_graph(tmp_path, ":film0 :director :unseen.").get_full_graph()
    layers = ranker.get_node_layers(graph, get_nodes(graph, "unseen", "director0"))
    torch.testing.assert_close(layers[1:, 0], layers[1:, 1])
    assert not layers[0, 0].any()


def test_training_on_a_source_without_a_full_graph_is_rejected(films, monkeypatch):
    monkeypatch.setattr(type(films), "get_full_graph", Source.get_full_graph)
    with pytest.raises(TopicTrailError, match="topictrail snapshot"):
        KginRanker.train_on_lessons(Lessons(films, generate_sessions(4, seed=0), generate_sessions(2, seed=1)))

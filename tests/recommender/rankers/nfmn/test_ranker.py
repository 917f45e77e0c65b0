"""The shipped model's guarantees, on the starter graph and on real data."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from kg_cache import WikipediaSignals, open_graph
from kg_cache.rdf.namespaces import WD, WDT
from kg_cache.starter import build_iri
from recommender import Session, read_sessions, recommend
from recommender.data.model_paths import SHIPPED_MODEL_DIRECTORY
from recommender.ranking.examples import build_evaluation_examples
from recommender.ranking.metrics import Metric, compute_outcomes
from recommender.ranking.pipeline import rank_request
from recommender.ranking.request import Request

HANKS = build_iri("Tom Hanks")


@pytest.fixture(params=["starter", "extract"])
def source(request):
    return request.getfixturevalue(request.param)


def get_suggestions(source, ranker, *topics, k=10, **settings):
    return recommend(source, ranker, Session(topics=topics, settings=settings), k)


def get_scores(source, ranker, *topics):
    request = Request.from_session(Session(topics=topics), source)
    return dict(zip(request.candidates.tolist(), ranker.score_candidates(request).values, strict=True))


def sample_mixed_cores(source, count, max_degree=2000):
    """Yield (core, predicate, three of its neighbours), where it has 8 or more, and other predicates 13 or more."""
    graph, rng = source.graph, random.Random(0)
    nodes = np.flatnonzero((graph.degree >= 20) & (graph.degree <= max_degree)).tolist()
    for node in rng.sample(nodes, len(nodes)):
        request = Request.from_session(Session(topics=[{"core": graph.ids[node]}]), source)
        predicates = request.directed_relation_ids // 2
        eligible = [key for key, size in Counter(predicates.tolist()).items() if 8 <= size <= len(predicates) - 13]
        if eligible:
            predicate = rng.choice(eligible)
            neighbours = rng.sample(request.candidates[predicates == predicate].tolist(), 3)
            yield graph.ids[node], graph.ids[predicate], [graph.ids[neighbour] for neighbour in neighbours]
            if not (count := count - 1):
                return


def test_shipped_files_total_under_five_megabytes():
    assert sum(path.stat().st_size for path in SHIPPED_MODEL_DIRECTORY.iterdir()) < 5_000_000


def test_feedback_changes_its_relations_share_of_the_top_ten(source, shipped):
    counts = Counter()
    for core, predicate, entities in sample_mixed_cores(source, 40):
        lists = {
            kind: get_suggestions(source, shipped, {"core": core, kind: entities})
            for kind in ("clicked", "ignored", "dismissed")
        }
        # Without negative memory, the three entities are merely excluded.
        lists["neutral"] = get_suggestions(source, shipped, {"core": core, "ignored": entities}, nf_length=0)
        counts.update(kind for kind, items in lists.items() for item in items if item.relation.iri == predicate)
    assert counts["dismissed"] <= counts["clicked"] / 2
    assert counts["dismissed"] < counts["ignored"] < counts["neutral"] < counts["clicked"]


@pytest.mark.parametrize("click_count", [0, 1])
def test_dismissal_lowers_some_scores_and_raises_none(source, shipped, click_count):
    for core, _, entities in sample_mixed_cores(source, 15, max_degree=299):
        before, after = (
            get_scores(source, shipped, {"core": core, "clicked": entities[:click_count], "dismissed": entities[1:end]})
            for end in (2, 3)
        )
        assert all(score <= before[node] + 1e-4 for node, score in after.items())
        assert any(score < before[node] - 0.1 for node, score in after.items())


def test_dismissal_leaves_dissimilar_entity_unchanged(tmp_path, shipped):
    (tmp_path / "graph.ttl").write_text("<urn:core> <urn:sells> <urn:violin>, <urn:cello>; <urn:founder> <urn:Okafor>.")
    source = open_graph(tmp_path / "graph.ttl")
    before, after = (
        get_scores(source, shipped, {"core": "urn:core", "dismissed": ids}) for ids in ([], ["urn:violin"])
    )
    cello, founder = map(source.graph.get_node, ("urn:cello", "urn:Okafor"))
    assert after[founder] == pytest.approx(before[founder], abs=1e-4)
    assert after[cello] < before[cello] - 0.5


def test_entity_ignored_in_previous_topic_does_not_lead(starter, shipped):
    gump = build_iri("Forrest Gump")
    previous = {"core": build_iri("Robert Zemeckis"), "clicked": [gump], "ignored": []}
    leader = get_suggestions(starter, shipped, previous, {"core": gump})[0].entity.id
    suggestions = get_suggestions(starter, shipped, previous | {"ignored": [leader]}, {"core": gump}, k=99)
    assert [suggestion.entity.id for suggestion in suggestions].index(leader) >= 3


def test_clicks_in_earlier_topic_change_later_list(starter, shipped):
    def get_film_rank(title, director):
        earlier = {
            "core": build_iri("Academy Award for Best Director"),
            "clicked": [build_iri(director)],
            "ignored": [],
        }
        suggestions = get_suggestions(starter, shipped, earlier, {"core": HANKS}, k=99)
        return [suggestion.entity.id for suggestion in suggestions].index(build_iri(title))

    spielberg, zemeckis = "Steven Spielberg", "Robert Zemeckis"
    assert get_film_rank("Saving Private Ryan", spielberg) < get_film_rank("Saving Private Ryan", zemeckis)
    assert get_film_rank("Cast Away", zemeckis) < get_film_rank("Cast Away", spielberg)


def test_earlier_topic_affects_shortlist_of_hub(extract, shipped):
    gump, graph = WD + "Q134773", extract.graph
    linked = {graph.ids[node] for node in graph.neighbours[graph.get_node(gump)]}
    suggestions = get_suggestions(extract, shipped, {"core": gump, "ignored": []}, {"core": WD + "Q5"})
    assert sum(suggestion.entity.id in linked for suggestion in suggestions) >= 3


def test_first_list_of_actor_has_films_and_no_generic_facts(extract, shipped):
    suggestions = get_suggestions(extract, shipped, {"core": WD + "Q2263"})
    labels = {suggestion.entity.label for suggestion in suggestions}
    assert not labels & {"human", "English", "male"}
    assert "Forrest Gump" in labels
    assert sum("film" in suggestion.entity.types for suggestion in suggestions) >= 3
    assert Counter(suggestion.relation.iri for suggestion in suggestions)[WDT + "P161"] <= 5


def test_literal_is_suggested_only_after_interest_in_literals(starter, shipped):
    film, graph = build_iri("Late Spring"), starter.graph

    def suggests_literal(*topics, **settings):
        return any(item.entity.is_literal for item in get_suggestions(starter, shipped, *topics, k=99, **settings))

    fact = next(graph.ids[node] for node in graph.neighbours[graph.get_node(HANKS)] if graph.is_literal[node])
    predicate = graph.get_literal_facts(graph.get_node(film))[0][0].iri
    assert not suggests_literal({"core": film})
    assert suggests_literal({"core": HANKS, "clicked": [fact]}, {"core": film})
    assert suggests_literal({"core": film, "relation": predicate})
    assert suggests_literal({"core": film}, steering={predicate: 1})


def test_wikipedia_signals_raise_only_their_entities(starter, shipped):
    request = Request.from_session(Session(topics=[{"core": HANKS}]), starter)
    lead, related = (item.entity.id for item in rank_request(shipped, request).suggestions[-2:])
    signals = WikipediaSignals(lead_links=(lead, "urn:absent"), related=(related,))
    ranking = rank_request(shipped, replace(request, signals=signals))
    gains = ranking.scores.values - shipped.score_candidates(request).values
    assert {starter.graph.ids[node] for node in request.candidates[gains > 0.1]} == {lead, related}
    assert "Wikipedia" in next(item.reason for item in ranking.suggestions if item.entity.id == lead)


def test_smaller_k_gives_prefix_and_scores_descend(starter, shipped):
    topic = {"core": build_iri("United States")}
    suggestions = get_suggestions(starter, shipped, topic, k=500)
    scores = [suggestion.score for suggestion in suggestions]
    assert get_suggestions(starter, shipped, topic, k=5) == suggestions[:5]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize(("dataset", "minimum"), [("kdconv", 0.48), ("redial", 0.26)])
def test_map_on_real_validation_sessions(real_data, indexes, shipped, dataset, minimum):
    source = open_graph(real_data / dataset / "graph.nt.gz", indexes)
    examples = build_evaluation_examples(source, read_sessions(real_data / dataset / "valid.jsonl.gz"))
    assert Metric("MAP", 5).compute_values(compute_outcomes(shipped, examples)).mean() >= minimum

from collections import Counter

import pytest

from recommender import Session
from recommender.evaluation.user_simulation import sample_start_entities, simulate_session
from recommender.ranking.pipeline import rank_request
from recommender.ranking.request import Request


def test_effect_equals_score_change_when_entity_is_replaced_by_unknown_id(starter, shipped):
    graph, signs = starter.graph, Counter()
    for seed, start in enumerate(sample_start_entities(graph, 6, 0)):
        request = list(simulate_session(starter, shipped, start, seed))[-1].request
        ranking = rank_request(shipped, request)
        for suggestion in ranking.suggestions[:3]:
            node = graph.get_node(suggestion.entity.id)
            index = int(request.candidates.searchsorted(node))
            for attribution in ranking.scores.explain_score(index).attributions:
                signs[attribution.effect > 0] += 1
                text = request.session.model_dump_json().replace(f'"{graph.ids[attribution.node]}"', '"urn:unknown"')
                reduced = Request.from_session(Session.model_validate_json(text), starter)
                (score,) = shipped.score_candidates(reduced).values[reduced.candidates == node]
                assert ranking.scores.values[index] - score == pytest.approx(attribution.effect, abs=1e-3)
    assert min(signs[True], signs[False]) >= 3

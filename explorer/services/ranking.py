"""Rank a session's current topic with the serving model, or with the teams of its study condition."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import starmap, zip_longest
from random import Random
from threading import Lock

import numpy as np

from explorer.domain.condition import ConditionSettings, Team
from explorer.domain.events import Impression, ImpressionItem, RelationLink
from explorer.domain.graph_access import build_request, list_directed_relations
from explorer.domain.session_state import SessionState
from explorer.services.model_registry import ModelRegistry
from explorer.services.topic_result import TopicResult
from kg_cache import Source
from recommender.ranking.interleaving import interleave_team_draft
from recommender.ranking.pipeline import Ranking, Suggestion, rank_request
from recommender.ranking.request import Request

# Concurrent rankings exchange the GIL at every array operation, which nearly doubles their CPU time.
_ranking_lock = Lock()
MAX_TURN_WAIT_SECONDS = 0.5


@contextmanager
def take_ranking_turn() -> Iterator[None]:
    """Wait for the other rankings, but not for a custom ranker that hangs."""
    is_acquired = _ranking_lock.acquire(timeout=MAX_TURN_WAIT_SECONDS)
    try:
        yield
    finally:
        if is_acquired:
            _ranking_lock.release()


def rank_current_topic(
    models: ModelRegistry, source: Source, state: SessionState, displayed: Impression | None = None
) -> tuple[TopicResult, Impression]:
    """Return the result, and the impression that records its list. Does not wait for a refinement, or log.

    Args:
        displayed: A provisional list that must stay on screen. It is replaced only if one of its entities has
            ceased to be a candidate.
    """
    session, condition = state.to_ranking_session(), state.settings.trial
    request = build_request(session, source, wait=False)
    if displayed and _find_candidate_indices(request, displayed) is None:
        # The refined sample of a hub need not include the neighbours that were listed first.
        other_ids = [*session.list_entities(), *(item.entity for item in displayed.items)]
        subgraph = source.get_subgraph(state.current_topic.core, other_ids, state.settings.language, wait=False)
        request = Request.from_subgraph(session, subgraph)
    with take_ranking_turn():
        if condition:
            ranking, team_names = rank_condition(condition, models, request)
            ranker_name = " and ".join(models.get_pinned_ranker(team.model).name for team in condition.teams)
            model_description = ""
        else:
            model = models.get_model(source)
            ranking, team_names = rank_request(model.ranker, request), []
            ranker_name, model_description = model.ranker.name, model.description
    if displayed and (restored_ranking := _restore_list(ranking, displayed)):
        return TopicResult(state, source, restored_ranking, model_description, is_refining=True), displayed
    items = tuple(starmap(_build_impression_item, zip_longest(ranking.suggestions, team_names)))
    impression = Impression(ranker=ranker_name, items=items, provisional=request.coverage.refining)
    return TopicResult(state, source, ranking, model_description, impression.provisional), impression


def rank_condition(condition: ConditionSettings, models: ModelRegistry, request: Request) -> tuple[Ranking, list[str]]:
    """Interleave the teams' rankings, and return the team name of each suggestion too.

    The draft is seeded by the session's state, so the same state always gives the same list.
    """
    rankings = [
        rank_request(models.get_pinned_ranker(team.model), _build_team_request(team, request))
        for team in condition.teams
    ]
    rng = Random(condition.seed + request.session.model_dump_json())
    picks = interleave_team_draft([ranking.suggestions for ranking in rankings], rng)
    scores, suggestions = rankings[0].scores, [suggestion for _, suggestion in picks]
    if not condition.reasons:
        scores = replace(scores, explain_score=None)
        suggestions = [replace(suggestion, reason="") for suggestion in suggestions]
    return Ranking(request, scores, suggestions), [condition.teams[team_index].name for team_index, _ in picks]


def _build_impression_item(suggestion: Suggestion, team_name: str | None) -> ImpressionItem:
    relation = suggestion.relation
    return ImpressionItem(suggestion.entity.id, relation.iri, suggestion.score, team_name, relation.incoming)


def _find_candidate_indices(request: Request, impression: Impression) -> list[int] | None:
    """Return each item's index in `request.candidates`, or None if any item is not a candidate."""
    nodes = [node for item in impression.items if (node := request.graph.ids.find_index(item.entity)) is not None]
    if len(nodes) < len(impression.items) or not np.isin(nodes, request.candidates).all():
        return None
    return [int(index) for index in request.candidates.searchsorted(nodes)]


def _restore_list(ranking: Ranking, impression: Impression) -> Ranking | None:
    """Return `ranking` with the entities, order and relations of `impression`."""
    request, session = ranking.request, ranking.request.session
    if (candidate_indices := _find_candidate_indices(request, impression)) is None:
        return None
    graph, language, suggestions = request.graph, session.settings.language, []
    for item, index in zip(impression.items, candidate_indices, strict=True):
        link = RelationLink.model_construct(relation=item.relation, incoming=item.incoming)
        relation_id = list_directed_relations(graph, session.topics[-1].core, item.entity, link)[0]
        entity = graph.get_entity(int(request.candidates[index]), language)
        relation = graph.get_relation(relation_id, language)
        suggestions.append(Suggestion(entity, relation, item.score, ranking.scores.get_reason(index)))
    return replace(ranking, suggestions=suggestions)


def _build_team_request(team: Team, request: Request) -> Request:
    return request if team.negative_feedback else replace(request, session=request.session.with_settings(nf_length=0))

"""The ranking pipeline: find the candidates, score them, and select the Top-K."""

from dataclasses import dataclass

import numpy as np

from kg_cache import Entity, Relation, Source
from recommender.data.sessions import Session
from recommender.data.tabular import Record, Tabular
from recommender.ranking.custom.ranker import CustomCode, convert_to_ranker
from recommender.ranking.protocol import Ranker, Scores
from recommender.ranking.request import Request
from recommender.ranking.top_k import select_top_k


@dataclass(frozen=True)
class Suggestion:
    entity: Entity
    relation: Relation
    score: float
    reason: str


class SuggestionList(list[Suggestion], Tabular):
    def to_records(self) -> list[Record]:
        return [
            {
                "rank": rank,
                "label": suggestion.entity.label,
                "relation": suggestion.relation.label,
                "direction": suggestion.relation.direction,
                "score": suggestion.score,
                "reason": suggestion.reason,
                "entity": suggestion.entity.id,
            }
            for rank, suggestion in enumerate(self, start=1)
        ]


@dataclass(frozen=True)
class Ranking:
    request: Request
    scores: Scores  # of every candidate, before the Top-K's diversity penalty
    suggestions: list[Suggestion]


def recommend(source: Source, ranker: Ranker | CustomCode, session: Session, k: int | None = None) -> SuggestionList:
    """Return the Top-K for the last topic of `session`, best first.

    On a remote source this waits for the refined subgraph, so the result does not depend on timing.

    Args:
        source: The graph.
        ranker: Usually `load_model().ranker`, or your own `score(session, candidates)`.
        session: Its last topic is the open one.
        k: Overrides `session.settings.k`.

    Raises:
        UnknownEntityError: If the open core does not exist.
    """
    session = session if k is None else session.with_settings(k=k)
    return SuggestionList(rank_request(convert_to_ranker(ranker), Request.from_session(session, source)).suggestions)


def rank_request(ranker: Ranker, request: Request) -> Ranking:
    if not len(request.candidates):
        return Ranking(request, Scores(np.zeros(0), str), [])
    graph, settings = request.graph, request.session.settings
    scores = ranker.score_candidates(request)
    indices, final_scores = select_top_k(scores, request, settings.k)
    suggestions = [
        Suggestion(
            graph.get_entity(int(request.candidates[index]), settings.language),
            graph.get_relation(int(request.directed_relation_ids[index]), settings.language),
            round(score, 4),
            scores.get_reason(index),
        )
        for index, score in zip(indices.tolist(), final_scores.tolist(), strict=True)
    ]
    return Ranking(request, scores, suggestions)

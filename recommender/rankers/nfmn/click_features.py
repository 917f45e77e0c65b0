"""Features of each candidate from the click statistics of a graph's logs."""

from enum import IntEnum

import numpy as np

from kg_cache.graph.arrays import FloatArray
from recommender.features.click_statistics import ClickStatistics, CountColumn
from recommender.ranking.request import Request

CLICK_FEATURE_COUNT = 12


class ClickEvidence(IntEnum):
    """The first click features, from the most specific. Their weights in the score are never negative."""

    STEP = 0  # clicks on the candidate at this core
    ENTITY = 1  # clicks on the candidate anywhere
    RELATION = 2  # clicks on its relation


def compute_click_features(request: Request, statistics: ClickStatistics) -> FloatArray:
    """-> (candidates, `CLICK_FEATURE_COUNT`)"""
    nodes = request.candidates
    entity_counts = statistics.get_entity_counts(request, nodes)
    relation_indices = statistics.predicates.encode_relations(request.graph, request.directed_relation_ids)
    step_clicks = statistics.count_step_clicks(request, nodes)
    core_visits = statistics.by_entity[statistics.entities[request.session.topics[-1].core], CountColumn.VISITS]
    total_columns = [CountColumn.CLICKS, CountColumn.OFFERS, CountColumn.DISMISSALS, CountColumn.VISITS]
    columns = (
        np.log1p(step_clicks),
        _compute_lift(entity_counts),
        _compute_lift(statistics.by_relation[relation_indices]),
        np.log1p(statistics.count_path_clicks(request, nodes)),
        np.sqrt(step_clicks / (core_visits + 1)) * 2,
        np.full(len(nodes), np.log1p(core_visits) / 2),
        *(np.log1p(entity_counts[:, total_columns]) / 2).T,
        np.log((entity_counts[:, CountColumn.CLICKS] + 2) / (entity_counts[:, CountColumn.DISMISSALS] + 2)) / 2,
        # The label's length is among these because its meaning differs between graphs.
        np.log1p(request.graph.search_index.label_words.take_rows(nodes).get_row_lengths()) - 1,
    )
    return np.stack(columns, 1, dtype=np.float32)


def _compute_lift(counts: FloatArray) -> FloatArray:
    lift: FloatArray = np.log((counts[:, CountColumn.CLICKS] + 1) / (counts[:, CountColumn.EXPECTED] + 1))
    return lift

"""More like these: entities two edges from the session's clicks that have the same relations to the same things."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.domain.session_state import SessionState
from explorer.services.entity_collections import list_edges
from explorer.services.topic_result import TopicResult, cache_per_result
from kg_cache import Entity, Graph
from kg_cache.graph.arrays import FloatArray, IntArray
from recommender.ranking.path_search import EntityPath
from recommender.ranking.relation_importance import get_generic_relation_penalty

MAX_SEEDS = 8
MAX_RESULTS = 10
MAX_FEATURES = 300
MAX_FEATURE_DEGREE = 3000  # sharing a larger hub tells nothing
AGREEMENT_EXPONENT = 2.0  # a feature of two clicks outweighs two features of one
DISMISSAL_DISCOUNT = 0.5
OTHER_TYPE_DISCOUNT = 0.15
REPEAT_DISCOUNT = 0.75  # for each earlier result that has the same path


@dataclass(frozen=True)
class SimilarEntity:
    entity: Entity
    path: EntityPath  # from a clicked entity, through what they share, to `entity`
    shared_count: int  # the features that it shares with the clicks
    is_neighbour: bool  # of the current core


def list_seeds(state: SessionState) -> list[str]:
    """Return the latest clicked entities, the latest first."""
    clicked = (entity for index in reversed(state.visit_order) for entity in reversed(state.topics[index].clicked))
    return [entity for entity in dict.fromkeys(clicked) if not Entity(entity, "").is_literal][:MAX_SEEDS]


@cache_per_result
def find_similar_entities(result: TopicResult) -> list[SimilarEntity]:
    """Score each entity by the features, each a relation and its value, that it shares with the seeds.

    A feature weighs more if more seeds have it and if its value has a low degree, and less if its relation is generic
    or a dismissed entity has it.
    """
    state, language, seed_ids = result.state, result.language, list_seeds(result.state)
    graph = result.source.queries.get_sibling_graph(seed_ids, language)
    seeds = _find_nodes(graph, seed_ids)
    dismissed = _find_nodes(graph, [entity for topic in state.topics for entity in topic.dismissed])
    features, weights, seed_by_feature = _weigh_features(graph, seeds, dismissed, state.settings.hidden_relations)
    if not len(features):
        return []
    links = list_edges(graph, features & 0xFFFFFFFF)
    excluded = np.concatenate((_find_nodes(graph, state.list_collected_entities()), dismissed))
    links = links.select_edges(
        (links.relation_ids == (features >> 32)[links.rows] ^ 1) & ~np.isin(links.ends, excluded)
    )
    candidates, inverse = np.unique(links.ends, return_inverse=True)
    scores: FloatArray = np.bincount(inverse, weights[links.rows], len(candidates)).astype(float)
    if len(seed_types := graph.types.take_rows(seeds).values):
        types = graph.types.take_rows(candidates)
        has_type = np.bincount(types.get_row_indices(), np.isin(types.values, seed_types), len(candidates)) > 0
        scores = scores * np.where(has_type, 1, OTHER_TYPE_DISCOUNT)
    # Features are in descending order of weight, so the lowest index is a candidate's best.
    best_features = np.full(len(candidates), len(features))
    np.minimum.at(best_features, inverse, links.rows)
    scores = scores * (1 + 0.1 * np.log1p(graph.notability[candidates]))
    matches = []
    for _ in range(min(MAX_RESULTS, len(candidates))):
        index = int(scores.argmax())
        feature = best_features[index]
        scores[best_features == feature] *= REPEAT_DISCOUNT
        scores[index] = -np.inf
        relation_id, shared = divmod(int(features[feature]), 1 << 32)
        nodes = (int(seed_by_feature[feature]), shared, int(candidates[index]))
        path = EntityPath(
            tuple(graph.get_entity(node, language) for node in nodes),
            (graph.get_relation(relation_id, language), graph.get_relation(relation_id ^ 1, language)),
        )
        is_neighbour = bool(result.get_relations(result.topic.core, path.entities[-1].id))
        matches.append(SimilarEntity(path.entities[-1], path, int((inverse == index).sum()), is_neighbour))
    return matches


def _weigh_features(
    graph: Graph, seeds: IntArray, dismissed: IntArray, hidden_relations: Sequence[str]
) -> tuple[IntArray, FloatArray, IntArray]:
    """Return the best features as `relation id << 32 | value`, their weights, and the latest seed that has each."""
    edges = list_edges(graph, seeds, hidden_relations)
    edges = edges.select_edges(~graph.is_literal[edges.ends] & (graph.degree[edges.ends] <= MAX_FEATURE_DEGREE))
    if not len(edges.ends):
        return edges.ends, np.zeros(0), edges.ends
    keys = edges.relation_ids.astype(np.int64) << 32 | edges.ends
    features, first_indices, seed_counts = np.unique(keys, return_index=True, return_counts=True)
    weights = seed_counts**AGREEMENT_EXPONENT / np.log(2 + graph.degree[features & 0xFFFFFFFF]) ** 2
    weights *= 1 - 0.8 * get_generic_relation_penalty(graph, features >> 32)
    negative = list_edges(graph, dismissed)
    weights[np.isin(features, negative.relation_ids.astype(np.int64) << 32 | negative.ends)] *= DISMISSAL_DISCOUNT
    weights[graph.degree[features & 0xFFFFFFFF] <= seed_counts] = 0  # nothing but seeds can have it
    order = np.argsort(-weights, kind="stable")[: min(MAX_FEATURES, np.count_nonzero(weights))]
    return features[order], weights[order], seeds[edges.rows[first_indices[order]]]


def _find_nodes(graph: Graph, entities: Sequence[str]) -> IntArray:
    return np.array([node for node in map(graph.ids.find_index, entities) if node is not None], np.int64)

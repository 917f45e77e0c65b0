"""Labels and steering keys for KGIN's intents, derived from the relations that each intent attends to."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from kg_cache.graph.arrays import FloatArray, IntArray
from kg_cache.rdf.formatting import derive_vocabulary_label
from recommender.rankers.nfmn.text_formatting import format_intent_name
from recommender.ranking.request import Request

MAX_LABEL_RELATIONS = 2
MIN_RELATIVE_CLICKS = 0.1  # for a second relation, as a fraction of the first relation's clicks
INVERSE_PREFIX = "^"  # as in a SPARQL property path


def select_label_relations(intent_shares: FloatArray, click_counts: IntArray) -> list[list[int]]:
    """For each intent, select the relations that contribute the most clicks to it. No relation is selected twice.

    Args:
        intent_shares: Each intent's share of each relation, (P, R).
        click_counts: The training clicks through each relation, (R,). At least P must be non-zero.
    """
    intent_clicks = intent_shares * click_counts  # (P, R)
    _, primary_relations = linear_sum_assignment(np.where(click_counts, intent_clicks, -np.inf), maximize=True)
    selections = []
    for intent, primary in enumerate(primary_relations.tolist()):
        clicks = intent_clicks[intent]
        is_eligible = (intent_shares.argmax(0) == intent) & (clicks > MIN_RELATIVE_CLICKS * clicks[primary])
        secondary = np.setdiff1d(np.flatnonzero(is_eligible), primary_relations)
        secondary = secondary[np.argsort(-clicks[secondary], kind="stable")]
        selections.append([primary, *secondary.tolist()][:MAX_LABEL_RELATIONS])
    return selections


def build_intent_keys(relations: list[int], predicate_iris: list[str]) -> tuple[str, ...]:
    """Convert directed relation indices to steering keys. The keys are IRIs, so they stay valid after retraining."""
    return tuple(INVERSE_PREFIX * (relation % 2) + predicate_iris[relation // 2 - 1] for relation in relations)


def format_intent_label(keys: tuple[str, ...], request: Request) -> str:
    """Return the on-screen name of the intent with these steering keys, using the labels of the request's graph."""
    return " and ".join(dict.fromkeys(_format_relation_label(key, request) for key in keys))


def _format_relation_label(key: str, request: Request) -> str:
    iri = key.removeprefix(INVERSE_PREFIX)
    node, language = request.graph.ids.find_index(iri), request.session.settings.language
    label = derive_vocabulary_label(iri) if node is None else request.graph.get_relation(2 * node, language).label
    return format_intent_name(label, (), language) if key == iri else f"incoming “{label}” links"

"""A whole graph as integer triples, for the rankers that learn an embedding for each entity."""

import numpy as np

from kg_cache import Graph
from kg_cache.graph.arrays import IntArray, sort_distinct
from recommender.data.graph_vocabulary import GraphVocabulary
from recommender.data.vocabulary import Vocabulary

MAX_EMBEDDED_ENTITIES = 250_000


def build_graph_vocabulary(graph: Graph) -> GraphVocabulary:
    """Index every predicate, and at most `MAX_EMBEDDED_ENTITIES` entities with edges, by descending degree."""
    entity_count = min(np.count_nonzero(graph.degree), MAX_EMBEDDED_ENTITIES)
    entity_nodes = np.argsort(-graph.degree, kind="stable")[:entity_count]
    predicate_nodes = sort_distinct(graph.directed_relation_ids // 2)
    return GraphVocabulary(
        entities=Vocabulary(graph.ids[node] for node in entity_nodes.tolist()),
        predicates=Vocabulary(graph.ids[node] for node in predicate_nodes.tolist()),
    )


def encode_triples(graph: Graph, vocabulary: GraphVocabulary) -> IntArray:
    """Return (·, 3) indices of head, relation and tail, for the edges whose terms are all in `vocabulary`."""
    entity_indices, is_outgoing = vocabulary.entities.encode_nodes(graph), graph.directed_relation_ids % 2 == 0
    heads = entity_indices[graph.edges.get_row_indices()[is_outgoing]]
    relations = vocabulary.predicates.encode_nodes(graph)[graph.directed_relation_ids[is_outgoing] // 2]
    tails = entity_indices[graph.edges.values[is_outgoing]]
    triples = np.stack((heads, relations, tails), 1)
    known_triples: IntArray = triples[triples.all(1)]
    return known_triples

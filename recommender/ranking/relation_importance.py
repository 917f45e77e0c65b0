"""How important a relation is to a user, from 0 (trivial) to 3 (defining), estimated from its text.

The model is a two-layer perceptron that `recommender.pretraining` trains. It runs in NumPy, because path search and
the rankers without a network need it too.
"""

import json
from dataclasses import dataclass, field
from functools import cache
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from kg_cache import Graph
from kg_cache.graph.array_files import read_arrays, write_arrays
from kg_cache.graph.arrays import FloatArray, IntArray, NamedArrays, sort_distinct
from kg_cache.rdf.formatting import derive_vocabulary_label
from kg_cache.rdf.namespaces import AnnotationRole
from recommender.data.model_paths import RELATION_MODEL_PATH
from recommender.data.text_encoder import TEXT_WIDTH, load_text_encoder, normalize_vectors, sum_unit_vectors

MAX_IMPORTANCE = 3.0
NEUTRAL_IMPORTANCE = 1.2  # of a relation without English text
DESCRIPTION_WEIGHT = 0.3  # relative to the label


@dataclass(frozen=True)
class _GraphCache:
    label_vectors: dict[int, FloatArray] = field(default_factory=dict)  # by node
    description_vectors: dict[int, FloatArray] = field(default_factory=dict)  # by node; they include the label
    general_importance: dict[int, float] = field(default_factory=dict)  # by directed relation id


_graph_caches: WeakKeyDictionary[Graph, _GraphCache] = WeakKeyDictionary()


@dataclass(frozen=True)
class RelationModel:
    weights: NamedArrays  # the state of `Sequential(Linear, ReLU, Linear)`
    label_by_iri: dict[str, str]  # English labels of common predicates, for graphs that lack them

    def predict_grades(self, relation_vectors: FloatArray, type_vector: FloatArray) -> FloatArray:
        """(relations, `TEXT_WIDTH`), (`TEXT_WIDTH`,) -> (relations, 2), for outgoing and incoming"""
        weights, bias = self.weights["0.weight"], self.weights["0.bias"]
        hidden = relation_vectors @ weights[:, :TEXT_WIDTH].T + (weights[:, TEXT_WIDTH:] @ type_vector + bias)
        grades = np.clip(np.maximum(hidden, 0) @ self.weights["2.weight"].T + self.weights["2.bias"], 0, MAX_IMPORTANCE)
        return np.where(relation_vectors.any(1, keepdims=True), grades, np.float32(NEUTRAL_IMPORTANCE))

    def save(self) -> None:
        write_arrays(RELATION_MODEL_PATH, self.weights, {"labels": json.dumps(self.label_by_iri)})

    @classmethod
    @cache
    def load(cls) -> Self:
        weights, metadata = read_arrays(RELATION_MODEL_PATH)
        return cls(weights, json.loads(metadata["labels"]))


def estimate_importance(graph: Graph, directed_relation_ids: IntArray, core: int | None = None) -> FloatArray:
    """Return the importance of each relation at the types of `core`, or at any entity if `core` is None."""
    predicates, inverse = np.unique(directed_relation_ids // 2, return_inverse=True)
    type_vector = np.zeros(TEXT_WIDTH, np.float32) if core is None else encode_types(graph, np.array([core]))[0]
    grades = RelationModel.load().predict_grades(encode_predicates(graph, predicates), type_vector)
    importance: FloatArray = grades[inverse, directed_relation_ids % 2]
    return importance


def get_general_importance(graph: Graph, directed_relation_id: int) -> float:
    """Return the importance of one relation at any entity, from a cache."""
    importance_by_relation = _graph_caches.setdefault(graph, _GraphCache()).general_importance
    if directed_relation_id not in importance_by_relation:
        importance = estimate_importance(graph, np.array([directed_relation_id]))
        importance_by_relation[directed_relation_id] = importance.item()
    return importance_by_relation[directed_relation_id]


def get_generic_relation_penalty(graph: Graph, directed_relation_ids: IntArray) -> FloatArray:
    """Return 1 for a relation that says little, such as a person's language, falling to 0 at neutral importance."""
    return convert_importance_to_penalty(estimate_importance(graph, directed_relation_ids))


def convert_importance_to_penalty(importance: FloatArray) -> FloatArray:
    penalty: FloatArray = np.clip(NEUTRAL_IMPORTANCE - importance, 0, 1)
    return penalty


def encode_types(graph: Graph, nodes: IntArray) -> FloatArray:
    """Return the normalized sum of the vectors of each node's type labels. -> (nodes, `TEXT_WIDTH`)"""
    types = graph.types.take_rows(nodes)
    distinct_types = sort_distinct(types.values)
    vectors = _encode_vocabulary_nodes(graph, distinct_types, reads_descriptions=False)
    return sum_unit_vectors(vectors, distinct_types.searchsorted(types.values), types.offsets)


def encode_predicates(graph: Graph, predicates: IntArray) -> FloatArray:
    """Return the normalized sum of the vectors of each label and description. -> (predicates, `TEXT_WIDTH`)"""
    return _encode_vocabulary_nodes(graph, predicates, reads_descriptions=True)


def _encode_vocabulary_nodes(graph: Graph, nodes: IntArray, *, reads_descriptions: bool) -> FloatArray:
    """Return a unit vector for each predicate or class, or zeros if it has no English text."""
    graph_cache = _graph_caches.setdefault(graph, _GraphCache())
    vector_by_node = graph_cache.description_vectors if reads_descriptions else graph_cache.label_vectors
    if new_nodes := [node for node in nodes.tolist() if node not in vector_by_node]:
        labels, descriptions = zip(*(_get_english_texts(graph, node) for node in new_nodes), strict=True)
        vectors = load_text_encoder().encode_texts(labels)
        if reads_descriptions and any(descriptions):
            vectors = normalize_vectors(vectors + DESCRIPTION_WEIGHT * load_text_encoder().encode_texts(descriptions))
        vector_by_node.update(zip(new_nodes, vectors, strict=True))
    return np.array([vector_by_node[node] for node in nodes.tolist()], np.float32).reshape(-1, TEXT_WIDTH)


def _get_english_texts(graph: Graph, node: int) -> tuple[str, str]:
    """Return (label, description). The encoder is English, so text in another language counts as missing."""
    iri = graph.ids[node]
    if known_label := RelationModel.load().label_by_iri.get(iri):
        return known_label, ""
    is_english = load_text_encoder().is_english
    texts: dict[AnnotationRole, str] = {}
    for role, text, language in graph.annotations.iter_annotations(node):
        if language.partition("-")[0] == "en" or (language in ("", "mul") and is_english(text)):
            texts.setdefault(role, text)
    label = texts.get(AnnotationRole.LABEL, "")
    if not label and is_english(local_name := derive_vocabulary_label(iri)):
        label = local_name
    return label, texts.get(AnnotationRole.DESCRIPTION, "") if label else ""

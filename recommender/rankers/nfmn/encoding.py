"""Encode a request as the arrays that the network reads. No array identifies an entity, so any graph will do."""

import weakref
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from threading import Lock

import numpy as np
import torch
from cachetools import LRUCache, cachedmethod

from kg_cache import Graph
from kg_cache.graph.arrays import FloatArray, IntArray, NamedArrays, RaggedArray
from recommender.features.click_statistics import ClickStatistics
from recommender.features.session_memory import (
    MemoryEntry,
    build_memory_slots,
    build_session_sequence,
    get_latest_topics,
)
from recommender.rankers.nfmn.click_features import CLICK_FEATURE_COUNT, ClickEvidence, compute_click_features
from recommender.rankers.nfmn.config import NfmnConfig
from recommender.rankers.nfmn.neighbour_features import (
    COSINE_SCALE,
    NeighbourFeatures,
    PriorFeature,
    compute_neighbour_features,
)
from recommender.rankers.nfmn.prior import PriorNetwork
from recommender.rankers.nfmn.route_features import compute_edge_features, compute_succession_features, get_route
from recommender.rankers.nfmn.shortlist import select_shortlist
from recommender.rankers.nfmn.similarity import SimilarityChannel
from recommender.ranking.neighbourhood import Neighbourhood
from recommender.ranking.request import Request

TRAIT_COUNT = 5
SUMMARY_WIDTH = 4
MAX_NEGATIVES = 30  # the network reads the latest this many ignored entities, and as many dismissed ones

# A neighbour's features are its prior times `PRIOR_SCALE`, the prior's inputs, and then the maximum and the mean
# of these similarities over the session sequence.
SESSION_CHANNELS = [channel for channel in SimilarityChannel if channel.name not in ("SAME", "COOCCURRENCE")]
FEATURE_COUNT = 1 + len(PriorFeature) + 2 * len(SESSION_CHANNELS)
PRIOR_SCALE = 0.5

# One topic's feedback is a sample of its clicked and unclicked neighbours.
FEEDBACK_CLICK_COUNT = 8
FEEDBACK_NEGATIVE_COUNT = 16
MIN_IGNORED_COUNT = 3
FEEDBACK_CACHE_SIZE = 2048  # topics

# Added to the prior. They are not trained, since the judged data sets have no such cases.
UNLABELLED_BONUS = -1.0
LEAD_LINK_BONUS = 0.8
RELATED_ARTICLE_BONUS = 0.4


class SequenceRole(IntEnum):
    OPEN_CORE = 0
    OPEN_CLICK = 1
    EARLIER_CORE = 2
    EARLIER_CLICK = 3

    @classmethod
    def from_entry(cls, entry: MemoryEntry) -> "SequenceRole":
        return cls(2 * (entry.age > 0) + (not entry.is_core))


@dataclass(frozen=True)
class EncodedRequest:
    first_stage_scores: FloatArray  # of every candidate
    shortlist: IntArray  # ascending indices into `Request.candidates`
    sequence: list[MemoryEntry]
    negatives: list[MemoryEntry]
    arrays: NamedArrays  # those named `candidate_*` have one row for each item of `shortlist`

    def find_row(self, candidate_index: int) -> int | None:
        """Return the candidate's position in `shortlist`, or None if it is not there."""
        row = int(self.shortlist.searchsorted(candidate_index))
        return row if candidate_index in self.shortlist[row : row + 1] else None

    def select_rows(self, rows: IntArray) -> NamedArrays:
        """Return `arrays` with only the candidates at `rows` of the shortlist."""
        return {name: array[rows] if name.startswith("candidate_") else array for name, array in self.arrays.items()}


@dataclass(frozen=True)
class RequestEncoder:
    config: NfmnConfig
    prior: PriorNetwork
    _feedback_cache: LRUCache[Hashable, NamedArrays] = field(default_factory=lambda: LRUCache(FEEDBACK_CACHE_SIZE))
    _lock: Lock = field(default_factory=Lock)

    def encode_request(self, request: Request, statistics: ClickStatistics | None = None) -> EncodedRequest:
        csg_size, nf_length = self.config.get_window_sizes(request.session.settings)
        sequence, slots = build_session_sequence(request, csg_size), build_memory_slots(request, nf_length)
        ignored = [entry for slot in slots for entry in slot.ignored][-MAX_NEGATIVES:]
        negatives = ignored + [entry for slot in slots for entry in slot.dismissed][-MAX_NEGATIVES:]
        entries = sequence + negatives

        click_features: FloatArray = np.zeros((len(request.candidates), CLICK_FEATURE_COUNT), dtype=np.float32)
        if statistics:
            click_features = compute_click_features(request, statistics)
        signal_bonus = _compute_signal_bonus(request)
        click_bonus = click_features[:, ClickEvidence.STEP] + click_features[:, ClickEvidence.ENTITY]
        shortlist, first_stage_scores = select_shortlist(request, sequence, signal_bonus + click_bonus)

        neighbours = compute_neighbour_features(request.neighbourhood, request.candidate_indices[shortlist], entries)
        similarity, traits = neighbours.similarity, _compute_traits(request.graph, neighbours.nodes, neighbours.links)
        if self.config.without == "knowledge":
            similarity[..., SESSION_CHANNELS] = traits[:] = 0
        if statistics:
            cooccurrence = statistics.compute_cooccurrence(request, neighbours.nodes, len(entries))
            similarity[..., SimilarityChannel.COOCCURRENCE] = np.sqrt(cooccurrence)
        features = self._compute_features(neighbours, sequence)
        features[:, 0] += PRIOR_SCALE * signal_bonus[shortlist]

        m, n = len(shortlist), len(sequence)
        ages = np.array([entry.age for entry in entries], dtype=np.int64)
        arrays = {
            "candidate_features": features,
            "candidate_traits": traits[:m],
            "candidate_clicks": click_features[shortlist],
            "candidate_relations": request.directed_relation_ids[shortlist],
            "candidate_sequence_similarity": similarity[:m, :n],
            "candidate_memory_similarity": similarity[:m, n:],
            "sequence_traits": traits[m : m + n],
            "sequence_roles": np.array([SequenceRole.from_entry(entry) for entry in sequence], dtype=np.int64),
            "sequence_ages": ages[:n],
            "sequence_mask": np.ones(n, dtype=bool),
            "memory_traits": traits[m + n :],
            "memory_dismissed": np.arange(len(negatives)) >= len(ignored),
            "memory_similarity": similarity[m + n :, n:],
            "memory_ages": ages[n:],
            "memory_mask": np.ones(len(negatives), dtype=bool),
        }
        if statistics:
            route, nodes = get_route(sequence), neighbours.nodes[:m]
            successions = compute_succession_features(request, statistics, route, nodes)
            edges = compute_edge_features(request.graph, route, nodes) * (self.config.without != "knowledge")
            arrays["candidate_routes"] = np.hstack((successions, edges))
        arrays |= self._encode_feedback(request, csg_size, nf_length)
        arrays["session_summary"] = self._summarise_session(request, sequence, arrays)
        return EncodedRequest(first_stage_scores, shortlist, sequence, negatives, arrays)

    def _compute_features(self, neighbours: NeighbourFeatures, sequence: list[MemoryEntry]) -> FloatArray:
        """-> (m, `FEATURE_COUNT`). The first entries that `neighbours` was compared with must be `sequence`."""
        inputs = neighbours.prior_inputs
        with torch.inference_mode():
            prior = self.prior({name: torch.from_numpy(array) for name, array in inputs.items()}).numpy()
        prior = prior + UNLABELLED_BONUS * inputs["features"][:, PriorFeature.UNLABELLED]
        columns = [index for index, entry in enumerate(sequence) if entry.age > 0 or not entry.is_core]
        # Session entities first, since NumPy reduces fastest over the first axis.
        similarity = neighbours.similarity[: len(prior)].transpose(1, 0, 2)[columns]
        maximum, mean = similarity.max(0, initial=0), similarity.sum(0) / max(len(columns), 1)
        session_features = COSINE_SCALE * np.hstack((maximum[:, SESSION_CHANNELS], mean[:, SESSION_CHANNELS]))
        return np.hstack((PRIOR_SCALE * prior[:, None], inputs["features"], session_features), dtype=np.float32)

    def _summarise_session(self, request: Request, sequence: list[MemoryEntry], feedback: NamedArrays) -> FloatArray:
        """Return the `SUMMARY_WIDTH` values that decide how far the network relies on the prior.

        They are: 1; whether the user saw ranked lists; and, if not, the share of earlier topics without a click and
        the prior's agreement with the clicks, from -1 to 1. A click in a list that the prior ranked says little about
        the prior. For the shipped model's first list all are 0, so the prior alone decides it.
        """
        if len(sequence) == 1 and not self.config.logged:
            return np.zeros(SUMMARY_WIDTH, np.float32)
        topics = request.session.topics
        # A request after a click in the open topic also shows that the user is being served lists.
        if topics[-1].clicked or any(topic.ranks or topic.ignored for topic in topics):
            return np.array([1, 1, 0, 0], np.float32)
        ages = {entry.age for entry in sequence if entry.age > 0}
        clickless_ages = ages - {entry.age for entry in sequence if not entry.is_core}
        priors, clicked = feedback["feedback_features"][..., 0], feedback["feedback_clicked"]
        pairs = clicked[..., None] & feedback["feedback_unclicked"][:, None]
        signs = np.sign(priors[..., None] - priors[:, None])[pairs]
        agreement = signs.sum() / max(len(signs), 1) * clicked.sum() / (clicked.sum() + 1)
        return np.array([1, 0, len(clickless_ages) / (len(ages) + 1), agreement], np.float32)

    def _encode_feedback(self, request: Request, csg_size: int, nf_length: int) -> NamedArrays:
        """Stack the feedback of the finished topics with a click, among the last `nf_length`.

        The open topic acts through `pull` and `push` alone, since encoding it anew would slow down every click.
        """
        topics = [
            self._encode_topic_feedback(request, age, csg_size)
            for age, topic in get_latest_topics(request, nf_length)
            if age > 0 and topic.clicked and topic.core in request.node_by_entity
        ]
        return {name: np.stack([topic[name] for topic in topics or [_NO_FEEDBACK]]) for name in _NO_FEEDBACK}

    def _build_feedback_key(self, request: Request, age: int, csg_size: int) -> Hashable:
        topics = request.session.topics[:-age][-csg_size:]
        explored = tuple(tuple(map(request.node_by_entity.get, (topic.core, *topic.clicked))) for topic in topics)
        ignored = tuple(request.get_nodes(topics[-1].ignored or ()))
        return weakref.ref(request.graph), topics[-1].direction, explored, ignored

    @cachedmethod(lambda self: self._feedback_cache, _build_feedback_key, lambda self: self._lock)
    def _encode_topic_feedback(self, request: Request, age: int, csg_size: int) -> NamedArrays:
        """Encode the clicked and some unclicked neighbours of one topic, as they were on arrival at it.

        The result does not depend on dismissals, so that a dismissal cannot raise any score.
        """
        *earlier_topics, topic = request.session.topics[:-age]
        topics = (*earlier_topics, topic.model_copy(update={"clicked": ()}))
        arrival = replace(request, session=request.session.model_copy(update={"topics": topics}))
        sequence = build_session_sequence(arrival, csg_size)
        neighbourhood = Neighbourhood.from_core(request.graph, request.node_by_entity[topic.core], topic.direction)
        clicked = _find_indices(neighbourhood, request.get_nodes(topic.clicked)[-FEEDBACK_CLICK_COUNT:])
        explored = [*request.get_nodes(topic.clicked), *(entry.node for entry in sequence)]
        unclicked = _sample_unclicked(neighbourhood, request.get_nodes(topic.ignored or ()), explored)
        if not len(clicked) or not len(unclicked):
            return _NO_FEEDBACK
        indices = np.concatenate((clicked, unclicked))
        neighbours = compute_neighbour_features(neighbourhood, indices, sequence)
        if self.config.without == "knowledge":
            neighbours.similarity[:] = 0
        arrays = {name: array.copy() for name, array in _NO_FEEDBACK.items()}
        arrays["feedback_features"][: len(indices)] = self._compute_features(neighbours, sequence)
        arrays["feedback_relations"][: len(indices)] = neighbourhood.directed_relation_ids[indices]
        arrays["feedback_clicked"][: len(clicked)] = arrays["feedback_unclicked"][len(clicked) : len(indices)] = True
        return arrays


_FEEDBACK_SIZE = FEEDBACK_CLICK_COUNT + FEEDBACK_NEGATIVE_COUNT
_NO_FEEDBACK: NamedArrays = {
    "feedback_features": np.zeros((_FEEDBACK_SIZE, FEATURE_COUNT), dtype=np.float32),
    "feedback_relations": np.zeros(_FEEDBACK_SIZE, dtype=np.int64),
    "feedback_clicked": np.zeros(_FEEDBACK_SIZE, dtype=bool),
    "feedback_unclicked": np.zeros(_FEEDBACK_SIZE, dtype=bool),
}


def _sample_unclicked(neighbourhood: Neighbourhood, ignored: list[int], explored: list[int]) -> IntArray:
    """Return the ignored neighbours or, if the topic lists too few, a sample of all that is even in notability."""
    indices = _find_indices(neighbourhood, [node for node in ignored if node not in explored])
    if len(indices) < MIN_IGNORED_COUNT:
        indices = np.flatnonzero(~np.isin(neighbourhood.nodes, explored))
    indices = indices[np.argsort(neighbourhood.graph.notability[neighbourhood.nodes[indices]], kind="stable")]
    count = min(len(indices), FEEDBACK_NEGATIVE_COUNT)
    return indices[(2 * np.arange(count) + 1) * len(indices) // (2 * max(count, 1))]


def _find_indices(neighbourhood: Neighbourhood, nodes: list[int]) -> IntArray:
    return np.flatnonzero(np.isin(neighbourhood.nodes, nodes))


def _compute_signal_bonus(request: Request) -> FloatArray:
    bonus = np.zeros(len(request.candidates), dtype=np.float32)
    signals = request.signals
    for entities, amount in ((signals.lead_links, LEAD_LINK_BONUS), (signals.related, RELATED_ARTICLE_BONUS)):
        if nodes := [node for node in map(request.graph.ids.find_index, entities) if node is not None]:
            bonus[np.isin(request.candidates, nodes)] += amount
    return bonus


def _compute_traits(graph: Graph, nodes: IntArray, links: RaggedArray) -> FloatArray:
    """-> (nodes, `TRAIT_COUNT`): the features that candidates and session entities both have"""
    incoming_counts = np.bincount(links.get_row_indices(), links.values % 2, len(nodes))
    columns = (
        np.log1p(graph.degree[nodes]) / 3 - 1,
        np.log1p(graph.node_relations.take_rows(nodes).get_row_lengths()) - 1.5,
        graph.is_literal[nodes],
        ~graph.has_label[nodes],
        incoming_counts / np.maximum(links.get_row_lengths(), 1),
    )
    return np.stack(columns, 1, dtype=np.float32)

"""Simulated users with latent preferences, who explore with a ranker as users of the app do."""

from collections.abc import Iterator
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from scipy.special import expit, ndtri

from kg_cache import Graph, Source
from kg_cache.graph.arrays import FloatArray, IntArray
from recommender.data.sessions import Session, Settings, Topic
from recommender.features.click_counter import get_examination_probability
from recommender.features.sparse_similarity import build_neighbour_vectors
from recommender.ranking.protocol import Ranker
from recommender.ranking.relation_importance import get_generic_relation_penalty
from recommender.ranking.request import Request
from recommender.ranking.top_k import select_top_k

TOPICS_PER_SESSION = 4
LISTS_PER_TOPIC = 3
# The utilities at which an examined suggestion is clicked, or considered for dismissal, with probability 0.5.
CLICK_THRESHOLD = 0.5
DISMISSAL_THRESHOLD = -1.5


@dataclass(frozen=True)
class SimulatedUser:
    """Has random preferences for relations, types and entities, a theme, and a preference for notable entities."""

    seed: int
    theme: IntArray  # the user prefers entities near these nodes

    def compute_utility(self, graph: Graph, nodes: IntArray, directed_relation_ids: IntArray) -> FloatArray:
        theme_vector = build_neighbour_vectors(graph, self.theme).sum_rows()
        theme_overlap = np.sqrt(build_neighbour_vectors(graph, nodes).multiply_vector(theme_vector))
        types = np.array([min(graph.types[node].tolist(), default=-1) for node in nodes.tolist()])
        utility: FloatArray = (
            1.3 * self._sample_preference("relation", directed_relation_ids)
            + 0.6 * self._sample_preference("type", types)
            + 0.8 * self._sample_preference("entity", nodes)
            + 3.0 * (theme_overlap + 0.3 * (theme_vector[nodes] > 0))
            + 0.5 * np.minimum(np.log1p(graph.notability[nodes]), 5)
            - 3.0 * get_generic_relation_penalty(graph, directed_relation_ids)
            - 2.5
        )
        return utility

    def _sample_preference(self, category: str, ids: IntArray) -> FloatArray:
        """Hash (`seed`, `category`, id) to a standard normal value, so that a preference never changes."""
        salt = np.uint64(crc32(f"{self.seed} {category}".encode()))
        hashes = (ids.astype(np.uint64) + salt) * np.uint64(0x9E3779B97F4A7C15)
        hashes = (hashes ^ hashes >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
        preferences: FloatArray = ndtri(((hashes >> np.uint64(40)) + 0.5) / 2**24)
        return preferences


@dataclass(frozen=True)
class SimulationStep:
    """One list that a simulated user saw."""

    request: Request
    utility: FloatArray  # of every candidate
    session: Session  # after the user's feedback on the list


def simulate_session(
    source: Source, ranker: Ranker, start: str, seed: int, settings: Settings | None = None
) -> Iterator[SimulationStep]:
    """Explore a local graph from the entity `start`. Each list ends in a click, a dismissal or "More"."""
    rng = np.random.default_rng(seed)
    graph = source.get_neighbourhood_graph(start)
    start_node = graph.get_node(start)
    user = SimulatedUser(seed, np.append(rng.choice(graph.neighbours[start_node], 2), start_node))
    session = Session(id=f"simulated-{seed}", topics=(Topic(core=start, ignored=()),), settings=settings or Settings())
    for _ in range(TOPICS_PER_SESSION):
        ranks: dict[str, int] = {}
        for _ in range(LISTS_PER_TOPIC):
            request = Request.from_session(session, source)
            if not len(request.candidates):
                break
            utility = user.compute_utility(graph, request.candidates, request.directed_relation_ids)
            displayed, _ = select_top_k(ranker.score_candidates(request), request, session.settings.k)
            entities = [graph.ids[node] for node in request.candidates[displayed].tolist()]
            ranks |= {entity: min(rank, ranks.get(entity, rank)) for rank, entity in enumerate(entities, start=1)}
            topic = simulate_feedback(session.topics[-1], entities, utility[displayed], rng)
            topic = topic.model_copy(update={"ranks": dict(ranks)})
            session = session.model_copy(update={"topics": (*session.topics[:-1], topic)})
            yield SimulationStep(request, utility, session)
        *earlier_topics, topic = session.topics
        next_cores = [entity for entity in topic.clicked if graph.degree[graph.get_node(entity)] > 3]
        if not next_cores:
            return
        ignored = tuple(entity for entity in ranks if entity not in (*topic.clicked, *topic.dismissed))
        topics = (
            *earlier_topics,
            topic.model_copy(update={"ignored": ignored}),
            Topic(core=next_cores[-1], ignored=()),
        )
        session = session.model_copy(update={"topics": topics})


def sample_start_entities(graph: Graph, count: int, seed: int) -> list[str]:
    """Sample `count` entities with 15 to 300 neighbours and at least four relations."""
    nodes = np.flatnonzero((graph.degree >= 15) & (graph.degree <= 300) & (graph.node_relations.get_row_lengths() >= 4))
    return [graph.ids[node] for node in np.random.default_rng(seed).choice(nodes, count).tolist()]


def simulate_feedback(topic: Topic, entities: list[str], utility: FloatArray, rng: np.random.Generator) -> Topic:
    """Return `topic` with the first click or dismissal in the list `entities`, or else with all of them ignored."""
    examined = rng.random(len(entities)) < get_examination_probability(np.arange(1, len(entities) + 1))
    clicks = examined & (rng.random(len(entities)) < expit(2 * (utility - CLICK_THRESHOLD)))
    dismissals = examined & (rng.random(len(entities)) < 0.5 * expit(2 * (DISMISSAL_THRESHOLD - utility)))
    for entity, is_clicked, is_dismissed in zip(entities, clicks, dismissals, strict=True):
        if is_clicked:
            return topic.model_copy(update={"clicked": (*topic.clicked, entity)})
        if is_dismissed:
            return topic.model_copy(update={"dismissed": (*topic.dismissed, entity)})
    return topic.model_copy(update={"ignored": (*(topic.ignored or ()), *entities)})

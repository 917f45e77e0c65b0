"""Count logged sessions into `ClickStatistics`."""

from collections.abc import Sequence

import numpy as np

from kg_cache import Direction, Source, TopicTrailError, UnknownEntityError
from kg_cache.graph.arrays import FloatArray, IntArray
from recommender.data.sessions import Session, Topic
from recommender.data.vocabulary import Vocabulary
from recommender.features.click_statistics import (
    KEY_BITS,
    ClickStatistics,
    CountColumn,
    build_succession_keys,
    count_entity_pairs,
    pack_path_key,
    remove_rare_keys,
)
from recommender.ranking.neighbourhood import Neighbourhood

FOLD_COUNT = 10
UNLISTED_EXAMINATION_PROBABILITY = 0.05
# Pairs are counted among this many of a session's latest entities, since their number is quadratic.
MAX_PAIRED_ENTITIES = 300


def get_examination_probability(ranks: IntArray) -> FloatArray:
    """Return the probability that a user examines a suggestion at each of `ranks`. Rank 0 means not displayed."""
    return np.where(ranks > 0, 1 / np.sqrt(np.maximum(ranks, 1)), UNLISTED_EXAMINATION_PROBABILITY)


class ClickCounter:
    """Keeps counts by fold, so that a training example can get statistics that exclude its own session.

    Raises:
        TopicTrailError: If the sessions and their neighbourhoods have more than `2 ** KEY_BITS` entities.
    """

    def __init__(self, source: Source, sessions: Sequence[Session]) -> None:
        keys = dict.fromkeys((topic.core, topic.direction) for session in sessions for topic in session.topics)
        links_by_key = {key: _get_neighbour_links(source, *key) for key in keys}
        session_entities = {entity for session in sessions for entity in session.list_entities()}
        self.entities = Vocabulary(sorted(session_entities.union(*links_by_key.values())))
        self.predicates = Vocabulary(sorted({iri for links in links_by_key.values() for iri, _ in links.values()}))
        if len(self.entities) >= 1 << KEY_BITS:
            raise TopicTrailError(
                f"the sessions reach {len(self.entities):,} entities, and the limit is {1 << KEY_BITS:,}; "
                "train on fewer sessions"
            )
        self._links = {key: self._encode_links(links) for key, links in links_by_key.items()}
        self._by_entity = np.zeros((FOLD_COUNT, len(self.entities), len(CountColumn)), dtype=np.float32)
        self._by_relation = np.zeros((FOLD_COUNT, 2 * len(self.predicates), len(CountColumn)), dtype=np.float32)
        clicks, explored = [], []
        for session_index, session in enumerate(sessions):
            latest_entities = list(dict.fromkeys(session.iter_explored()))[-MAX_PAIRED_ENTITIES:]
            explored += [(session_index, self.entities[entity]) for entity in latest_entities]
            previous_core = 0
            for topic in session.topics:
                self._count_topic(session_index % FOLD_COUNT, topic)
                core = self.entities[topic.core]
                clicks += [
                    (session_index, pack_path_key(previous_core, core, self.entities[entity]))
                    for entity in set(topic.clicked)
                ]
                previous_core = core
        self._clicks = np.array(clicks, dtype=np.int64).reshape(-1, 2)
        self._explored = np.array(explored, dtype=np.int64).reshape(-1, 2)

    def build_statistics(self, without_fold: int | None = None) -> ClickStatistics:
        """Sum all folds but `without_fold`. A session's fold is its index modulo `FOLD_COUNT`."""
        folds = np.arange(FOLD_COUNT) != without_fold
        clicks = self._clicks[folds[self._clicks[:, 0] % FOLD_COUNT]]
        sessions, entities = self._explored[folds[self._explored[:, 0] % FOLD_COUNT]].T
        return ClickStatistics(
            self.entities,
            self.predicates,
            self._by_entity[folds].sum(0),
            self._by_relation[folds].sum(0),
            np.sort(clicks[:, 1] % (1 << 2 * KEY_BITS)),
            remove_rare_keys(np.unique(clicks, axis=0)[:, 1]),
            build_succession_keys(sessions, entities),
            count_entity_pairs(sessions, entities, len(self.entities)),
        )

    def build_fold_statistics(self) -> list[ClickStatistics]:
        """Return, for each fold, the statistics without it. Those of an example's own fold would leak its target."""
        return [self.build_statistics(without_fold=fold) for fold in range(FOLD_COUNT)]

    def _encode_links(self, links: dict[str, tuple[str, int]]) -> IntArray:
        """-> (2, links): the entity indices in ascending order, and their directed relation indices"""
        pairs = [
            (self.entities[entity], 2 * self.predicates[iri] + incoming) for entity, (iri, incoming) in links.items()
        ]
        return np.array(sorted(pairs), dtype=np.int64).reshape(-1, 2).T.copy()

    def _count_topic(self, fold: int, topic: Topic) -> None:
        self._by_entity[fold, self.entities[topic.core], CountColumn.VISITS] += 1
        entities, relations = self._links[topic.core, topic.direction]
        if not len(entities) or not (topic.clicked or topic.dismissed or topic.ranks):
            return

        def find_rows(ids: Sequence[str]) -> tuple[IntArray, np.ndarray]:
            """Return the rows of those `ids` that are neighbours, and a mask of which `ids` those are."""
            indices = np.array([self.entities[entity] for entity in ids], dtype=np.int64)
            rows = entities.searchsorted(indices) % len(entities)
            is_neighbour = entities[rows] == indices
            return rows[is_neighbour], is_neighbour

        counts = np.zeros((len(entities), len(CountColumn)), dtype=np.float32)
        counts[find_rows(topic.clicked)[0], CountColumn.CLICKS] = 1
        counts[find_rows(topic.dismissed)[0], CountColumn.DISMISSALS] = 1
        offers = counts[:, CountColumn.OFFERS]
        offers[:] = 1 if topic.ranks is None else counts[:, CountColumn.CLICKS]
        if topic.ranks:
            rows, is_neighbour = find_rows(list(topic.ranks))
            offers[rows] = get_examination_probability(np.array(list(topic.ranks.values()))[is_neighbour])
        counts[:, CountColumn.EXPECTED] = offers * counts[:, CountColumn.CLICKS].sum() / max(offers.sum(), 1e-6)
        counted_rows = np.flatnonzero(offers + counts[:, CountColumn.DISMISSALS])
        self._by_entity[fold, entities[counted_rows]] += counts[counted_rows]
        np.add.at(self._by_relation[fold], relations[counted_rows], counts[counted_rows])


def _get_neighbour_links(source: Source, core: str, direction: Direction | None) -> dict[str, tuple[str, int]]:
    """Return each neighbour's primary relation as (predicate IRI, 1 if incoming)."""
    try:
        graph = source.get_neighbourhood_graph(core)
    except UnknownEntityError:
        return {}
    neighbourhood = Neighbourhood.from_core(graph, graph.get_node(core), direction)
    relation_ids = neighbourhood.directed_relation_ids.tolist()
    relations = {relation_id: (graph.ids[relation_id // 2], relation_id % 2) for relation_id in set(relation_ids)}
    return {
        graph.ids[node]: relations[relation_id]
        for node, relation_id in zip(neighbourhood.nodes.tolist(), relation_ids, strict=True)
    }

"""List the neighbours of the current core, by relation or by name. Entities are described only on access."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.common.text import format_sentence
from explorer.domain.topic_state import NO_FILTER
from explorer.services.topic_result import TopicResult
from kg_cache import NeighbourMatch, NeighbourSearchResult, Relation, TopicTrailError
from kg_cache.graph.arrays import IntArray, RaggedArray


@dataclass(frozen=True)
class NeighbourList:
    """Loaded neighbours by descending score, followed by those that a remote source found outside its sample."""

    result: TopicResult
    nodes: IntArray
    directed_relation_ids: IntArray  # parallel to `nodes`
    fetched_matches: Sequence[NeighbourMatch] = ()
    has_more: bool = False  # the remote source may have further matches
    notice: str = ""  # why matches may be missing
    hidden_count: int = 0  # matches that the topic's filter excludes

    def __len__(self) -> int:
        return len(self.nodes) + len(self.fetched_matches)

    def __getitem__(self, index: int) -> NeighbourMatch:
        if index >= len(self.nodes):
            return self.fetched_matches[index - len(self.nodes)]
        graph, language = self.result.graph, self.result.language
        relation = graph.get_relation(int(self.directed_relation_ids[index]), language)
        return NeighbourMatch(graph.get_entity(int(self.nodes[index]), language), relation)


@dataclass(frozen=True)
class NeighbourGroups:
    """One group for each relation and direction, the largest first. A neighbour is in each link's group."""

    result: TopicResult
    directed_relation_ids: IntArray
    members: RaggedArray  # for each group, its nodes by descending score

    def __len__(self) -> int:
        return len(self.directed_relation_ids)

    def get_relation(self, group_index: int) -> Relation:
        return self.result.graph.get_relation(int(self.directed_relation_ids[group_index]), self.result.language)

    def find_group_index(self, relation_iri: str, is_incoming: bool) -> int | None:
        predicate = self.result.find_node(relation_iri)
        if predicate is None:
            return None
        return next(map(int, np.flatnonzero(self.directed_relation_ids == 2 * predicate + is_incoming)), None)

    def list_members(self, group_index: int, fetch_limit: int = 0) -> NeighbourList:
        """Return a group's members, with up to `fetch_limit` from a remote source if only a sample is loaded."""
        nodes, relation = self.members[group_index], self.get_relation(group_index)
        fetched = _search_outside_sample(self.result, "", relation.iri, relation.incoming, fetch_limit)
        return _build_list(self.result, nodes, np.full(len(nodes), self.directed_relation_ids[group_index]), fetched)


def group_neighbours(result: TopicResult) -> NeighbourGroups:
    """Group the neighbours that pass the topic's filter."""
    order = _sort_by_score(result)
    links = result.neighbourhood.links.take_rows(order)
    link_nodes = result.neighbourhood.nodes[order][links.get_row_indices()]
    relation_ids, counts = np.unique(links.values, return_counts=True)
    members = RaggedArray(np.append(0, counts.cumsum()), link_nodes[np.argsort(links.values, kind="stable")])
    largest_first = np.argsort(-counts, kind="stable")
    return NeighbourGroups(result, relation_ids[largest_first], members.take_rows(largest_first))


def search_neighbours(result: TopicResult, query: str, fetch_limit: int) -> NeighbourList:
    """Return the neighbours whose name matches `query`, with up to `fetch_limit` from outside a remote sample."""
    graph, neighbourhood, active_filter = result.graph, result.neighbourhood, result.topic.filter
    matching_nodes, order = graph.search_index.find_matching_nodes(query), _sort_by_score(result)
    indices = order[np.isin(neighbourhood.nodes[order], matching_nodes)]
    hidden_count = 0
    if active_filter != NO_FILTER:
        hidden_count = int(np.isin(graph.neighbours[neighbourhood.core], matching_nodes).sum()) - len(indices)
    is_incoming = active_filter.direction == "in" if active_filter.direction else None
    fetched = _search_outside_sample(result, query, active_filter.relation, is_incoming, fetch_limit)
    nodes, relation_ids = neighbourhood.nodes[indices], neighbourhood.directed_relation_ids[indices]
    return _build_list(result, nodes, relation_ids, fetched, hidden_count)


def is_remote_sample(result: TopicResult) -> bool:
    """Return whether the source can find neighbours of the core that are not loaded."""
    return result.source.is_remote and result.coverage.sample


def _sort_by_score(result: TopicResult) -> IntArray:
    """Return the indices into `result.neighbourhood.nodes`, by descending score. Non-candidates come last."""
    scores = np.full(len(result.neighbourhood.nodes), -np.inf)
    scores[result.ranking.request.candidate_indices] = result.ranking.scores.values
    return np.argsort(-scores, kind="stable")


def _search_outside_sample(
    result: TopicResult, query: str, relation_iri: str | None, is_incoming: bool | None, limit: int
) -> NeighbourSearchResult:
    """A failure of the remote source becomes the result's notice, so the loaded neighbours are still listed."""
    if not limit or not is_remote_sample(result):
        return NeighbourSearchResult([])
    try:
        core, language = result.topic.core, result.language
        return result.source.search_neighbours(core, query, relation_iri, is_incoming, language, limit)
    except TopicTrailError as error:
        notice = format_sentence(f"only the sample is listed: {error}")
        return NeighbourSearchResult([], has_more=not query, notice=notice)


def _build_list(
    result: TopicResult, nodes: IntArray, relation_ids: IntArray, fetched: NeighbourSearchResult, hidden_count: int = 0
) -> NeighbourList:
    loaded_nodes = set(nodes.tolist()) if fetched.matches else set()
    new_matches = [match for match in fetched.matches if result.find_node(match.entity.id) not in loaded_nodes]
    return NeighbourList(result, nodes, relation_ids, new_matches, fetched.has_more, fetched.notice, hidden_count)

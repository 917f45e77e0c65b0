"""The one-line reason for a suggestion: the most specific fact of the graph or the logs behind its score, if any."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kg_cache.graph.arrays import FloatArray, IntArray, sort_distinct
from recommender.features.click_statistics import ClickStatistics, CountColumn
from recommender.rankers.nfmn.attribution import ScoredRequest
from recommender.rankers.nfmn.click_features import ClickEvidence
from recommender.rankers.nfmn.encoding import SequenceRole
from recommender.rankers.nfmn.similarity import SimilarityChannel
from recommender.rankers.nfmn.text_formatting import format_times
from recommender.ranking.neighbourhood import Neighbourhood
from recommender.ranking.relation_groups import normalize_relation_label
from recommender.ranking.relation_importance import get_general_importance

# A term is named only if it exceeds its mean over the candidates by this much.
MIN_HISTORY_LIFT = 0.2
MIN_PULL_LIFT = 0.03
# A relation or a shared neighbour is named only if it is specific.
MIN_IMPORTANCE = 1.5
MAX_SHARED_DEGREE = 300
INFORMATIVE_DEGREE = 20  # of the best shared neighbour to name: notable enough to be recognised, but not a hub
MAX_CHECKED_ITEMS = 4  # session entities per candidate, and shared neighbours per entity
MIN_GROUP_SIZE = 3
NAMED_CHANNELS = [
    SimilarityChannel.LINKED,
    SimilarityChannel.NEIGHBOURS,
    SimilarityChannel.COOCCURRENCE,
    SimilarityChannel.RELATION,
]
ROLE_SUFFIXES = {
    SequenceRole.OPEN_CLICK: ", which you explored",
    SequenceRole.EARLIER_CORE: ", earlier on your trail",
    SequenceRole.EARLIER_CLICK: ", which you explored earlier",
}


@dataclass(frozen=True)
class ReasonWriter:
    """Each `_describe_*` method returns "" if it has nothing specific to say."""

    scored: ScoredRequest
    statistics: ClickStatistics | None

    def write_reason(self, candidate_index: int) -> str:
        if self.scored.steering[candidate_index] > 0:
            return "Matches an interest that you turned up"
        request = self.scored.request
        node, row = int(request.candidates[candidate_index]), self.scored.encoded.find_row(candidate_index)
        relation_id = int(request.directed_relation_ids[candidate_index])
        if row is not None and (reason := self._describe_history(row, node) or self._describe_session_link(row, node)):
            return reason
        if request.graph.ids[node] in request.signals.lead_links:
            return f"Linked from the introduction of the Wikipedia article on {self._core_label}"
        return (
            self._describe_multiple_links(node)
            or self._describe_shared_neighbour(node, request.neighbourhood.core, self._core_label)
            or self._describe_notability(node, relation_id)
        )

    def _describe_history(self, row: int, node: int) -> str:
        if self.statistics is None:
            return ""
        request, history, nodes = self.scored.request, self.scored.history, np.array([node])
        is_notable = (history[row] > 0) & (history[row] - history.mean(0) > MIN_HISTORY_LIFT)
        if is_notable[ClickEvidence.STEP]:
            click_count = int(self.statistics.count_step_clicks(request, nodes)[0])
            return f"Chosen here {format_times(click_count)} in past sessions"
        if is_notable[ClickEvidence.ENTITY]:
            click_count = int(self.statistics.get_entity_counts(request, nodes)[0, CountColumn.CLICKS])
            return f"Chosen {format_times(click_count)} in past sessions"
        if is_notable[ClickEvidence.RELATION]:
            return "People often follow this relation"
        return ""

    def _describe_session_link(self, row: int, node: int) -> str:
        """Go through the channels from the most specific, and in each through the entities that pull most."""
        request, sequence = self.scored.request, self.scored.encoded.sequence
        for channel, lifts in zip(NAMED_CHANNELS, self._pull_lifts[row].T.tolist(), strict=True):
            indices = (index for index, lift in enumerate(lifts) if lift > MIN_PULL_LIFT)
            for index in sorted(indices, key=lifts.__getitem__, reverse=True)[:MAX_CHECKED_ITEMS]:
                entry = sequence[index]
                name = request.get_label(entry.node) + ROLE_SUFFIXES[SequenceRole.from_entry(entry)]
                if reason := self._describe_channel(channel, node, entry.node, name):
                    return reason
        return ""

    def _describe_channel(self, channel: SimilarityChannel, node: int, other: int, other_name: str) -> str:
        if channel == SimilarityChannel.LINKED:
            relation_ids = self._get_specific_relations(other, node)
            return f"Linked by {self._quote_relation(relation_ids[0])} to {other_name}" if relation_ids else ""
        if channel == SimilarityChannel.NEIGHBOURS:
            return self._describe_shared_neighbour(node, other, other_name)
        if channel == SimilarityChannel.COOCCURRENCE:
            return f"Explored in the same sessions as {other_name}"
        return f"Same relation as {other_name}"

    def _describe_shared_neighbour(self, node: int, other: int, other_name: str) -> str:
        """Name a third entity that both point to by the same specific relation."""
        request, graph = self.scored.request, self.scored.request.graph
        for shared in self._find_shared_neighbours(node, other)[:MAX_CHECKED_ITEMS]:
            other_relations = graph.get_relations_between(other, shared).tolist()
            for relation_id in graph.get_relations_between(node, shared).tolist():
                if relation_id % 2 == 0 and relation_id in other_relations and self._is_specific(relation_id):
                    return f"Shares {self._quote_relation(relation_id)} {request.get_label(shared)} with {other_name}"
        return ""

    def _find_shared_neighbours(self, node: int, other: int) -> list[int]:
        """Return the common neighbours except hubs, literals and the open core, the most informative first."""
        graph = self.scored.request.graph
        shared_nodes = np.intersect1d(graph.neighbours[node], graph.neighbours[other], assume_unique=True)
        shared_nodes = shared_nodes[(graph.degree[shared_nodes] <= MAX_SHARED_DEGREE) & ~graph.is_literal[shared_nodes]]
        return sorted(
            (shared for shared in shared_nodes.tolist() if shared != self.scored.request.neighbourhood.core),
            key=lambda shared: abs(math.log(graph.degree.item(shared) / INFORMATIVE_DEGREE)),
        )

    def _describe_multiple_links(self, node: int) -> str:
        graph = self.scored.request.graph
        relation_by_key = {
            normalize_relation_label(graph.get_relation(relation_id).label): relation_id
            for relation_id in self._get_specific_relations(self.scored.request.neighbourhood.core, node, forward=True)
        }
        if len(relation_by_key) < 2:
            return ""
        first, second, *_ = map(self._quote_relation, relation_by_key.values())
        return f"Linked to {self._core_label} by both {first} and {second}"

    def _describe_notability(self, node: int, relation_id: int) -> str:
        """Count over the core's whole neighbourhood, regardless of filters, feedback and primary relations."""
        request, graph, coverage = self.scored.request, self.scored.request.graph, self.scored.request.coverage
        if coverage.sample or coverage.refining or coverage.snapshot_edge:
            return ""
        link_nodes, link_relations = self._unfiltered_links
        group = link_nodes[link_relations == relation_id]
        if len(group) < MIN_GROUP_SIZE or np.count_nonzero(graph.notability[group] >= graph.notability[node]) > 1:
            return ""
        # The count would be ambiguous if the same label also leads to other nodes, in either direction.
        language = request.session.settings.language
        label = graph.get_relation(relation_id, language).label
        homonyms = [other for other in self._relation_ids if graph.get_relation(other, language).label == label]
        if len(homonyms) > 1 and len(sort_distinct(link_nodes[np.isin(link_relations, homonyms)])) > len(group):
            return ""
        return f"Best known of {len(group):,} with this relation"

    def _get_specific_relations(self, start: int, end: int, forward: bool = False) -> list[int]:
        """Return the specific relations from `start` to `end`, the most important first.

        With `forward`, only those in the direction of the most important one, which excludes inverse relations.
        """
        relation_ids = self.scored.request.graph.get_relations_between(start, end).tolist()
        ordered = sorted(filter(self._is_specific, relation_ids), key=lambda other: -self._get_importance(other))
        return [relation_id for relation_id in ordered if not forward or relation_id % 2 == ordered[0] % 2]

    def _is_specific(self, relation_id: int) -> bool:
        return self._get_importance(relation_id) >= MIN_IMPORTANCE

    def _get_importance(self, relation_id: int) -> float:
        return get_general_importance(self.scored.request.graph, relation_id)

    def _quote_relation(self, relation_id: int) -> str:
        request = self.scored.request
        return f"“{request.graph.get_relation(relation_id, request.session.settings.language).label}”"

    @cached_property
    def _pull_lifts(self) -> FloatArray:
        """(shortlist, sequence, `NAMED_CHANNELS`): the pull minus its mean over the candidates; 0 for the open core."""
        core = self.scored.request.neighbourhood.core
        pull = self.scored.pull[..., NAMED_CHANNELS]
        lifts: FloatArray = pull - pull.mean(0)
        lifts[:, [entry.node == core for entry in self.scored.encoded.sequence]] = 0
        return lifts

    @cached_property
    def _unfiltered_links(self) -> tuple[IntArray, IntArray]:
        """The other end and the directed relation id of each edge of the core."""
        neighbourhood = Neighbourhood.from_core(self.scored.request.graph, self.scored.request.neighbourhood.core)
        return neighbourhood.nodes[neighbourhood.links.get_row_indices()], neighbourhood.links.values

    @cached_property
    def _relation_ids(self) -> list[int]:
        request = self.scored.request
        relation_ids: list[int] = request.graph.node_relations[request.neighbourhood.core].tolist()
        return relation_ids

    @cached_property
    def _core_label(self) -> str:
        return self.scored.request.get_label(self.scored.request.neighbourhood.core)

"""Group a topic's context and suggestions by relation, and distribute the groups over columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from explorer.services.topic_result import TopicResult
from explorer.web.relation_phrases import describe_relation

UNLINKED_PHRASE = "also collected"


@dataclass(frozen=True)
class GroupMember:
    entity: str
    rank: int | None = None  # None for an entity of the context


@dataclass
class RelationGroup:
    phrase: str
    members: list[GroupMember] = field(default_factory=list)
    collapsed_count: int = 0  # context entities that one summary row stands for

    @property
    def row_count(self) -> int:
        return len(self.members) + bool(self.collapsed_count)


def group_by_relation(result: TopicResult) -> list[RelationGroup]:
    """Return the groups in the order of their best rank, followed by those without a suggestion.

    Within a group, the context precedes the suggestions. Relations that read alike, such as both directions of
    "spouse", form one group.
    """
    suggested = [
        (describe_relation(suggestion.relation, result.language), GroupMember(suggestion.entity.id, rank))
        for rank, suggestion in enumerate(result.ranking.suggestions, start=1)
    ]
    context = [
        (describe_link(result, result.topic.core, entity) or UNLINKED_PHRASE, GroupMember(entity))
        for entity in result.topic.clicked
    ]
    groups = {phrase: RelationGroup(phrase) for phrase, _ in suggested + context}
    for phrase, member in context + suggested:
        groups[phrase].members.append(member)
    return list(groups.values())


def describe_link(result: TopicResult, entity: str, neighbour: str) -> str:
    """Return the phrase of the main relation from `entity` to `neighbour`, or "" if they are not linked."""
    relations = result.get_relations(entity, neighbour)
    return describe_relation(relations[0], result.language) if relations else ""


def split_into_columns(groups: Sequence[RelationGroup]) -> tuple[list[RelationGroup], list[RelationGroup]]:
    """Split `groups`, in their order, where the two row counts are closest."""
    totals = list(accumulate((group.row_count for group in groups), initial=0))
    index = min(range(len(totals)), key=lambda index: abs(2 * totals[index] - totals[-1] - 0.5))
    return list(groups[:index]), list(groups[index:])


def collapse_context(groups: Sequence[RelationGroup], max_row_count: int) -> None:
    """Replace the oldest context entities of the largest groups by a summary row, until the rows fit if they can."""
    excess = sum(group.row_count for group in groups) - max_row_count
    context_counts = [sum(member.rank is None for member in group.members) for group in groups]
    while excess > 0 and (largest := max(context_counts)) > 1:
        group = groups[index := context_counts.index(largest)]
        excess -= bool(group.collapsed_count)  # the first entity only makes room for the summary row
        del group.members[0]
        group.collapsed_count += 1
        context_counts[index] -= 1

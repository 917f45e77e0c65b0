"""The state of one topic. It is immutable, so snapshots of a session share their unchanged topics."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Self, TypeVar

from explorer.domain.events import AddedEntity, ExpandAction, FilterAction, RelationLink
from recommender import Topic

NO_FILTER = FilterAction()
T = TypeVar("T")


@dataclass(frozen=True)
class TopicState:
    index: int  # in opening order
    core: str
    label: str
    parent_index: int | None
    is_jump: bool
    clicked: tuple[str, ...] = ()
    dismissed: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()  # had been seen when the user requested more suggestions
    seen_ranks: Mapping[str, int] = field(default_factory=dict)  # the best rank of each entity that was seen
    slots: Mapping[str, int] = field(default_factory=dict)  # the stable position of each clicked entity
    links: Mapping[str, RelationLink] = field(default_factory=dict)  # the relation followed to each clicked entity
    filter: FilterAction = NO_FILTER
    latest_impression_seq: int | None = None
    ignores_all: bool = False  # imported with `ignored=None`, and no list has been seen since
    expansions: tuple[ExpandAction, ...] = ()  # at most one for each relation and direction

    @cached_property
    def added_labels(self) -> dict[str, str]:
        """The label of each entity that an expansion added."""
        links = (link for expansion in self.expansions for link in self.list_added_links(expansion))
        return {added.entity: added.label for _, added in links}

    def list_added_links(self, expansion: ExpandAction) -> list[tuple[AddedEntity | None, AddedEntity]]:
        """Return each entity of `expansion` after its parent, without dismissed entities and what they lead to."""
        kept: dict[int | None, AddedEntity | None] = {None: None}
        links = []
        for index, added in enumerate(expansion.entities):
            if added.parent in kept and added.entity not in self.dismissed:
                kept[index] = added
                links.append((kept[added.parent], added))
        return links

    def set_expansion(self, action: ExpandAction) -> Self:
        """Return a copy in which `action` replaces the expansion by the same relation and direction."""
        key = action.relation, action.incoming
        others = tuple(other for other in self.expansions if (other.relation, other.incoming) != key)
        return replace(self, expansions=(*others, action) if action.entities else others)

    def get_ignored(self, is_finished: bool) -> tuple[str, ...]:
        """Return the seen entities without feedback. In the open topic, only skipped entities count."""
        with_feedback = {*self.clicked, *self.dismissed}
        seen = self.seen_ranks if is_finished else self.skipped
        return tuple(entity for entity in seen if entity not in with_feedback)

    @cached_property
    def open_topic(self) -> Topic:
        """The ranker's input while this is the current topic."""
        return self._build_topic(is_finished=False)

    @cached_property
    def finished_topic(self) -> Topic:
        """The ranker's input while another topic is current."""
        return self._build_topic(is_finished=True)

    def add_click(self, entity: str, link: RelationLink | None) -> Self:
        """Return a copy in which `entity` is clicked. A repeated click keeps the first link."""
        if entity in self.clicked:
            return self
        used_slots = set(self.slots.values())
        return replace(
            self,
            clicked=(*self.clicked, entity),
            slots={**self.slots, entity: next(slot for slot in count() if slot not in used_slots)},
            links={**self.links, entity: link} if link else self.links,
        )

    def remove_feedback(self, entity: str) -> Self:
        """Return a copy in which `entity` is neither clicked nor dismissed. It counts as ignored if it was seen."""
        return replace(
            self,
            clicked=_remove_item(self.clicked, entity),
            dismissed=_remove_item(self.dismissed, entity),
            slots=_remove_key(self.slots, entity),
            links=_remove_key(self.links, entity),
        )

    def forget_entity(self, entity: str) -> Self:
        """Return a copy in which `entity` is not clicked, dismissed or ignored."""
        return replace(
            self.remove_feedback(entity),
            skipped=_remove_item(self.skipped, entity),
            seen_ranks=_remove_key(self.seen_ranks, entity),
        )

    def _build_topic(self, is_finished: bool) -> Topic:
        # Validation is skipped: every value was validated before it was logged.
        return Topic.model_construct(
            core=self.core,
            clicked=self.clicked,
            ignored=None if self.ignores_all and is_finished else self.get_ignored(is_finished),
            dismissed=self.dismissed,
            direction=self.filter.direction,
            relation=self.filter.relation,
            type=self.filter.type,
            ranks=None if self.ignores_all else dict(self.seen_ranks),
            number=self.index,
            parent=self.parent_index,
        )


def _remove_item(entities: tuple[str, ...], removed: str) -> tuple[str, ...]:
    if removed not in entities:
        return entities
    index = entities.index(removed)
    return entities[:index] + entities[index + 1 :]


def _remove_key(values: Mapping[str, T], removed: str) -> dict[str, T]:
    remaining = dict(values)
    remaining.pop(removed, None)
    return remaining

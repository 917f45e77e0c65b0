"""The sorted ids of a graph's nodes, with the other ids by which stored sessions may refer to them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from kg_cache.graph.arrays import StringArray

LOOKUP_CACHE_SIZE = 8192


@dataclass(frozen=True)
class IdAliases:
    """A mapping from alias to node id, in arrays."""

    aliases: StringArray  # sorted
    target_ids: StringArray

    @classmethod
    def from_mapping(cls, target_ids: Mapping[str, str]) -> Self:
        aliases = sorted(target_ids)
        return cls(StringArray.from_strings(aliases), StringArray.from_strings(map(target_ids.__getitem__, aliases)))

    def resolve_alias(self, alias: str) -> str:
        """Return the target of `alias`, or `alias` itself if it has none."""
        index = self.aliases.find_index(alias)
        return alias if index is None else self.target_ids[index]


@dataclass(frozen=True)
class NodeIds(StringArray):
    """Node ids in sorted order, so that the index of an id is its node number."""

    # Members of an `owl:sameAs` cluster, and translations of a fact, that were merged into another node.
    merged: IdAliases
    # Blank nodes by their position in the file (`_:b7`) and their facts, as release 0.1.0 stored them in sessions.
    positional: IdAliases

    def __post_init__(self) -> None:
        object.__setattr__(self, "find_index", lru_cache(LOOKUP_CACHE_SIZE)(self.find_index))

    def get_aliases(self) -> list[str]:
        """Return every id that `find_index` accepts besides the ids of the nodes."""
        return [table.aliases[index] for table in (self.merged, self.positional) for index in range(len(table.aliases))]

    def find_index(self, string: str) -> int | None:
        """Return the number of the node with the id or alias `string`, or None if there is none."""
        node = StringArray.find_index(self, string)
        if node is not None:
            return node
        return StringArray.find_index(self, self.merged.resolve_alias(self.positional.resolve_alias(string)))

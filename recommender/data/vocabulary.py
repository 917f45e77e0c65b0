"""A model's own indices for entity and predicate ids, which stay valid when the graph is re-indexed."""

import json
from collections.abc import Iterable
from typing import Self

import numpy as np

from kg_cache import Graph
from kg_cache.graph.arrays import IntArray


class Vocabulary:
    """Maps ids to indices from 1, in the order given. An unknown id maps to 0.

    The order is stored in model files, so ids that come from sessions must be sorted first.
    """

    def __init__(self, ids: Iterable[str]) -> None:
        self.indices = {entity: index for index, entity in enumerate(dict.fromkeys(ids), start=1)}
        self._cached_encoding: tuple[Graph, IntArray] | None = None

    def __len__(self) -> int:
        return len(self.indices) + 1

    def __getitem__(self, entity: str) -> int:
        return self.indices.get(entity, 0)

    def to_array(self) -> np.ndarray:
        return np.frombuffer(json.dumps(list(self.indices)).encode(), dtype=np.uint8)

    @classmethod
    def from_array(cls, array: np.ndarray) -> Self:
        return cls(json.loads(array.tobytes()))

    def encode_nodes(self, graph: Graph) -> IntArray:
        """Return the index of every node of `graph`. The last result is cached, since a file has only one graph."""
        cached = self._cached_encoding
        if cached is None or cached[0] is not graph:
            indices = np.zeros(len(graph), dtype=np.int64)
            if self.indices:
                indices[:] = [self[graph.ids[node]] for node in range(len(graph))]
                # The model may have been trained when a node had another id.
                for alias in filter(self.indices.__contains__, graph.ids.get_aliases()):
                    if (node := graph.ids.find_index(alias)) is not None and not indices[node]:
                        indices[node] = self[alias]
            cached = self._cached_encoding = graph, indices
        return cached[1]

    def encode_relations(self, graph: Graph, directed_relation_ids: IntArray) -> IntArray:
        """Return `2 * predicate index + incoming` for each of `directed_relation_ids`."""
        return 2 * self.encode_nodes(graph)[directed_relation_ids // 2] + directed_relation_ids % 2

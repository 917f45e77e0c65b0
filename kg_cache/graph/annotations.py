"""The labels, aliases, descriptions and images of nodes, in every language of the graph."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from kg_cache.graph.arrays import IntArray, RaggedArray, StringArray, mark_run_starts
from kg_cache.rdf.namespaces import AnnotationRole


def get_language_rank(tag: str, requested_language: str) -> int:
    """Rank `tag`, lowest first: `requested_language`, a variant of it, `mul`, English, no tag, any other."""
    base_language = tag.partition("-")[0]
    matches = (
        tag == requested_language,
        base_language == requested_language.partition("-")[0],
        tag == "mul",
        tag == "en",
        base_language == "en",
        not tag,
        True,
    )
    return matches.index(True)


@lru_cache(maxsize=64)
def _rank_language_tags(tags: tuple[str, ...], requested_language: str) -> IntArray:
    return np.array([get_language_rank(tag, requested_language) for tag in tags], dtype=np.int64)


@dataclass(frozen=True)
class Annotations:
    """`roles` has one row for each node. `texts` and `language_indices` are parallel to its values."""

    roles: RaggedArray
    texts: StringArray
    language_indices: IntArray
    language_tags: StringArray

    def find_best_index(self, node: int, role: AnnotationRole, language: str) -> int | None:
        """Return the index of the annotation of `node` in `role` whose language ranks best, or None."""
        row = self.roles.get_row_slice(node)
        roles = enumerate(self.roles.values[row].tolist(), row.start)
        indices = [index for index, annotation_role in roles if annotation_role == role]
        if len(indices) > 1:
            return indices[_rank_language_tags(self._tags, language)[self.language_indices[indices]].argmin()]
        return indices[0] if indices else None

    def get_best_text(self, node: int, role: AnnotationRole, language: str) -> str:
        """Return the text of `node` in `role` whose language ranks best, or "" if it has none."""
        index = self.find_best_index(node, role, language)
        return "" if index is None else self.texts[index]

    def get_best_texts(self, nodes: IntArray, role: AnnotationRole, language: str) -> list[str]:
        """Return `get_best_text` of each of `nodes`, several times faster than a loop."""
        annotations = self.roles.get_value_indices(nodes)
        has_role = self.roles.values[annotations.values] == role
        indices, rows = annotations.values[has_role], annotations.get_row_indices()[has_role]
        order = np.lexsort((_rank_language_tags(self._tags, language)[self.language_indices[indices]], rows))
        best = order[mark_run_starts(rows)]
        text_by_row = dict(zip(rows[best].tolist(), self.texts.take_strings(indices[best]), strict=True))
        return [text_by_row.get(row, "") for row in range(len(nodes))]

    def get_language_tag(self, index: int) -> str:
        return self._tags[self.language_indices.item(index)]

    def iter_annotations(self, node: int) -> Iterator[tuple[AnnotationRole, str, str]]:
        """Yield the role, text and language tag of each annotation of `node`."""
        for index, role in enumerate(self.roles[node].tolist(), int(self.roles.offsets[node])):
            yield AnnotationRole(role), self.texts[index], self.get_language_tag(index)

    @cached_property
    def _tags(self) -> tuple[str, ...]:
        return tuple(self.language_tags.take_strings(np.arange(len(self.language_tags))))

"""A mutable, integer-encoded table of triples, which the rules rewrite before the graph is built."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import count, islice

import numpy as np

from kg_cache.graph.arrays import BoolArray, IntArray, build_mask
from kg_cache.rdf.terms import RdfLiteral, Triple


class TripleTable:
    """One row per triple, in the parallel arrays `subjects`, `predicates` and `objects`.

    A non-negative entry is an index into `node_ids`. A negative object `o` is the literal with the index `~o` in
    `literal_values`, `literal_tag_indices` and `literal_subjects`. A *row mask* is a boolean array over the rows, and
    is invalid after rows are added or removed. A *node mask* is a boolean array over `node_ids`.
    """

    def __init__(self, triples: Iterable[Triple]) -> None:
        self.node_ids: list[str] = []
        self.subjects: IntArray = np.empty(0, np.int32)
        self.predicates: IntArray = np.empty(0, np.int32)
        self.objects: IntArray = np.empty(0, np.int32)
        self.literal_values: list[str] = []
        self.literal_tag_indices = array("i")
        self.literal_subjects = array("i")  # the subject before any node was replaced
        self.tags: list[tuple[str, str]] = []  # (language, datatype)
        self.formatted_values: dict[int, str] = {}  # literal index -> text that replaces the default formatting
        self.units: dict[int, str] = {}  # literal index -> unit, which is "" for a dimensionless quantity
        self.replaced_ids: dict[str, str] = {}  # former node id -> the id that replaced it
        self.positional_ids: set[str] = set()  # the keys of `replaced_ids` that depend on a position in the file
        self._node_indices: dict[str, int] = defaultdict(count().__next__)
        self._tag_indices: dict[tuple[str, ...], int] = defaultdict(count().__next__)
        self._predicate_indices: set[int] = set()
        self.add_triples(triples)

    def add_triples(self, triples: Iterable[Triple]) -> None:
        node_indices, tag_indices, values = self._node_indices, self._tag_indices, self.literal_values
        cells, last_subject, subject_index = array("i"), None, 0
        add_row, add_tag, add_subject = cells.extend, self.literal_tag_indices.append, self.literal_subjects.append
        for subject, predicate, value in triples:
            if subject != last_subject:  # most files group triples by subject, and this is cheaper than hashing
                last_subject, subject_index = subject, node_indices[subject]
            if isinstance(value, str):
                add_row((subject_index, node_indices[predicate], node_indices[value]))
            else:
                add_row((subject_index, node_indices[predicate], ~len(values)))
                values.append(value[0])
                add_tag(tag_indices[value[1:]])
                add_subject(subject_index)
        if not cells:
            return
        subjects, predicates, objects = np.frombuffer(cells, np.int32).reshape(-1, 3).T
        self.subjects = np.concatenate((self.subjects, subjects))
        self.predicates = np.concatenate((self.predicates, predicates))
        self.objects = np.concatenate((self.objects, objects))
        self._predicate_indices.update(np.flatnonzero(np.bincount(predicates)).tolist())
        self.node_ids += islice(node_indices, len(self.node_ids), None)
        self.tags = [(language, datatype) for language, datatype in tag_indices]

    def clear(self) -> None:
        """Free all memory. The table cannot be used afterwards."""
        vars(self).clear()

    def remove_rows(self, row_mask: BoolArray) -> None:
        if row_mask.any():
            is_kept = ~row_mask
            self.subjects, self.predicates = self.subjects[is_kept], self.predicates[is_kept]
            self.objects = self.objects[is_kept]

    def set_predicate(self, row_mask: BoolArray, predicate: str) -> None:
        if row_mask.any():
            self.predicates[row_mask] = index = self.add_node(predicate)
            self._predicate_indices.add(index)

    def add_node(self, node_id: str) -> int:
        """Return the index of `node_id`, which is appended to `node_ids` if it is new."""
        index = self._node_indices[node_id]
        if index == len(self.node_ids):
            self.node_ids.append(node_id)
        return index

    def replace_nodes(self, replacements: Mapping[int, int]) -> None:
        """Replace each key of `replacements` by its value, as subject and as object, and record the former ids."""
        if not replacements:
            return
        new_indices = np.arange(len(self.node_ids), dtype=np.int32)
        new_indices[list(replacements)] = list(replacements.values())
        self.subjects = new_indices[self.subjects]
        is_link = self.objects >= 0
        self.objects[is_link] = new_indices[self.objects[is_link]]
        self.replaced_ids |= {self.node_ids[old]: self.node_ids[new] for old, new in replacements.items()}

    def get_predicate_ids(self) -> list[str]:
        """Return every predicate that the table holds or has held."""
        return [self.node_ids[index] for index in self._predicate_indices]

    def match_predicates(self, predicates: Collection[str] | Callable[[str], object]) -> BoolArray:
        """Return the row mask of the predicates that are in a collection, or for which a function is true."""
        if callable(predicates):
            indices = [index for index in self._predicate_indices if predicates(self.node_ids[index])]
        else:
            indices = [self._node_indices[iri] for iri in predicates if iri in self._node_indices]
        if not indices:
            return np.zeros(len(self.predicates), dtype=bool)
        return self.mark_nodes(indices)[self.predicates]

    def match_objects(self, node_mask: BoolArray) -> BoolArray:
        """Return the row mask of the objects in `node_mask`. It is false for literals."""
        return np.append(node_mask, False)[np.maximum(self.objects, -1)]

    def match_rows(self, row_mask: BoolArray, condition: Callable[..., object]) -> BoolArray:
        """Narrow `row_mask` to the rows for which `condition(subject, predicate, object)` is true."""
        result = np.zeros_like(row_mask)
        result[row_mask] = [bool(condition(*triple)) for triple in self.iter_triples(row_mask)]
        return result

    def match_tags(self, condition: Callable[[str, str], object]) -> BoolArray:
        """Return the row mask of the literals for which `condition(language, datatype)` is true."""
        tag_mask = np.array([bool(condition(*tag)) for tag in self.tags], dtype=bool)
        literal_mask = tag_mask[np.array(self.literal_tag_indices, dtype=np.int32)]
        return np.append(literal_mask, False)[np.maximum(~self.objects, -1)]

    def mark_nodes(self, indices: IntArray | list[int]) -> BoolArray:
        """Return the node mask of `indices`."""
        return build_mask(indices, len(self.node_ids))

    def mark_ids(self, node_ids: Iterable[str]) -> BoolArray:
        """Return the node mask of those `node_ids` that the table has."""
        return self.mark_nodes([self._node_indices[node] for node in node_ids if node in self._node_indices])

    def mark_prefixes(self, *prefixes: str) -> BoolArray:
        """Return the node mask of the ids that start with one of `prefixes`."""
        return np.array([node_id.startswith(prefixes) for node_id in self.node_ids], dtype=bool)

    def match_subjects_of(self, row_mask: BoolArray) -> BoolArray:
        """Return the mask of all rows whose subject is the subject of a row in `row_mask`."""
        return self.mark_nodes(self.subjects[row_mask])[self.subjects]

    def get_literal(self, literal_index: int) -> RdfLiteral:
        return RdfLiteral(self.literal_values[literal_index], *self.tags[self.literal_tag_indices[literal_index]])

    def iter_triples(self, row_mask: BoolArray) -> Iterator[Triple]:
        """Yield the decoded triples of the rows in `row_mask`."""
        node_ids = self.node_ids
        columns = (column[row_mask].tolist() for column in (self.subjects, self.predicates, self.objects))
        for subject, predicate, value in zip(*columns, strict=True):
            yield node_ids[subject], node_ids[predicate], node_ids[value] if value >= 0 else self.get_literal(~value)

    def iter_links(self, row_mask: BoolArray) -> Iterator[tuple[str, str, str]]:
        """Yield the decoded triples of the rows in `row_mask` whose object is a node."""
        return (
            (s, p, value) for s, p, value in self.iter_triples(row_mask & (self.objects >= 0)) if isinstance(value, str)
        )

    def iter_literals(self, row_mask: BoolArray) -> Iterator[tuple[str, str, RdfLiteral, int]]:
        """Yield (subject, predicate, literal, literal index) for the rows in `row_mask` whose object is a literal."""
        row_mask = row_mask & (self.objects < 0)
        columns = (column[row_mask].tolist() for column in (self.subjects, self.predicates, self.objects))
        for subject, predicate, value in zip(*columns, strict=True):
            yield self.node_ids[subject], self.node_ids[predicate], self.get_literal(~value), ~value

"""Ragged lists in flat arrays, which load from disk without parsing."""

import io
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np
from numpy.typing import NDArray

IntArray = NDArray[np.signedinteger]
FloatArray = NDArray[np.floating]
BoolArray = NDArray[np.bool_]
NamedArrays = dict[str, np.ndarray]


def compute_offsets(lengths: IntArray | list[int]) -> IntArray:
    """Return the start offset of each row with the given length, followed by the end offset of the last."""
    offsets = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def build_mask(indices: IntArray | list[int] | range, size: int) -> BoolArray:
    """Return a boolean array of length `size` that is true at `indices`."""
    mask = np.zeros(size, dtype=bool)
    mask[indices] = True
    return mask


def mark_run_starts(*columns: IntArray) -> BoolArray:
    """Return a mask of the first row of each run of equal rows in the sorted `columns`."""
    is_run_start = np.ones(len(columns[0]), dtype=bool)
    is_run_start[1:] = reduce(np.logical_or, (column[1:] != column[:-1] for column in columns))
    return is_run_start


def sort_distinct(values: IntArray) -> IntArray:
    """Return `np.unique(values)`, whose hash table is over ten times slower than a sort for integers."""
    values = np.sort(values)
    return values[mark_run_starts(values)]


def rank_within_groups(groups: IntArray, scores: FloatArray | IntArray) -> IntArray:
    """Return the rank of each item within its group, from 0 for the highest score. Ties keep their order."""
    order = np.lexsort((-scores, groups))
    positions = np.arange(len(order))
    ranks = np.empty_like(positions)
    ranks[order] = positions - np.maximum.accumulate(np.where(mark_run_starts(groups[order]), positions, 0))
    return ranks


@dataclass(frozen=True)
class RaggedArray:
    """A list of integer lists. Row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: IntArray
    values: IntArray

    @classmethod
    def from_sorted(cls, row_indices: IntArray, values: IntArray, row_count: int) -> Self:
        """Build `row_count` rows from `values` whose `row_indices` are in ascending order."""
        return cls(compute_offsets(np.bincount(row_indices, minlength=row_count)), values.astype(np.int32))

    @classmethod
    def from_pairs(cls, row_indices: IntArray, values: IntArray, row_count: int) -> Self:
        """Build `row_count` rows, each with its distinct values in ascending order."""
        pairs = row_indices.astype(np.int64)
        pairs <<= 32
        pairs |= values
        pairs.sort()
        pairs = pairs[mark_run_starts(pairs)]
        return cls(pairs.searchsorted(np.arange(row_count + 1, dtype=np.int64) << 32), pairs.astype(np.int32))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> IntArray:
        return self.values[self.get_row_slice(row)]

    def get_row_slice(self, row: int) -> slice:
        """Return the slice of `row` in `values`, and in any array parallel to it."""
        return slice(self.offsets.item(row), self.offsets.item(row + 1))

    def get_row_lengths(self) -> IntArray:
        return self.offsets[1:] - self.offsets[:-1]

    def get_row_indices(self) -> IntArray:
        """Return the row index of each value."""
        return np.arange(len(self)).repeat(self.get_row_lengths())

    def take_rows(self, rows: IntArray) -> "RaggedArray":
        """Return a copy that holds `rows`, in that order."""
        indices = self.get_value_indices(rows)
        return RaggedArray(indices.offsets, self.values[indices.values])

    def get_value_indices(self, rows: IntArray) -> "RaggedArray":
        """Return, for each of `rows`, its indices in `values` and in any array parallel to it."""
        source_offsets = self.offsets[rows]
        lengths = self.offsets[rows + 1] - source_offsets
        offsets = compute_offsets(lengths)
        return RaggedArray(offsets, np.arange(offsets[-1]) + (source_offsets - offsets[:-1]).repeat(lengths))


@dataclass(frozen=True)
class StringArray:
    """A list of strings. `find_index` and `find_prefix_range` require it to be sorted."""

    offsets: IntArray
    utf8: NDArray[np.uint8]

    @staticmethod
    def from_strings(strings: Iterable[str]) -> "StringArray":
        buffer = io.BytesIO()
        byte_counts = np.fromiter(map(buffer.write, map(str.encode, strings)), np.int64)
        return StringArray(compute_offsets(byte_counts), np.frombuffer(buffer.getvalue(), dtype=np.uint8))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> str:
        return str(self.utf8.data[self.offsets.item(index) : self.offsets.item(index + 1)], "utf-8")

    def take_strings(self, indices: IntArray) -> list[str]:
        data, starts, ends = self.utf8.data, self.offsets[indices].tolist(), self.offsets[indices + 1].tolist()
        return [str(data[start:end], "utf-8") for start, end in zip(starts, ends, strict=True)]

    def find_index(self, string: str) -> int | None:
        """Return the index of `string`, or None if it is absent."""
        index = bisect_left(self, string)
        return index if index < len(self) and self[index] == string else None

    def find_prefix_range(self, prefix: str) -> range:
        """Return the indices of the strings that start with `prefix`."""
        return range(bisect_left(self, prefix), bisect_left(self, prefix + "\U0010ffff"))

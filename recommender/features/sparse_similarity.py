"""Cosine similarity between many weighted sets of integers."""

from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array

from kg_cache import Graph
from kg_cache.graph.arrays import BoolArray, FloatArray, IntArray, RaggedArray, sort_distinct

# The node count in the IDF formula. It is a constant because a remote graph's size is unknown.
NOMINAL_GRAPH_SIZE = 100_000
NEIGHBOUR_SHRINKAGE = 600.0  # the summed squared IDF of about eight typical neighbours; it discounts small sets
# The sizes up to which all rows, and the tail's rows, are multiplied faster as dense matrices.
MAX_DENSE_CELLS = 60_000
MAX_DENSE_TAIL_CELLS = 400_000

_squared_neighbour_norms: WeakKeyDictionary[Graph, FloatArray] = WeakKeyDictionary()


@dataclass(frozen=True)
class SparseVectors:
    """Sparse row vectors, in which the value at (row, column) is the column's weight divided by the row's norm."""

    rows: RaggedArray  # the column indices
    width: int
    get_weights: Callable[[IntArray], FloatArray]  # of the given columns
    norms: FloatArray

    def sum_rows(self) -> FloatArray:
        """-> (width,)"""
        values = self.get_weights(self.rows.values) / self.norms[self.rows.get_row_indices()]
        return np.bincount(self.rows.values, values, self.width).astype(np.float32)

    def multiply_vector(self, vector: FloatArray) -> FloatArray:
        """(width,) -> (rows,)"""
        positions = np.flatnonzero((vector != 0)[self.rows.values])
        columns, row_indices = self.rows.values[positions], self.rows.offsets.searchsorted(positions, "right") - 1
        return np.bincount(row_indices, vector[columns] * self.get_weights(columns), len(self.rows)) / self.norms

    def compute_cosines(self, tail_count: int) -> FloatArray:
        """Return the dot product of every row with each of the last `tail_count` rows. -> (rows, tail_count)"""
        # Only the columns that occur in the tail contribute, and in most rows those are few.
        tail_columns = sort_distinct(self.rows.values[self.rows.offsets[-tail_count - 1] :])
        columns = _build_column_index(tail_columns, self.width)[self.rows.values]
        positions = np.flatnonzero(columns)
        kept = RaggedArray(positions.searchsorted(self.rows.offsets), columns[positions] - 1)
        products = _multiply_with_tail(kept, self.get_weights(tail_columns), tail_count)
        cosines: FloatArray = products / self.norms[:, None] / self.norms[-tail_count:]
        return cosines


def normalize_rows(
    rows: RaggedArray, width: int, get_weights: Callable[[IntArray], FloatArray] | None = None
) -> SparseVectors:
    """Return each row as a unit vector. Without `get_weights`, every column has the weight 1."""
    squared_norms = rows.get_row_lengths() if get_weights is None else _sum_squares(rows, get_weights(rows.values))
    norms = np.sqrt(np.maximum(squared_norms, 1e-18), dtype=np.float32)
    return SparseVectors(rows, width, get_weights or (lambda columns: np.ones(len(columns), np.float32)), norms)


def compute_idf(graph: Graph, nodes: IntArray) -> FloatArray:
    """Return the inverse document frequency of `nodes` as neighbours; 0 for a node that nothing can share."""
    degree = graph.degree[nodes].astype(np.float32)
    return np.maximum(np.log(NOMINAL_GRAPH_SIZE / (degree + 1)), 0.5) * (degree > 1)


def build_neighbour_vectors(graph: Graph, nodes: IntArray, without: int | None = None) -> SparseVectors:
    """Return the IDF-weighted neighbour set of each of `nodes`, with zero weight for the node `without`."""
    if graph not in _squared_neighbour_norms:
        weights = compute_idf(graph, np.arange(len(graph)))
        _squared_neighbour_norms[graph] = _sum_squares(graph.neighbours, weights[graph.neighbours.values])
    squared_norms = _squared_neighbour_norms[graph][nodes] + NEIGHBOUR_SHRINKAGE
    if without is not None:
        excluded = np.array([without])
        squared_norms -= mark_linked_pairs(graph, nodes, excluded)[:, 0] * compute_idf(graph, excluded) ** 2
    return SparseVectors(
        graph.neighbours.take_rows(nodes),
        len(graph),
        lambda columns: compute_idf(graph, columns) * (columns != without),
        np.sqrt(squared_norms, dtype=np.float32),
    )


def mark_linked_pairs(graph: Graph, nodes: IntArray, others: IntArray) -> BoolArray:
    """Return whether an edge joins each of `nodes` to each of `others`, the smaller set. -> (nodes, others)"""
    row_by_node, neighbours = _build_column_index(nodes, len(graph)), graph.neighbours.take_rows(others)
    table = np.zeros((len(nodes) + 1, len(others)), dtype=bool)
    table[row_by_node[neighbours.values], neighbours.get_row_indices()] = True
    return table[row_by_node[nodes]]


def _multiply_with_tail(rows: RaggedArray, column_weights: FloatArray, tail_count: int) -> FloatArray:
    weights, width = column_weights[rows.values], len(column_weights)

    def build_dense_tail(row_count: int) -> FloatArray:
        tail, dense = RaggedArray(rows.offsets[-row_count - 1 :], rows.values), np.zeros((row_count, width), np.float32)
        dense[tail.get_row_indices(), rows.values[tail.offsets[0] :]] = weights[tail.offsets[0] :]
        return dense

    if len(rows) * width <= MAX_DENSE_CELLS:
        dense = build_dense_tail(len(rows))
        return dense @ dense[-tail_count:].T
    sparse = csr_array((weights, rows.values, rows.offsets.astype(np.int32)), shape=(len(rows), width))
    if tail_count * width <= MAX_DENSE_TAIL_CELLS:
        return np.asarray(sparse @ build_dense_tail(tail_count).T)
    return np.asarray((sparse @ sparse[-tail_count:].T).toarray())


def _sum_squares(rows: RaggedArray, weights: FloatArray) -> FloatArray:
    return np.bincount(rows.get_row_indices(), weights * weights, len(rows)).astype(np.float64, copy=False)


def _build_column_index(columns: IntArray, width: int) -> IntArray:
    """Return an array that maps each of `columns` to its position counted from 1, and every other column to 0."""
    column_index = np.zeros(width, dtype=np.int32)
    column_index[columns] = np.arange(1, len(columns) + 1)
    return column_index

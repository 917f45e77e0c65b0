"""A constant sparse matrix, with a fast forward and backward pass for its product with a dense tensor."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from scipy.sparse import csr_array, sparray
from torch import Tensor
from torch.nn.functional import embedding_bag

from kg_cache.graph.arrays import FloatArray, IntArray


class SparseMatrix:
    def __init__(self, matrix: sparray) -> None:
        self._matrix = csr_array(matrix, dtype=np.float32)

    @classmethod
    def from_coordinates(
        cls, rows: IntArray, columns: IntArray, shape: tuple[int, int], values: FloatArray | None = None
    ) -> Self:
        """Build the matrix from parallel arrays. `values` defaults to ones, and duplicate coordinates are summed."""
        return cls(csr_array((np.ones(len(rows)) if values is None else values, (rows, columns)), shape))

    @cached_property
    def transposed(self) -> "SparseMatrix":
        return SparseMatrix(self._matrix.T)

    def __matmul__(self, dense: Tensor) -> Tensor:
        """(m, n) @ (n, d) -> (m, d), on the device of `dense`."""
        product: Tensor = _SparseProduct.apply(dense, self)  # type: ignore[no-untyped-call]
        return product

    def get_csr_tensors(self, device: torch.device) -> tuple[Tensor, ...]:
        """Return the column indices, the row offsets and the values."""
        arrays = self._matrix.indices, self._matrix.indptr, self._matrix.data
        return tuple(torch.as_tensor(array, device=device) for array in arrays)


class _SparseProduct(torch.autograd.Function):
    """The backward pass uses the cached transpose. That of `embedding_bag` would sort the entries at every step."""

    @staticmethod
    def forward(ctx: Any, dense: Tensor, sparse: SparseMatrix) -> Tensor:
        ctx.sparse = sparse
        columns, offsets, values = sparse.get_csr_tensors(dense.device)
        table = dense.detach().contiguous()
        return embedding_bag(columns, table, offsets, mode="sum", per_sample_weights=values, include_last_offset=True)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return ctx.sparse.transposed @ gradient, None

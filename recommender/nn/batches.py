"""Conversion between NumPy arrays and tensors."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from kg_cache.graph.arrays import NamedArrays

Batch = dict[str, Tensor]


def collate_rows(rows: Sequence[NamedArrays]) -> Batch:
    """Stack the arrays of several requests, zero-padded on every axis to a length of at least 1."""
    return {name: _stack_padded([row[name] for row in rows]) for name in rows[0]}


def _stack_padded(arrays: Sequence[np.ndarray]) -> Tensor:
    first = arrays[0]
    dtype = np.float32 if first.dtype.kind == "f" else first.dtype
    if len(arrays) == 1 and first.size:
        return torch.from_numpy(np.ascontiguousarray(first[None], dtype))
    shape = (max(1, *sizes) for sizes in zip(*(array.shape for array in arrays), strict=True))
    stacked = np.zeros((len(arrays), *shape), dtype=first.dtype)
    for index, array in enumerate(arrays):
        stacked[index][tuple(map(slice, array.shape))] = array
    tensor = torch.from_numpy(stacked)
    return tensor.float() if tensor.is_floating_point() else tensor  # torch converts half precision faster than NumPy


def get_weights(network: nn.Module) -> NamedArrays:
    return {name: tensor.numpy() for name, tensor in network.state_dict().items()}


def load_weights(network: nn.Module, weights: NamedArrays) -> None:
    """Load `weights` into `network`, and switch it to evaluation mode."""
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    network.eval()

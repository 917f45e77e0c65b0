"""Named arrays in a safetensors file, with a checksum, which that format lacks."""

import zlib
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from kg_cache.graph.arrays import NamedArrays
from kg_cache.storage.filesystem import write_atomically


def write_arrays(path: Path, arrays: NamedArrays, metadata: dict[str, str]) -> None:
    """Replace the file at `path` atomically."""
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    write_atomically(path, save(arrays, metadata | {"checksum": _compute_checksum(arrays, metadata)}))


def read_arrays(path: Path) -> tuple[NamedArrays, dict[str, str]]:
    """Return the arrays and the metadata of the file at `path`.

    Raises:
        ValueError: If the file is not safetensors, or its checksum does not match.
    """
    try:
        with safe_open(path, framework="numpy") as file:
            arrays, metadata = {name: file.get_tensor(name) for name in file.keys()}, file.metadata() or {}  # noqa: SIM118
    except SafetensorError as error:
        raise ValueError(error) from error
    if metadata.pop("checksum", None) != _compute_checksum(arrays, metadata):
        raise ValueError("its checksum does not match")
    return arrays, metadata


def _compute_checksum(arrays: NamedArrays, metadata: dict[str, str]) -> str:
    checksum = zlib.crc32(repr(sorted(metadata.items())).encode())
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].data, checksum)
    return f"{checksum:08x}"

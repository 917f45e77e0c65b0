"""Store a built graph on disk."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kg_cache.graph.arrays import NamedArrays
from kg_cache.graph.model import Graph
from kg_cache.parsers.options import TableReport
from kg_cache.storage.filesystem import open_replacement

# Raise this whenever a reader's or the builder's output changes, so that existing indexes are rebuilt.
INDEX_VERSION = 11


@dataclass(frozen=True)
class Index:
    graph: Graph
    tables: Sequence[TableReport] = ()


def write_index(path: Path, index: Index, fingerprint: str) -> None:
    """Write `index` with the `fingerprint` of the input that it was built from."""
    metadata = {"version": INDEX_VERSION, "fingerprint": fingerprint, "tables": list(map(asdict, index.tables))}
    arrays: dict[str, Any] = dict(flatten_arrays(index.graph), metadata=np.array(json.dumps(metadata)))
    with open_replacement(path) as file:
        np.savez(file, **arrays)  # streams the arrays without a copy, and gives each a checksum


def read_index(path: Path, fingerprint: str) -> Index | None:
    """Return the stored index, or None if it is missing, damaged, outdated or has another `fingerprint`."""
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            metadata = json.loads(str(arrays["metadata"]))
            if (metadata["version"], metadata["fingerprint"]) != (INDEX_VERSION, fingerprint):
                return None
            return Index(assemble_record(Graph, arrays), tuple(map(TableReport.from_dict, metadata["tables"])))
    except Exception:  # zipfile and NumPy raise many types on a damaged file, and every case is rebuilt
        return None


def flatten_arrays(record: Any, prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
    """Yield the arrays of a nested dataclass, with their dotted field names."""
    for field in fields(record):
        value = getattr(record, field.name)
        if is_dataclass(value):
            yield from flatten_arrays(value, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, value


def assemble_record(record_type: Any, arrays: NamedArrays, prefix: str = "") -> Any:
    """Invert `flatten_arrays`."""
    return record_type(
        *(
            assemble_record(field.type, arrays, f"{prefix}{field.name}.")
            if is_dataclass(field.type)
            else arrays[prefix + field.name]
            for field in fields(record_type)
        )
    )

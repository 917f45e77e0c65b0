"""The key of a file's graph, which survives a move, a copy and an edit.

The data directory has one record in `graphs/` for each location that was opened. A location keeps its key when its
content changes. A new location takes the key of a record with the same content, or of a similar graph whose file is
gone. Any other graph is keyed by its content, so that the same file has the same key on every machine.
"""

import json
import time
from ast import literal_eval
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from hashlib import blake2b, file_digest, sha256
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from kg_cache.graph.array_files import read_arrays, write_arrays
from kg_cache.graph.arrays import StringArray
from kg_cache.graph.model import Graph
from kg_cache.graph.node_ids import IdAliases
from kg_cache.local.index_file import assemble_record, flatten_arrays
from kg_cache.parsers.options import ReadOptions
from kg_cache.rdf.terms import BLANK_PREFIX
from kg_cache.storage.filesystem import write_atomically

KEY_PREFIX = "file-"
SAMPLE_SIZE = 32
# The share of one graph's sampled entities that another must have, to count as an edited version of it.
MIN_SIMILARITY = 0.7
MAX_FORMER_KEYS = 100


@dataclass(frozen=True)
class GraphRecord:
    """What the data directory knows about the graph at one location."""

    location: str  # an absolute path, or one relative to the data directory if it is inside
    key: str = ""  # empty until the graph has been indexed
    content_key: str = ""
    file_stats: str = ""  # the sizes and times for which `content_key` was computed
    former_keys: list[str] = field(default_factory=list)
    entity_sample: list[str] = field(default_factory=list)
    entity_count: int = 0
    options: ReadOptions = field(default_factory=ReadOptions)
    created_time: float = field(default_factory=time.time)


class GraphCatalog:
    """The records, indexes and blank-node aliases of the file graphs in one data directory."""

    def __init__(self, data_directory: Path) -> None:
        self._directory = data_directory.resolve()

    def get_record(self, path: Path) -> GraphRecord:
        """Return the record of the location `path`, or a new one, which is not stored yet."""
        path = path.resolve()
        location = (path.relative_to(self._directory) if path.is_relative_to(self._directory) else path).as_posix()
        return _read_record(self._get_record_path(location)) or GraphRecord(location)

    def get_index_path(self, record: GraphRecord) -> Path:
        return self._directory / "indexes" / f"graph-{_hash_text(record.location)}.npz"

    def list_records(self) -> list[GraphRecord]:
        """Return all readable records, oldest first."""
        records = filter(None, map(_read_record, self._directory.glob("graphs/*.json")))
        return sorted(records, key=lambda record: record.created_time)

    def get_path(self, record: GraphRecord) -> Path:
        return self._directory / record.location

    def refresh_content_key(self, record: GraphRecord, files: Sequence[Path]) -> GraphRecord:
        """Return `record` with the content key of `files`, and for a new location, the options of the same content."""
        # The change time reveals a replacement that keeps the size and the modification time.
        file_stats = str([(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in map(Path.stat, files)])
        if file_stats == record.file_stats:
            return record
        content_key = KEY_PREFIX + _hash_text(" ".join(map(_hash_file, files)))
        if not record.key:
            copies = [other for other in self.list_records() if other.content_key == content_key]
            record = replace(record, options=copies[-1].options) if copies else record
        return replace(record, content_key=content_key, file_stats=file_stats)

    def register_graph(self, record: GraphRecord, graph: Graph, byte_count: int) -> GraphRecord:
        """Assign a key to `record`, which holds `graph` and whose first file has `byte_count` bytes, and store it."""
        others = [other for other in self.list_records() if other.location != record.location]
        entities = np.flatnonzero((graph.degree > 0) & ~graph.is_literal)
        sample = [graph.ids[node] for node in entities[:: len(entities) // SAMPLE_SIZE + 1].tolist()]
        path_key = KEY_PREFIX + blake2b(bytes(self.get_path(record)), digest_size=8).hexdigest()
        former_keys = [*record.former_keys, path_key, record.content_key]
        key = record.key
        is_shared = any(other.key == key and self._exists(other) for other in others)
        if is_shared and not _is_similar(record, graph, len(entities)):
            key = ""  # a copy that has become another graph leaves the key to the original
        elif not key and (predecessor := self._find_predecessor(record, others, graph, len(entities))):
            key, former_keys = predecessor.key, predecessor.former_keys + former_keys
            if not self._exists(predecessor):
                self._delete_location(predecessor)
        taken_keys = {other.key for other in others} - {key}
        if not record.key:
            released_keys = list(self._claim_released_indexes(path_key, sample, byte_count))
            former_keys = released_keys + former_keys
            key = key or next((released for released in released_keys if released not in taken_keys), "")
        if not key:
            is_taken = record.content_key in taken_keys
            key = KEY_PREFIX + _hash_text(record.content_key + record.location) if is_taken else record.content_key
        former_keys = [former for former in dict.fromkeys(former_keys) if former != key and former not in taken_keys]
        del former_keys[MAX_FORMER_KEYS // 2 : -MAX_FORMER_KEYS // 2]
        record = replace(record, key=key, former_keys=former_keys, entity_sample=sample, entity_count=len(entities))
        self.save_record(record)
        return record

    def save_record(self, record: GraphRecord) -> None:
        write_atomically(self._get_record_path(record.location), json.dumps(asdict(record)).encode())

    def pin_positional_aliases(self, key: str, graph: Graph) -> Graph:
        """Return `graph` with the positional blank-node ids of the first version that was opened under `key`.

        Sessions of release 0.1.0 hold such ids. They must not move to other nodes when the file is edited.
        """
        path = self._get_alias_path(key)
        try:
            aliases = assemble_record(IdAliases, read_arrays(path)[0])
        except (OSError, ValueError):
            if len(graph.ids.positional.aliases):
                write_arrays(path, dict(flatten_arrays(graph.ids.positional)), {})
            return graph
        return replace(graph, ids=replace(graph.ids, positional=aliases))

    def delete_graph(self, record: GraphRecord) -> None:
        """Delete everything that was derived from the files of `record`, unless another location shares it."""
        self._delete_location(record)
        if all(other.key != record.key for other in self.list_records()):
            self._get_alias_path(record.key).unlink(missing_ok=True)

    def _delete_location(self, record: GraphRecord) -> None:
        self.get_index_path(record).unlink(missing_ok=True)
        self._get_record_path(record.location).unlink(missing_ok=True)

    def _find_predecessor(
        self, record: GraphRecord, others: Sequence[GraphRecord], graph: Graph, entity_count: int
    ) -> GraphRecord | None:
        """Return the record of which this is a copy or a moved version."""
        copies = [other for other in others if record.content_key in (other.key, other.content_key, *other.former_keys)]
        moved = (
            other for other in reversed(others) if not self._exists(other) and _is_similar(other, graph, entity_count)
        )
        return next((other for other in copies if other.key and _is_similar(other, graph, entity_count)), None) or next(
            moved, None
        )

    def _claim_released_indexes(self, path_key: str, sample: Sequence[str], byte_count: int) -> Iterator[str]:
        """Delete the indexes that release 0.1.0 built from this file, at any path, and yield their keys."""
        paths = sorted(
            self._directory.glob(f"indexes/{KEY_PREFIX}*.safetensors"), key=lambda path: path.stem != path_key
        )
        for path in paths:
            if path.stem == path_key or _is_released_index_of(path, sample, byte_count):
                path.unlink(missing_ok=True)
                yield path.stem

    def _exists(self, record: GraphRecord) -> bool:
        path = self.get_path(record)
        return path.exists() or ("*" in path.name and any(path.parent.glob(path.name)))

    def _get_record_path(self, location: str) -> Path:
        return self._directory / "graphs" / f"{_hash_text(location)}.json"

    def _get_alias_path(self, key: str) -> Path:
        return self._directory / "graphs" / f"{key}.blank-nodes.safetensors"


def find_graph_title(key: str, data_directory: Path) -> str | None:
    """Return the file name under which the graph `key` was last opened, or None if it never was."""
    records = (
        record for record in GraphCatalog(data_directory).list_records() if key in (record.key, *record.former_keys)
    )
    return next((Path(record.location).name for record in reversed(list(records))), None)


def _read_record(path: Path) -> GraphRecord | None:
    with suppress(OSError, ValueError, TypeError, KeyError):
        fields = json.loads(path.read_bytes())
        return GraphRecord(**fields | {"options": ReadOptions.from_dict(fields["options"])})
    return None


def _is_similar(record: GraphRecord, graph: Graph, entity_count: int) -> bool:
    shared_count = sum(graph.ids.find_index(entity) is not None for entity in record.entity_sample)
    return (
        shared_count >= MIN_SIMILARITY * len(record.entity_sample)
        and entity_count <= 2 * record.entity_count + SAMPLE_SIZE
    )


def _is_released_index_of(path: Path, sample: Sequence[str], byte_count: int) -> bool:
    with suppress(OSError, ValueError, KeyError, SafetensorError), safe_open(path, framework="numpy") as file:
        if literal_eval(file.metadata()["stamp"])[0][0] == byte_count:
            ids = StringArray(file.get_tensor("ids.starts"), file.get_tensor("ids.utf8"))
            iris = [entity for entity in sample if not entity.startswith(BLANK_PREFIX)]
            return all(ids.find_index(iri) is not None for iri in iris)
    return False


def _hash_text(text: str) -> str:
    return blake2b(text.encode(errors="surrogateescape"), digest_size=8).hexdigest()


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, sha256).hexdigest()

"""A size-bounded cache in SQLite, with expiry and an in-memory layer."""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any, Generic, TypeVar

from cachetools import TTLCache
from pydantic import TypeAdapter

from kg_cache.storage.sqlite import SqliteFile

T = TypeVar("T")
FILE_NAME = "cache-2.sqlite"
SCHEMA = """
CREATE TABLE IF NOT EXISTS records (
    namespace TEXT, key TEXT, stored_time REAL, ttl_seconds REAL, value BLOB, UNIQUE (namespace, key)
);
"""
EVICTION_SHARE = 0.1
# Per namespace, measured as JSON.
MEMORY_BYTES = 8 * 2**20
MEMORY_TTL_SECONDS = 600


@dataclass(frozen=True)
class CacheEntry(Generic[T]):
    record: T
    expiry_time: float
    byte_count: int

    @property
    def is_expired(self) -> bool:
        return time.time() > self.expiry_time


class DiskCache(Generic[T]):
    """Records of one type. An expired record stays until it is evicted, to be served while its endpoint is down.

    Args:
        directory: Where the cache file is. All namespaces share the file and `max_bytes`.
        namespace: Separates these keys from those of other caches.
        record_type: A type that pydantic can validate. A stored value that fails validation counts as absent.
        ttl_seconds: How long a record is current.
        max_bytes: The file size above which the oldest records are evicted.
    """

    def __init__(self, directory: Path, namespace: str, record_type: Any, ttl_seconds: float, max_bytes: float) -> None:
        self._file = SqliteFile(directory / FILE_NAME, SCHEMA)
        self._namespace, self._ttl_seconds, self._max_bytes = namespace, ttl_seconds, max_bytes
        self._adapter: TypeAdapter[T] = TypeAdapter(record_type)
        self._memory: TTLCache[str, CacheEntry[T]] = TTLCache(
            MEMORY_BYTES, MEMORY_TTL_SECONDS, getsizeof=lambda entry: min(entry.byte_count, MEMORY_BYTES)
        )
        self._memory_lock = Lock()

    def get_entries(self, keys: Iterable[str]) -> dict[str, CacheEntry[T]]:
        """Return the entries that exist for `keys`, including expired ones."""
        with self._memory_lock:
            in_memory = {key: self._memory.get(key) for key in keys}
        entries = {key: entry for key, entry in in_memory.items() if entry and not entry.is_expired}
        if missing_keys := [key for key in in_memory if key not in entries]:
            entries |= self._read_entries(missing_keys)
        return entries

    def get_entry(self, key: str) -> CacheEntry[T] | None:
        return self.get_entries([key]).get(key)

    def get_current_record(self, key: str) -> T | None:
        entry = self.get_entry(key)
        return entry.record if entry and not entry.is_expired else None

    def put_records(self, records: Mapping[str, T], ttl_seconds: float | None = None) -> dict[str, CacheEntry[T]]:
        """Store `records` and return their entries. `ttl_seconds` can shorten their lifetime."""
        now, encoded = time.time(), {key: self._adapter.dump_json(record) for key, record in records.items()}
        rows = [(self._namespace, key, now, ttl_seconds, zlib.compress(value, 1)) for key, value in encoded.items()]

        def write_rows(connection: sqlite3.Connection) -> None:
            connection.executemany("REPLACE INTO records VALUES (?, ?, ?, ?, ?)", rows)
            while _get_used_bytes(connection) > self._max_bytes and _evict_oldest_records(connection):
                pass

        self._file.run_transaction(write_rows)
        expiry_time = self._compute_expiry_time(now, ttl_seconds)
        entries = {
            key: CacheEntry(record, expiry_time, len(key) + len(encoded[key])) for key, record in records.items()
        }
        with self._memory_lock:
            self._memory.update(entries)
        return entries

    def _read_entries(self, keys: list[str]) -> dict[str, CacheEntry[T]]:
        query = """SELECT key, stored_time, ttl_seconds, value FROM records
            WHERE namespace = ? AND key IN (SELECT value FROM json_each(?))"""
        parameters = (self._namespace, json.dumps(keys))
        rows = self._file.run_transaction(lambda connection: connection.execute(query, parameters).fetchall())
        entries = {}
        for key, stored_time, ttl_seconds, value in rows:
            try:
                record = self._adapter.validate_json(encoded := zlib.decompress(value))
            except (zlib.error, ValueError):
                continue
            expiry_time = self._compute_expiry_time(stored_time, ttl_seconds)
            entries[key] = CacheEntry(record, expiry_time, len(key) + len(encoded))
        with self._memory_lock:
            self._memory.update(entries)
        return entries

    def _compute_expiry_time(self, stored_time: float, ttl_seconds: float | None) -> float:
        return stored_time + min(ttl_seconds or self._ttl_seconds, self._ttl_seconds)


def _get_used_bytes(connection: sqlite3.Connection) -> int:
    query = """SELECT (page_count - freelist_count) * page_size
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    return int(connection.execute(query).fetchone()[0])


def _evict_oldest_records(connection: sqlite3.Connection) -> int:
    """Delete the oldest `EVICTION_SHARE` of all records, and return their count."""
    oldest = "SELECT rowid FROM records ORDER BY rowid LIMIT (SELECT CAST(COUNT(*) * ? AS INTEGER) + 1 FROM records)"
    return connection.execute(f"DELETE FROM records WHERE rowid IN ({oldest})", (EVICTION_SHARE,)).rowcount

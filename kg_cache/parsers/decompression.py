"""Open a plain or compressed file with a limit on its decompressed size."""

import bz2
import codecs
import gzip
import io
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any

MEGABYTE = 2**20
MAX_FILE_BYTES = 2048 * MEGABYTE
# Real files decompress to a few dozen times their size. The ratio is not applied below ALWAYS_ALLOWED_BYTES.
MAX_COMPRESSION_RATIO = 200
ALWAYS_ALLOWED_BYTES = 32 * MEGABYTE
BUFFER_BYTES = 2**16
DECOMPRESSORS: dict[str, Callable[[Any], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def get_format_suffix(name: str) -> str:
    """Return the lower-case suffix of the file name `name`, ignoring a compression suffix."""
    path = PurePath(name.lower())
    return PurePath(path.stem).suffix if path.suffix in DECOMPRESSORS else path.suffix


def get_size_limit(stored_bytes: int, max_bytes: int | None = None) -> int:
    """Return the size to which a file of `stored_bytes` may decompress.

    Raises:
        OSError: If `stored_bytes` already exceeds `max_bytes`, which defaults to `MAX_FILE_BYTES`.
    """
    max_bytes = max_bytes or MAX_FILE_BYTES
    if stored_bytes > max_bytes:
        raise OSError(f"it is larger than the limit of {max_bytes // MEGABYTE:,} MB")
    return min(max_bytes, max(ALWAYS_ALLOWED_BYTES, MAX_COMPRESSION_RATIO * stored_bytes))


@contextmanager
def open_decompressed(path: Path, max_bytes: int | None = None) -> Iterator[IO[bytes]]:
    """Yield the content of `path` without a UTF-8 byte-order mark. Past the size limit, reading raises OSError."""
    size_limit = get_size_limit(path.stat().st_size, max_bytes)
    with path.open("rb") as file:
        yield decompress_stream(file, path.name, size_limit)


def decompress_stream(file: IO[bytes], name: str, size_limit: int) -> IO[bytes]:
    """Wrap `file` in the decompressor that the suffix of `name` selects, and skip a UTF-8 byte-order mark."""
    decompressor = DECOMPRESSORS.get(PurePath(name.lower()).suffix)
    stream = io.BufferedReader(_LimitedStream(decompressor(file) if decompressor else file, size_limit), BUFFER_BYTES)
    if stream.peek().startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    return stream


class _LimitedStream(io.RawIOBase):
    def __init__(self, file: Any, size_limit: int) -> None:
        self._file, self._size_limit, self._bytes_read = file, size_limit, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            byte_count: int = self._file.readinto(buffer)
        except lzma.LZMAError as error:
            raise OSError(error) from error
        self._bytes_read += byte_count
        if self._bytes_read > self._size_limit:
            raise OSError(f"it unpacks to more than the limit of {self._size_limit // MEGABYTE:,} MB")
        return byte_count

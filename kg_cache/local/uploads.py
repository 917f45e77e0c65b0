"""Graph files that were uploaded through the page. Each is stored as `imports/<upload id>/<name>`."""

import logging
import re
import shutil
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory

from kg_cache.errors import GraphError
from kg_cache.local.identity import GraphCatalog
from kg_cache.local.indexing import Preview
from kg_cache.local.source import UPLOAD_DIRECTORY_NAME, LocalSource, open_file, preview_file
from kg_cache.parsers.decompression import MEGABYTE
from kg_cache.parsers.formats import ARCHIVE_SUFFIX, check_file_name, is_table_name
from kg_cache.parsers.options import ReadOptions
from kg_cache.storage.filesystem import get_data_directory, remove_partial_files, write_atomically

MAX_UPLOAD_BYTES = 200 * MEGABYTE
MAX_NAME_LENGTH = 60  # in any script, this fits the 255 bytes of a file name

logger = logging.getLogger(__name__)


def store_upload(
    name: str, content: bytes, data_directory: Path | str | None = None, options: ReadOptions | None = None
) -> LocalSource:
    """Store `content` and open it. An earlier upload of the same name is kept, since sessions may refer to it.

    Raises:
        GraphError: If the file is too large, or cannot be stored or read. A new file is then not kept.
    """
    directory, name = get_data_directory(data_directory), _check_upload(name, content)
    path = directory / UPLOAD_DIRECTORY_NAME / blake2b(name.encode() + content, digest_size=8).hexdigest() / name
    is_new = not path.exists()
    try:
        if is_new:
            write_atomically(path, content)
        return open_file(path, directory, options)
    except OSError as error:
        raise GraphError(f"{name} cannot be stored: {error.strerror}") from error
    except GraphError:
        if is_new:
            _delete_upload_file(path, directory)
        raise


def preview_upload(name: str, content: bytes, options: ReadOptions) -> Preview | None:
    """Return how `store_upload` would read the start of a table, or None if `name` is not one. Nothing is kept."""
    if not (is_table_name(name) or name.lower().endswith(ARCHIVE_SUFFIX)):
        return None
    with TemporaryDirectory() as directory:
        path = Path(directory, _check_upload(name, content))
        path.write_bytes(content)
        preview = preview_file(path, options)
    return preview if preview.tables or preview.problem else None


def open_uploads(data_directory: Path | str | None = None) -> list[LocalSource]:
    """Open every upload that can be read, oldest first, and delete the indexes of uploads that were removed by hand."""
    directory, sources = get_data_directory(data_directory), list[LocalSource]()
    catalog = GraphCatalog(directory)
    for record in catalog.list_records():
        if record.location.startswith(UPLOAD_DIRECTORY_NAME + "/") and not catalog.get_path(record).exists():
            catalog.delete_graph(record)
    for upload_directory in directory.glob(f"{UPLOAD_DIRECTORY_NAME}/*"):
        remove_partial_files(upload_directory)
    for path in sorted(_list_upload_files(directory), key=lambda path: path.stat().st_mtime_ns):
        try:
            sources.append(open_file(path, directory))
        except GraphError as error:
            logger.warning("%s", error)
    return sources


def delete_upload(key: str, data_directory: Path | str | None = None) -> None:
    """Delete every uploaded file of the graph `key`, with its index and record.

    Raises:
        GraphError: If no upload has that key.
    """
    directory = get_data_directory(data_directory)
    paths = [path for path in _list_upload_files(directory) if GraphCatalog(directory).get_record(path).key == key]
    if not key or not paths:
        raise GraphError(f"no uploaded graph has the key {key!r}")
    for path in paths:
        _delete_upload_file(path, directory)


def _delete_upload_file(path: Path, data_directory: Path) -> None:
    catalog = GraphCatalog(data_directory)
    catalog.delete_graph(catalog.get_record(path))
    shutil.rmtree(path.parent)


def _check_upload(name: str, content: bytes) -> str:
    """Return `name` as a safe file name, after checking its suffix and the size of `content`."""
    name = re.sub(r"[^\w.()-]+", " ", re.split(r"[/\\]", name)[-1])[-MAX_NAME_LENGTH:].strip(". ")
    check_file_name(name)
    if len(content) > MAX_UPLOAD_BYTES:
        raise GraphError(f"{name} is over the limit of {MAX_UPLOAD_BYTES // MEGABYTE} MB; open it with --graph instead")
    return name


def _list_upload_files(data_directory: Path) -> list[Path]:
    return list(data_directory.glob(f"{UPLOAD_DIRECTORY_NAME}/*/[!.]*"))

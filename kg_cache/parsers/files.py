"""Read the files of one graph as a single stream of triples, without any network request."""

import csv
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import IO

from kg_cache.errors import GraphError, TableLayoutError
from kg_cache.parsers.decompression import MEGABYTE, decompress_stream, get_size_limit, open_decompressed
from kg_cache.parsers.formats import ARCHIVE_SUFFIX, check_file_name, get_formats, is_table_name, select_reader
from kg_cache.parsers.inputs import InputFile, ReadContext
from kg_cache.rdf.terms import Triple

MAX_FILE_COUNT = 1000
MAX_CAUSE_LENGTH = 400
DOCUMENTATION_PATTERN = re.compile(r"readme|licen[cs]e|copying|change(s|log)|notice|citation|catalog-v001", re.I)
EDGE_TABLE_PATTERN = re.compile(r"edge|link|relationship|rel(?=s\b)", re.IGNORECASE)


def find_graph_files(location: Path) -> list[Path]:
    """Return the files of the graph at `location`, which is a file, a directory or a pattern with `*` in its name.

    An edge table such as `got-edges.csv` brings the node table `got-nodes.csv` beside it.

    Raises:
        GraphError: If there is no such file, or there are more than `MAX_FILE_COUNT`.
    """
    if location.is_file():
        check_file_name(location.name)
        return [location, *_find_node_table(location)]
    if location.is_dir():
        matches = (path for path in location.rglob("*") if _is_graph_file(path.relative_to(location)))
    elif "*" in location.name.replace("**", ""):
        matches = (path for path in location.parent.glob(location.name) if _is_graph_file(PurePath(path.name)))
    else:
        raise GraphError(f"{location}: no such file")
    paths = sorted(islice(filter(Path.is_file, matches), MAX_FILE_COUNT + 1))
    if not 0 < len(paths) <= MAX_FILE_COUNT:
        amount = f"more than the limit of {MAX_FILE_COUNT:,}" if paths else "no"
        raise GraphError(f"{location} has {amount} graph files")
    return paths


def read_triples(paths: Sequence[Path], context: ReadContext) -> Iterator[Triple]:
    """Return the triples of all `paths`. Every table's layout is in `context.tables` before the first is produced.

    Raises:
        GraphError: If a file cannot be read, at once or during iteration. The message names the file and the cause.
    """
    files = [file for path in paths for file in _list_input_files(path)]
    context.file_count = len(files)
    streams = []
    for file in files:
        with _report_errors(file.name):
            streams.append(_iter_triples(file.name, select_reader(file)(file, context)))
    return chain.from_iterable(streams)


def _iter_triples(name: str, triples: Iterator[Triple]) -> Iterator[Triple]:
    with _report_errors(name):
        yield from triples


@contextmanager
def _report_errors(name: str) -> Iterator[None]:
    try:
        yield
    except TableLayoutError as error:
        raise TableLayoutError(f"{name} cannot be read: {error}") from error
    except UnicodeDecodeError as error:
        raise GraphError(f"{name} cannot be read: it is not UTF-8 text; save it as UTF-8") from error
    except RecursionError as error:
        raise GraphError(f"{name} cannot be read: it nests too deeply") from error
    except (OSError, EOFError, ValueError, csv.Error, zlib.error, zipfile.BadZipFile) as error:
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise GraphError(f"{name} cannot be read: {cause[:MAX_CAUSE_LENGTH]}") from error


def _find_node_table(path: Path) -> list[Path]:
    if not is_table_name(path.name):
        return []
    node_table_name = EDGE_TABLE_PATTERN.sub("node", path.name).lower()
    if node_table_name == path.name.lower():
        return []
    return [sibling for sibling in path.parent.iterdir() if sibling.name.lower() == node_table_name][:1]


def _is_graph_file(relative_path: PurePath) -> bool:
    is_hidden = any(part.startswith((".", "__MACOSX", "~$")) for part in relative_path.parts)
    return (
        not is_hidden and bool(get_formats(relative_path.name)) and not DOCUMENTATION_PATTERN.match(relative_path.name)
    )


def _list_input_files(path: Path) -> list[InputFile]:
    if path.suffix.lower() != ARCHIVE_SUFFIX:
        return [InputFile(path.name, partial(open_decompressed, path))]
    with _report_errors(path.name), zipfile.ZipFile(path) as archive:
        members = [info for info in archive.infolist() if not info.is_dir() and _is_graph_file(PurePath(info.filename))]
        size_limit = get_size_limit(path.stat().st_size)
        if not 0 < len(members) <= MAX_FILE_COUNT:
            raise ValueError(f"it holds {len(members):,} graph files, and must hold from 1 to {MAX_FILE_COUNT:,}")
        if sum(info.file_size for info in members) > size_limit:
            raise ValueError(f"it unpacks to more than the limit of {size_limit // MEGABYTE:,} MB")
    names = sorted(info.filename for info in members)
    return [InputFile(name, partial(_open_member, path, name, size_limit)) for name in names]


@contextmanager
def _open_member(path: Path, name: str, size_limit: int) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(path) as archive:
        try:
            member = archive.open(name)
        except RuntimeError as error:  # encrypted, or compressed by an unsupported method
            raise ValueError(
                f"{path.name} cannot be unpacked: it is encrypted or uses an unsupported method"
            ) from error
        with member:
            yield decompress_stream(member, name, size_limit)

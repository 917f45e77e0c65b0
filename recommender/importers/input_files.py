"""Reads the importers' input: single files, directories and zip archives."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.resources.abc import Traversable
from pathlib import Path, PurePath
from typing import NamedTuple

from pydantic import ValidationError

from kg_cache import TopicTrailError
from recommender.data.session_files import format_validation_error


class ImportFileError(TopicTrailError):
    """An input file is unreadable, or does not have the expected format."""


class InputFile(NamedTuple):
    name: str  # relative to the path argument, so that session ids contain no local directory name
    text: str

    @property
    def stem(self) -> str:
        """`name` without its suffix."""
        return PurePath(self.name).with_suffix("").as_posix()


def read_input_files(paths: Iterable[Path], suffixes: tuple[str, ...]) -> Iterator[InputFile]:
    """Yield the text of each input file.

    Args:
        paths: Files, which are always read, and directories or zip archives, which are searched recursively.
        suffixes: The lower-case suffixes of the files to read from directories and archives.

    Raises:
        ImportFileError: If a file is unreadable or is not UTF-8.
    """
    for path in paths:
        try:
            root = zipfile.Path(path) if path.suffix.lower() == ".zip" else path
            for name, file in _find_files(root, suffixes) if root.is_dir() else [(path.name, root)]:
                yield InputFile(name, _read_text(file))
        except (OSError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise ImportFileError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}") from error


@contextmanager
def translate_validation_error(expected_format: str, location: str) -> Iterator[None]:
    """Convert a `ValidationError` to a one-line `ImportFileError` that names `location` and `expected_format`."""
    try:
        yield
    except ValidationError as error:
        raise ImportFileError(f"{location} is not {expected_format}: {format_validation_error(error)}") from error


def _read_text(file: Traversable) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ImportFileError(f"{file} is not UTF-8 text; save it with the encoding UTF-8") from error


def _find_files(
    directory: Traversable, suffixes: tuple[str, ...], prefix: str = ""
) -> Iterator[tuple[str, Traversable]]:
    """Yield (relative name, file) in sorted order.

    Hidden files and directories are skipped. They hold metadata, or backup copies that would duplicate sessions.
    """
    for child in sorted(directory.iterdir(), key=lambda child: child.name):
        if child.name.startswith("."):
            continue
        if child.is_dir():
            yield from _find_files(child, suffixes, f"{prefix}{child.name}/")
        elif child.name.lower().endswith(suffixes):
            yield prefix + child.name, child

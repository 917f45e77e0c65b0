"""Reads the text files of KGIN's public data sets. This module does not import torch."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from kg_cache import TopicTrailError
from kg_cache.graph.arrays import IntArray
from recommender.rankers.kgin.user_item.dataset import UserItemDataset, split_rows

log = logging.getLogger(__name__)

TRIPLES_FILE = "kg_final.txt"
TRAIN_FILE = "train.txt"
TEST_FILE = "test.txt"
RATINGS_FILE = "ratings_final.txt"
TEST_FRACTION = 0.2
MAX_ID_DIGITS = 18  # fits an int64
# `str.split` would also split at a no-break space, which spreadsheets use as a thousands separator.
TOKEN_PATTERN = re.compile(r"[^ \t]+")


def read_dataset(directory: Path, split_seed: int = 0) -> UserItemDataset:
    """Read `TRIPLES_FILE`, and either `TRAIN_FILE` and `TEST_FILE`, or else `RATINGS_FILE`.

    An item is the entity with the same id. Ids may have gaps, and a repeated row counts once.

    Args:
        directory: The directory with the files.
        split_seed: The seed of the random train/test split of `RATINGS_FILE`.

    Raises:
        TopicTrailError: If a file is missing, unreadable, empty or malformed.
    """
    if (directory / TRAIN_FILE).exists():
        train_rows, test_rows = _read_item_lists(directory / TRAIN_FILE), _read_item_lists(directory / TEST_FILE)
    elif (directory / RATINGS_FILE).exists():
        train_rows, test_rows = _read_and_split_ratings(directory / RATINGS_FILE, split_seed)
    else:
        raise TopicTrailError(f"{directory} is not a directory with {TRAIN_FILE} or {RATINGS_FILE}")
    triples_path = directory / TRIPLES_FILE
    triples = _deduplicate_rows(triples_path, (row for _, row in _read_table(triples_path, "head, relation, tail")))
    rows = np.concatenate((train_rows, test_rows))
    if overlap_count := len(rows) - len(np.unique(rows, axis=0)):
        log.warning("%s: %d test pairs are also training pairs, and count as misses", directory, overlap_count)
    return _reindex_ids(triples, rows, len(train_rows))


def _reindex_ids(triples: IntArray, rows: IntArray, train_row_count: int) -> UserItemDataset:
    """Replace the ids in `triples` and `rows`, in place, with consecutive indices. Items precede other entities."""
    user_ids, rows[:, 0] = np.unique(rows[:, 0], return_inverse=True)
    item_ids, rows[:, 1] = np.unique(rows[:, 1], return_inverse=True)
    relation_ids, triples[:, 1] = np.unique(triples[:, 1], return_inverse=True)
    entity_ids = np.concatenate((item_ids, np.setdiff1d(triples[:, ::2], item_ids)))
    order = entity_ids.argsort()
    triples[:, ::2] = order[entity_ids.searchsorted(triples[:, ::2], sorter=order)]
    return UserItemDataset(
        len(user_ids), len(item_ids), len(entity_ids), len(relation_ids), triples, *np.split(rows, [train_row_count])
    )


def _read_item_lists(path: Path) -> IntArray:
    """Read lines of a user and that user's items, as (user, item, 1) rows."""
    lines = [numbers for _, numbers in _read_number_lines(path)]
    has_repeated_user = len({numbers[0] for numbers in lines}) < len(lines)
    if has_repeated_user and all(len(numbers) == 3 and numbers[2] <= 1 for numbers in lines):
        raise TopicTrailError(
            f"{path} has rows of user, item and a 0 or 1 label, but must list each user's items; "
            f"remove the label column and the rows with label 0, or give all rows as {RATINGS_FILE}"
        )
    return _deduplicate_rows(path, ((user, item, 1) for user, *items in lines for item in items))


def _read_and_split_ratings(path: Path, split_seed: int) -> tuple[IntArray, IntArray]:
    """Read (user, item, label) rows, and return the training rows and the test rows."""
    label_by_pair: dict[tuple[int, int], int] = {}
    for line_number, (user, item, label) in _read_table(path, "user, item, label"):
        if label > 1:
            raise TopicTrailError(
                f"{path}, line {line_number}: the label is {label}, and must be 0 or 1; convert the ratings to labels"
            )
        if label_by_pair.setdefault((user, item), label) != label:
            raise TopicTrailError(
                f"{path}, line {line_number}: user {user} and item {item} have both label 0 and label 1; keep one row"
            )
    rows = _deduplicate_rows(path, ((*pair, label) for pair, label in label_by_pair.items()))
    train_rows, test_rows = split_rows(rows, TEST_FRACTION, split_seed)
    if not (train_rows[:, 2].any() and test_rows[:, 2].any()):
        raise TopicTrailError(
            f"{path} has too few rows with label 1 ({rows[:, 2].sum()}): the test split of {TEST_FRACTION:.0%} and the "
            "remainder each need at least 1; add interactions"
        )
    return train_rows, test_rows


def _deduplicate_rows(path: Path, rows: Iterable[tuple[int, ...]]) -> IntArray:
    """Return the distinct `rows` of the file `path` in sorted order, (·, 3). There must be at least one."""
    table = np.fromiter(rows, dtype=(np.int64, 3))
    if not len(table):
        raise TopicTrailError(f"{path} has no data rows, and needs at least 1")
    return np.unique(table, axis=0)


def _read_table(path: Path, column_names: str) -> Iterator[tuple[int, tuple[int, ...]]]:
    """As `_read_number_lines`, for a file with three columns. `column_names` is used in the error message."""
    for line_number, numbers in _read_number_lines(path):
        if len(numbers) != 3:
            raise TopicTrailError(
                f"{path}, line {line_number}: expected 3 numbers ({column_names}), found {len(numbers)}"
            )
        yield line_number, numbers


def _read_number_lines(path: Path) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Yield the line number and the integers of each line that is not blank."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            for line_number, line in enumerate(file, start=1):
                tokens = TOKEN_PATTERN.findall(line.strip())
                for token in tokens:
                    if not token.isdecimal() or len(token) > MAX_ID_DIGITS:
                        raise TopicTrailError(
                            f"{path}, line {line_number}: {token[:30]!r} is not an id; write non-negative integers of "
                            f"at most {MAX_ID_DIGITS} digits, separated by spaces or tabs"
                        )
                if tokens:
                    yield line_number, tuple(map(int, tokens))
    except UnicodeDecodeError as error:
        raise TopicTrailError(f"{path} is not UTF-8 text; save it with the encoding UTF-8") from error
    except OSError as error:
        raise TopicTrailError(f"{path} cannot be read: {error.strerror}") from error

"""A user–item data set with a knowledge graph, as arrays of indices. This module does not import torch."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from kg_cache import TopicTrailError
from kg_cache.graph.arrays import IntArray

VALIDATION_FRACTION = 0.125


def split_rows(rows: IntArray, held_out_fraction: float, seed: int) -> tuple[IntArray, IntArray]:
    """Shuffle `rows`, and return the remaining rows and the held-out rows."""
    shuffled = np.random.default_rng(seed).permutation(rows)
    held_out, remaining = np.split(shuffled, [round(held_out_fraction * len(rows))])
    return remaining, held_out


def select_positive_rows(rows: IntArray) -> IntArray:
    """Return the (user, item, label) rows whose label is 1."""
    return rows.compress(rows[:, 2] == 1, axis=0)


@dataclass(frozen=True)
class UserItemDataset:
    """Item i is entity i, so the items are the first `item_count` entities."""

    user_count: int
    item_count: int
    entity_count: int
    relation_count: int  # without inverses
    triples: IntArray  # (·, 3): head, relation, tail
    train_rows: IntArray  # (·, 3): user, item, label; the label is 1 for an interaction and 0 for a negative
    test_rows: IntArray  # (·, 3), as `train_rows`

    def split_for_validation(self) -> Self:
        """Return a data set whose test rows are a fixed `VALIDATION_FRACTION` of the training rows.

        Raises:
            TopicTrailError: If either part would have no positive row.
        """
        train_rows, valid_rows = split_rows(self.train_rows, VALIDATION_FRACTION, seed=0)
        if not (train_rows[:, 2].any() and valid_rows[:, 2].any()):
            raise TopicTrailError(
                f"there are too few training interactions ({self.train_rows[:, 2].sum()}): the validation split of "
                f"{VALIDATION_FRACTION:.1%} and the remainder each need at least 1; add interactions"
            )
        return replace(self, train_rows=train_rows, test_rows=valid_rows)

    def build_collaborative_triples(self) -> IntArray:
        """Return `triples`, and each positive training row as an edge of one more relation. Users follow entities."""
        users, items, _ = select_positive_rows(self.train_rows).T
        interactions = np.column_stack((self.entity_count + users, np.full_like(users, self.relation_count), items))
        return np.concatenate((self.triples, interactions))

    def build_interaction_matrix(self, rows: IntArray) -> csr_array:
        """Return a Boolean (user_count, entity_count) matrix that is True at the user and item of each of `rows`."""
        shape = self.user_count, self.entity_count
        return csr_array((np.ones(len(rows), dtype=bool), (rows[:, 0], rows[:, 1])), shape)

"""AUC, recall@K and NDCG@K of a model's scores on a data set's test rows."""

from typing import NamedTuple, Protocol

import numpy as np
import torch
from scipy.stats import rankdata
from torch import Tensor

from kg_cache.graph.arrays import FloatArray, IntArray
from recommender.rankers.kgin.user_item.dataset import UserItemDataset, select_positive_rows

USER_BATCH_SIZE = 512


class Scorer(Protocol):
    def score_pairs(self, rows: IntArray) -> FloatArray:
        """Return the score of the user and item of each row."""

    def score_all_items(self, users: IntArray) -> Tensor:
        """(B,) -> (B, item_count)"""


class UserItemEmbeddings(NamedTuple):
    users: Tensor  # e_u*, (user_count, d)
    items: Tensor  # e_i*, (item_count, d)

    def score_pairs(self, rows: IntArray) -> FloatArray:
        """Eq. K9: ŷ_ui = e_u* · e_i* for the user and item of each row."""
        scores: FloatArray = torch.linalg.vecdot(self.users[rows[:, 0]], self.items[rows[:, 1]]).numpy(force=True)
        return scores

    def score_all_items(self, users: IntArray) -> Tensor:
        return self.users[users] @ self.items.T


def compute_auc(scores: FloatArray, labels: IntArray) -> float:
    """Return the probability that a positive row outscores a negative row, pooled over users. A tie counts as half."""
    positive_count = labels.sum()
    mann_whitney_u = rankdata(scores)[labels == 1].sum() - positive_count * (positive_count + 1) / 2
    return float(mann_whitney_u / (positive_count * (len(labels) - positive_count)))


def compute_recall_and_ndcg(scorer: Scorer, dataset: UserItemDataset, k: int) -> tuple[float, float]:
    """Return the mean recall@k and NDCG@k over the users that have a positive test row.

    Each user's ranking has all items except those of that user's positive training rows.
    """
    train_matrix, test_matrix = (
        dataset.build_interaction_matrix(select_positive_rows(rows))[:, : dataset.item_count]
        for rows in (dataset.train_rows, dataset.test_rows)
    )
    test_item_counts, k = test_matrix.sum(1), min(k, dataset.item_count)
    users, hit_batches = np.flatnonzero(test_item_counts), []
    for user_batch in np.array_split(users, len(users) // USER_BATCH_SIZE + 1):
        scores, excluded = scorer.score_all_items(user_batch), train_matrix[user_batch]
        scores[excluded.nonzero()] = -torch.inf
        top_items = scores.topk(k).indices.numpy(force=True)
        hit_batches.append(np.take_along_axis((test_matrix[user_batch] > excluded).toarray(), top_items, 1))
    hits, discounts = np.concatenate(hit_batches), 1 / np.log2(np.arange(k) + 2)
    ideal_dcg = discounts.cumsum()[np.minimum(test_item_counts[users], k) - 1]
    return float((hits.sum(1) / test_item_counts[users]).mean()), float((hits @ discounts / ideal_dcg).mean())


def compute_test_metrics(scorer: Scorer, dataset: UserItemDataset, k: int) -> dict[str, float]:
    """Return the metrics by name: AUC if the test rows have both labels, then recall@k and NDCG@k."""
    recall, ndcg = compute_recall_and_ndcg(scorer, dataset, k)
    auc = _compute_test_auc(scorer, dataset)
    return ({} if auc is None else {"AUC": auc}) | {f"recall@{k}": recall, f"NDCG@{k}": ndcg}


def compute_validation_score(scorer: Scorer, dataset: UserItemDataset, k: int) -> float:
    """Return the early-stopping metric: AUC if the test rows have both labels, else recall@k."""
    auc = _compute_test_auc(scorer, dataset)
    return compute_recall_and_ndcg(scorer, dataset, k)[0] if auc is None else auc


def _compute_test_auc(scorer: Scorer, dataset: UserItemDataset) -> float | None:
    labels = dataset.test_rows[:, 2]
    return compute_auc(scorer.score_pairs(dataset.test_rows), labels) if 0 < labels.sum() < len(labels) else None

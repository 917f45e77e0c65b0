import math

import numpy as np
import pytest
import torch

from recommender.rankers.kgin.user_item.dataset import UserItemDataset
from recommender.rankers.kgin.user_item.metrics import UserItemEmbeddings, compute_auc, compute_recall_and_ndcg


def test_auc_counts_a_tie_as_half():
    assert compute_auc(np.array([3.0, 1.0, 1.0, 2.0]), np.array([1, 1, 0, 0])) == 2.5 / 4


def test_recall_and_ndcg_exclude_only_positive_training_items():
    train_rows, test_rows = np.array([(0, 0, 1), (0, 1, 0)]), np.array([(0, 2, 1), (0, 4, 1), (1, 0, 1), (2, 0, 0)])
    dataset = UserItemDataset(3, 5, 5, 1, np.zeros((0, 3)), train_rows, test_rows)
    embeddings = UserItemEmbeddings(torch.ones(3, 1), -torch.arange(5.0)[:, None])  # ranks the items by index
    rank_2_discount = 1 / math.log2(3)
    expected_ndcg = (rank_2_discount / (1 + rank_2_discount) + 1) / 2
    assert compute_recall_and_ndcg(embeddings, dataset, k=2) == pytest.approx((0.75, expected_ndcg))
    assert compute_recall_and_ndcg(embeddings, dataset, k=99)[0] == 1

from dataclasses import replace

import numpy as np
import pytest
import torch

from recommender.rankers.kgin.config import KginConfig
from recommender.rankers.kgin.user_item.dataset import UserItemDataset
from recommender.rankers.kgin.user_item.dataset_reader import read_dataset
from recommender.rankers.kgin.user_item.models import MatrixFactorisation, UserKgin, build_popularity_embeddings
from tests.support.kgin import FAST_OPTIONS, write_book_dataset


@pytest.fixture
def books(tmp_path):
    return read_dataset(write_book_dataset(tmp_path))


def test_popularity_counts_positive_training_rows():
    train_rows, test_rows = np.array([(0, 1, 1), (1, 1, 1), (0, 2, 0)]), np.array([(0, 0, 1)])
    dataset = UserItemDataset(2, 3, 3, 1, np.zeros((0, 3)), train_rows, test_rows)
    assert build_popularity_embeddings(dataset).items.ravel().tolist() == [0, 2, 0]


@pytest.mark.parametrize("model_class", [MatrixFactorisation, UserKgin])
def test_training_is_independent_of_the_test_rows(books, model_class):
    def train_one_epoch(dataset):
        model = model_class(dataset, KginConfig(**FAST_OPTIONS), seed=0)
        next(model.iter_epochs())
        return model.build_scorer()

    truncated_dataset = replace(books, test_rows=books.test_rows[:1])
    torch.testing.assert_close(train_one_epoch(books), train_one_epoch(truncated_dataset), rtol=0, atol=0)


def test_negatives_exclude_the_users_items(books):
    model = MatrixFactorisation(books, KginConfig(negatives=200), seed=0)
    assert model.interactions.toarray()[0, model.sample_negatives(np.array([0]))].mean() < 0.01

import numpy as np
import pytest

from kg_cache import TopicTrailError
from recommender.rankers.kgin.user_item.dataset_reader import read_dataset
from tests.support.kgin import write_dataset


def test_ids_are_reindexed_with_items_first(tmp_path):
    contents = {"train": "\ufeff7 50 20 50\r\n\r\n9\r\n", "test": "8\t20 ", "kg_final": "50 3 4\n4 9 20\n50 3 4\n"}
    dataset = read_dataset(write_dataset(tmp_path, **contents))
    assert (dataset.user_count, dataset.item_count, dataset.entity_count, dataset.relation_count) == (2, 2, 3, 2)
    assert (dataset.train_rows.tolist(), dataset.test_rows.tolist()) == ([[0, 0, 1], [0, 1, 1]], [[1, 0, 1]])
    assert sorted(dataset.triples.tolist()) == [[1, 0, 2], [2, 1, 0]]


def test_ratings_are_split_into_three_disjoint_parts(tmp_path):
    ratings = "".join(f"{user} {item} {item % 2}\n" for user in range(10) for item in range(10))
    dataset = read_dataset(write_dataset(tmp_path, ratings_final=ratings * 2, kg_final="0 0 10"))
    validation_dataset = dataset.split_for_validation()
    splits = validation_dataset.train_rows, validation_dataset.test_rows, dataset.test_rows
    assert [len(split) for split in splits] == [70, 10, 20]
    assert len(np.unique(np.vstack(splits), axis=0)) == 100
    assert read_dataset(tmp_path, split_seed=1).test_rows.tolist() != dataset.test_rows.tolist()


def test_overlap_of_training_and_test_pairs_is_logged(tmp_path, caplog):
    read_dataset(write_dataset(tmp_path, train="0 1 2", test="0 2 3", kg_final="1 0 9"))
    assert "1 test pairs are also training pairs" in caplog.text


def test_one_pair_on_each_line_is_read_as_item_lists(tmp_path):
    dataset = read_dataset(write_dataset(tmp_path, train="0 0\n0 1\n", test="0 2", kg_final="1 0 9"))
    assert dataset.train_rows.tolist() == [[0, 0, 1], [0, 1, 1]]


@pytest.mark.parametrize(
    ("contents", "expected_message"),
    [
        ({}, "not a directory with train.txt or ratings_final.txt"),
        ({"train": "0 1"}, "test.txt cannot be read"),
        ({"train": "0 1\n1 -2"}, "train.txt, line 2: '-2' is not an id"),
        ({"train": "0 " + "9" * 19}, "at most 18 digits"),
        ({"train": "0 1\u00a0300"}, "line 1: .* is not an id"),
        ({"train": "0\n"}, "train.txt has no data rows"),
        ({"train": "0 5 1\n0 6 0\n"}, "train.txt has rows of user, item and a 0 or 1 label"),
        ({"train": "0 1".encode("utf-16")}, "not UTF-8"),
        ({"train": "0 1", "test": "0 2", "kg_final": "1 0 2\n1 2"}, "line 2: expected 3 numbers"),
        ({"ratings_final": "0 1 1\n0 2 5"}, "line 2: the label is 5, and must be 0 or 1"),
        ({"ratings_final": "0 1 1\n0 1 0"}, "line 2: user 0 and item 1 have both label 0 and label 1"),
        ({"ratings_final": "0 1 1"}, r"too few rows with label 1 \(1\)"),
    ],
)
def test_invalid_file_is_rejected_with_its_cause(tmp_path, contents, expected_message):
    with pytest.raises(TopicTrailError, match=expected_message):
        read_dataset(write_dataset(tmp_path, **contents))

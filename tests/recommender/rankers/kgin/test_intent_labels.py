import numpy as np

from recommender.rankers.kgin.intent_labels import build_intent_keys, select_label_relations


def test_labels_share_no_relation_and_omit_rare_ones():
    intent_shares = np.array([[0.6, 0.7, 0.9, 0.9, 0.9], [0.4, 0.3, 0.1, 0.1, 0.1]])
    assert select_label_relations(intent_shares, np.array([100, 90, 20, 1, 0])) == [[1, 2], [0]]


def test_key_of_an_inverse_relation_has_a_caret():
    assert build_intent_keys([2, 5], ["urn:x:p", "urn:x:q"]) == ("urn:x:p", "^urn:x:q")

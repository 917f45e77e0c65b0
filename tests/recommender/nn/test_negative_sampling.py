import torch

from recommender.nn.layers import MASKED_SCORE
from recommender.nn.negative_sampling import NegativeSamplingNetwork

# Two clicks, eight unclicked candidates and ten columns of padding.
COLUMNS = torch.arange(20)[None]
BATCH = {"candidates": COLUMNS.float(), "clicked": COLUMNS < 2, "competing": COLUMNS < 10}


class IdentityNetwork(NegativeSamplingNetwork):
    negative_count = 3

    def compute_scores(self, batch):
        return batch["candidates"]


def test_training_scores_all_clicks_and_a_sample_of_negatives():
    torch.manual_seed(0)
    scores = IdentityNetwork().train()(BATCH)
    is_sampled = scores > MASKED_SCORE
    assert [int(part.sum()) for part in is_sampled[0].split([2, 8, 10])] == [2, 3, 0]
    assert scores[is_sampled].equal(BATCH["candidates"][is_sampled])


def test_evaluation_scores_all_candidates():
    assert IdentityNetwork().eval()(BATCH).equal(BATCH["candidates"])

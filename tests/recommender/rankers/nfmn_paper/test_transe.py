import numpy as np
import pytest
import torch

from recommender.rankers.nfmn_paper.transe import train_transe


def test_transe_predicts_held_out_triples():
    """Each of 200 people has a town, which determines one of 4 countries. 20 country triples are held out."""
    people, towns = np.arange(200), 200 + np.arange(200) % 20
    countries = 220 + towns % 4
    triples = np.concatenate(
        [np.stack((people, np.full(200, relation), tails), 1) for relation, tails in enumerate((countries, towns))]
    )
    torch.manual_seed(0)
    entities, relations = train_transe(triples[20:], entity_count=224, relation_count=2, epoch_count=40)
    predicted_countries = torch.cdist(entities[:20] + relations[0], entities[220:]).argmin(1) + 220
    assert (predicted_countries.numpy() == countries[:20]).mean() >= 0.8
    assert entities.norm(dim=1).numpy() == pytest.approx(1, abs=1e-5)

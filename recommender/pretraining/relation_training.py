"""Train the relation model on graded relations."""

from collections.abc import Sequence

import torch
from torch import nn

from recommender.data.text_encoder import TEXT_WIDTH, load_text_encoder
from recommender.nn.batches import get_weights
from recommender.pretraining.judgements import RelationJudgement
from recommender.ranking.relation_importance import RelationModel

HIDDEN_WIDTH = 256
STEP_COUNT = 1000
BATCH_SIZE = 256
INPUT_NOISE = 0.03  # per dimension; it makes nearby labels get nearby grades
# A grade that holds for any core is shown with a random type this often, so that an unlisted type changes nothing.
RANDOM_TYPE_PROBABILITY = 0.6


def train_relation_model(judgements: Sequence[RelationJudgement], type_labels: Sequence[str]) -> RelationModel:
    """Regress the grade on the vectors of the relation's label and the core's type.

    Args:
        judgements: The training set.
        type_labels: Labels of common entity types, from which the random types are drawn.
    """
    torch.manual_seed(0)
    encoder = load_text_encoder()
    relations = torch.from_numpy(encoder.encode_texts([judgement.label for judgement in judgements]))
    core_types = torch.from_numpy(encoder.encode_texts([judgement.core_type for judgement in judgements]))
    random_types = torch.from_numpy(encoder.encode_texts(type_labels))
    directions = torch.tensor([int(judgement.incoming) for judgement in judgements])
    grades = torch.tensor([float(judgement.grade) for judgement in judgements])
    # A type-specific grade competes with the many random types of its relation's general grade.
    sampling_weights = 1 + core_types.any(1).float()

    network = nn.Sequential(nn.Linear(2 * TEXT_WIDTH, HIDDEN_WIDTH), nn.ReLU(), nn.Linear(HIDDEN_WIDTH, 2))
    optimiser = torch.optim.AdamW(network.parameters(), 1e-2, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEP_COUNT)
    for _ in range(STEP_COUNT):
        rows = torch.multinomial(sampling_weights, BATCH_SIZE, replacement=True)
        is_random = ~core_types[rows].any(1) & (torch.rand(BATCH_SIZE) < RANDOM_TYPE_PROBABILITY)
        types = core_types[rows] + is_random[:, None] * random_types[torch.randint(len(random_types), (BATCH_SIZE,))]
        inputs = torch.cat((relations[rows] + INPUT_NOISE * torch.randn(BATCH_SIZE, TEXT_WIDTH), types), 1)
        predictions = network(inputs)[torch.arange(BATCH_SIZE), directions[rows]]
        optimiser.zero_grad()
        torch.autograd.backward(nn.functional.mse_loss(predictions, grades[rows]))
        optimiser.step()
        schedule.step()
    return RelationModel(get_weights(network), {judgement.iri: judgement.label for judgement in judgements})

"""Train the prior on graded neighbours."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from kg_cache.graph.arrays import NamedArrays
from recommender.nn.batches import Batch
from recommender.pretraining.judgements import MODEL_LABELLED, CoreJudgement
from recommender.rankers.nfmn.neighbour_features import PriorFeature, compute_neighbour_features
from recommender.rankers.nfmn.prior import PriorNetwork
from recommender.ranking.neighbourhood import Neighbourhood

STEP_COUNT = 300
BATCH_SIZE = 32  # cores
LEARNING_RATE = 1e-2
TEXT_WEIGHT_DECAY = 3.0
WEIGHT_DECAY = 0.3
# The relative probability of sampling a core of each data set.
DATASET_WEIGHTS = {MODEL_LABELLED: 1.0, "leads": 0.7, "esbm": 2.0}
# Inputs that a graph can lack together. Each group is zeroed for a core with this probability.
DROPOUT_PROBABILITY = 0.05
OPTIONAL_INPUTS: list[tuple[list[PriorFeature], list[str]]] = [
    (  # a vocabulary without English text
        [PriorFeature.IMPORTANCE, PriorFeature.LOWEST_IMPORTANCE, PriorFeature.GENERIC_PENALTY],
        ["relation_vectors", "type_vectors", "core_type_vector", "label_vectors"],
    ),
    ([PriorFeature.SHARED_TYPES], ["type_vectors", "core_type_vector"]),
    ([PriorFeature.DESCRIPTION_COSINE], []),
    (  # the first reply of an endpoint
        [PriorFeature.DEGREE, PriorFeature.OUTGOING_RELATION_COUNT, PriorFeature.SHARED_NEIGHBOURS],
        [],
    ),
    (
        [
            PriorFeature.NOTABILITY,
            PriorFeature.RANK_QUANTILE,
            PriorFeature.GROUP_RANK_QUANTILE,
            PriorFeature.GROUP_RANK,
        ],
        [],
    ),
]


def encode_judgement(judgement: CoreJudgement) -> NamedArrays:
    """Return the prior's inputs and the `gains`, with one row for each judged neighbour; {} if none is positive."""
    graph = judgement.source.get_neighbourhood_graph(judgement.core)
    neighbourhood = Neighbourhood.from_core(graph, graph.get_node(judgement.core))
    grades = np.array([judgement.grades.get(graph.ids[node], -1) for node in neighbourhood.nodes.tolist()])
    if not (grades > 0).any():
        return {}
    indices = np.flatnonzero(grades >= 0)
    inputs = compute_neighbour_features(neighbourhood, indices).prior_inputs
    gains = 2.0 ** grades[indices] - 1 if judgement.dataset == MODEL_LABELLED else grades[indices]
    return inputs | {
        "core_type_vector": inputs["core_type_vector"].repeat(len(indices), 0),
        "gains": (gains / gains.sum()).astype(np.float32),
    }


def train_prior(judgements: Sequence[CoreJudgement]) -> PriorNetwork:
    """Minimise the cross-entropy between the softmax of the scores and the normalized gains of each core."""
    encoded = [(row, judgement.dataset) for judgement in judgements if (row := encode_judgement(judgement))]
    rows = [row for row, _ in encoded]
    sampling_weights = torch.tensor([DATASET_WEIGHTS[dataset] for _, dataset in encoded])
    torch.manual_seed(0)
    prior = PriorNetwork()
    other_parameters = [parameter for name, parameter in prior.named_parameters() if not name.startswith("texts.")]
    optimiser = torch.optim.AdamW(
        [
            {"params": prior.texts.parameters(), "weight_decay": TEXT_WEIGHT_DECAY},
            {"params": other_parameters, "weight_decay": WEIGHT_DECAY},
        ],
        LEARNING_RATE,
    )
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEP_COUNT)
    for _ in range(STEP_COUNT):
        batch_rows = [
            rows[index] for index in torch.multinomial(sampling_weights, BATCH_SIZE, replacement=True).tolist()
        ]
        # The cores' rows are concatenated rather than padded, since their counts vary widely.
        batch = {name: torch.from_numpy(np.concatenate([row[name] for row in batch_rows])) for name in rows[0]}
        core_indices = torch.repeat_interleave(torch.tensor([len(row["gains"]) for row in batch_rows]))
        _drop_optional_inputs(batch, core_indices)
        scores = prior(batch)
        log_normalizers = (torch.zeros(BATCH_SIZE).index_add(0, core_indices, scores.exp()) + 1e-9).log()
        optimiser.zero_grad()
        torch.autograd.backward(batch["gains"] @ (log_normalizers[core_indices] - scores) / BATCH_SIZE)
        optimiser.step()
        schedule.step()
    return prior.eval()


def _drop_optional_inputs(batch: Batch, core_indices: Tensor) -> None:
    for features, vector_names in OPTIONAL_INPUTS:
        is_kept = (torch.rand(BATCH_SIZE, 1) >= DROPOUT_PROBABILITY)[core_indices]
        batch["features"][:, features] *= is_kept
        for name in vector_names:
            batch[name] *= is_kept

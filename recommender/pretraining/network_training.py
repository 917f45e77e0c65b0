"""Train the session network on real and simulated sessions."""

import logging
from collections.abc import Iterator
from pathlib import Path

import torch

from kg_cache.graph.arrays import NamedArrays
from recommender.data.session_files import read_sessions
from recommender.evaluation.user_simulation import sample_start_entities
from recommender.nn.training import TrainingSchedule, fit_network
from recommender.pretraining.judgements import open_data_graph
from recommender.pretraining.simulated_sessions import simulate_training_rows
from recommender.rankers.nfmn.config import NfmnConfig
from recommender.rankers.nfmn.encoding import RequestEncoder, SequenceRole
from recommender.rankers.nfmn.network import NfmnNetwork
from recommender.rankers.nfmn.prior import PriorNetwork
from recommender.rankers.nfmn.similarity import SimilarityChannel
from recommender.rankers.nfmn.training import build_training_row
from recommender.ranking.examples import build_examples, list_clicked_topics

log = logging.getLogger(__name__)

SESSION_SETS = ("kdconv", "redial")
SIMULATION_GRAPHS = ("wikidata.nt.gz", "dbpedia.nt.gz")
USER_SEEDS = {"train": range(300), "valid": range(300, 330)}  # on each graph
SCHEDULE = TrainingSchedule(epochs=6, learning_rate=8e-3)
# Two adjustments after training, chosen by MAP@5 on validation sessions: a longer adaptation step, and less `pull`
# for users who click without seeing ranked lists. The shift has one value for each item of the session summary.
STEP_MULTIPLIER = 1.7
LOG_PULL_SHIFT = (-0.9, 0.9, 1.1, 0.0)
# Simulated users teach only a weak response to a click, and users expect more of the relation that they clicked.
CLICKED_RELATION_LOGIT = 1.5


def train_network(data_directory: Path, prior: PriorNetwork) -> NfmnNetwork:
    torch.manual_seed(0)
    encoder = RequestEncoder(NfmnConfig(), prior)
    train, valid = (
        [
            *encode_real_sessions(data_directory, encoder, split),
            *encode_simulated_sessions(data_directory, encoder, split),
        ]
        for split in ("train", "valid")
    )
    network = NfmnNetwork(encoder.config)
    fit_network(network, train, valid, SCHEDULE)
    with torch.no_grad():
        network.adaptation.gains[:, 0] *= STEP_MULTIPLIER
        network.adaptation.log_pull_scale.add_(torch.tensor(LOG_PULL_SHIFT))
        network.interest.base_weights[SequenceRole.OPEN_CLICK, SimilarityChannel.RELATION] = CLICKED_RELATION_LOGIT
    return network


def encode_real_sessions(data_directory: Path, encoder: RequestEncoder, split: str) -> Iterator[NamedArrays]:
    for name in SESSION_SETS:
        log.info("encoding %s (%s)", name, split)
        sessions = read_sessions(data_directory / name / f"{split}.jsonl.gz")
        source = open_data_graph(data_directory / name / "graph.nt.gz")
        for example in build_examples(source, list_clicked_topics(sessions, first=1)):
            yield build_training_row(example, encoder.encode_request(example.request))


def encode_simulated_sessions(data_directory: Path, encoder: RequestEncoder, split: str) -> Iterator[NamedArrays]:
    for graph_index, name in enumerate(SIMULATION_GRAPHS):
        log.info("simulating users on %s (%s)", name, split)
        source, seeds = open_data_graph(data_directory / name), USER_SEEDS[split]
        starts = sample_start_entities(source.get_full_graph(), len(seeds), seeds.start)
        for seed, start in zip(seeds, starts, strict=True):
            yield from simulate_training_rows(source, encoder, start, seed * len(SIMULATION_GRAPHS) + graph_index)

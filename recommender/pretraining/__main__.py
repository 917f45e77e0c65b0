"""Rebuild the shipped weights. Each stage reads the files that the previous stages wrote."""

import argparse
import logging
from pathlib import Path

import numpy as np

from recommender.data.model_paths import SHIPPED_MODEL_DIRECTORY, TEXT_ENCODER_PATH
from recommender.model_files import Model
from recommender.pretraining.judgements import open_data_graph, read_core_judgements, read_relation_judgements
from recommender.pretraining.network_training import SIMULATION_GRAPHS, train_network
from recommender.pretraining.prior_training import train_prior
from recommender.pretraining.relation_training import train_relation_model
from recommender.pretraining.text_distillation import TEACHER_CREDIT, TEACHER_MODEL, distil_text_encoder
from recommender.rankers.nfmn.ranker import NfmnRanker

log = logging.getLogger(__name__)

COMMON_TYPE_COUNT = 300


def list_common_types(data_directory: Path) -> list[str]:
    graph = open_data_graph(data_directory / SIMULATION_GRAPHS[0]).get_full_graph()
    nodes = np.argsort(-np.bincount(graph.types.values), kind="stable")[:COMMON_TYPE_COUNT]
    return [graph.get_label(node) for node in nodes.tolist()]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recommender.pretraining", description=__doc__)
    parser.add_argument("data_directory", type=Path, metavar="DATA_DIR", help="see docs/model.md")
    parser.add_argument("--encoder", type=Path, help=f"a directory with {TEACHER_MODEL}; by default it is downloaded")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("recommender").setLevel(logging.INFO)
    log.setLevel(logging.INFO)

    log.info("distilling the text encoder")
    distil_text_encoder(arguments.encoder).save(TEXT_ENCODER_PATH, {"credit": TEACHER_CREDIT})
    log.info("training the relation model")
    train_relation_model(read_relation_judgements(), list_common_types(arguments.data_directory)).save()
    log.info("training the prior")
    prior = train_prior(read_core_judgements(arguments.data_directory))
    Model(NfmnRanker(prior, train_network(arguments.data_directory, prior))).save(SHIPPED_MODEL_DIRECTORY)


if __name__ == "__main__":
    main()

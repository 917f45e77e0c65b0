"""Quality of the first list, which the prior alone decides.

    python -m benchmarks.first_lists DATA_DIR                  five-fold cross-validation over cores
    python -m benchmarks.first_lists DATA_DIR --cores FILE     the shipped model on cores that it was not trained on

FILE has the format of `recommender/labels/neighbours.tsv`.
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from recommender import Session, Topic, load_model
from recommender.pretraining.judgements import (
    FOLD_COUNT,
    MODEL_LABELLED,
    CoreJudgement,
    get_fold,
    read_core_judgements,
    read_neighbour_table,
)
from recommender.pretraining.prior_training import train_prior
from recommender.rankers.nfmn.config import NfmnConfig
from recommender.rankers.nfmn.network import NfmnNetwork
from recommender.rankers.nfmn.ranker import NfmnRanker
from recommender.ranking.protocol import Ranker
from recommender.ranking.request import Request
from recommender.ranking.top_k import select_top_k

K = 5
MAX_LIST_LENGTH = 1000
MIN_RELEVANT_GRADE = 2


def rank_neighbours(ranker: Ranker, judgement: CoreJudgement) -> list[str]:
    request = Request.from_session(Session(topics=(Topic(core=judgement.core),)), judgement.source)
    if not len(request.candidates):
        return []
    indices, _ = select_top_k(ranker.score_candidates(request), request, MAX_LIST_LENGTH)
    return [request.graph.ids[node] for node in request.candidates[indices].tolist()]


def compute_dcg(grades: Sequence[int]) -> float:
    return sum(grade / np.log2(index + 2) for index, grade in enumerate(grades[:K]))


def compute_metrics(ranker: Ranker, judgement: CoreJudgement) -> dict[str, float]:
    """NDCG skips unjudged neighbours, and has linear gain. Precision counts them as misses."""
    ranking, grades = rank_neighbours(ranker, judgement), judgement.grades
    ideal_dcg = compute_dcg(sorted(grades.values(), reverse=True))
    metrics = {"NDCG@5": compute_dcg([grades[entity] for entity in ranking if entity in grades]) / (ideal_dcg or 1)}
    if judgement.dataset == MODEL_LABELLED:
        metrics["P@5"] = sum(grades.get(entity, 0) >= MIN_RELEVANT_GRADE for entity in ranking[:K]) / K
        metrics["unjudged share of the first 5"] = sum(entity not in grades for entity in ranking[:K]) / K
    return metrics


def cross_validate(judgements: Sequence[CoreJudgement]) -> list[tuple[str, dict[str, float]]]:
    results = []
    for fold in range(FOLD_COUNT):
        prior = train_prior([judgement for judgement in judgements if get_fold(judgement.core) != fold])
        ranker = NfmnRanker(prior, NfmnNetwork(NfmnConfig()).eval())  # the network has no effect on a first list
        test = [judgement for judgement in judgements if get_fold(judgement.core) == fold]
        results += [(judgement.dataset, compute_metrics(ranker, judgement)) for judgement in test]
    return results


def print_table(results: Sequence[tuple[str, dict[str, float]]]) -> None:
    values_by_row = defaultdict(list)
    for dataset, metrics in results:
        for metric, value in metrics.items():
            values_by_row[dataset, metric].append(value)
    print("| Judgements | Metric | Cores | Mean | Standard error |\n|---|---|---:|---:|---:|")
    for (dataset, metric), values in sorted(values_by_row.items()):
        standard_error = np.std(values, ddof=1) / len(values) ** 0.5
        print(f"| {dataset} | {metric} | {len(values)} | {np.mean(values):.3f} | {standard_error:.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data_directory", type=Path, metavar="DATA_DIR")
    parser.add_argument("--cores", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    if arguments.cores:
        ranker, judgements = load_model().ranker, read_neighbour_table(arguments.cores, arguments.data_directory)
        print_table([(judgement.dataset, compute_metrics(ranker, judgement)) for judgement in judgements])
    else:
        print_table(cross_validate(read_core_judgements(arguments.data_directory)))


if __name__ == "__main__":
    main()

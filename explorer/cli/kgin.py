"""The `kgin` command, which trains and tests user–item models on the text files of KGIN's public data sets."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from explorer.cli.options import DataDirectoryOption
from kg_cache import TopicTrailError
from recommender.data.session_files import format_validation_error
from recommender.rankers.kgin.config import KginConfig
from recommender.rankers.kgin.user_item.methods import DEFAULT_OPTIONS, UserItemMethod

DEFAULT_METHODS = (UserItemMethod.POPULARITY, UserItemMethod.MATRIX_FACTORISATION, UserItemMethod.KGIN)


def run_kgin_experiment(
    dataset_directory: Annotated[
        Path,
        typer.Argument(
            metavar="DIRECTORY", help="Contains kg_final.txt, with train.txt and test.txt, or with ratings_final.txt."
        ),
    ],
    methods: Annotated[
        list[UserItemMethod] | None,
        typer.Option("--method", help=f"A method to run; repeatable. Default: {', '.join(DEFAULT_METHODS)}."),
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A hyperparameter, such as depth=2; repeatable."),
    ] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="The cutoff of recall and NDCG.")] = 20,
    seed_count: Annotated[int, typer.Option("--seeds", min=1, help="The number of training runs of each method.")] = 1,
    split_seed: Annotated[
        int, typer.Option("--split", min=0, help="The seed of the 80/20 split of ratings_final.txt.")
    ] = 0,
    data_directory: DataDirectoryOption = None,  # unused; every command accepts --data
) -> None:
    """Train KGIN and its baselines on user–item files, and print their test metrics."""
    options = dict(assignment.partition("=")[::2] for assignment in assignments or ())
    configs = {
        method: _parse_config(DEFAULT_OPTIONS.get(method, {}) | options) for method in methods or DEFAULT_METHODS
    }

    from recommender.rankers.kgin.user_item.dataset_reader import read_dataset

    dataset = read_dataset(dataset_directory, split_seed)
    if list(configs) != [UserItemMethod.POPULARITY]:
        dataset.split_for_validation()  # rejects a data set that is too small to train on

    # These modules import torch, which takes seconds, so they are imported after all input is validated.
    from recommender.rankers.kgin.user_item.experiment import format_metrics, import_model_class, run_seeds
    from recommender.rankers.kgin.user_item.metrics import compute_test_metrics
    from recommender.rankers.kgin.user_item.models import build_popularity_embeddings

    for method, config in configs.items():
        if method == UserItemMethod.POPULARITY:
            seed_metrics = [compute_test_metrics(build_popularity_embeddings(dataset), dataset, k)]
        else:
            seed_metrics = run_seeds(import_model_class(method), dataset, config, seed_count, k)
        print(f"{method:12}{format_metrics(seed_metrics)}", flush=True)


def _parse_config(options: Mapping[str, object]) -> KginConfig:
    try:
        return KginConfig.model_validate(options)
    except ValidationError as error:
        problem = error.errors()[0]
        is_unknown = problem["type"] == "extra_forbidden"
        remedy = f"choose from {', '.join(KginConfig.model_fields)}" if is_unknown else f"got {problem['input']!r}"
        raise TopicTrailError(f"kgin cannot take the setting {format_validation_error(error)}; {remedy}") from error

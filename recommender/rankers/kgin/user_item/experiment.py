"""The evaluation protocol of the user–item models. Test rows affect neither training nor early stopping."""

from collections.abc import Callable
from pkgutil import resolve_name
from statistics import fmean, stdev

from recommender.rankers.kgin.config import KginConfig
from recommender.rankers.kgin.user_item.dataset import UserItemDataset
from recommender.rankers.kgin.user_item.methods import MODEL_PATHS, UserItemMethod
from recommender.rankers.kgin.user_item.metrics import compute_test_metrics, compute_validation_score
from recommender.rankers.kgin.user_item.models import MatrixFactorisation

ModelFactory = Callable[[UserItemDataset, KginConfig, int], MatrixFactorisation]  # the third argument is the seed
MetricValues = dict[str, float]


def import_model_class(method: UserItemMethod) -> ModelFactory:
    model_class: ModelFactory = resolve_name(f"{__package__}.{MODEL_PATHS[method]}")
    return model_class


def find_best_epoch(create_model: ModelFactory, dataset: UserItemDataset, config: KginConfig, k: int) -> int:
    """Return the epoch with the best score on a validation split of the training rows, with seed 0."""
    validation_dataset = dataset.split_for_validation()
    model = create_model(validation_dataset, config, 0)
    early_stopping = model.train_with_early_stopping(
        lambda: compute_validation_score(model.build_scorer(), validation_dataset, k)
    )
    return early_stopping.best_epoch


def run_seeds(
    create_model: ModelFactory, dataset: UserItemDataset, config: KginConfig, seed_count: int, k: int
) -> list[MetricValues]:
    """Return each seed's test metrics, after training on all training rows for `find_best_epoch` epochs."""
    final_config = config.model_copy(update={"epochs": find_best_epoch(create_model, dataset, config, k)})
    return train_and_test_seeds(create_model, dataset, final_config, seed_count, k)


def train_and_test_seeds(
    create_model: ModelFactory, dataset: UserItemDataset, config: KginConfig, seed_count: int, k: int
) -> list[MetricValues]:
    """Return each seed's test metrics, after `config.epochs` epochs on all training rows."""
    seed_metrics = []
    for seed in range(seed_count):
        model = create_model(dataset, config, seed)
        list(model.iter_epochs())
        seed_metrics.append(compute_test_metrics(model.build_scorer(), dataset, k))
    return seed_metrics


def format_metrics(seed_metrics: list[MetricValues]) -> str:
    """Format each metric's mean on one line, with the standard deviation if there are several seeds."""
    values_by_name = {name: [metrics[name] for metrics in seed_metrics] for name in seed_metrics[0]}
    return "   ".join(
        f"{name} {fmean(values):.4f}" + (f" ± {stdev(values):.4f}" if len(values) > 1 else "")
        for name, values in values_by_name.items()
    )

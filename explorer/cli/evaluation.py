"""The `evaluate` command. It validates its arguments and input files before it imports torch or Plotly."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from explorer.cli.options import DataDirectoryOption, GraphOption
from kg_cache import TopicTrailError, open_graph
from recommender import Session, read_sessions
from recommender.data.sessions import MAX_K, MAX_WINDOW, split_sessions
from recommender.evaluation.experiments import (
    ALL_SIZES,
    NFMN_RANKERS,
    MetricSummary,
    SeedResults,
    compare_rankers,
    evaluate_seeds,
    run_ablations,
    run_window_sweep,
)
from recommender.evaluation.runner import ExperimentRunner
from recommender.model_files import read_model_metadata
from recommender.ranking.metrics import METRIC_FORMULAS, Metric
from recommender.registry import RANKER_NAMES, validate_ranker_name, validate_untrained_use

DEFAULT_CUTOFFS = (5, 10)
SAVED_MODEL_LABEL = "saved model"


def evaluate_rankers(
    graph_name: GraphOption,
    test_path: Annotated[Path, typer.Option("--test", help="The session file to score on.")],
    output_directory: Annotated[
        Path, typer.Option("--out", file_okay=False, help="The directory for results.csv and report.html.")
    ],
    train_path: Annotated[Path | None, typer.Option("--sessions", help="The session file to train on.")] = None,
    valid_path: Annotated[
        Path | None, typer.Option("--valid", help="The session file to tune on. Default: one in seven of --sessions.")
    ] = None,
    requested_rankers: Annotated[
        list[str] | None,
        typer.Option(
            "--ranker", metavar="NAME", help="A ranker, FILE.py:NAME or MODULE:NAME; repeatable. Default: all."
        ),
    ] = None,
    model_directory: Annotated[
        Path | None, typer.Option("--model", help="A directory written by `train`, to score without training.")
    ] = None,
    cutoffs: Annotated[
        list[int] | None,
        typer.Option("-k", metavar="N", min=1, max=MAX_K, help="A metric cutoff; repeatable. Default: 5 and 10."),
    ] = None,
    seed_count: Annotated[int, typer.Option("--seeds", min=1, help="The number of training runs of each ranker.")] = 1,
    window_sizes: Annotated[
        list[int] | None,
        typer.Option(
            "--sweep", metavar="N", min=1, max=MAX_WINDOW, help="A value to try as CSG size and NF length; repeatable."
        ),
    ] = None,
    with_ablations: Annotated[
        bool, typer.Option("--ablations", help="Also train the NFMN rankers without each component.")
    ] = False,
    data_directory: DataDirectoryOption = None,
) -> None:
    """Compare rankers on held-out sessions, as the paper does. Finished runs are cached in the output directory."""
    if not (train_path or requested_rankers or model_directory):
        raise TopicTrailError("give --sessions to train rankers on, or a --ranker or a --model to score")
    ranker_names = list(dict.fromkeys(requested_rankers or (RANKER_NAMES if train_path else ())))
    for name in ranker_names:
        (validate_ranker_name if train_path else validate_untrained_use)(name)
    # The first --ranker is the code of a custom ranker's model.
    is_custom_model = model_directory and read_model_metadata(model_directory).is_custom
    model_code = ranker_names.pop(0) if is_custom_model and requested_rankers else None
    nfmn_names = [name for name in ranker_names if name in NFMN_RANKERS and train_path]
    if (window_sizes or with_ablations) and not nfmn_names:
        raise TopicTrailError(f"--sweep and --ablations need --sessions, and --ranker {' or '.join(NFMN_RANKERS)}")
    splits = *_read_training_splits(train_path, valid_path), read_sessions(test_path)
    runner = ExperimentRunner(open_graph(graph_name, data_directory), *splits, output_directory / "runs")
    runner.validate_test_sessions()
    output_directory.mkdir(parents=True, exist_ok=True)

    results: dict[str, SeedResults] = {}
    if model_directory:
        results[SAVED_MODEL_LABEL] = [runner.evaluate_saved_model(model_directory, model_code)]
    results |= {name: evaluate_seeds(runner, name, seed_count) for name in ranker_names}
    metrics = [Metric(formula, k) for k in dict.fromkeys(cutoffs or DEFAULT_CUTOFFS) for formula in METRIC_FORMULAS]
    comparison = list(compare_rankers(results, metrics))
    summaries = comparison.copy()
    for name in nfmn_names:
        summaries += run_window_sweep(runner, name, window_sizes or (), seed_count, metrics)
        summaries += run_ablations(runner, name, seed_count, metrics) if with_ablations else ()

    from recommender.evaluation.report import write_csv, write_html

    write_csv(output_directory / "results.csv", summaries)
    primary_metric = Metric("MAP", metrics[0].k)
    write_html(output_directory / "report.html", summaries, primary_metric, runner.source.title, seed_count)
    _print_means([summary for summary in comparison if summary.csg_size == ALL_SIZES], metrics)


def _read_training_splits(
    train_path: Path | None, valid_path: Path | None
) -> tuple[Sequence[Session], Sequence[Session]]:
    """Return the training and validation sessions. Without `valid_path`, the latter are split from the former."""
    sessions = read_sessions(train_path) if train_path else []
    if valid_path:
        return sessions, read_sessions(valid_path)
    return split_sessions(sessions) if sessions else ([], [])


def _print_means(summaries: Sequence[MetricSummary], metrics: Sequence[Metric]) -> None:
    """Print a table with a row for each ranker and a column for each metric."""
    names = dict.fromkeys(summary.ranker for summary in summaries)
    width = max(12, *map(len, names))
    print("ranker".ljust(width) + "".join(f"{metric!s:>10}" for metric in metrics))
    for name in names:
        means = (summary.estimate.mean for summary in summaries if summary.ranker == name)
        print(name.ljust(width) + "".join(f"{mean:10.3f}" for mean in means))

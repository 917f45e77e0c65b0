"""`evaluate`: the comparison of `topictrail evaluate`, for Python."""

from collections.abc import Iterable, Mapping, Sequence

from kg_cache import Source, TopicTrailError
from recommender.data.sessions import Session, split_sessions
from recommender.evaluation.experiments import ALL_SIZES, SummaryList, compare_rankers, evaluate_seeds
from recommender.evaluation.runner import ExperimentRunner
from recommender.ranking.custom.ranker import CustomCode
from recommender.ranking.metrics import METRIC_FORMULAS, Metric
from recommender.ranking.protocol import Ranker

EvaluatedRanker = str | Ranker | CustomCode


def evaluate(
    source: Source,
    rankers: Iterable[EvaluatedRanker] | Mapping[str, EvaluatedRanker],
    test: Sequence[Session],
    sessions: Sequence[Session] = (),
    valid: Sequence[Session] = (),
    k: int = 5,
) -> SummaryList:
    """Return each metric at `k` of each ranker, with its interval and its difference from the reference ranker.

    Args:
        source: The graph.
        rankers: Names, functions, classes or `Model.ranker` objects. The keys of a mapping label the rows.
        test: The sessions to score on.
        sessions: The sessions to train on. Without any, no ranker is trained, and `nfmn` is the shipped model.
        valid: The sessions to tune on. The default is one in seven of `sessions`.
        k: The cutoff of the metrics.

    Raises:
        TopicTrailError: If two rankers have one label, or one cannot be trained or fails.
    """
    labelled = list(rankers.items()) if isinstance(rankers, Mapping) else [(_get_label(item), item) for item in rankers]
    if not labelled or len(dict(labelled)) < len(labelled):
        labels = [label for label, _ in labelled]
        raise TopicTrailError(f"`rankers` needs distinct labels, and has {labels}; give a dictionary by label")
    runner = ExperimentRunner(source, *((sessions, valid) if valid else split_sessions(sessions)), test)
    results = {label: evaluate_seeds(runner, ranker, 1) for label, ranker in labelled}
    summaries = compare_rankers(results, [Metric(formula, k) for formula in METRIC_FORMULAS])
    return SummaryList(summary for summary in summaries if summary.csg_size == ALL_SIZES)


def _get_label(ranker: EvaluatedRanker) -> str:
    if isinstance(ranker, str):
        return ranker
    return ranker.name if isinstance(ranker, Ranker) else getattr(ranker, "__name__", type(ranker).__name__)

"""Resolve a ranker's name: a built-in one, an entry point, or a reference to code."""

from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name

from kg_cache import TopicTrailError
from recommender.ranking.custom.loading import import_custom_ranker, is_code_reference
from recommender.ranking.custom.ranker import CustomCode, CustomRankerFactory
from recommender.ranking.protocol import RankerFactory

ENTRY_POINT_GROUP = "topictrail.rankers"
# Import paths rather than classes, so that a name can be validated without importing torch, which takes seconds.
BUILT_IN_RANKERS = {
    "nfmn": "recommender.rankers.nfmn.ranker:NfmnRanker",
    "nfmn-paper": "recommender.rankers.nfmn_paper.ranker:PaperRanker",
    "kgin": "recommender.rankers.kgin.ranker:KginRanker",
    "pagerank": "recommender.rankers.baselines.pagerank:PageRankRanker",
    "gat": "recommender.rankers.baselines.gat:GatRanker",
    "seq2seq": "recommender.rankers.baselines.seq2seq:Seq2SeqRanker",
    "setexpan": "recommender.rankers.baselines.setexpan:SetExpanRanker",
    "mcts": "recommender.rankers.baselines.mcts:MctsRanker",
    "ripplenet": "recommender.rankers.baselines.ripplenet:RippleNetRanker",
    "gcsan": "recommender.rankers.baselines.gcsan:GcSanRanker",
    "bert4rec": "recommender.rankers.baselines.bert4rec:Bert4RecRanker",
    "random": "recommender.rankers.baselines.heuristics:RandomRanker",
    "degree": "recommender.rankers.baselines.heuristics:DegreeRanker",
    "counts": "recommender.rankers.baselines.heuristics:CountsRanker",
    "counts-mlp": "recommender.rankers.baselines.counts_mlp:CountsMlpRanker",
}
INSTALLED_RANKERS = {
    entry.name: f"{entry.module}:{entry.attr}"
    for entry in entry_points(group=ENTRY_POINT_GROUP)
    if entry.name not in BUILT_IN_RANKERS
}
RANKER_NAMES = (*BUILT_IN_RANKERS, *INSTALLED_RANKERS)
DEFAULT_RANKER = "nfmn"
UNTRAINED_RANKERS = ("degree", "mcts", "pagerank", "random", "setexpan")  # their default settings work on any graph
CURRENT_DIRECTORY = Path()

RankerSpec = str | CustomCode


class ModelError(TopicTrailError):
    """A ranker name, a ranker option or a model file is invalid."""


def validate_ranker_name(name: str) -> None:
    """Raise `ModelError` unless `name` is registered, or is a reference to code. Imports nothing."""
    if name not in RANKER_NAMES and not is_code_reference(name):
        raise ModelError(
            f"there is no ranker {name!r}; choose from {', '.join(RANKER_NAMES)}, "
            "or give your own as FILE.py:NAME or MODULE:NAME"
        )


def validate_untrained_use(name: str) -> None:
    """Raise `ModelError` if `name` is unknown, or is a built-in ranker that requires training. Imports nothing."""
    validate_ranker_name(name)
    if name in BUILT_IN_RANKERS and name not in (DEFAULT_RANKER, *UNTRAINED_RANKERS):
        raise ModelError(f"{name} learns from sessions: train it, then give its directory as --model")


def import_ranker_factory(spec: RankerSpec, base_directory: Path = CURRENT_DIRECTORY) -> RankerFactory:
    """Import the ranker `spec`, which only the operator may choose.

    Args:
        spec: A name, or a custom function, class or instance.
        base_directory: What a path in `spec` is relative to.

    Raises:
        TopicTrailError: If there is no such ranker, or its import fails.
    """
    if not isinstance(spec, str):
        return CustomRankerFactory.from_object(spec)
    validate_ranker_name(spec)
    if spec in BUILT_IN_RANKERS:
        factory: RankerFactory = resolve_name(BUILT_IN_RANKERS[spec])
        return factory
    if spec in INSTALLED_RANKERS:
        return import_custom_ranker(INSTALLED_RANKERS[spec], base_directory, spec)
    return import_custom_ranker(spec, base_directory)

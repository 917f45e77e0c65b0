"""Which model ranks each graph. The page and every command decide it here, so they agree."""

import logging
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from kg_cache import Source, TopicTrailError
from recommender import load_model, load_ranker
from recommender.data.model_paths import MODEL_FILE
from recommender.model_files import read_model_metadata, remove_session_data
from recommender.ranking.protocol import Ranker
from recommender.registry import CURRENT_DIRECTORY, ModelError, RankerSpec

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ServingModel:
    ranker: Ranker
    description: str  # a noun phrase for users, such as "the shipped model"; it contains no path


class ModelRegistry:
    def __init__(
        self,
        data_directory: Path,
        sources: Sequence[Source] = (),
        model_directory: Path | None = None,
        use_shipped_model: bool = False,
        ranker: RankerSpec | Ranker | None = None,
    ) -> None:
        """Load the model in `model_directory`, if given, for those of `sources` that it is compatible with.

        Args:
            use_shipped_model: Ignore the models that were learned from the event log.
            ranker: The code of a custom ranker's model. Without `model_directory`, the ranker of every graph.

        Raises:
            TopicTrailError: If that model is unreadable or fits none of `sources`, or if the options conflict.
        """
        if use_shipped_model and (model_directory or ranker):
            raise TopicTrailError(f"give {'--model' if model_directory else '--ranker'} or --shipped, not both")
        self._models_directory = data_directory / "models"
        self.pinned_rankers: dict[str, Ranker] = {}  # a study's models, by hash
        self.compared_rankers: dict[str, Ranker] = {}  # the operator's further case-study columns, by name
        self._use_shipped_model = use_shipped_model
        self._fixed_models: dict[str, ServingModel] = {}  # by graph key
        self._universal_model: ServingModel | None = None
        if model_directory:
            description = f"the model in {model_directory.resolve().name}"
            rankers = load_compatible_rankers(model_directory, sources, ranker if isinstance(ranker, str) else None)
            self._fixed_models = {key: ServingModel(loaded, description) for key, loaded in rankers.items()}
        elif ranker is not None:
            loaded = load_ranker(ranker)
            self._universal_model = ServingModel(loaded, f"the ranker {loaded.name}")

    def get_model(self, source: Source) -> ServingModel:
        """Return the model selected at start-up, else the one learned from this graph's log, else the shipped one."""
        if model := self._fixed_models.get(source.key, self._universal_model):
            return model
        model_path = self.get_learned_model_directory(source) / MODEL_FILE
        if self._use_shipped_model or not model_path.exists():
            return _load_shipped_model()
        return _load_learned_model(model_path.parent, model_path.stat().st_mtime_ns)

    def add_compared_ranker(self, ranker_name: str) -> str:
        """Load a ranker that the operator names, and return its column's name, which contains no path."""
        ranker = load_ranker(ranker_name)
        is_taken = ranker.name in self.compared_rankers
        column_name = f"{ranker.name} ({len(self.compared_rankers) + 1})" if is_taken else ranker.name
        self.compared_rankers[column_name] = ranker
        return column_name

    def get_pinned_ranker(self, model_hash: str) -> Ranker:
        if model_hash not in self.pinned_rankers:
            raise ModelError("this session's model is not being served; start the version of the study that it ran in")
        return self.pinned_rankers[model_hash]

    def has_fixed_model(self, source: Source) -> bool:
        """Return whether a learned model would be ignored for this graph."""
        return self._use_shipped_model or self._universal_model is not None or source.key in self._fixed_models

    def get_learned_model_directory(self, source: Source) -> Path:
        """Return the directory of the graph's learned model. One saved under a former key of the graph stays there."""
        directories = [self._models_directory / graph_key for graph_key in (source.key, *source.former_keys)]
        return next(filter(Path.is_dir, directories), directories[0])

    def delete_learned_model(self, source: Source) -> None:
        while (directory := self.get_learned_model_directory(source)).is_dir():
            shutil.rmtree(directory)

    def upgrade_learned_models(self) -> None:
        """Remove the individual sessions that release 0.1.0 stored in learned models, as deletion cannot reach them."""
        for model_path in self._models_directory.glob(f"*/{MODEL_FILE}"):
            with suppress(ModelError):  # `get_model` reports a damaged file
                remove_session_data(model_path.parent)


def load_compatible_rankers(
    model_directory: Path,
    sources: Sequence[Source],
    ranker_name: str | None = None,
    base_directory: Path = CURRENT_DIRECTORY,
) -> dict[str, Ranker]:
    """Return the model's ranker under the key of each source that it fits. The last two are as for `load_model`.

    Raises:
        ModelError: If the model is unreadable, or fits none of `sources`.
    """
    metadata = read_model_metadata(model_directory)  # does not import torch
    if graph_keys := [source.key for source in sources if metadata.is_compatible_with(source)]:
        return dict.fromkeys(graph_keys, load_model(model_directory, ranker_name, base_directory).ranker)
    titles = " or ".join(source.title for source in sources)
    raise ModelError(
        f"the model in {model_directory} was trained on another graph ({metadata.graph}), and does not fit {titles}"
    )


def _load_shipped_model() -> ServingModel:
    return ServingModel(load_ranker(), "the shipped model")


@lru_cache(maxsize=16)
def _load_learned_model(model_directory: Path, modified_at_ns: int) -> ServingModel:
    """The modification time is part of the cache key, so a model saved by another process is picked up."""
    try:
        ranker = load_model(model_directory).ranker
    except ModelError as error:
        logger.warning("%s. The shipped model is used until `topictrail learn` saves another.", error)
        return _load_shipped_model()
    learned_at = datetime.fromtimestamp(modified_at_ns / 1e9, UTC)
    return ServingModel(ranker, f"the model learned from the log on {learned_at:%Y-%m-%d}")

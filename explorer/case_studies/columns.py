"""The rankers that a table can compare."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from explorer.case_studies.table import DEFAULT_COLUMN
from explorer.services.model_registry import ModelRegistry
from kg_cache import Source
from recommender import Model, load_model, load_ranker
from recommender.data.model_paths import MODEL_FILE
from recommender.ranking.custom.loading import is_code_reference
from recommender.ranking.protocol import Ranker
from recommender.registry import (
    BUILT_IN_RANKERS,
    DEFAULT_RANKER,
    INSTALLED_RANKERS,
    RANKER_NAMES,
    UNTRAINED_RANKERS,
    ModelError,
)

WITHOUT_NEGATIVES_COLUMN = "without negatives"
SHIPPED_COLUMN = "shipped"
BUILT_IN_HEADINGS = {
    DEFAULT_COLUMN: "Topic Trail",
    WITHOUT_NEGATIVES_COLUMN: "Without negative feedback",
    SHIPPED_COLUMN: "Shipped model",
}
COMPARISON_DIRECTORY_NAME = "comparisons"  # in the data directory; each subdirectory is a trained model


@dataclass(frozen=True)
class ColumnRegistry:
    """Resolves a column name. The page can select only these names, never a path or code."""

    models: ModelRegistry
    model_directories: dict[str, Path]  # of trained models, by column name

    @classmethod
    def from_data_directory(cls, models: ModelRegistry, data_directory: Path) -> "ColumnRegistry":
        paths = sorted((data_directory / COMPARISON_DIRECTORY_NAME).glob(f"*/{MODEL_FILE}"))
        return cls(models, {f"model {path.parent.name}": path.parent for path in paths})

    def list_names(self, sources: list[Source]) -> list[str]:
        """Return the columns to offer. The shipped model is one if it is not the default for one of `sources`."""
        shipped = [SHIPPED_COLUMN] if self._describe_custom_models(sources) else []
        own_names = *self.models.compared_rankers, *self.model_directories
        return [DEFAULT_COLUMN, WITHOUT_NEGATIVES_COLUMN, *shipped, *own_names, *UNTRAINED_RANKERS]

    def get_heading(self, name: str, sources: list[Source]) -> str:
        """The default column's heading names its model, unless that is the shipped one."""
        if name == DEFAULT_COLUMN and (descriptions := self._describe_custom_models(sources)):
            return f"{BUILT_IN_HEADINGS[name]} ({descriptions})"
        return BUILT_IN_HEADINGS.get(name, name)

    def get_ranker(self, name: str, source: Source) -> Ranker:
        """Raises `ModelError` if the column is unknown, needs training, or was trained on another graph."""
        if name in (DEFAULT_COLUMN, WITHOUT_NEGATIVES_COLUMN):
            return self.models.get_model(source).ranker
        if name in self.models.compared_rankers:
            return self.models.compared_rankers[name]
        if name in (SHIPPED_COLUMN, *BUILT_IN_RANKERS):
            return load_ranker(DEFAULT_RANKER if name == SHIPPED_COLUMN else name)
        if name not in self.model_directories:
            raise ModelError(f"this server does not offer the column {name}")
        directory = self.model_directories[name]
        model = _load_model(directory, (directory / MODEL_FILE).stat().st_mtime_ns)
        if not model.is_compatible_with(source):
            raise ModelError(f"{name} was trained on another graph ({model.graph}), and does not fit {source.title}")
        return model.ranker

    def _describe_custom_models(self, sources: list[Source]) -> str:
        models = [self.models.get_model(source) for source in sources]
        if all(model.ranker is load_ranker() for model in models):
            return ""
        return " or ".join(dict.fromkeys(model.description for model in models))


def is_custom_column(name: str) -> bool:
    """Return whether a column of the command line names code."""
    return name in INSTALLED_RANKERS or is_code_reference(name)


def find_model_directories(column_names: Iterable[str]) -> dict[str, Path]:
    """Return the command line's columns that are model directories. This imports no ranker.

    Raises:
        ModelError: If a name is neither a built-in column, a ranker nor a model directory.
    """
    directories = {
        name: Path(name)
        for name in column_names
        if name not in (*BUILT_IN_HEADINGS, *BUILT_IN_RANKERS) and not is_custom_column(name)
    }
    for name, directory in directories.items():
        if not (directory / MODEL_FILE).is_file():
            choices = ", ".join((WITHOUT_NEGATIVES_COLUMN, SHIPPED_COLUMN, *RANKER_NAMES))
            raise ModelError(
                f"there is no ranker or model directory {name!r}; give a directory, FILE.py:NAME or one of {choices}"
            )
    return directories


@lru_cache(maxsize=16)
def _load_model(directory: Path, modified_at_ns: int) -> Model:
    """The modification time is part of the cache key, so a retrained model is picked up."""
    return load_model(directory)

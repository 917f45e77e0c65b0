"""Train, save and load a `Model`: a ranker together with the identity of its training graph."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import BaseModel, JsonValue, ValidationError

from kg_cache import Source, UnknownEntityError
from kg_cache.graph.array_files import read_arrays, write_arrays
from kg_cache.graph.arrays import NamedArrays
from recommender.data.model_paths import MODEL_FILE, SHIPPED_MODEL_DIRECTORY
from recommender.data.session_files import format_validation_error
from recommender.features.click_statistics import SESSION_LIST_ARRAY
from recommender.ranking.custom.ranker import SOURCE_KEY, convert_to_ranker
from recommender.ranking.protocol import Lessons, Ranker, RankerState
from recommender.registry import (
    BUILT_IN_RANKERS,
    CURRENT_DIRECTORY,
    DEFAULT_RANKER,
    ModelError,
    RankerSpec,
    import_ranker_factory,
    validate_untrained_use,
)

FORMAT_VERSION = 2
READABLE_FORMAT_VERSIONS = ("1", "2")
REFERENCE_ENTITY_COUNT = 9


class DamagedModelError(ModelError):
    def __init__(self, directory: Path) -> None:
        super().__init__(f"{directory / MODEL_FILE} is damaged, or is not a Topic Trail model")


class ModelMetadata(BaseModel):
    """The JSON stored under the key `card` of a model file. The field names are stored keys."""

    ranker: str
    config: dict[str, JsonValue] = {}
    graph: str | None = None
    landmarks: list[str] = []  # `Model.reference_entities`

    @property
    def is_custom(self) -> bool:
        return self.ranker not in BUILT_IN_RANKERS or SOURCE_KEY in self.config

    def is_compatible_with(self, source: Source) -> bool:
        return _matches_training_graph(source, self.graph, self.landmarks)


@dataclass(frozen=True)
class Model:
    ranker: Ranker
    graph: str | None = None  # the title of the training graph; None if the model applies to any graph
    reference_entities: tuple[str, ...] = ()  # the most visited cores, which identify the training graph

    def is_compatible_with(self, source: Source) -> bool:
        return _matches_training_graph(source, self.graph, self.reference_entities)

    def save(self, folder: Path | str) -> None:
        """Write `MODEL_FILE` in the directory `folder` atomically, so an interrupted run keeps the previous model."""
        state = self.ranker.get_state()
        metadata = ModelMetadata(
            ranker=self.ranker.name, config=state.config, graph=self.graph, landmarks=list(self.reference_entities)
        )
        header = {"format": str(FORMAT_VERSION), "card": metadata.model_dump_json()}
        write_arrays(Path(folder) / MODEL_FILE, state.arrays, header)


def train_model(lessons: Lessons, name: RankerSpec = DEFAULT_RANKER) -> Model:
    """Train the ranker `name`, which may also be a custom function or class, on `lessons`.

    Raises:
        TopicTrailError: If there is no such ranker, `lessons.options` is invalid for it, or it needs examples and
            the sessions have no topic that can serve as one.
    """
    try:
        ranker = import_ranker_factory(name).train_on_lessons(lessons)
    except ValidationError as error:
        raise ModelError(f"{name} cannot take the setting {format_validation_error(error)}") from error
    # Sorted, so that cores with equal counts are not stored in the order of one session.
    visit_counts = Counter(sorted(topic.core for session in lessons.sessions for topic in session.topics))
    cores = (core for core, _ in visit_counts.most_common(REFERENCE_ENTITY_COUNT))
    return Model(ranker, lessons.source.title, tuple(core for core in cores if _has_entity(lessons.source, core)))


def load_model(
    folder: Path | str = SHIPPED_MODEL_DIRECTORY,
    ranker: RankerSpec | None = None,
    base_directory: Path = CURRENT_DIRECTORY,
) -> Model:
    """Load the model in the directory `folder`; by default, the shipped model.

    Args:
        folder: The model directory.
        ranker: The code of a custom ranker's model. A model file never selects code, other than a built-in ranker.
        base_directory: What a path in `ranker` is relative to.

    Raises:
        ModelError: If the file is missing, damaged, of an unsupported format version, or of another ranker.
    """
    metadata, arrays = _read_model_file(Path(folder))
    if ranker is None and metadata.is_custom:
        raise ModelError(f"{folder} is a model of the custom ranker {metadata.ranker!r}; name its code with --ranker")
    if (
        ranker is not None
        and ranker != metadata.ranker
        and (ranker in tuple(BUILT_IN_RANKERS) or not metadata.is_custom)
    ):
        raise ModelError(f"{folder} is a model of {metadata.ranker!r}; give --model or --ranker, not both")
    try:
        factory = import_ranker_factory(metadata.ranker if ranker is None else ranker, base_directory)
        restored = factory.from_state(RankerState(metadata.config, arrays))
    except (KeyError, ValueError, RuntimeError) as error:
        raise DamagedModelError(Path(folder)) from error
    return Model(restored, metadata.graph, tuple(metadata.landmarks))


def load_ranker(ranker: RankerSpec | Ranker = DEFAULT_RANKER, base_directory: Path = CURRENT_DIRECTORY) -> Ranker:
    """Return a ranker that is ready without training: `nfmn` is the shipped model.

    Raises:
        TopicTrailError: If there is no such ranker, or it requires training.
    """
    if not isinstance(ranker, str):
        return convert_to_ranker(ranker)
    validate_untrained_use(ranker)
    if ranker == DEFAULT_RANKER:
        return _load_shipped_ranker()
    return import_ranker_factory(ranker, base_directory).from_state(RankerState())


def read_model_metadata(directory: Path) -> ModelMetadata:
    """Verify the model file in `directory` and return its metadata, without importing its ranker.

    Raises:
        ModelError: As for `load_model`.
    """
    return _read_model_file(directory)[0]


def remove_session_data(directory: Path) -> bool:
    """Rewrite a model file of release 0.1 that lists each session's entities, keeping only aggregate counts.

    Returns:
        Whether the file had such lists.

    Raises:
        ModelError: As for `load_model`.
    """
    has_session_data = any(name.endswith(SESSION_LIST_ARRAY) for name in _read_model_file(directory)[1])
    if has_session_data:
        load_model(directory).save(directory)
    return has_session_data


@cache
def _load_shipped_ranker() -> Ranker:
    return load_model().ranker


def _read_model_file(directory: Path) -> tuple[ModelMetadata, NamedArrays]:
    path = directory / MODEL_FILE
    if not path.is_file():
        raise ModelError(f"{directory} is not a model directory: it has no {MODEL_FILE}")
    try:
        arrays, header = read_arrays(path)
        if header["format"] not in READABLE_FORMAT_VERSIONS:
            raise ModelError(
                f"{path} has format {header['format']}, and this release reads up to {FORMAT_VERSION}; "
                "upgrade Topic Trail"
            )
        return ModelMetadata.model_validate_json(header["card"]), arrays
    except (KeyError, ValueError) as error:
        raise DamagedModelError(directory) from error


def _matches_training_graph(source: Source, title: str | None, reference_entities: Sequence[str]) -> bool:
    """Return whether `source` contains at least half of `reference_entities`.

    For a remote source, only the title or the namespace is compared, which avoids one request per entity.
    """
    if reference_entities and source.is_remote:
        namespace = reference_entities[0].rpartition("/")[0] + "/"
        return title == source.title or any(example.id.startswith(namespace) for example in source.get_examples())
    return 2 * sum(_has_entity(source, entity) for entity in reference_entities) >= len(reference_entities)


def _has_entity(source: Source, entity: str) -> bool:
    try:
        source.get_neighbourhood_graph(entity)
    except UnknownEntityError:
        return False
    return True

"""The commands `recommend`, `train` and `learn`. Each checks its arguments before it loads a model."""

import json
import logging
from pathlib import Path
from typing import Annotated

import typer

from explorer.cli.options import DataDirectoryOption, GraphOption, ModelDirectoryOption, RankerOption, ShippedOption
from explorer.services.model_registry import ModelRegistry
from kg_cache import GraphError, Source, TopicTrailError, open_graph
from kg_cache.storage.filesystem import get_data_directory
from recommender import Lessons, Session, Suggestion, read_sessions, recommend, train_model
from recommender.data.session_files import read_sessions_by_line
from recommender.data.sessions import MAX_K, split_sessions
from recommender.ranking.custom.ranker import CustomRankerFactory
from recommender.ranking.examples import NoExamplesError, build_examples, list_clicked_topics
from recommender.registry import (
    BUILT_IN_RANKERS,
    DEFAULT_RANKER,
    RANKER_NAMES,
    UNTRAINED_RANKERS,
    import_ranker_factory,
    validate_ranker_name,
)

logger = logging.getLogger(__name__)

RANKER_HELP = f"One of: {', '.join(RANKER_NAMES)}. Or your own: FILE.py:NAME or MODULE:NAME."
MAX_REPORTED_ENTITIES = 5


def print_recommendations(
    request_path: Annotated[
        Path, typer.Argument(metavar="REQUESTS", help="A session file. Each session's last topic is the open one.")
    ],
    graph_name: GraphOption,
    model_directory: ModelDirectoryOption = None,
    use_shipped_model: ShippedOption = False,
    ranker_name: RankerOption = None,
    k: Annotated[int | None, typer.Option("-k", min=1, max=MAX_K, help="Default: the request's own, or 8.")] = None,
    data_directory: DataDirectoryOption = None,
) -> None:
    """Print the Top-K for each request, as one line of JSON."""
    if ranker_name:
        validate_ranker_name(ranker_name)
    session_by_line = read_sessions_by_line(request_path)
    source = open_graph(graph_name, data_directory)
    for line_number, session in session_by_line.items():
        _check_request(source, session, f"{request_path}, line {line_number}")
    models = ModelRegistry(
        get_data_directory(data_directory), [source], model_directory, use_shipped_model, ranker_name
    )
    model = models.get_model(source)
    logger.info("Ranking with %s.", model.description)
    for session in session_by_line.values():
        suggestions = recommend(source, model.ranker, session, k)
        print(json.dumps({"id": session.id, "suggestions": list(map(_serialize_suggestion, suggestions))}))


def train_ranker(
    graph_name: GraphOption,
    training_path: Annotated[Path, typer.Option("--sessions", help="The session file to train on.")],
    output_directory: Annotated[
        Path, typer.Option("--out", help="The directory to write the model to.", file_okay=False)
    ],
    validation_path: Annotated[
        Path | None, typer.Option("--valid", help="Sessions for early stopping. Default: one in seven.")
    ] = None,
    ranker_name: Annotated[str, typer.Option("--ranker", help=RANKER_HELP)] = DEFAULT_RANKER,
    seed: Annotated[int, typer.Option("--seed", min=0, max=2**32 - 1, help="The random seed.")] = 0,
    assignments: Annotated[list[str] | None, typer.Option("--set", help="A ranker setting, as csg_size=3.")] = None,
    data_directory: DataDirectoryOption = None,
) -> None:
    """Train a ranker on a graph's sessions."""
    validate_ranker_name(ranker_name)
    sessions = read_sessions(training_path)
    training, validation = (sessions, read_sessions(validation_path)) if validation_path else split_sessions(sessions)
    options = dict(assignment.partition("=")[::2] for assignment in assignments or ())
    lessons = Lessons(open_graph(graph_name, data_directory), training, validation, seed, options)
    _check_training(lessons, ranker_name)
    train_model(lessons, ranker_name).save(output_directory)
    print(output_directory)


def learn_from_log(graph_name: GraphOption, data_directory: DataDirectoryOption = None) -> None:
    """Train on the app's own log, and switch to the new model if it is better."""
    from explorer.services.retraining import retrain_model
    from explorer.services.sessions import open_session_service

    source = open_graph(graph_name, data_directory)
    service = open_session_service([source], get_data_directory(data_directory))
    print(retrain_model(service.models, service.store, source))


def _check_training(lessons: Lessons, ranker_name: str) -> None:
    """Raise now what would otherwise follow the import of torch, or the training."""
    if ranker_name not in BUILT_IN_RANKERS:
        if isinstance(factory := import_ranker_factory(ranker_name), CustomRankerFactory):
            factory.validate_saving()
    elif ranker_name not in (*UNTRAINED_RANKERS, "counts") and not any(
        build_examples(lessons.source, list_clicked_topics(lessons.sessions))
    ):
        raise NoExamplesError(lessons.source, "training")


def _check_request(source: Source, session: Session, location: str) -> None:
    """Raise if the graph lacks the open core, and warn about any other entity that it lacks."""
    entities = session.list_entities()
    try:
        graph = source.get_neighbourhood_graph(session.topics[-1].core, entities, session.settings.language)
    except GraphError as error:
        raise TopicTrailError(f"{location}: {error}") from error
    if missing := [entity for entity in entities if graph.ids.find_index(entity) is None]:
        logger.warning("%s: skipping what the graph lacks: %s", location, ", ".join(missing[:MAX_REPORTED_ENTITIES]))


def _serialize_suggestion(suggestion: Suggestion) -> dict[str, str | float]:
    return {
        "entity": suggestion.entity.id,
        "label": suggestion.entity.label,
        "relation": suggestion.relation.iri,
        "score": suggestion.score,
        "reason": suggestion.reason,
    }

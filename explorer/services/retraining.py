"""Learn from the event log, for the `learn` command and the operator's button."""

import logging
from threading import Lock

from explorer.services.model_registry import ModelRegistry
from explorer.storage.event_store import EventStore
from kg_cache import Source, TopicTrailError
from recommender.evaluation.model_selection import ModelComparison, train_and_compare_model

logger = logging.getLogger(__name__)

_training_lock = Lock()


def retrain_model(models: ModelRegistry, store: EventStore, source: Source) -> ModelComparison:
    """Train on the graph's sessions, and save the model if it is better. Running servers load it automatically.

    Copies and imports are excluded, because their clicks would count twice.
    """
    if models.has_fixed_model(source):
        raise TopicTrailError(
            "this graph's model is fixed by --model, --ranker or --shipped; serve without it to learn"
        )
    if not _training_lock.acquire(blocking=False):
        raise TopicTrailError("a model is already being trained; wait until it is finished")
    try:
        logger.info("reading the sessions on %s", source.title)
        stored_sessions = store.iter_graph_sessions(source.key, include_copies=False)
        sessions = [stored.to_exported_session() for stored in stored_sessions]
        comparison = train_and_compare_model(source, sessions, models.get_model(source).ranker)
        if comparison.is_improvement:
            comparison.new_model.save(models.get_learned_model_directory(source))
        return comparison
    finally:
        _training_lock.release()

"""Top-K suggestions for an exploration session. Torch is imported only when a neural ranker is loaded."""

from recommender.data.session_files import read_sessions, write_sessions
from recommender.data.sessions import Session, Settings, Topic
from recommender.evaluation.comparison import evaluate
from recommender.model_files import Model, load_model, load_ranker, train_model
from recommender.ranking.custom.candidates import Candidate, Edge
from recommender.ranking.pipeline import Suggestion, recommend
from recommender.ranking.protocol import Lessons

__all__ = [
    "Candidate",
    "Edge",
    "Lessons",
    "Model",
    "Session",
    "Settings",
    "Suggestion",
    "Topic",
    "evaluate",
    "load_model",
    "load_ranker",
    "read_sessions",
    "recommend",
    "train_model",
    "write_sessions",
]

"""What a ranker reports besides scores: the session's intents, and the attribution of one score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from recommender.data.sessions import Settings


@dataclass(frozen=True)
class Intent:
    keys: tuple[str, ...]  # the keys of its level in `Settings.steering`
    name: str  # for display
    weight: float  # its share of the session, from 0 to 1

    def get_steering_level(self, settings: Settings) -> int:
        return resolve_steering_level(self.keys, settings)


@dataclass(frozen=True)
class Attribution:
    """The effect of one session entity on one candidate's score."""

    node: int
    effect: float  # positive for a click or a core, negative for an ignored or dismissed entity
    description: str  # how the two are similar, such as "shares neighbours"
    through_core: bool = False  # the similarity is that both have the same relation to their cores


@dataclass(frozen=True)
class ScoreExplanation:
    intent: str | None  # the name of the intent that the candidate matches best
    attributions: Sequence[Attribution]  # by descending absolute effect


@dataclass(frozen=True)
class MemoryView:
    """The part of the session that a ranker read."""

    csg_size: int
    nf_length: int
    nodes: frozenset[int]
    get_weights: Callable[[int], dict[int, float]]  # candidate index -> each node's contribution to its score


def resolve_steering_level(keys: Sequence[str], settings: Settings) -> int:
    """Return the level of largest magnitude among `keys`."""
    return max((settings.steering.get(key, 0) for key in keys), key=abs)

"""Team-draft interleaving (Radlinski, Kurup and Joachims, CIKM 2008)."""

from collections.abc import Sequence
from random import Random

from recommender.ranking.pipeline import Suggestion


def interleave_team_draft(lists: Sequence[Sequence[Suggestion]], rng: Random) -> list[tuple[int, Suggestion]]:
    """Merge `lists` into (team index, suggestion) pairs, as many as the shortest list has.

    In each round `rng` orders the teams, and each team picks its best suggestion that is not yet picked.
    """
    picks: dict[str, tuple[int, Suggestion]] = {}
    length, pending_teams = min(map(len, lists)), list[int]()
    while len(picks) < length:
        pending_teams = pending_teams or rng.sample(range(len(lists)), len(lists))
        team = pending_teams.pop()
        best = next(suggestion for suggestion in lists[team] if suggestion.entity.id not in picks)
        picks[best.entity.id] = team, best
    return list(picks.values())

from collections import Counter
from random import Random
from types import SimpleNamespace

from recommender.ranking.interleaving import interleave_team_draft


def draft_letters(first, second, seed):
    """Interleave two lists of one-letter entity ids, and return (team index, id) pairs."""
    lists = [[SimpleNamespace(entity=SimpleNamespace(id=letter)) for letter in letters] for letters in (first, second)]
    return [(team, suggestion.entity.id) for team, suggestion in interleave_team_draft(lists, Random(seed))]


def test_each_team_picks_its_best_free_suggestion_in_turn():
    drafts = {" ".join(f"{team}{entity}" for team, entity in draft_letters("abcd", "bead", seed)) for seed in range(40)}

    assert drafts == {"0a 1b 0c 1e", "0a 1b 1e 0c", "1b 0a 0c 1e", "1b 0a 1e 0c"}


def test_equal_lists_give_each_rank_to_each_team_half_the_time():
    drafts = (draft_letters("abc", "abc", seed) for seed in range(2000))

    counts = Counter((rank, team) for draft in drafts for rank, (team, _) in enumerate(draft))

    assert all(920 < count < 1080 for count in counts.values())

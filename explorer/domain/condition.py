"""A study condition, as the settings of one session. Field names are stored JSON keys."""

from explorer.domain.events import FrozenModel

UNRESTRICTED_ACTIONS = ("click", "dismiss", "core", "more", "return", "undo", "redo", "drag")
# An action is allowed if the condition has any of its views.
VIEWS_BY_ACTION = {
    "jump": ("search", "overview"),
    "follow": ("connect", "similar"),
    "steer": ("interests",),
    "filter": ("filters",),
    "expand": ("expand",),
    "note": ("notes",),
    "compare": ("compare",),
    "hide": ("overview",),
}


class Team(FrozenModel):
    name: str
    model: str  # the model's hash
    negative_feedback: bool


class ConditionSettings(FrozenModel):
    teams: tuple[Team, ...]  # the rankings of two teams are interleaved
    reasons: bool
    images: bool
    views: tuple[str, ...]  # from `view_registry.CONDITION_VIEWS`
    seed: str  # seeds the team draft; never sent to the browser

    def allows_action(self, action_kind: str) -> bool:
        return action_kind in UNRESTRICTED_ACTIONS or not set(self.views).isdisjoint(
            VIEWS_BY_ACTION.get(action_kind, ())
        )

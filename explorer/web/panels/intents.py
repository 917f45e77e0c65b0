"""The session's intents, each with buttons that steer it up or down."""

from explorer.common.text import truncate_text
from explorer.services.topic_result import TopicResult
from explorer.web.components import Component, html
from explorer.web.widgets import build_action_attributes, render_icon_button
from recommender import Settings
from recommender.data.sessions import MAX_STEERING
from recommender.ranking.explanations import Intent

TOP_INTENT_COUNT = 5


def render_intents_panel(result: TopicResult) -> Component:
    """List the intents with the highest weights, and every steered one."""
    settings, intents = result.state.settings, result.ranking.scores.get_intents()
    if not intents:
        has_clicks = any(topic.clicked for topic in result.state.topics)
        text = "No interest stands out here." if has_clicks else "Explore a suggestion, and your interests appear here."
        return html.Section(html.P(text), id="interests")
    listed_intents = [
        intent
        for index, intent in enumerate(intents)
        if index < TOP_INTENT_COUNT or intent.get_steering_level(settings)
    ]
    # Sorting by name, not by weight, keeps a row under the pointer while it is steered.
    rows = [_render_intent(intent, settings) for intent in sorted(listed_intents, key=lambda intent: intent.name)]
    return html.Section([html.H2("What the model thinks you are after"), html.Ul(rows)], id="interests")


def _render_intent(intent: Intent, settings: Settings) -> Component:
    level, name = intent.get_steering_level(settings), truncate_text(intent.name, 120)

    def render_steering_button(icon: str, direction: str, new_level: int) -> Component:
        action = build_action_attributes("steer", keys=intent.keys, level=new_level)
        return render_icon_button(icon, f"Turn {direction} {name}", disabled=abs(new_level) > MAX_STEERING, **action)

    return html.Li(
        [
            html.Span(name, title=name, className="intent", style={"--share": f"{intent.weight:.0%}"}),
            html.B(f"{intent.weight:.0%}"),
            render_steering_button("minus", "down", level - 1),
            html.Span(f"{level:+d}".replace("-", "−") if level else "", className="level"),
            render_steering_button("plus", "up", level + 1),
        ]
    )

"""The suggestions panel: the Top-K list and its controls."""

from explorer.common.text import truncate_text
from explorer.domain.events import MAX_IMPRESSION_SIZE, FilterAction
from explorer.services.topic_result import TopicResult
from explorer.web.components import Component, Content, html
from explorer.web.panels.coverage import render_coverage_notes
from explorer.web.panels.intents import render_intents_panel
from explorer.web.view_state import ViewState
from explorer.web.widgets import (
    build_action_attributes,
    build_aria_attributes,
    build_entity_attributes,
    build_view_attributes,
    render_empty_state,
    render_neighbour_actions,
    render_relation_tag,
    render_scroll_area,
    render_stepper,
)
from recommender import Suggestion
from recommender.ranking.explanations import Attribution, ScoreExplanation


def render_suggestions_panel(result: TopicResult, view: ViewState) -> Content:
    cards = [
        _render_card(result, rank, suggestion, is_explained=suggestion.entity.id == view.why)
        for rank, suggestion in enumerate(result.ranking.suggestions, start=1)
    ]
    model_note = html.P(f"Ranked by {result.model_description}.", id="model-name", className="list-note")
    card_list = [html.Ol(cards, className="cards"), model_note if result.model_description else None]
    return [
        render_scroll_area("suggestions", card_list if cards else _render_no_cards(result)),
        render_coverage_notes(result),
        render_intents_panel(result) if view.interests else None,
        _render_footer(result, view),
    ]


def _render_no_cards(result: TopicResult) -> Component:
    if result.is_refining:
        return render_empty_state("Looking for suggestions…", "They appear here in a moment.")
    if result.is_missing(result.topic.core):
        heading = f"{truncate_text(result.topic.label, 80)} is no longer in this graph"
        return render_empty_state(heading, "The rest of your session is intact. Go back, or jump somewhere by search.")
    if result.topic.filter != FilterAction():
        return render_empty_state("Nothing more passes the filter", "Widen it or clear it to see other neighbours.")
    if not len(result.neighbourhood.nodes):
        advice = "Go back along your trail, or jump somewhere by search."
        return render_empty_state("Nothing leads on from here", advice)
    advice = "Make one of them the core to move on. Those that you passed over are under “All neighbours”."
    return render_empty_state("You have seen every neighbour", advice)


def _render_footer(result: TopicResult, view: ViewState) -> Component:
    """A study condition fixes K, and may exclude the intents panel."""
    settings = result.state.settings
    more = html.Button("More suggestions", id="more", className="button", **build_action_attributes("more"))
    intents_toggle = html.Button(
        "Interests",
        id="show-interests",
        className="button quiet",
        **build_aria_attributes(expanded=view.interests),
        **build_view_attributes(interests=not view.interests),
    )
    if settings.trial:
        return html.Footer([more, intents_toggle if "interests" in settings.trial.views else None])
    k_stepper = render_stepper("k", f"Top {settings.k}", settings.k, 1, MAX_IMPRESSION_SIZE, "at a time")
    return html.Footer([more, intents_toggle, html.Div(k_stepper, id="k")])


def _render_card(result: TopicResult, rank: int, suggestion: Suggestion, is_explained: bool) -> Component:
    entity = suggestion.entity
    label = truncate_text(entity.label, 200)
    description = truncate_text(entity.description or ", ".join(entity.types[:3]), 200)
    body = [
        html.Span([render_relation_tag(suggestion.relation, result.language), html.Strong(label, title=label)]),
        html.Span(description, className="description", title=description),
        html.Span(truncate_text(suggestion.reason), className="reason") if suggestion.reason else None,
    ]
    explanation = result.explain_suggestion(entity.id) if is_explained else None
    explanation_toggle = html.Button(
        "Why?",
        className="why",
        **build_aria_attributes(label=f"Why {truncate_text(entity.label, 80)}?", expanded=is_explained),
        **build_view_attributes(why=None if is_explained else entity.id),
    )
    return html.Li(
        [
            html.Span(rank, className="rank"),
            html.Button(body, className="explore", **build_action_attributes("click", entity=entity.id)),
            render_neighbour_actions(entity),
            explanation_toggle if result.ranking.scores.explain_score else None,
            _render_explanation(result, explanation) if explanation else None,
        ],
        className="card",
        **build_entity_attributes(entity.id),
    )


def _render_explanation(result: TopicResult, explanation: ScoreExplanation) -> Component:
    attributions = explanation.attributions
    items_by_heading = {
        "Interest": [html.Dd(truncate_text(explanation.intent, 120))] if explanation.intent else [],
        "Raised by": [_render_attribution(result, item) for item in attributions if item.effect > 0],
        "Lowered by": [_render_attribution(result, item) for item in attributions if item.effect < 0],
    }
    rows = [row for heading, items in items_by_heading.items() if items for row in (html.Dt(heading), *items)]
    note = "Numbers are changes in its score." if attributions else "Nothing that you did moves it much."
    return html.Div([html.Dl(rows), html.P(note)], className="explanation")


def _render_attribution(result: TopicResult, attribution: Attribution) -> Component:
    label = truncate_text(result.graph.get_label(attribution.node, result.language), 60)
    sign = "positive" if attribution.effect > 0 else "negative"
    effect = html.B(f"{attribution.effect:+.2f}".replace("-", "−"), className=sign)
    return html.Dd([html.Span([label, html.Small(attribution.description)]), effect])

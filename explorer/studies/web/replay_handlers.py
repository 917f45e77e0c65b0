"""The "replay" screen: the operator steps through a participant's session. Nothing is written."""

from dataclasses import replace
from functools import partial

from explorer.domain.errors import SessionNotFoundError
from explorer.domain.events import Event
from explorer.services.auth import Principal
from explorer.services.ranking import rank_current_topic
from explorer.services.topic_result import TopicResult
from explorer.storage.event_store import StoredSession
from explorer.studies.analysis.session_rows import get_elapsed_seconds
from explorer.studies.participants.context import StudyContext
from explorer.studies.participants.progress import ParticipantProgress, get_session_id
from explorer.studies.web.urls import DASHBOARD_PATH
from explorer.web.components import Component, html
from explorer.web.responses import ActionResponse
from explorer.web.schemas import PageRequest
from explorer.web.screen_registry import Screen
from explorer.web.widgets import build_view_attributes, render_play_button
from explorer.web.workspace import build_session_response
from recommender import Suggestion

ACTION_LABELS = {
    "click": "Clicked",
    "dismiss": "Dismissed",
    "core": "Moved on to",
    "jump": "Jumped to",
    "more": "Asked for more",
    "return": "Went back",
    "follow": "Added a path",
    "undo": "Undid",
    "redo": "Redid",
    "drag": "Moved a node",
    "steer": "Steered an interest",
    "filter": "Set a filter",
    "expand": "Expanded a relation",
    "note": "Wrote a note",
    "compare": "Changed the report's comparisons",
    "hide": "Hid or showed a relation",
}


def build_replay_screen(context: StudyContext) -> Screen:
    return Screen("replay", (f"{DASHBOARD_PATH}/replay/{{session_id}}",), partial(handle_replay_request, context))


def handle_replay_request(context: StudyContext, principal: Principal, request: PageRequest) -> ActionResponse:
    """Render the session as it was after the action at index `request.view.step`."""
    principal.require_operator()
    session = context.session_service.store.read_session(request.session_id or "")
    participant = context.repository.find_by_id(session.participant_id or "") if session else None
    if session is None or participant is None:
        raise SessionNotFoundError
    progress = ParticipantProgress(context, participant)
    context.pin_resources(progress.version)
    actions = [event for event in session.events if event.body.kind in ACTION_LABELS]
    index = min(request.view.step, len(actions) - 1)
    event_count = actions[index + 1].seq - 1 if index + 1 < len(actions) else len(session.events)
    earlier_session = replace(session, events=session.events[:event_count])
    result = _restore_logged_list(context, earlier_session)
    response = build_session_response(earlier_session, request.view, lambda: result, is_read_only=True)
    step = next(step for index, step in enumerate(progress.steps) if get_session_id(participant, index) == session.id)
    caption = f"Participant {participant.id} · task “{step.task_name}” · condition “{step.condition_name}”"
    bar = _render_replay_bar(caption, _describe_action(session, actions[index], result), index, len(actions))
    return replace(response, screen="replay").with_regions(banner=bar)


def _restore_logged_list(context: StudyContext, session: StoredSession) -> TopicResult:
    """Return the list that the participant saw, even if the model or the ranking code has changed since.

    Reasons are not logged, so they are shown only if the present ranking equals the logged one.
    """
    service, state = context.session_service, session.state
    result, impression = rank_current_topic(service.models, service.get_session_source(session), state)
    if (seq := state.current_topic.latest_impression_seq) is None:
        return result
    logged_items = state.impressions[seq][1].items
    if logged_items == impression.items:
        return result
    suggestions = [
        Suggestion(result.get_entity(item.entity), relations[0], item.score, "")
        for item in logged_items
        if (relations := result.get_relations(state.current_topic.core, item.entity))
    ]
    scores = replace(result.ranking.scores, explain_score=None)
    return replace(result, ranking=replace(result.ranking, scores=scores, suggestions=suggestions))


def _describe_action(session: StoredSession, event: Event, result: TopicResult) -> str:
    minutes, seconds = divmod(int(get_elapsed_seconds(session.started_at, event.at)), 60)
    label = ACTION_LABELS[event.body.kind] if event.seq > 1 else "Started at"
    entity = getattr(event.body, "entity", None)
    return f"{minutes}:{seconds:02} · {label} {result.get_label(entity) if entity else ''}".rstrip()


def _render_replay_bar(caption: str, action_text: str, index: int, action_count: int) -> Component:
    is_last = index == action_count - 1
    previous_view, next_view = build_view_attributes(step=max(index - 1, 0)), build_view_attributes(step=index + 1)
    controls = [
        html.A("Dashboard", href=DASHBOARD_PATH, className="button quiet"),
        html.Button("Back", className="button", disabled=index == 0, **previous_view),
        render_play_button(disabled=is_last),
        html.Button("Next step", id="next-step", className="button primary", disabled=is_last, **next_view),
    ]
    text = html.P([html.Strong(f"Step {index + 1} of {action_count}"), action_text, html.Small(caption)])
    return html.Div([text, html.Span(controls, className="task-controls")], className="task-bar")

"""The banner above the graph of a shared or replayed session."""

from explorer.storage.event_store import StoredSession
from explorer.web.components import Component, html
from explorer.web.widgets import SINGLE_CLICK, build_action_attributes, build_request_attributes, render_play_button


def render_banner(stored: StoredSession, is_read_only: bool) -> Component | None:
    if is_read_only:
        copy_request = build_request_attributes(command={"kind": "copy", "session_id": stored.share_token})
        copy = html.Button("Continue in a copy", className="button primary", **copy_request, **SINGLE_CLICK)
        return html.Div([html.P("This session was shared with you. You can look around, but not change it."), copy])
    state = stored.state
    if not (stored.is_copy and state.redo_count):
        return None
    return html.Div(
        [
            html.P(f"Replay: step {state.undo_count + 1} of {state.undo_count + state.redo_count + 1}"),
            html.Button("Back", className="button", disabled=not state.undo_count, **build_action_attributes("undo")),
            render_play_button(),
            html.Button("Next step", className="button primary", id="next-step", **build_action_attributes("redo")),
        ]
    )

"""The "Notes and report" panel."""

from explorer.common.text import truncate_text
from explorer.domain.events import SESSION_NOTE_KEY
from explorer.services.comparison import compare_entities
from explorer.services.topic_result import TopicResult
from explorer.web.components import Component, Content, html
from explorer.web.tool_widgets import render_download_button, render_note_button
from explorer.web.view_state import ViewState
from explorer.web.widgets import build_command_attributes, build_view_attributes, render_scroll_area


def render_notes_panel(result: TopicResult, _view: ViewState) -> Content:
    state = result.state
    entities = dict.fromkeys((SESSION_NOTE_KEY, *(topic.core for topic in state.topics), *state.notes))
    sections = [_render_note(result, entity) for entity in entities]
    if not state.settings.trial:
        rename = html.Button("Edit", className="button quiet writes", **build_command_attributes("edit-title"))
        sections.insert(
            0, html.Section([html.H3([html.Small("The session's name"), "Title"]), rename], className="note")
        )
    for kept in state.comparisons if result.is_view_enabled("compare") else ():
        names = ", ".join(entity.label for entity in compare_entities(result, kept).entities)
        show = html.Button("Show", className="button quiet", **build_view_attributes(panel="compare", compared=kept))
        sections.append(
            html.Section([html.H3([html.Small("Comparison"), truncate_text(names, 200)]), show], className="note")
        )
    advice = html.P("To write on any other entity, select it and choose Note on its card.", className="list-note")
    buttons = [
        render_download_button("Report (HTML)", "report-html", "button primary"),
        render_download_button("Report (Markdown)", "report-markdown", "button"),
    ]
    footer = html.Div(buttons, className="button-row tool-footer") if result.is_view_enabled("report") else None
    return [render_scroll_area("notes", [*sections, advice]), footer]


def _render_note(result: TopicResult, entity: str) -> Component:
    if entity == SESSION_NOTE_KEY:
        kind, subject = "Opens the report", "Summary"
    else:
        kind, subject = (
            "Entity" if result.state.find_topic_index(entity) is None else "Topic",
            result.load_entity(entity).label,
        )
    text = result.state.notes.get(entity)
    button = render_note_button(result, entity, subject, "Edit" if text else "Write", className="button quiet writes")
    heading = html.H3([html.Small(kind), truncate_text(subject, 200)])
    return html.Section([heading, button, html.P(text) if text else None], className="note", key=f"note {entity}")

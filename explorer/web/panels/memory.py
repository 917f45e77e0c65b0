"""The memory panel: the feedback of each topic, and the window sizes that decide which topics the model uses."""

from explorer.common.text import format_count, truncate_text
from explorer.services.topic_result import TopicResult
from explorer.web.components import Component, Content, html
from explorer.web.view_state import ViewState
from explorer.web.widgets import (
    PAGE_START,
    build_action_attributes,
    build_entity_attributes,
    paginate_items,
    render_icon_button,
    render_scroll_area,
    render_stepper,
)
from recommender.data.sessions import MAX_WINDOW, Topic
from recommender.data.topic_segmentation import compute_average_tsg_size, get_csg_size
from recommender.ranking.explanations import MemoryView

TOPICS_PER_PAGE = 6


def render_memory_panel(result: TopicResult, view: ViewState) -> Content:
    session, memory = result.ranking.request.session, result.ranking.scores.memory
    size = html.P(
        [
            f"This session: {format_count(get_csg_size(session), 'topic')} ",
            html.Small("CSG size"),
            f", with {compute_average_tsg_size(session):.1f} explored in each ",
            html.Small("average TSG size"),
        ]
    )
    settings = html.Div([*(_render_window_steppers(memory) if memory else ()), size], className="windows", **PAGE_START)
    ages, pager = paginate_items(len(session.topics), view.page, TOPICS_PER_PAGE)
    topics = [_render_topic(result, session.topics[-1 - age], age, memory) for age in ages]
    return render_scroll_area("memory", [settings, *topics, pager])


def _render_window_steppers(memory: MemoryView) -> list[Component]:
    windows = (
        ("csg_size", "topics whose clicks count", "CSG size", memory.csg_size, 1),
        ("nf_length", "topics whose rejections count", "NF length", memory.nf_length, 0),
    )
    return [
        html.Div(
            [
                html.Span([html.B(f"Recent {noun} "), html.Small(paper_term)]),
                *render_stepper(setting, str(value), value, minimum, MAX_WINDOW, noun),
            ]
        )
        for setting, noun, paper_term, value, minimum in windows
    ]


def _render_topic(result: TopicResult, topic: Topic, age: int, memory: MemoryView | None) -> Component:
    """`age` is 0 for the open topic, 1 for the one visited before it, and so on."""
    entities_by_feedback = {"clicked": topic.clicked, "ignored": topic.ignored, "dismissed": topic.dismissed}
    rows = []
    for feedback, entity_ids in entities_by_feedback.items():
        if entity_ids:
            entries = [_render_entry(result, topic, feedback, entity_id, memory) for entity_id in entity_ids]
            rows += [html.Dt(feedback.capitalize()), html.Dd(entries)]
    status = html.Small(_describe_windows(age, memory)) if memory else None
    heading = html.H2([truncate_text(result.get_label(topic.core), 80), status])
    return html.Section([heading, html.Dl(rows) if rows else html.P("No feedback yet.")], className="topic-feedback")


def _describe_windows(age: int, memory: MemoryView) -> str:
    window_sizes = {"clicks": memory.csg_size, "rejections": memory.nf_length}
    names = " and ".join(name for name, size in window_sizes.items() if age < size)
    return f"{names} count" if names else "too long ago to count"


def _render_entry(
    result: TopicResult, topic: Topic, feedback: str, entity_id: str, memory: MemoryView | None
) -> Component:
    label = truncate_text(result.get_label(entity_id), 34)
    is_in_memory = memory is None or result.find_node(entity_id) in memory.nodes
    forget_action = build_action_attributes("forget", topic.number, entity=entity_id)
    return html.Span(
        [label, render_icon_button("dismiss", f"Forget {label}", **forget_action)],
        className=f"entry {feedback}{'' if is_in_memory else ' inactive'}",
        title=None if is_in_memory else "Not in the model's memory now",
        **build_entity_attributes(entity_id),
    )

"""The "More like these" panel."""

from explorer.common.text import format_count, truncate_text
from explorer.services.similar_entities import SimilarEntity, find_similar_entities, list_seeds
from explorer.services.topic_result import TopicResult
from explorer.web.components import Component, Content, html
from explorer.web.graph_views.drawing import Drawing
from explorer.web.graph_views.tree_layout import TreeNode
from explorer.web.graph_views.trees import TreeItem, draw_tree
from explorer.web.relation_phrases import describe_relation
from explorer.web.view_state import ViewState
from explorer.web.widgets import (
    SINGLE_CLICK,
    build_action_attributes,
    build_entity_attributes,
    build_view_attributes,
    render_empty_state,
    render_icon_button,
    render_relation_tag,
    render_scroll_area,
)

NAMED_SEED_COUNT = 3
DRAWN_PATH_COUNT = 7


def render_similar_panel(result: TopicResult, _view: ViewState) -> Content:
    if not (seeds := list_seeds(result.state)):
        return render_empty_state("Click something first", "These suggestions resemble what you explored.")
    if not (matches := find_similar_entities(result)):
        return render_empty_state("Nothing similar nearby", "Explore a few more entities of one kind.")
    names = ", ".join(truncate_text(result.get_label(seed), 40) for seed in seeds[:NAMED_SEED_COUNT])
    rest = f" and {len(seeds) - NAMED_SEED_COUNT} more" * (len(seeds) > NAMED_SEED_COUNT)
    rows = html.Ul([_render_match(result, match) for match in matches], className="rows")
    return render_scroll_area("similar", [html.P(f"Like {names}{rest}", className="list-note"), rows])


def build_similar_drawing(result: TopicResult, view: ViewState) -> Drawing | None:
    """Draw the paths to the first results, merged where they start alike. Each starts at its own clicked entity."""
    if not list_seeds(result.state) or not (matches := find_similar_entities(result)):
        return None
    root = TreeNode(TreeItem(None, "you explored"))
    for match in matches[:DRAWN_PATH_COUNT]:
        phrases = ["", *(describe_relation(relation, result.language) for relation in match.path.relations)]
        node = root
        for entity, phrase in zip(match.path.entities, phrases, strict=True):
            item = TreeItem(entity, phrase)
            if not (child := next((child for child in node.children if child.value == item), None)):
                node.children.append(child := TreeNode(item))
            node = child
    hint = "From what you explored, through what they share, to what is like it"
    return draw_tree(f"similar {result.topic.index}", hint, result, root, view.narrow, shows_phrases=True)


def _render_match(result: TopicResult, match: SimilarEntity) -> Component:
    entity, (seed, shared, _), relations = match.entity, match.path.entities, match.path.relations
    steps = [
        truncate_text(seed.label, 40),
        render_relation_tag(relations[0], result.language),
        truncate_text(shared.label, 60),
    ]
    steps += [render_relation_tag(relations[1], result.language), truncate_text(entity.label, 40)]
    extra = f" · {format_count(match.shared_count - 1, 'more shared link')}" * (match.shared_count > 1)
    body = [
        html.Span(html.Strong(truncate_text(entity.label, 200))),
        html.Span(truncate_text(entity.description, 200), className="description"),
        html.Span([*(part for step in steps for part in (step, " ")), extra], className="reason"),
    ]
    if match.is_neighbour:
        label, action = f"Explore {entity.label[:80]}", build_action_attributes("click", entity=entity.id)
    else:
        topic = next(
            topic
            for topic in reversed(result.state.topics)
            if seed.id in map(result.graph.get_canonical_id, topic.clicked)
        )
        # A path through the topic's own core does not need the clicked entity.
        path = [entity] if shared.id == topic.core else match.path.entities
        label = f"Go to {entity.label[:80]} by this path"
        action = build_action_attributes("follow", topic.index, steps=[{"entity": step.id} for step in path])
    button = render_icon_button("plus" if match.is_neighbour else "core", label, **action, **SINGLE_CLICK)
    return html.Li(
        [
            html.Button(body, className="explore", **build_view_attributes(focus=entity.id)),
            html.Div(button, className="item-actions"),
        ],
        className="row",
        **build_entity_attributes(entity.id),
    )

"""The TSG: the core between two columns of its context and suggestions, grouped by relation."""

from collections.abc import Sequence
from dataclasses import dataclass

from explorer.services.session_network import find_linked_entities
from explorer.services.topic_result import TopicResult
from explorer.web.graph_views.drawing import NARROW_EXTENT, ORIGIN, WIDE_EXTENT, Drawing, LabelBox, Point, build_curve
from explorer.web.graph_views.relation_groups import (
    RelationGroup,
    collapse_context,
    describe_link,
    group_by_relation,
    split_into_columns,
)
from explorer.web.view_state import ViewState

HINT = "Click to explore · double-click to open as a topic · right-click to dismiss"
MIN_ROW_HEIGHT, MAX_ROW_HEIGHT = 24, 76
TWO_LINE_HEIGHT = 32
GROUP_GAP = 0.3  # in rows
DISC_SIZES = (36, 27, 21)  # few sizes, so that a new row seldom restyles the others
MAX_CROSS_LINKS = 16
RANK_BADGE_WIDTH = 22
# The parent topic comes first.
EARLIER_TOPIC_POSITIONS = (Point(0, -150), Point(0, 124), Point(0, 186))
EARLIER_TOPIC_LABEL = LabelBox(104, 2)


@dataclass(frozen=True)
class ColumnLayout:
    """The x coordinates and widths of a column, for the right-hand side."""

    trunk_x: float
    relation_x: float
    relation_width: float
    member_x: float
    label_width: float


WIDE_COLUMN = ColumnLayout(trunk_x=78, relation_x=152, relation_width=104, member_x=246, label_width=160)
NARROW_COLUMN = ColumnLayout(trunk_x=0, relation_x=62, relation_width=88, member_x=142, label_width=166)
NARROW_CORE_HEIGHT = 32
NARROW_ROW_HEIGHT = 38


def build_topic_view(result: TopicResult, view: ViewState) -> Drawing:
    groups = group_by_relation(result)
    sibling_labels = [result.get_label(member.entity) for group in groups for member in group.members]
    name = f"{'narrow ' * view.narrow}topic {result.topic.index}"
    drawing = Drawing(result, name, (ORIGIN, ORIGIN), ORIGIN, HINT, sibling_labels=sibling_labels)
    positions = (_draw_narrow if view.narrow else _draw_wide)(drawing, result, groups, view.is_expanded)
    _draw_cross_links(drawing, result, positions)
    return drawing


def _draw_wide(
    drawing: Drawing, result: TopicResult, groups: Sequence[RelationGroup], is_expanded: bool
) -> dict[str, Point]:
    _draw_core(drawing, result, "label-below", LabelBox(104, 3))
    positions, half_height = dict[str, Point](), WIDE_EXTENT.y
    for side, column in zip((-1, 1), split_into_columns(groups), strict=True):
        if not is_expanded:
            collapse_context(column, int(2 * WIDE_EXTENT.y / MIN_ROW_HEIGHT - GROUP_GAP * len(column)))
        row_count = _count_rows(column)
        row_height = min(max(2 * WIDE_EXTENT.y / max(row_count, 1), MIN_ROW_HEIGHT), MAX_ROW_HEIGHT)
        half_height = max(half_height, row_count * row_height / 2)
        positions |= _draw_column(drawing, result, column, WIDE_COLUMN, side, -row_count * row_height / 2, row_height)
    drawing.frame = Point(-WIDE_EXTENT.x, -half_height), Point(WIDE_EXTENT.x, half_height)
    return positions | _draw_earlier_topics(drawing, result, positions)


def _draw_narrow(
    drawing: Drawing, result: TopicResult, groups: Sequence[RelationGroup], is_expanded: bool
) -> dict[str, Point]:
    _draw_core(drawing, result, "label-right", LabelBox(220, 2), size=44)
    height = 2 * NARROW_EXTENT.y - 2 * NARROW_CORE_HEIGHT
    if not is_expanded:
        collapse_context(groups, int(height / MIN_ROW_HEIGHT - GROUP_GAP * len(groups)))
    row_count = _count_rows(groups)
    row_height = min(max(height / max(row_count, 1), MIN_ROW_HEIGHT), NARROW_ROW_HEIGHT)
    bottom = NARROW_CORE_HEIGHT + max(height, row_count * row_height)
    drawing.frame = Point(-26, -NARROW_CORE_HEIGHT), Point(2 * NARROW_EXTENT.x - 26, bottom)
    return _draw_column(drawing, result, groups, NARROW_COLUMN, 1, NARROW_CORE_HEIGHT, row_height)


def _count_rows(groups: Sequence[RelationGroup]) -> float:
    return max(sum(group.row_count + GROUP_GAP for group in groups) - GROUP_GAP, 0)


def _draw_core(drawing: Drawing, result: TopicResult, classes: str, box: LabelBox, size: int = 60) -> None:
    core = result.topic.core
    drawing.add_entity(core, ORIGIN, f"core {classes}", core, box, size=size, topic=result.topic.index)


def _draw_column(
    drawing: Drawing,
    result: TopicResult,
    groups: Sequence[RelationGroup],
    layout: ColumnLayout,
    side: int,
    top: float,
    row_height: float,
) -> dict[str, Point]:
    """Draw `groups` downwards from `top`, on the left (`side` -1) or right (1). Return each entity's position."""
    core, positions = result.topic.core, dict[str, Point]()
    alignment = "label-right" if side > 0 else "label-left"
    size = next(size for size in DISC_SIZES if size + 3 <= row_height)
    line_count = 1 + (row_height >= TWO_LINE_HEIGHT)
    for group in groups:
        height = group.row_count * row_height
        relation_position = Point(side * layout.relation_x, round(top + height / 2))
        relation_box = LabelBox(layout.relation_width, 1 + (height >= TWO_LINE_HEIGHT - 4) + (height >= 48))
        drawing.add_text(f"relation {group.phrase}", relation_position, "relation", group.phrase, relation_box)
        rows = (Point(side * layout.member_x, round(top + (row + 0.5) * row_height)) for row in range(group.row_count))
        if group.collapsed_count:
            key, position, title = f"more {group.phrase}", next(rows), f"{group.collapsed_count:,} more"
            drawing.add_node(key, position, f"summary {alignment}", label=title, title=title, size=size)
            curve = _route_branch(layout, side, relation_position, position)
            drawing.add_edge(core, key, "branch context curved", group.phrase, **curve)
        for member, position in zip(group.members, rows, strict=True):
            entity, role = member.entity, "suggestion" if member.rank else "context"
            classes = f"{role} {alignment}{' has-topic' * (result.state.find_topic_index(entity) is not None)}"
            box = LabelBox(layout.label_width - RANK_BADGE_WIDTH * bool(member.rank), line_count)
            drawing.add_entity(
                entity, position, classes, entity, box, size=size, topic=result.topic.index, rank=member.rank
            )
            curve = _route_branch(layout, side, relation_position, position)
            drawing.add_edge(core, entity, f"branch {role} curved", group.phrase, **curve)
            positions[entity] = position
        top += height + GROUP_GAP * row_height
    return positions


def _route_branch(layout: ColumnLayout, side: int, relation: Point, member: Point) -> dict[str, list[float]]:
    """Route an edge along the trunk and through its group's relation label, after which the group fans out."""
    label_end = layout.relation_x + layout.relation_width / 2
    fan_x = (label_end + layout.member_x) / 2 - 8
    trunk_y = relation.y * 0.15 if layout.trunk_x else relation.y - 24
    xs = (layout.trunk_x * 0.85, layout.trunk_x, layout.trunk_x + 24, label_end - 16, fan_x - 6, fan_x)
    ys = (trunk_y, relation.y, relation.y, relation.y, relation.y, member.y)
    return build_curve(ORIGIN, member, [Point(side * x, y) for x, y in zip(xs, ys, strict=True)])


def _draw_earlier_topics(drawing: Drawing, result: TopicResult, members: dict[str, Point]) -> dict[str, Point]:
    """Draw the parent topic, and the latest other topics that are linked to a member. Return their positions."""
    state, topic = result.state, result.topic
    cores = [state.topics[index].core for index in reversed(state.visit_order[-12:-1])]
    pairs = find_linked_entities(result.graph, [*members, *cores])
    linked = {entity for pair in pairs if pair[0] in members for entity in pair}
    parent = None if topic.parent_index is None else state.topics[topic.parent_index].core
    candidates = dict.fromkeys([parent, *(core for core in cores if core in linked)])
    entities = [core for core in candidates if core and core not in members]
    positions = dict(zip(entities, EARLIER_TOPIC_POSITIONS, strict=False))
    for core, position in positions.items():
        classes = f"stop earlier {'label-above' if position.y < 0 else 'label-below'}"
        index = state.find_topic_index(core)
        drawing.add_entity(core, position, classes, core, EARLIER_TOPIC_LABEL, size=26, topic=index)
    if parent in positions and parent:
        phrase = "" if topic.is_jump else describe_link(result, parent, topic.core)
        drawing.add_edge(parent, topic.core, f"step{' jump' * topic.is_jump}", phrase)
        if phrase:
            drawing.add_text("arrival", Point(0, -88), "relation", phrase, EARLIER_TOPIC_LABEL)
    return positions


def _draw_cross_links(drawing: Drawing, result: TopicResult, positions: dict[str, Point]) -> None:
    pairs = find_linked_entities(result.graph, positions)
    pairs.sort(key=lambda pair: sum(result.get_entity(entity).degree for entity in pair))  # links of hubs say least
    for source, target in pairs[:MAX_CROSS_LINKS]:
        start, end = positions[source], positions[target]
        if not (start.x or end.x):
            continue  # it would run through the core
        middle = Point((start.x + end.x) / 2, (start.y + end.y) / 2)
        if start.x == end.x:
            bulge = min(44 + abs(start.y - end.y) / 5, 90)
            control = Point(middle.x - bulge * (1 if start.x > 0 else -1), middle.y)
        else:
            # Bend away from the core, which is at the origin.
            control = Point(middle.x, middle.y + (150 - min(abs(middle.y), 110)) * (1 if middle.y > 0 else -1))
        phrase = describe_link(result, source, target)
        drawing.add_edge(source, target, "link curved", phrase, **build_curve(start, end, [control]))

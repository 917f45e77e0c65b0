"""The CSG: the tree of topics, laid out on a ribbon that folds back and forth down the page.

Each band of the ribbon holds a few levels of the tree. A band reverses the direction and the row order of the band
above it, so the edges around a fold nest, and no two edges of the tree cross.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from explorer.domain.topic_state import TopicState
from explorer.services.topic_result import TopicResult
from explorer.web.graph_views.drawing import (
    NARROW_EXTENT,
    WIDE_EXTENT,
    Drawing,
    LabelBox,
    Point,
    build_curve,
    compute_frame,
)
from explorer.web.graph_views.relation_groups import describe_link
from explorer.web.view_state import ViewState

HINT = "Click a topic to return to it"
JUMP_PHRASE = "jumped to"
MIN_ROW_HEIGHT, MAX_ROW_HEIGHT = 58, 150
MIN_FOLDED_ROW_HEIGHT = 70  # after a fold, the relation is written above the node
TWO_LINE_ROW_HEIGHT = 108
FOLD_LANE_WIDTH = 9


@dataclass(frozen=True)
class RibbonLayout:
    column_count: int
    column_width: float
    label_width: float
    height: float


WIDE_RIBBON = RibbonLayout(column_count=4, column_width=216, label_width=124, height=2 * WIDE_EXTENT.y)
NARROW_RIBBON = RibbonLayout(column_count=2, column_width=184, label_width=100, height=2 * NARROW_EXTENT.y)


def build_chain_view(result: TopicResult, view: ViewState) -> Drawing:
    topics, layout = result.state.topics, NARROW_RIBBON if view.narrow else WIDE_RIBBON
    cells = lay_out_ribbon([topic.parent_index for topic in topics], layout.column_count)
    row_count = max(cell.y for cell in cells) + 1
    has_fold = any(cells[topic.parent_index or 0].x == cells[topic.index].x for topic in topics[1:])
    min_row_height = MIN_FOLDED_ROW_HEIGHT if has_fold else MIN_ROW_HEIGHT
    row_height = min(max(layout.height // row_count, min_row_height), MAX_ROW_HEIGHT)
    positions = [Point(cell.x * layout.column_width, cell.y * row_height) for cell in cells]
    is_spacious = row_height >= TWO_LINE_ROW_HEIGHT
    box, size = LabelBox(layout.label_width, 1 + is_spacious), 44 if is_spacious else 26
    top_left, bottom_right = compute_frame(positions, Point(layout.label_width / 2 + 36, row_height / 2))
    frame = Point(top_left.x, top_left.y + 10), Point(bottom_right.x, bottom_right.y + 10)
    labels = [result.get_label(topic.core) for topic in topics]
    name = f"{'narrow ' * view.narrow}chain"
    drawing = Drawing(result, name, frame, positions[result.topic.index], HINT, sibling_labels=labels)
    for topic, position in zip(topics, positions, strict=True):
        classes = f"stop label-below{' current' * (topic is result.topic)}"
        drawing.add_entity(str(topic.index), position, classes, topic.core, box, size=size, topic=topic.index)
    for topic in topics[1:]:
        _draw_step(drawing, result, topic, positions, layout, row_height)
    _draw_revisits(drawing, result, positions)
    return drawing


def lay_out_ribbon(parent_indices: Sequence[int | None], column_count: int) -> list[Point]:
    """Return the column and row of each node of a tree. Node 0 is the root, and a parent precedes its children."""
    children: list[list[int]] = [[] for _ in parent_indices]
    depths = [0] * len(parent_indices)
    for index, parent in enumerate(parent_indices):
        if parent is not None:
            children[parent].append(index)
            depths[index] = depths[parent] + 1
    # In preorder, a first child shares its parent's row, and every other node starts a new row of its band.
    rows, row_counts = [0] * len(depths), [0] * (max(depths) // column_count + 1)
    stack: list[tuple[int, int | None]] = [(0, None)]
    while stack:
        index, inherited_row = stack.pop()
        band, level = divmod(depths[index], column_count)
        if inherited_row is None or level == 0:
            inherited_row, row_counts[band] = row_counts[band], row_counts[band] + 1
        rows[index] = inherited_row
        stack += [(child, None if order else inherited_row) for order, child in enumerate(children[index])][::-1]
    band_tops = [sum(row_counts[:band]) for band in range(len(row_counts))]
    cells = []
    for depth, row in zip(depths, rows, strict=True):
        band, level = divmod(depth, column_count)
        if band % 2:
            level, row = column_count - 1 - level, row_counts[band] - 1 - row
        cells.append(Point(level, band_tops[band] + row))
    return cells


def _draw_step(
    drawing: Drawing,
    result: TopicResult,
    topic: TopicState,
    positions: Sequence[Point],
    layout: RibbonLayout,
    row_height: float,
) -> None:
    parent = result.state.topics[topic.parent_index or 0]
    start, end = positions[parent.index], positions[topic.index]
    margin = layout.label_width / 2 + 8
    if start.x == end.x:
        # Around a fold, an edge that spans more rows runs further out.
        side = 1 if end.x else -1
        lane_x = end.x + side * (margin + min((end.y - start.y) / row_height, 6) * FOLD_LANE_WIDTH)
    else:
        side = -1 if end.x > start.x else 1
        lane_x = start.x - side * margin
    step = 16 if end.y > start.y else -16
    corners = [(side * -16 if start.x == end.x else side * 16, start.y), (0, start.y), (0, start.y + step)]
    corners += [(0, end.y - step), (0, end.y), (side * -16, end.y)]
    curve = build_curve(start, end, [Point(lane_x + dx, y) for dx, y in corners]) if start.y != end.y else {}
    phrase = JUMP_PHRASE if topic.is_jump else describe_link(result, parent.core, topic.core)
    classes = f"step{' jump' * topic.is_jump}{' curved' * bool(curve)}"
    drawing.add_edge(str(parent.index), str(topic.index), classes, phrase, **curve)
    if not phrase:
        return
    if start.x == end.x:
        position, box = (
            Point(end.x + side * 12, end.y - (36 if row_height >= TWO_LINE_ROW_HEIGHT else 24)),
            LabelBox(layout.label_width, 1),
        )
    else:
        position = Point(end.x + side * (layout.column_width / 2 - 22), end.y - 12)
        box = LabelBox(layout.column_width - 100, 1)
    drawing.add_text(f"relation {topic.index}", position, "relation", phrase, box)


def _draw_revisits(drawing: Drawing, result: TopicResult, positions: Sequence[Point]) -> None:
    """Draw the links that the user followed to a core that already had its topic."""
    state = result.state
    for topic in state.topics:
        for entity in topic.clicked:
            index = state.find_topic_index(entity)
            if index is None or index in (topic.index, topic.parent_index):
                continue
            if state.topics[index].parent_index != topic.index:
                start, end = positions[topic.index], positions[index]
                control = Point((start.x + end.x) / 2 + 40, (start.y + end.y) / 2 - 70)
                phrase, curve = describe_link(result, topic.core, entity), build_curve(start, end, [control])
                drawing.add_edge(str(topic.index), str(index), "revisit curved", phrase, **curve)

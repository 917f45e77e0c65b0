"""Draw paths whole, such as those from a suggestion to the causes of its score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import copysign

import numpy as np

from explorer.services.topic_result import TopicResult
from explorer.web.graph_views.drawing import NARROW_EXTENT, WIDE_EXTENT, Drawing, LabelBox, Point, build_curve
from explorer.web.graph_views.relation_groups import describe_link
from explorer.web.view_state import ViewState
from kg_cache import Entity
from recommender.ranking.explanations import Attribution

MAX_ROW_HEIGHT = 150
MAX_COLUMN_WIDTH = 280
MAX_WIDE_PATHS, MAX_NARROW_PATHS = 6, 2
END_SIZE, STEP_SIZE = 44, 28
CORNER_SIZE = 28


@dataclass(frozen=True)
class DrawnPath:
    """A path from the shared start. `phrases[i]` links the previous entity to `entities[i]`."""

    entities: Sequence[Entity]
    phrases: Sequence[str]
    classes: str = ""


def build_explanation_drawing(result: TopicResult, view: ViewState) -> Drawing | None:
    """Return the paths from the suggestion `view.why` to the core and to each cause, or None without a suggestion."""
    if not view.why or not (explanation := result.explain_suggestion(view.why)):
        return None
    graph, start = result.graph, view.why
    paths = [_build_path(result, start, [result.topic.core])]
    for cause in explanation.attributions:
        entities = [graph.ids[node] for node in _find_path_to_cause(result, graph.get_node(start), cause)]
        if entities and entities != [result.topic.core]:
            paths.append(
                replace(_build_path(result, start, entities), classes="raises" if cause.effect > 0 else "lowers")
            )
    if len(paths) > 1 and any(path.entities[0].id == result.topic.core for path in paths[1:]):
        del paths[0]
    hint = "Solid paths lead to what raised this suggestion, dashed ones to what lowered it"
    return draw_paths(f"why {start}", hint, result, result.get_entity(start), paths, view.narrow)


def draw_paths(
    name: str, hint: str, result: TopicResult, start: Entity, paths: Sequence[DrawnPath], is_narrow: bool
) -> Drawing:
    """Draw each path in a column below `start`. If all paths have the same end, it is drawn once, at the bottom."""
    extent = NARROW_EXTENT if is_narrow else WIDE_EXTENT
    paths = paths[: MAX_NARROW_PATHS if is_narrow else MAX_WIDE_PATHS]
    has_shared_end = len({path.entities[-1].id for path in paths}) == 1
    step_count = max(len(path.entities) for path in paths)
    row_height = min((2 * extent.y - 2 * END_SIZE - 8) / step_count, MAX_ROW_HEIGHT)
    column_width, height = min(2 * extent.x / len(paths), MAX_COLUMN_WIDTH), step_count * row_height
    middle = (len(paths) - 1) / 2
    frame = Point(-extent.x, height / 2 - extent.y), Point(extent.x, height / 2 + extent.y)
    labels = [entity.label for path in paths for entity in path.entities]
    drawing = Drawing(
        result, f"{'narrow ' * is_narrow}{name}", frame, Point(0, height / 2), hint, sibling_labels=labels
    )
    end_box, top, bottom = LabelBox(1.5 * extent.x, 1), Point(0, 0), Point(0, height)
    drawing.add_entity("start", top, "path-end label-above", start, end_box, size=END_SIZE)
    if has_shared_end:
        drawing.add_entity("end", bottom, "path-end label-below", paths[0].entities[-1], end_box, size=END_SIZE)
    for column, path in enumerate(paths):
        # Labels are to the right of the nodes, so the column's line is left of its middle.
        x = (column - middle) * column_width - (column_width / 2 - STEP_SIZE) * (len(paths) > 1)
        step_height = height / len(path.entities) if has_shared_end else row_height
        box = LabelBox(column_width - 2 * STEP_SIZE, 1 + (step_height > 80) + (step_height > 120))
        previous_key, previous = "start", top
        for step, (entity, phrase) in enumerate(zip(path.entities, path.phrases, strict=True), start=1):
            key, position, is_last = f"{column} {step}", Point(x, step * step_height), step == len(path.entities)
            if is_last and has_shared_end:
                key, position = "end", bottom
            else:
                role = "path-end" if is_last else "path-step"
                drawing.add_entity(key, position, f"{role} label-right", entity, box, size=STEP_SIZE)
            corners = _round_corner(previous, x, 1) + _round_corner(position, x, -1)[::-1]
            curve = build_curve(previous, position, corners) if corners else {}
            drawing.add_edge(previous_key, key, f"path {path.classes}{' curved' * bool(curve)}", phrase, **curve)
            label_position = Point(x + 14, (step - 0.5) * step_height)
            drawing.add_text(f"relation {column} {step}", label_position, "relation label-right", phrase, box)
            previous_key, previous = key, position
    return drawing


def _round_corner(end: Point, column_x: float, direction: int) -> list[Point]:
    """Return control points that lead from `end` sideways to the column, and then down (`direction` 1) or up (-1)."""
    if abs(offset := end.x - column_x) < END_SIZE:
        return []
    corner = Point(column_x, end.y)
    return [
        Point(column_x + copysign(CORNER_SIZE, offset), end.y),
        corner,
        Point(column_x, end.y + direction * CORNER_SIZE),
    ]


def _build_path(result: TopicResult, start: str, entities: Sequence[str]) -> DrawnPath:
    phrases = [
        describe_link(result, source, target) for source, target in zip([start, *entities], entities, strict=False)
    ]
    return DrawnPath([result.get_entity(entity) for entity in entities], phrases)


def _find_path_to_cause(result: TopicResult, start: int, cause: Attribution) -> list[int]:
    """Return the nodes after `start` on a path of at most two edges to the cause. It is empty if there is none."""
    graph, core, end = result.graph, result.neighbourhood.core, cause.node
    is_beside_core = len(graph.get_relations_between(core, end)) > 0
    if end == start:
        return []
    if cause.through_core and is_beside_core:
        return [core, end]
    if len(graph.get_relations_between(start, end)):
        return [end]
    shared = np.intersect1d(graph.neighbours[start], graph.neighbours[end], assume_unique=True)
    if len(shared := shared[(shared != core) & ~graph.is_literal[shared]]):
        return [int(shared[graph.degree[shared].argmin()]), end]
    return [core, end] if is_beside_core else []

"""The compared entities on the left, and their common neighbours on the right."""

from explorer.services.comparison import Comparison
from explorer.services.topic_result import TopicResult
from explorer.web.graph_views.drawing import NARROW_EXTENT, WIDE_EXTENT, Drawing, LabelBox, Point, build_curve
from explorer.web.relation_phrases import describe_relation

ENTITY_SIZE, NEIGHBOUR_SIZE = 40, 22
MIN_ROW_HEIGHT, MAX_ROW_HEIGHT = 30, 64


def draw_comparison(result: TopicResult, comparison: Comparison, is_narrow: bool) -> Drawing:
    """Draw as many of the first common neighbours as fit."""
    extent = NARROW_EXTENT if is_narrow else WIDE_EXTENT
    height = 2 * extent.y - 40
    facts = [fact for fact in comparison.shared if not fact.value.is_literal][: int(height / MIN_ROW_HEIGHT)]
    name = f"{'narrow ' * is_narrow}compare {' '.join(entity.id for entity in comparison.entities)}"[:2000]
    hint = "Common neighbours, the most specific first · point at one to see its links"
    drawing = Drawing(result, name, (Point(-extent.x, -extent.y), extent), Point(0, 0), hint)
    left, right = -0.7 * extent.x, 0 if is_narrow else 0.15 * extent.x
    entity_spacing = min(height / len(comparison.entities), 150)
    points = [
        Point(left, (index - (len(comparison.entities) - 1) / 2) * entity_spacing)
        for index in range(len(comparison.entities))
    ]
    for entity, point in zip(comparison.entities, points, strict=True):
        box = LabelBox(0.58 * extent.x, 1)
        drawing.add_entity(entity.id, point, "selectable path-end label-above", entity, box, size=ENTITY_SIZE)
    row_height = min(height / max(len(facts), 1), MAX_ROW_HEIGHT)
    for index, fact in enumerate(facts):
        point, box = Point(right, (index - (len(facts) - 1) / 2) * row_height), LabelBox(extent.x - right - 24, 1)
        drawing.add_entity(
            fact.value.id, point, "selectable path-end label-right", fact.value, box, size=NEIGHBOUR_SIZE
        )
        for entity, start, relation in zip(comparison.entities, points, fact.relations, strict=True):
            if relation:
                bend = (left + right) / 2
                curve = build_curve(start, point, [Point(bend, start.y), Point(bend, point.y)])
                classes = "curved context" if all(fact.relations) else "curved"
                drawing.add_edge(
                    entity.id, fact.value.id, classes, describe_relation(relation, result.language), **curve
                )
    return drawing

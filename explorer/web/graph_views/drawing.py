"""Build Cytoscape elements. Lengths are pixels at zoom 1; assets/modules/graph-stylesheet.mjs styles the classes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from math import hypot
from typing import Any, NamedTuple

from explorer.services.entity_categories import classify_entity
from explorer.services.topic_result import TopicResult
from explorer.web.graph_views.labels import MAX_TEXT_LENGTH, fit_label
from explorer.web.widgets import WEB_URL_PREFIXES
from kg_cache import Entity

CytoscapeElement = dict[str, Any]


class Point(NamedTuple):
    x: float
    y: float


class LabelBox(NamedTuple):
    width: float
    line_count: int


ORIGIN = Point(0, 0)
# Half of the area that a drawing can rely on: the canvas of a 1280 × 720 window, and that of a phone.
WIDE_EXTENT = Point(430, 226)
NARROW_EXTENT = Point(176, 190)


@dataclass
class Drawing:
    """The elements of one view, and how the page frames them.

    Attributes:
        result: The topic in which entity ids are resolved.
        name: The prefix of the element ids. The page keeps its zoom and pan while this and `frame` are unchanged.
        frame: The top-left and bottom-right corners of the area to keep in view.
        anchor: The point that stays in view if `frame` is too large to read.
        hint: One line on how to use the view.
        has_semantic_zoom: Whether labels keep their size on screen, and appear only where there is room.
        sibling_labels: The labels from which a shortened label must remain distinguishable.
    """

    result: TopicResult
    name: str
    frame: tuple[Point, Point]
    anchor: Point
    hint: str
    has_semantic_zoom: bool = False
    sibling_labels: Collection[str] = ()
    elements: list[CytoscapeElement] = field(default_factory=list)

    def add_node(self, key: str, position: Point, classes: str, **data: object) -> None:
        fields = {"id": f"{self.name} {key}", **data}
        self.elements.append({"data": fields, "position": {"x": position.x, "y": position.y}, "classes": classes})

    def add_text(self, key: str, position: Point, classes: str, text: str, box: LabelBox, **data: object) -> None:
        label = fit_label(text, *box, self.sibling_labels)
        self.add_node(key, position, f"text {classes}", label=label, title=text[:MAX_TEXT_LENGTH], **data)

    def add_entity(
        self, key: str, position: Point, classes: str, entity: Entity | str, box: LabelBox, **data: object
    ) -> None:
        """Add a disc with the entity's picture or the icon of its category, and its name fitted to `box`."""
        if isinstance(entity, str):
            entity = self.result.get_entity(entity)
        if entity.image.startswith(WEB_URL_PREFIXES):
            data["image"] = entity.image
        self.add_node(
            key,
            position,
            f"entity {classes}",
            entity=entity.id,
            label=fit_label(entity.label, *box, self.sibling_labels),
            title=entity.label[:MAX_TEXT_LENGTH],
            category=classify_entity(entity, self.result.graph),
            **data,
        )

    def add_edge(self, source_key: str, target_key: str, classes: str, phrase: str, **data: object) -> None:
        """Add an edge that reads as the sentence "source `phrase` target"."""
        source, target = f"{self.name} {source_key}", f"{self.name} {target_key}"
        fields = {"id": f"{source} > {target_key}", "source": source, "target": target, "phrase": phrase, **data}
        self.elements.append({"data": fields, "classes": classes})

    def move_nodes(self, position_by_id: dict[str, tuple[float, float]]) -> None:
        for element in self.elements if position_by_id else ():
            if position := position_by_id.get(element["data"]["id"]):
                element["position"] = Point(*position)._asdict()

    def describe_viewport(self) -> dict[str, object]:
        return {"name": self.name, "frame": self.frame, "anchor": self.anchor, "semantic": self.has_semantic_zoom}


def compute_frame(points: Collection[Point], margin: Point) -> tuple[Point, Point]:
    xs, ys = [point.x for point in points], [point.y for point in points]
    return Point(min(xs) - margin.x, min(ys) - margin.y), Point(max(xs) + margin.x, max(ys) + margin.y)


def build_curve(start: Point, end: Point, control_points: Sequence[Point]) -> dict[str, list[float]]:
    """Return the edge data of a curve: each control point's share of the straight line, and its distance from it."""
    dx, dy = end.x - start.x, end.y - start.y
    length = hypot(dx, dy)
    offsets = [Point(point.x - start.x, point.y - start.y) for point in control_points]
    return {
        "weights": [round((x * dx + y * dy) / length**2, 4) for x, y in offsets],
        "distances": [round((y * dx - x * dy) / length, 2) for x, y in offsets],
    }

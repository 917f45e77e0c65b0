"""Trees on the canvas: a topic's expansions, and the paths that join several entities."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from explorer.domain.events import ExpandAction
from explorer.services.topic_result import TopicResult
from explorer.web.graph_views.drawing import NARROW_EXTENT, WIDE_EXTENT, Drawing, LabelBox, Point, build_curve
from explorer.web.graph_views.labels import fit_label
from explorer.web.graph_views.tree_layout import TreeNode, lay_out_tree
from explorer.web.relation_phrases import describe_relation
from explorer.web.view_state import ViewState
from kg_cache import Entity, Relation
from recommender.ranking.path_search import EntityPath

ROOT_SIZE, NODE_SIZE = 40, 22
COLUMN_WIDTH_RANGE = 130, 230
# Rows need more room for labels above inner nodes, and more again for phrases below them.
FLAT_ROW_HEIGHTS, NESTED_ROW_HEIGHTS, PHRASED_ROW_HEIGHTS = (28, 56), (42, 80), (60, 90)
LEAF_LABEL_WIDTH = 190
EXPANSION_HINT = "Read from left to right · click an entity to see it · drag to move around"


@dataclass(frozen=True)
class TreeItem:
    entity: Entity | None  # None for the node that names a relation
    phrase: str  # links the parent to this node
    is_emphasized: bool = False
    is_selectable: bool = True


def build_expansion_view(result: TopicResult, view: ViewState) -> Drawing:
    return draw_expansions(f"expand {result.topic.index}", result, result.topic.expansions, view.narrow)


def draw_expansions(name: str, result: TopicResult, expansions: Sequence[ExpandAction], is_narrow: bool) -> Drawing:
    root = TreeNode(TreeItem(result.get_entity(result.topic.core), "", is_emphasized=True))
    for expansion in expansions:
        phrase = describe_relation(Relation(expansion.relation, expansion.label, expansion.incoming), result.language)
        root.children.append(group := TreeNode(TreeItem(None, phrase)))
        nodes: dict[str, TreeNode[TreeItem]] = {}
        for parent, added in result.topic.list_added_links(expansion):
            entity = replace(result.get_entity(added.entity), label=added.label)
            nodes[added.entity] = TreeNode(TreeItem(entity, phrase))
            (group if parent is None else nodes[parent.entity]).children.append(nodes[added.entity])
    return draw_tree(name, EXPANSION_HINT, result, root, is_narrow)


def draw_joining_paths(
    result: TopicResult, ends: Sequence[str], paths: Sequence[EntityPath], is_narrow: bool
) -> Drawing:
    """Draw the union of `paths` as a tree, rooted at the entity with the most links."""
    links: dict[Entity, list[tuple[Relation, Entity]]] = defaultdict(list)
    for path in paths:
        for source, relation, target in zip(path.entities, path.relations, path.entities[1:], strict=False):
            links[source].append((relation, target))
            links[target].append((replace(relation, incoming=not relation.incoming), source))
    centre = max(links, key=lambda entity: len({other for _, other in links[entity]}))
    queue, visited = [(centre, TreeNode(TreeItem(centre, "", centre.id in ends, is_selectable=False)))], {centre}
    for entity, node in queue:  # grows as entities are reached
        for relation, other in links[entity]:
            if other not in visited:
                visited.add(other)
                node.children.append(
                    TreeNode(
                        TreeItem(
                            other, describe_relation(relation, result.language), other.id in ends, is_selectable=False
                        )
                    )
                )
                queue.append((other, node.children[-1]))
    return draw_tree(f"join {' '.join(ends)}"[:2000], "Read from left to right", result, queue[0][1], is_narrow, True)


def draw_tree(
    name: str, hint: str, result: TopicResult, root: TreeNode[TreeItem], is_narrow: bool, shows_phrases: bool = False
) -> Drawing:
    """Draw the tree. With `shows_phrases`, each entity has the phrase that leads to it under its disc."""
    nodes, extent = lay_out_tree(root), NARROW_EXTENT if is_narrow else WIDE_EXTENT
    depth, last_row = max(node.depth for node in nodes), max(node.row for node in nodes)
    column_width = _clamp((2 * extent.x - LEAF_LABEL_WIDTH - 80) / max(depth, 1), *COLUMN_WIDTH_RANGE)
    is_flat = not any(node.value.entity and node.depth and not node.is_leaf for node in nodes)
    row_heights = PHRASED_ROW_HEIGHTS if shows_phrases else FLAT_ROW_HEIGHTS if is_flat else NESTED_ROW_HEIGHTS
    leaf_width = max(LEAF_LABEL_WIDTH, 2 * extent.x - depth * column_width - 90)
    row_height = _clamp((2 * extent.y - 70) / max(last_row, 1), *row_heights)
    points = [Point(node.depth * column_width, node.row * row_height) for node in nodes]
    middle = Point((depth * column_width + leaf_width - 70) / 2, last_row * row_height / 2)
    half = Point(max(extent.x, middle.x + 70), max(extent.y, middle.y + 40))
    frame = Point(middle.x - half.x, middle.y - half.y), Point(middle.x + half.x, middle.y + half.y)
    drawing = Drawing(result, f"{'narrow ' * is_narrow}{name}", frame, points[0], hint)
    keys = [f"{index} {node.value.entity.id if node.value.entity else ''}" for index, node in enumerate(nodes)]
    for node, key, point in zip(nodes, keys, points, strict=True):
        item, has_right_label = node.value, node.is_leaf and node.depth
        if item.entity is None:
            drawing.add_text(key, point, "relation", item.phrase, LabelBox(column_width - 30, 2))
        else:
            classes = "selectable " * item.is_selectable + (
                "path-end" if item.is_emphasized or not shows_phrases else "path-step"
            )
            box = LabelBox(leaf_width, 1) if has_right_label else LabelBox(column_width - 8, 1 + (not node.depth))
            size = ROOT_SIZE if item.is_emphasized else NODE_SIZE
            drawing.add_entity(
                key, point, f"{classes} label-{'right' if has_right_label else 'above'}", item.entity, box, size=size
            )
        if node.parent_index is None:
            continue
        start = points[node.parent_index]
        bend = start.x + column_width * (0.25 if shows_phrases else 0.5)
        curve = build_curve(start, point, [Point(bend, start.y), Point(bend, point.y)]) if start.y != point.y else {}
        drawing.add_edge(keys[node.parent_index], key, f"context{' curved' * bool(curve)}", item.phrase, **curve)
        if shows_phrases:
            label = fit_label(item.phrase, 0.6 * column_width, 2)
            drawing.add_node(
                f"phrase {key}", Point(point.x - 16, point.y + 16), "text label-left", label=label, title=item.phrase
            )
    return drawing


def _clamp(value: float, minimum: float, maximum: float) -> float:
    return min(max(value, minimum), maximum)

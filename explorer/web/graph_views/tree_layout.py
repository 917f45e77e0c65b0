"""Lay out a tree from left to right: each leaf has its own row, and a parent is level with the middle of its leaves."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass
class TreeNode(Generic[T]):
    value: T
    children: list["TreeNode[T]"] = field(default_factory=list)


@dataclass
class PlacedNode(Generic[T]):
    value: T
    depth: int
    row: float
    parent_index: int | None  # in the result of `lay_out_tree`
    is_leaf: bool


def lay_out_tree(root: TreeNode[T]) -> list[PlacedNode[T]]:
    """Return the nodes in depth-first order. The leaves have the rows 0, 1, 2 and so on."""
    placed: list[PlacedNode[T]] = []
    leaf_count = 0

    def place_node(node: TreeNode[T], depth: int, parent_index: int | None) -> float:
        nonlocal leaf_count
        index = len(placed)
        placed.append(PlacedNode(node.value, depth, leaf_count, parent_index, is_leaf=not node.children))
        if rows := [place_node(child, depth + 1, index) for child in node.children]:
            placed[index].row = (rows[0] + rows[-1]) / 2
        else:
            leaf_count += 1
        return placed[index].row

    place_node(root, 0, None)
    return placed

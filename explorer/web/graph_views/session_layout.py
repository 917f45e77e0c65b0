"""Positions in the session network. Each depends only on earlier topics and slots, so new nodes move no old one."""

from functools import cache, lru_cache
from itertools import count
from math import hypot

import numpy as np

from explorer.web.graph_views.drawing import WIDE_EXTENT, Point

# The first 4 × 3 cells fill the canvas at zoom 0.5.
COLUMN_COUNT, ROW_COUNT = 4, 3
CELL_SIZE = Point(4 * WIDE_EXTENT.x / COLUMN_COUNT, 4 * WIDE_EXTENT.y / ROW_COUNT)
GROUP_RADIUS = Point(0.49 * CELL_SIZE.x, 0.49 * CELL_SIZE.y)
OVERFLOW_COST = 3.0  # for each step beyond the first cells
SPREAD_COST = 0.2  # per cell of distance from the first topic

# The corners have room for a label even at zoom 0.5.
FIRST_SLOTS = (Point(-104, -100), Point(104, -100), Point(-136, 88), Point(136, 88))
SLOT_COUNT = 400  # further slots repeat the positions
LABEL_ASPECT = 2.0  # labels are wide, so vertical distance separates them more than horizontal distance
CORE_LABEL_POSITION = Point(0, 40)


@lru_cache(maxsize=256)
def lay_out_topics(parent_indices: tuple[int | None, ...]) -> list[Point]:
    """Return the centre of each topic: the free grid cell that is nearest to its parent and keeps the map compact."""
    cells: list[tuple[int, int]] = []
    occupied_cells = set[tuple[int, int]]()
    for parent_index in parent_indices:
        cell = (0, 0) if parent_index is None else _find_free_cell(cells[parent_index], occupied_cells)
        cells.append(cell)
        occupied_cells.add(cell)
    return [Point(round(column * CELL_SIZE.x), round(row * CELL_SIZE.y)) for column, row in cells]


def get_slot_offset(slot: int) -> Point:
    """Return the position of a context entity relative to its core."""
    return _compute_slot_offsets()[slot % SLOT_COUNT]


def _find_free_cell(parent: tuple[int, int], occupied_cells: set[tuple[int, int]]) -> tuple[int, int]:
    def compute_cost(cell: tuple[int, int]) -> float:
        column, row = cell
        overflow = max(abs(2 * column + 1 - COLUMN_COUNT) / COLUMN_COUNT, abs(2 * row + 1 - ROW_COUNT) / ROW_COUNT, 1)
        distance = hypot(column - parent[0], row - parent[1])
        return distance + OVERFLOW_COST * (overflow - 1) * COLUMN_COUNT + SPREAD_COST * hypot(column, row)

    for radius in (2**exponent for exponent in count(1)):
        steps = range(-radius, radius + 1)
        window = ((parent[0] + dx, parent[1] + dy) for dy in steps for dx in steps)
        if free_cells := [cell for cell in window if cell not in occupied_cells]:
            break
    return min(free_cells, key=compute_cost)


@cache
def _compute_slot_offsets() -> list[Point]:
    """Farthest-point sampling of the group's ellipse: each slot is as far as possible from all earlier ones."""
    grid = np.mgrid[-1:1:61j, -1:1:45j].reshape(2, -1).T
    candidates = (grid[np.hypot(*grid.T) <= 0.88] * GROUP_RADIUS).round()
    distances = np.full(len(candidates), np.inf)
    points = [Point(0, 0), CORE_LABEL_POSITION, *FIRST_SLOTS]
    for index in range(SLOT_COUNT + 2):
        if index == len(points):
            points.append(Point(*candidates[distances.argmax()].tolist()))
        distances = np.minimum(distances, np.hypot(*((candidates - points[index]) * (1, LABEL_ASPECT)).T))
    return points[2:]

"""The report's figures, as shapes in pixels that templates/figure.svg draws."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil, floor, log10

from explorer.services.comparison import Comparison
from explorer.services.report import Statement, TopicSection
from explorer.services.timeline import TimelineEntry
from explorer.web.graph_views.labels import fit_label
from explorer.web.graph_views.tree_layout import TreeNode, lay_out_tree
from explorer.web.relation_phrases import describe_relation

WIDTH = 700
ROW_HEIGHT = 20
MAX_ROW_COUNT = 44  # fits one printed page
CORE_X, PHRASE_X, VALUE_X = 150, 250, 350
TIMELINE_X = 210


@dataclass
class Figure:
    caption: str
    width: float = WIDTH
    height: float = 0
    paths: list[tuple[str, str]] = field(default_factory=list)  # (style, path data)
    dots: list[tuple[str, float, float]] = field(default_factory=list)  # (style, x, y)
    texts: list[tuple[str, float, float, str, str]] = field(default_factory=list)  # (style, x, y, anchor, text)

    def add_curve(self, style: str, x1: float, y1: float, x2: float, y2: float) -> None:
        bend = (x1 + x2) / 2
        self.paths.append((style, f"M{x1:.1f},{y1:.1f} C{bend:.1f},{y1:.1f} {bend:.1f},{y2:.1f} {x2:.1f},{y2:.1f}"))

    def add_text(
        self, style: str, x: float, y: float, anchor: str, text: str, width: float, line_count: int = 1
    ) -> None:
        lines = fit_label(text, width, line_count).split("\n")
        self.texts += (
            (style, x, y + 13 * (index - (len(lines) - 1) / 2), anchor, line) for index, line in enumerate(lines)
        )


def draw_route(sections: Sequence[TopicSection], language: str) -> Figure:
    """Draw one band for each topic, with its core on the route at the left and its statements as a tree."""
    shown = sections[: MAX_ROW_COUNT // 3]
    for limit in (MAX_ROW_COUNT, 16, 10, 6, 4, 3, 2, 1):
        trees = [lay_out_tree(_build_tree(section, limit, language)) for section in shown]
        if sum(max(sum(node.is_leaf for node in tree), 2) for tree in trees) <= MAX_ROW_COUNT:
            break
    scope = f"The first {len(shown)} topics" if len(shown) < len(sections) else "Each topic"
    figure, core_ys = Figure(f"{scope}, and what was explored in it"), dict[str, float]()
    for section, nodes in zip(shown, trees, strict=True):
        depth = max(node.depth for node in nodes)
        row_height, row_count = ROW_HEIGHT + 8 * (depth > 2), max(node.row for node in nodes) + 1
        phrase_x, value_x = (PHRASE_X, VALUE_X) if depth < 4 else (PHRASE_X - 35, VALUE_X - 65)
        column_width = (WIDTH - value_x - 150) / max(depth - 2, 1)
        xs = [CORE_X, phrase_x, *(value_x + level * column_width for level in range(depth))]
        top = figure.height + 24
        ys = [top + node.row * row_height for node in nodes]
        for node, y in zip(nodes, ys, strict=True):
            x = xs[node.depth]
            if node.parent_index is not None:
                figure.add_curve("link", xs[node.depth - 1], ys[node.parent_index], x, y)
            if node.depth == 1:
                figure.add_text("relation", x, y, "middle", node.value, value_x - CORE_X - 50)
            elif node.depth:
                figure.dots.append(("entity", x, y))
                if node.is_leaf:
                    figure.add_text("entity", x + 9, y, "start", node.value, WIDTH - x - 10)
                else:
                    figure.add_text("entity", x, y - 12, "middle", node.value, min(column_width + 10, 170))
        if section.parent and section.parent.id in core_ys:
            start_y, is_branch = core_ys[section.parent.id], section.parent.id != next(reversed(core_ys))
            bend = CORE_X + 30 * is_branch
            path = f"M{CORE_X},{start_y} C{bend},{start_y} {bend},{ys[0]} {CORE_X},{ys[0]}"
            figure.paths.append(("route" if section.step else "jump", path))
        core_ys[section.core.id] = ys[0]
        figure.dots.append(("core", CORE_X, ys[0]))
        figure.add_text("core", CORE_X - 14, ys[0], "end", section.core.label, CORE_X - 22, 3)
        figure.height = top + (row_count - 1) * row_height + 22
    return figure


def draw_common_neighbours(comparison: Comparison) -> Figure:
    facts = [fact for fact in comparison.shared if not fact.value.is_literal][:14]
    figure = Figure(
        "The most specific common neighbours", height=max(len(facts) * 22, len(comparison.entities) * 44) + 10
    )
    entity_ys = [(index + 0.5) * figure.height / len(comparison.entities) for index in range(len(comparison.entities))]
    for entity, y in zip(comparison.entities, entity_ys, strict=True):
        figure.dots.append(("core", CORE_X, y))
        figure.add_text("core", CORE_X - 14, y, "end", entity.label, CORE_X - 22, 3)
    for index, fact in enumerate(facts):
        y = (index + 0.5) * figure.height / len(facts)
        figure.dots.append(("entity", VALUE_X + 40, y))
        figure.add_text("entity", VALUE_X + 49, y, "start", fact.value.label, WIDTH - VALUE_X - 50)
        for start_y in (entity_y for entity_y, relation in zip(entity_ys, fact.relations, strict=True) if relation):
            figure.add_curve("link" if all(fact.relations) else "grid", CORE_X, start_y, VALUE_X + 40, y)
    return figure


def draw_timeline(entries: Sequence[TimelineEntry]) -> Figure:
    """Draw the earliest `MAX_ROW_COUNT` entries. A pale bar covers the whole period of an imprecise date."""
    shown = entries[:MAX_ROW_COUNT]
    caption = (
        f"The earliest {len(shown)} of {len(entries):,} dated entities"
        if len(shown) < len(entries)
        else "Dates and spans"
    )
    figure = Figure(caption, height=len(shown) * ROW_HEIGHT + 28)
    first, last = floor(shown[0].first.start), ceil(max((entry.last or entry.first).end for entry in shown))
    scale = (WIDTH - TIMELINE_X - 30) / (last - first)
    magnitude = 10 ** max(floor(log10((last - first) / 7)), 0)
    interval = next(magnitude * factor for factor in (1, 2, 5, 10) if (last - first) / (magnitude * factor) <= 7)
    for year in range(ceil(first / interval) * interval, last + 1, interval):
        x = TIMELINE_X + (year + (year < 0) - first) * scale
        figure.paths.append(("grid", f"M{x:.1f},20 V{figure.height}"))
        figure.add_text("relation", x, 9, "middle", f"{-year} BCE" if year < 0 else str(year or "1 BCE"), 120)
    for index, entry in enumerate(shown):
        y, periods = 34 + index * ROW_HEIGHT, [entry.first, *([entry.last] if entry.last else [])]
        figure.add_text("entity", TIMELINE_X - 12, y, "end", entry.label, TIMELINE_X - 14)
        bounds = [
            (TIMELINE_X + (period.start - first) * scale, TIMELINE_X + (period.end - first) * scale)
            for period in periods
        ]
        middles = [sum(bound) / 2 for bound in bounds]
        figure.paths += [
            *(("period", f"M{x1:.1f},{y} H{x2:.1f}") for x1, x2 in bounds),
            ("route", f"M{middles[0]:.1f},{y} H{middles[-1]:.1f}"),
        ]
        figure.dots += (("entity", x, y) for x in middles)
    return figure


def _build_tree(section: TopicSection, limit: int, language: str) -> TreeNode[str]:
    """Each relation of the core gets at most about `limit` leaves."""
    statements: dict[str, list[Statement]] = defaultdict(list)
    for statement in section.statements:
        statements[statement.subject.id].append(statement)
    core_statements, visited = statements.pop(section.core.id, []), {section.core.id}

    def build_children(statement: Statement, leaf_limit: int) -> list[TreeNode[str]]:
        values = statement.values if len(statement.values) <= leaf_limit + 1 else statement.values[:leaf_limit]
        children = [TreeNode(value.label) for value in values]
        parent_count = sum(value.id in statements for value in values)
        for value, child in zip(values, children, strict=True):
            for deeper in statements.get(value.id, ()) if value.id not in visited else ():
                if (
                    deeper.relation == statement.relation
                    and (share := (leaf_limit - len(values) + parent_count) // parent_count) > 0
                ):
                    visited.add(value.id)
                    child.children = build_children(deeper, share)
        omitted_count = len(statement.values) - len(values)
        return [*children, TreeNode(f"and {omitted_count:,} more")] if omitted_count else children

    groups = [
        TreeNode(describe_relation(s.relation, language), build_children(s, limit))
        for s in core_statements[: 2 * limit]
    ]
    return TreeNode(section.core.label, groups)

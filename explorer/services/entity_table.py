"""A collection as a table, with one row for each entity and one column for each chosen property."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from explorer.common.table_formats import format_csv
from explorer.services.entity_collections import EntityCollection
from explorer.services.timeline import find_period, iter_dates
from kg_cache import Relation
from kg_cache.graph.arrays import sort_distinct
from recommender.ranking.relation_importance import get_generic_relation_penalty

DEFAULT_COLUMN_COUNT = 4
MAX_PROPERTY_COUNT = 100  # offered as columns
LABEL_COLUMN = "label"  # the sort key of the first column
QUANTITY_PATTERN = re.compile(r"([-+]?\d[\d,]{0,40}(?:\.\d+)?)(?: \D.*)?", re.ASCII)


@dataclass(frozen=True)
class TableProperty:
    relation_id: int
    relation: Relation
    row_count: int  # entities that have a value
    first_year: float  # of its dates, so that a start precedes an end; infinite if it has none


@dataclass(frozen=True)
class EntityTable:
    collection: EntityCollection
    properties: list[TableProperty]  # every possible column, the most informative first
    columns: list[TableProperty]
    rows: list[int]  # indices into the collection, in display order
    value_nodes: list[dict[int, list[int]]]  # for each column, by row

    def get_cells(self, row: int) -> list[list[str]]:
        """Return the values of each column."""
        graph, language = self.collection.graph, self.collection.language
        return [[graph.get_label(node, language) for node in nodes.get(row, ())] for nodes in self.value_nodes]

    def format_csv(self) -> str:
        header = ["name", "id", *(column.relation.label for column in self.columns)]
        rows = (
            [self.collection.get_label(row), self.collection.entities[row], *map("; ".join, self.get_cells(row))]
            for row in self.rows
        )
        return format_csv([header, *rows])


def build_table(
    collection: EntityCollection,
    column_iris: Sequence[str] | None = None,
    sort_column: str | None = None,
    is_descending: bool = False,
) -> EntityTable:
    """Build the table.

    Args:
        collection: Its order is the order of the rows, unless they are sorted.
        column_iris: The predicates of the columns. None selects the most informative ones.
        sort_column: One of the columns, or `LABEL_COLUMN`. Dates and quantities sort by value, and empty cells last.
        is_descending: The direction of the sort.
    """
    properties = _list_properties(collection)
    by_iri = {candidate.relation.iri: candidate for candidate in properties}
    columns = sorted(properties[:DEFAULT_COLUMN_COUNT], key=lambda column: column.first_year)
    if column_iris is not None:
        columns = [by_iri[iri] for iri in dict.fromkeys(column_iris) if iri in by_iri]
    value_nodes = [_group_values(collection, column.relation_id) for column in columns]
    keys: dict[int, tuple[int, float, str]] = {}
    rows = range(len(collection.nodes))
    if sort_column == LABEL_COLUMN:
        keys = {row: (0, 0, collection.get_label(row).casefold()) for row in rows}
    for column, nodes_by_row in zip(columns, value_nodes, strict=True):
        if column.relation.iri == sort_column:
            for row, nodes in nodes_by_row.items():
                keys[row] = min(_get_sort_key(collection, column.relation_id, node) for node in nodes)
    order = [*sorted(keys, key=keys.__getitem__, reverse=is_descending), *(row for row in rows if row not in keys)]
    return EntityTable(collection, properties, columns, order, value_nodes)


def _list_properties(collection: EntityCollection) -> list[TableProperty]:
    """Rank properties by coverage. Dates count more; generic relations, long lists and constant values less."""
    graph, facts = collection.graph, collection.facts
    if not len(facts.rows):
        return []
    wide_ids = facts.relation_ids.astype(np.int64) << 32
    relation_ids, row_counts = np.unique(sort_distinct(wide_ids | facts.rows) >> 32, return_counts=True)
    value_counts = np.unique(sort_distinct(wide_ids | facts.ends) >> 32, return_counts=True)[1]
    edge_counts = np.unique(facts.relation_ids, return_counts=True)[1]
    first_years = defaultdict[int, float](lambda: inf)
    for _, relation_id, period in iter_dates(collection):
        first_years[relation_id] = min(first_years[relation_id], period.start)
    is_date = np.isin(relation_ids, list(first_years))
    scores = row_counts * (1 + is_date) * (1 - 0.7 * get_generic_relation_penalty(graph, relation_ids))
    scores = scores * np.where((value_counts == 1) & (row_counts > 1), 0.2, 1) / np.sqrt(edge_counts / row_counts)
    # Literals suit a table best. A value without a label, or the entity itself, tells little.
    is_informative = graph.has_label[facts.ends] & (facts.ends != collection.nodes[facts.rows])
    value_weights = 0.2 + is_informative + graph.is_literal[facts.ends]
    scores *= np.bincount(relation_ids.searchsorted(facts.relation_ids), value_weights) / edge_counts
    scores *= np.where(graph.has_label[relation_ids // 2], 1, 0.4)
    order = np.argsort(-scores, kind="stable")[:MAX_PROPERTY_COUNT]
    return [
        TableProperty(id_, graph.get_relation(id_, collection.language), row_count, first_years[id_])
        for id_, row_count in zip(relation_ids[order].tolist(), row_counts[order].tolist(), strict=True)
    ]


def _group_values(collection: EntityCollection, relation_id: int) -> dict[int, list[int]]:
    facts, nodes_by_row = collection.facts.select_edges(collection.facts.relation_ids == relation_id), defaultdict(list)
    for row, node in zip(facts.rows.tolist(), facts.ends.tolist(), strict=True):
        nodes_by_row[row].append(node)
    return nodes_by_row


def _get_sort_key(collection: EntityCollection, relation_id: int, node: int) -> tuple[int, float, str]:
    graph, language = collection.graph, collection.language
    if period := find_period(graph, relation_id, node, language):
        return 0, period.start, ""
    text = graph.get_label(node, language)
    if graph.is_literal[node] and (match := QUANTITY_PATTERN.fullmatch(text)):
        return 0, float(match[1].replace(",", "")), ""
    return 1, 0, text.casefold()

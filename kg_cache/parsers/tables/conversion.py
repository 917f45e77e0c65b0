"""Convert the rows of a table to triples, according to its layout."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import PurePath

from kg_cache.errors import TableLayoutError
from kg_cache.parsers.cells import (
    ANNOTATION_RELATIONS,
    DEFAULT_RELATION,
    MISSING_VALUE_WORDS,
    is_value,
    parse_typed_literal,
    parse_value,
)
from kg_cache.parsers.inputs import ReadContext
from kg_cache.parsers.options import ColumnRole, TableReport, is_node_table_name
from kg_cache.parsers.tables.headers import NEO4J_KEY_PATTERN, find_annotated_column, normalize_header, strip_header
from kg_cache.parsers.tables.layout import Row, TableLayout, align_cells, infer_layout, is_comment
from kg_cache.rdf.namespaces import TYPE
from kg_cache.rdf.terms import RdfLiteral, Triple

SAMPLE_ROW_COUNT = 2000
PREVIEW_ROW_COUNT = 5
PREVIEW_CELL_LENGTH = 80
MIN_LIST_OVERLAP = 0.2
TEXT_PREDICATES = frozenset(ANNOTATION_RELATIONS.values())
# A column of ids with such a name refers to other rows of its own table.
SELF_REFERENCE_PATTERN = re.compile(r"parent|manager|boss|supervisor|reports to|father|mother|spouse|friend|follow")
MAPPING_REMEDY = "state the role of each column"


@dataclass(frozen=True)
class Table:
    """A source of rows."""

    name: str
    read_rows: Callable[[], Iterator[Row]]  # may be called repeatedly
    delimiter: str = ""
    encoding: str = ""
    has_raw_quotes: bool = False  # double quotes mark strings, as in KGTK and SPARQL's TSV results


def convert_table(table: Table, context: ReadContext, is_only_table: bool) -> Iterator[Triple]:
    """Append the report of `table` to `context.tables` at once, and return its triples, which are read lazily.

    Args:
        table: The table.
        context: Its options override the inferred layout.
        is_only_table: If false, the options for columns and header apply only if they fit this table.

    Raises:
        TableLayoutError: If the layout is ambiguous, or a row has more cells than the table has columns.
    """
    sample, options = list(islice(table.read_rows(), SAMPLE_ROW_COUNT)), context.options
    if not sample:
        return iter(())
    layout = infer_layout(sample, options.has_header)
    if not is_only_table and (len(options.columns) != layout.width or is_node_table_name(table.name)):
        layout = infer_layout(sample)
    elif options.columns and len(options.columns) == layout.width:
        layout = replace(layout, roles=options.columns)
    elif options.columns and not layout.headers and len(options.columns) == max(len(cells) for _, cells in sample):
        layout = replace(layout, roles=options.columns, width=len(options.columns))
    elif options.columns:
        ambiguity = f"it has {layout.width} columns, but {len(options.columns)} roles were given"
        layout = replace(layout, roles=(), ambiguity=ambiguity)
    converter = _RowConverter(table, layout, context)
    rows = islice(converter.iter_rows(iter(sample), is_checked=False), PREVIEW_ROW_COUNT)
    first_rows = tuple(tuple(cell[:PREVIEW_CELL_LENGTH] for cell in cells[: layout.width]) for _, cells in rows)
    context.tables.append(
        TableReport(table.name, layout.headers, layout.roles, first_rows, table.delimiter, table.encoding)
    )
    if not layout.roles:
        raise TableLayoutError(f"{layout.ambiguity}; {MAPPING_REMEDY}")
    return converter.convert_rows(context.tables[-1])


class _RowConverter:
    def __init__(self, table: Table, layout: TableLayout, context: ReadContext) -> None:
        self.table, self.layout, self.context, self.cells = table, layout, context, context.cells
        self.headers = layout.headers or tuple(f"column {index + 1}" for index in range(layout.width))
        self.names = list(map(normalize_header, self.headers))
        self.subject_index, self.relation_index, self.object_index = (
            layout.roles.index(role) if role in layout.roles else -1
            for role in (ColumnRole.SUBJECT, ColumnRole.RELATION, ColumnRole.OBJECT)
        )

    def iter_rows(self, rows: Iterator[Row], is_checked: bool = True) -> Iterator[Row]:
        """Yield the data rows with at least one cell for each column, without comments and repeated headers."""
        width, headers = self.layout.width, list(self.layout.headers)
        for line_number, cells in islice(rows, self.layout.first_data_index, None):
            if cells[0][:1] in "#%" and is_comment(cells, width):
                continue
            if len(cells) != width:
                cells = align_cells(cells, width, bool(headers))
                if is_checked and any(cells[width:]):
                    raise TableLayoutError(
                        f"line {line_number:,} has {sum(map(bool, cells))} filled cells, and the table has {width} "
                        f"columns; quote the cell that contains the delimiter, or {MAPPING_REMEDY}"
                    )
            if cells[:width] != headers:
                yield line_number, cells

    def convert_rows(self, report: TableReport) -> Iterator[Triple]:
        """Yield the table's triples, and count the skipped rows in `report`."""
        subject_index, object_index = self.subject_index, self.object_index
        get_subject, get_object = self._get_node_parser(subject_index), self._get_node_parser(object_index)
        other_columns = [
            (index, self._get_column_converter(index, role))
            for index, role in enumerate(self.layout.roles)
            if role != ColumnRole.IGNORE and index not in (subject_index, self.relation_index, object_index)
        ]
        statement_ids = self._collect_statement_ids()
        for line_number, cells in self.iter_rows(self.table.read_rows()):
            if cells[subject_index] in statement_ids:
                continue
            subject = cells[subject_index] and get_subject(cells[subject_index])
            edge = self._convert_edge(subject, cells, get_object) if subject and object_index >= 0 else None
            if edge:
                yield edge
            elif not subject or object_index >= 0:
                report.skipped_row_count += 1
                report.first_skipped_line = report.first_skipped_line or line_number
                continue
            for index, convert_cell in other_columns:
                if cells[index]:
                    yield from convert_cell(subject, cells)
        yield from self.cells.pop_labels()

    def _convert_edge(self, subject: str, cells: list[str], get_object: Callable[[str], str]) -> Triple | None:
        """Return the row's edge, or None if a cell of it is empty."""
        cell = cells[self.object_index]
        if self.relation_index < 0:
            return (subject, self.cells.get_plain_predicate(DEFAULT_RELATION), get_object(cell)) if cell else None
        relation = cells[self.relation_index] or self._default_relation
        if not relation:
            return None
        predicate = self.cells.get_predicate(relation)
        if not cell:  # an exported fact has its value in the label column
            label_cells = (cells[index] for index in self._find_label_columns(self.object_index) if cells[index])
            return next(((subject, predicate, RdfLiteral(text)) for text in label_cells), None)
        if literal := parse_typed_literal(cell, self.table.has_raw_quotes):
            return subject, predicate, literal
        if predicate in TEXT_PREDICATES:
            return subject, predicate, RdfLiteral(cell)
        if is_value(cell) and not self._is_entity_number(cell):
            return subject, predicate, parse_value(cell)
        return subject, predicate, get_object(cell)

    @cached_property
    def _default_relation(self) -> str:
        """Gephi leaves the label of most edges empty. In other relation columns, an empty cell is a missing value."""
        return DEFAULT_RELATION if self.names[self.relation_index] == "label" else ""

    def _is_entity_number(self, cell: str) -> bool:
        """Return whether a numeric object is an entity: it is also a subject, or most subjects are numbers."""
        return cell in self._subjects or (cell.isdecimal() and self._has_numbered_subjects)

    @cached_property
    def _subjects(self) -> set[str]:
        return {cells[self.subject_index] for _, cells in self.iter_rows(self.table.read_rows())}

    @cached_property
    def _has_numbered_subjects(self) -> bool:
        return sum(map(str.isdecimal, self._subjects)) > len(self._subjects) / 2

    def _collect_statement_ids(self) -> set[str]:
        """Return the edge ids of a KGTK file. The rows about them are qualifiers, and are left out."""
        if not self.table.has_raw_quotes or "id" not in self.names or self.object_index < 0:
            return set()
        return {cells[self.names.index("id")] for _, cells in self.iter_rows(self.table.read_rows())} - {""}

    def _get_column_converter(self, index: int, role: ColumnRole) -> Callable[[str, list[str]], Iterator[Triple]]:
        if role == ColumnRole.PROPERTY:
            return self._get_property_converter(index)
        target_index = self._find_target_column(index)
        get_target = (
            self.cells.get_predicate if target_index == self.relation_index else self._get_node_parser(target_index)
        )

        def convert_annotation(_: str, cells: list[str]) -> Iterator[Triple]:
            cell, target_cell = cells[index], cells[target_index]
            if not target_cell or cell in MISSING_VALUE_WORDS:
                return
            target = get_target(target_cell)
            if role == ColumnRole.TYPE:
                yield from ((target, TYPE, self.cells.get_class(name)) for name in re.split("[;|]", cell) if name)
            elif target_cell != cell and not parse_typed_literal(target_cell, self.table.has_raw_quotes):
                literal = parse_typed_literal(cell, self.table.has_raw_quotes) or RdfLiteral(cell.strip("<>"))
                yield target, ANNOTATION_RELATIONS[role], literal

        return convert_annotation

    def _get_property_converter(self, index: int) -> Callable[[str, list[str]], Iterator[Triple]]:
        header = strip_header(self.headers[index]) or f"column {index + 1}"
        relation = re.sub(r"(?<=[a-z])(Label|Id|ID)$|[ _](?i:id)$", "", header)
        predicate, get_node = self.cells.get_plain_predicate(relation), self._get_node_parser(index)
        holds_keys, separators = self._holds_keys(index), "|;" + "," * self._holds_comma_lists(index)

        def convert_property(subject: str, cells: list[str]) -> Iterator[Triple]:
            cell = cells[index]
            if holds_keys and cell not in MISSING_VALUE_WORDS:
                yield subject, predicate, get_node(cell)
            elif cell in self._subjects_by_label:
                yield subject, predicate, self._subjects_by_label[cell]
            else:
                terms = self.cells.parse_property_cell(cell, self.table.has_raw_quotes, separators)
                yield from ((subject, predicate, term) for term in terms)

        return convert_property

    def _find_target_column(self, index: int) -> int:
        annotation = find_annotated_column(self.names, index)
        return annotation[0] if annotation else self.subject_index

    def _find_label_columns(self, target_index: int) -> list[int]:
        label_columns = (index for index, role in enumerate(self.layout.roles) if role == ColumnRole.LABEL)
        return [index for index in label_columns if self._find_target_column(index) == target_index]

    @cached_property
    def _subjects_by_label(self) -> dict[str, str]:
        """The subjects that have a label of their own, since other cells may refer to them by it."""
        subjects, get_subject = dict[str, str | None](), self._get_node_parser(self.subject_index)
        for index in self._find_label_columns(self.subject_index)[:1]:
            for _, cells in self.iter_rows(self.table.read_rows()):
                if cells[self.subject_index] and not is_value(label := cells[index]):
                    subject = get_subject(cells[self.subject_index])
                    subjects[label] = subject if subjects.get(label, subject) == subject else None
        return {label: subject for label, subject in subjects.items() if subject}

    @cached_property
    def _sample_rows(self) -> list[list[str]]:
        return [cells for _, cells in islice(self.iter_rows(self.table.read_rows()), SAMPLE_ROW_COUNT)]

    def _holds_comma_lists(self, index: int) -> bool:
        """Return whether a column's names occur both before and after commas, unlike those in "Paris, France"."""
        cells = (cells[index] for cells in self._sample_rows if "," in cells[index] and not is_value(cells[index]))
        lists = [[part.strip() for part in cell.split(",")] for cell in cells]
        first_parts, later_parts = {parts[0] for parts in lists}, {part for parts in lists for part in parts[1:]}
        return len(first_parts & later_parts) > MIN_LIST_OVERLAP * len(first_parts)

    def _holds_keys(self, index: int) -> bool:
        """Return whether the numbers in a property column identify entities."""
        if self.names[index].endswith(" id") or SELF_REFERENCE_PATTERN.fullmatch(self.names[index]):
            return True
        if index != 1 or self.subject_index != 0 or self.layout.width > 3:
            return False
        rows = self._sample_rows
        is_pair_table = len({cells[0] for cells in rows}) < len(rows)  # such as "user, item, rating"
        return is_pair_table and all(cells[0].isdecimal() and cells[1].isdecimal() for cells in rows)

    def _get_node_parser(self, index: int) -> Callable[[str], str]:
        id_space, get_node = self._get_id_space(index), self.cells.get_node
        return (lambda cell: get_node(f"{id_space} {cell}" if cell.isdecimal() else cell)) if id_space else get_node

    def _get_id_space(self, index: int) -> str:
        """Return the prefix that keeps the numeric ids of a column apart from others: "user 1" is not "movie 1"."""
        if key := NEO4J_KEY_PATTERN.fullmatch(self.headers[index]):
            return key["id_space"] or ""
        # An edge table has one id space, which its node tables share.
        if any(ColumnRole.OBJECT in table.roles for table in self.context.tables):
            return ""
        if index != self.subject_index and SELF_REFERENCE_PATTERN.match(self.names[index]):
            return self._get_id_space(self.subject_index)
        if self.names[index] == "id":
            is_one_of_many = len(self.context.tables) > 1
            return _get_singular(PurePath(self.table.name).name.partition(".")[0].lower()) * is_one_of_many
        is_key = self.names[index].endswith(" id") or self._holds_keys(
            1 if index == 0 < self.layout.width - 1 else index
        )
        return self.names[index].removesuffix(" id") * is_key


def _get_singular(noun: str) -> str:
    return re.sub("(?<!mov)ies$", "y", noun).removesuffix("s")

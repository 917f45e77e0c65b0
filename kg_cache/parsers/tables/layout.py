"""Infer the header row and the column roles of a table from its first rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kg_cache.parsers.cells import is_value, parse_iri
from kg_cache.parsers.options import ColumnRole
from kg_cache.parsers.tables.headers import (
    Columns,
    assign_edge_roles,
    assign_record_roles,
    find_annotated_column,
    is_relation_header,
    normalize_header,
)
from kg_cache.rdf.formatting import derive_entity_label

Row = tuple[int, list[str]]  # the line number and the cleaned cells, of which at least one is not empty

SUBJECT, RELATION, OBJECT, IGNORE = ColumnRole.SUBJECT, ColumnRole.RELATION, ColumnRole.OBJECT, ColumnRole.IGNORE
MAX_TITLE_ROWS = 20
# With fewer rows, the number of distinct values in a column says nothing about its role.
MIN_ROWS_FOR_STATISTICS = 8
# The share of a column's values that must also be subjects for it to count as a column of entities.
MIN_OVERLAP = 0.2
# Such as "born in", "_hypernym", "/film/genre", "ACTED_IN" and "P31".
RELATION_NAME_PATTERN = re.compile(r"[a-z]|_[a-z]|/\w+/\w+/|[A-Z]+_[A-Z_]+$|P\d+$")
WEIGHT_HEADER_PATTERN = re.compile(r"(\w+ )?(weight|score|rating|count|strength|confidence|frequency|timestamp)")
FIRST_COLUMN_HEADERS = ("id", "name", "title")
COMMON_HEADER_WORD_PATTERN = re.compile(
    r".+ (id|name|type|year|date)"
    r"|(id|key|code|name|label|title|type|kind|class|category|group|description|value|weight|count|score|rating|year"
    r"|date|age|person|people|user|item|actor|author|artist|director|character|hero|player|team|member|employee|employer"
    r"|manager|student|teacher|course|company|organi[sz]ation|department|product|customer|supplier|movie|film|book|album"
    r"|song|paper|genre|role|city|country|region|state|place|location|language|gene|protein|drug|disease|node|entity"
    r"|concept|term|word|tag|topic|parent|child|follower|followee|friend|sender|receiver|recipient|relation"
    r"|mentor|mentee|advisor|capital|currency|continent|school|university|project|skill|ingredient|recipe|species)s?"
)


@dataclass(frozen=True)
class TableLayout:
    """`roles` is empty if the layout is ambiguous, and `ambiguity` then says why."""

    first_data_index: int  # in the sample
    headers: tuple[str, ...]  # empty if there is no header row
    roles: tuple[ColumnRole, ...]
    width: int
    ambiguity: str = ""


def is_comment(cells: Sequence[str], width: int) -> bool:
    """Return whether a row is a comment. A full row that starts with a hashtag is data."""
    return cells[0].startswith(("#", "%")) and (cells[0][1:2] in ("", " ") or sum(map(bool, cells)) != width)


def align_cells(cells: list[str], width: int, has_header: bool) -> list[str]:
    """Return at least `width` cells. Without a header, empty cells that only indent or pad a full row are dropped."""
    if not has_header and len(cells) > width == len(filled_cells := list(filter(None, cells))):
        return filled_cells
    return cells + [""] * (width - len(cells))


def infer_layout(sample: Sequence[Row], has_header: bool | None = None) -> TableLayout:
    """Infer the layout of the table whose first rows are `sample`.

    Args:
        sample: At least one row.
        has_header: Whether the table has a header row, or None to infer that too.
    """
    rows = [cells for _, cells in sample]
    filled_counts = [sum(map(bool, cells)) * (not is_comment(cells, sum(map(bool, cells)))) for cells in rows]
    frequencies = Counter(count for count in filled_counts if count > 1)
    width = max(frequencies, key=lambda count: (frequencies[count], count), default=1)
    first_index = next((index for index, count in enumerate(filled_counts) if count >= width), 0)
    widest_index = filled_counts.index(max(filled_counts[:MAX_TITLE_ROWS]))
    if has_header is not False:
        # A header may be commented out, and may be wider or narrower than the rows below it.
        for index in sorted({*range(first_index + 1), widest_index}):
            headers, columns = _split_header(rows, index)
            if roles := assign_edge_roles(headers, columns):
                return TableLayout(index + 1, headers, tuple(roles), len(headers))
        index = widest_index if widest_index <= first_index + 1 else first_index
        headers, columns = _split_header(rows, index)
        if has_header or _is_header(headers, columns):
            return TableLayout(index + 1, headers, tuple(_assign_roles_under_header(headers, columns)), len(headers))
    body = [align_cells(cells, width, False) for cells in rows[first_index:] if not is_comment(cells, width)]
    columns = [[cells[index] for cells in body if cells[index]] for index in range(width)]
    if width < 2:
        return TableLayout(first_index, (), (), width, "it has only one column")
    if roles := _assign_roles_by_values(columns):
        return TableLayout(first_index, (), tuple(roles), width)
    headers, columns = _split_header(rows, first_index)
    if has_header is None and width > 3 and len(body) > 1 and _could_be_header(headers, columns):
        return TableLayout(first_index + 1, headers, tuple(assign_record_roles(headers, columns)), len(headers))
    ambiguity = f"it has {width} columns, no recognizable header, and no column that looks like a relation"
    return TableLayout(first_index, (), (), width, ambiguity)


def _split_header(rows: Sequence[list[str]], index: int) -> tuple[tuple[str, ...], Columns]:
    """Return row `index` without trailing empty cells, and the columns below it."""
    width = max(position for position, cell in enumerate(rows[index]) if cell) + 1
    body = [cells for cells in rows[index + 1 :] if cells != rows[index] and not is_comment(cells, width)]
    columns = [
        [cells[position] for cells in body if cells[position : position + 1] > [""]] for position in range(width)
    ]
    return tuple(rows[index][:width]), columns


def _could_be_header(headers: Sequence[str], columns: Columns) -> bool:
    names = list(filter(None, headers))
    if len(set(names)) < max(len(names), 2) or any(is_value(name) or parse_iri(name) for name in names[:3]):
        return False
    return not any(name in cells for name in names for cells in columns)


def _is_header(headers: Sequence[str], columns: Columns) -> bool:
    """Return whether a row has typical header words, or differs in form from the cells below it."""
    if not any(columns) or not _could_be_header(headers, columns):
        return False
    names = list(map(normalize_header, headers))
    if names[0] in FIRST_COLUMN_HEADERS or any(map(is_relation_header, names)):
        return True
    if any(find_annotated_column(names, index) for index in range(len(names))):
        return True
    common_count = sum(bool(COMMON_HEADER_WORD_PATTERN.fullmatch(name)) for name in names)
    # "Ran, director, Kurosawa" is a triple, and so is "ran, director, kurosawa" above "ran, released, 1985".
    has_uniform_case = len({header[0].isupper() for header in headers if header}) == 1
    if len(names) == 3 and common_count < 3 and not has_uniform_case:
        return False
    if common_count >= max(2, len(names) / 2):
        return True
    if len(names) == 3 and _has_relation_names(columns[1]) and not WEIGHT_HEADER_PATTERN.fullmatch(names[2]):
        return False
    return any(map(_differs_from_column, headers, columns)) or _is_shorter_than_columns(headers, columns)


def _differs_from_column(header: str, cells: Sequence[str]) -> bool:
    if len(cells) < 2 or not header:
        return False
    has_values = _get_share(is_value(cell) or bool(parse_iri(cell)) for cell in cells) >= 0.9
    return has_values or (header[0].islower() and all(cell[0].isupper() for cell in cells))


def _is_shorter_than_columns(headers: Sequence[str], columns: Columns) -> bool:
    """Return whether every header is one word, above at least one column that has only longer names."""
    return all(" " not in header for header in headers) and any(
        len(cells) >= 2 * MIN_ROWS_FOR_STATISTICS and all(" " in cell for cell in cells) for cells in columns
    )


def _assign_roles_under_header(headers: Sequence[str], columns: Columns) -> list[ColumnRole]:
    """Choose between triples, edges and records for a header that does not name the ends of an edge."""
    names, record_roles = list(map(normalize_header, headers)), assign_record_roles(headers, columns)
    has_repeated_subjects = len(set(columns[0])) < len(columns[0])
    if has_repeated_subjects and record_roles[0] == SUBJECT:  # each row is a pair, and a weight belongs to the pair
        for index in range(2, len(names)):
            record_roles[index] = IGNORE if WEIGHT_HEADER_PATTERN.fullmatch(names[index]) else record_roles[index]
    if len(headers) > 3 or not all(columns) or set(record_roles) - {SUBJECT, ColumnRole.PROPERTY, IGNORE}:
        return record_roles
    if len(headers) == 3 and (is_relation_header(names[1]) or is_relation_header(names[2])):
        return [SUBJECT, RELATION, OBJECT] if is_relation_header(names[1]) else [SUBJECT, OBJECT, RELATION]
    if all(cell.isdecimal() for cells in columns[:2] for cell in cells):
        is_one_id_space = names[0][:3] == names[1][:3]  # such as "citing" and "cited"
        return [SUBJECT, OBJECT, IGNORE][: len(headers)] if is_one_id_space else record_roles
    if len(headers) == 3 and has_repeated_subjects:
        if _get_overlap(columns[1], columns[0]) >= MIN_OVERLAP:
            return _assign_roles_by_values(columns) or record_roles
        if IGNORE not in record_roles and _has_relation_names(columns[1]) and len(set(columns[1])) < len(columns[1]):
            return [SUBJECT, RELATION, OBJECT]
    return record_roles


def _assign_roles_by_values(columns: Columns) -> list[ColumnRole] | None:
    """Assign roles to the first three columns by their values, or return None if the table may hold records."""
    if len(columns) == 2:
        return [SUBJECT, OBJECT]
    if not all(columns[:3]):
        return None
    (first, second, third), ignored = columns[:3], [IGNORE] * (len(columns) - 3)
    if _is_second_column_the_object(first, second, third):
        return [SUBJECT, OBJECT, IGNORE if all(map(is_value, third)) else RELATION, *ignored]
    if _has_relation_names(second) or _get_overlap(third, first) >= MIN_OVERLAP:
        return [SUBJECT, RELATION, OBJECT, *ignored]
    # In records, subjects are unique, and the second column has numbers, or starts with a header that does not recur.
    has_numbers = all(map(is_value, second)) and not all(map(is_value, first))
    is_sample_large = len(first) >= MIN_ROWS_FOR_STATISTICS or len(set(second)) == len(second) > 3
    may_have_header = is_sample_large and second.count(second[0]) == 1
    may_be_records = len(set(first)) == len(first) and (has_numbers or may_have_header)
    return None if ignored or may_be_records else [SUBJECT, RELATION, OBJECT]


def _is_second_column_the_object(first: Sequence[str], second: Sequence[str], third: Sequence[str]) -> bool:
    """Objects also occur as subjects, and have many more distinct values than relations or weights have."""
    has_more_values = len(first) >= MIN_ROWS_FOR_STATISTICS and len(set(second)) > 2 * len(set(third))
    if all(map(is_value, second)):  # numbered relations overlap with numbered entities by chance
        has_fractions = all(map(is_value, third)) and not all(cell.isdecimal() for cell in third)
        return all(map(is_value, first)) and (has_fractions or has_more_values or _has_relation_names(third))
    second_overlap, third_overlap = _get_overlap(second, first), _get_overlap(third, first)
    if second_overlap >= MIN_OVERLAP and second_overlap > 2 * third_overlap:
        return True
    if third_overlap >= MIN_OVERLAP or (_has_relation_names(second) and not _has_relation_names(first)):
        return False
    return has_more_values or (
        _has_relation_names(third) and not _has_relation_names(second) and len(set(third)) < len(set(second))
    )


def _has_relation_names(cells: Sequence[str]) -> bool:
    names = (derive_entity_label(iri) if (iri := parse_iri(cell)) else cell for cell in cells)
    return bool(cells) and _get_share(bool(RELATION_NAME_PATTERN.match(name)) for name in names) >= 0.9


def _get_overlap(cells: Sequence[str], subjects: Sequence[str]) -> float:
    return len(set(cells) & set(subjects)) / min(len(set(cells)), len(set(subjects)))


def _get_share(conditions: Iterable[bool]) -> float:
    results = list(conditions)
    return sum(results) / len(results)

"""What a user can state about a file, and the report of how a table was read."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from kg_cache.errors import TableLayoutError

DELIMITER_NAMES = {",": "comma", "\t": "tab", ";": "semicolon", "|": "bar", " ": "space"}
MAX_DESCRIBED_COLUMNS = 8


class ColumnRole(StrEnum):
    """The meaning of a table column. The values are those of the `--columns` option."""

    SUBJECT = "subject"  # the entity that the row is about
    RELATION = "relation"  # the relation between the subject and the object
    OBJECT = "object"
    PROPERTY = "property"  # an object whose relation is the column's header
    # These five annotate the column that their header extends (`riverLabel` annotates `river`), else the subject.
    LABEL = "label"
    ALIAS = "alias"
    DESCRIPTION = "description"
    IMAGE = "image"
    TYPE = "type"
    IGNORE = "ignore"


@dataclass(frozen=True)
class ReadOptions:
    """How to read a graph file. An empty or None field is inferred from the file.

    Raises:
        TableLayoutError: If a field has an invalid value.
    """

    columns: tuple[ColumnRole, ...] = ()  # one role for each column of a table
    has_header: bool | None = None
    delimiter: str = ""
    encoding: str = ""
    label_property: str = ""  # the IRI or local name of the predicate that holds the labels

    def __post_init__(self) -> None:
        counts = [self.columns.count(role) for role in (ColumnRole.SUBJECT, ColumnRole.OBJECT, ColumnRole.RELATION)]
        if self.columns and not (counts[0] == 1 >= counts[1] >= counts[2]):
            raise TableLayoutError(
                f"the column roles have {counts[0]} subject, {counts[1]} object and {counts[2]} relation columns; give "
                "one subject, at most one object, and a relation only together with an object"
            )
        if len(self.delimiter) > 1 or self.delimiter in ('"', "\r", "\n"):
            names = ", ".join(DELIMITER_NAMES.values())
            raise TableLayoutError(f"{self.delimiter!r} is not a delimiter; give one character, or one of {names}")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError) as error:
            raise TableLayoutError(f"{self.encoding!r} is not a text encoding; try utf-8 or windows-1252") from error

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        """Build options from plain values: role names for `columns`, and a character or its name for `delimiter`."""
        names = [name.strip().lower() for name in fields.get("columns", ())]
        if unknown_names := [name for name in names if name not in list(ColumnRole)]:
            raise TableLayoutError(f"{unknown_names[0]!r} is not a column role; choose from {', '.join(ColumnRole)}")
        delimiters = {name: character for character, name in DELIMITER_NAMES.items()} | {"\\t": "\t"}
        delimiter = delimiters.get(delimiter := fields.get("delimiter", ""), delimiter)
        fields = fields | {"columns": tuple(map(ColumnRole, names)), "delimiter": delimiter}
        return cls(**fields)


def is_node_table_name(name: str) -> bool:
    """Among several tables, the options for columns and header do not apply to one that is named for its nodes."""
    return "node" in name.lower()


@dataclass
class TableReport:
    """How one table was read. `roles` is empty if its layout is ambiguous."""

    name: str
    headers: tuple[str, ...]  # empty if the table has no header row
    roles: tuple[ColumnRole, ...]
    first_rows: tuple[tuple[str, ...], ...]
    delimiter: str = ""  # empty for a worksheet
    encoding: str = ""
    skipped_row_count: int = 0
    first_skipped_line: int = 0

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        """Invert `dataclasses.asdict`, after a round trip through JSON."""
        sequences: dict[str, Any] = {
            "headers": tuple(fields["headers"]),
            "roles": tuple(map(ColumnRole, fields["roles"])),
            "first_rows": tuple(map(tuple, fields["first_rows"])),
        }
        return cls(**fields | sequences)

    def format_summary(self) -> str:
        """Return one line such as `edges.csv (utf-8, comma): source = subject, target = object; 2 rows skipped`."""
        names = [
            self.headers[index][:30] if self.headers and self.headers[index] else f"column {index + 1}"
            for index in range(len(self.roles))
        ]
        mapping = [f"{name} = {role}" for name, role in zip(names, self.roles, strict=True)]
        if len(mapping) > MAX_DESCRIBED_COLUMNS:
            mapping[MAX_DESCRIBED_COLUMNS:] = [f"and {len(mapping) - MAX_DESCRIBED_COLUMNS} more columns"]
        dialect = [
            self.encoding,
            DELIMITER_NAMES.get(self.delimiter, self.delimiter),
            "no " * (not self.headers) + "header",
        ]
        summary = f"{self.name} ({', '.join(filter(None, dialect))}): {', '.join(mapping)}"
        if self.skipped_row_count:
            rows = "1 row" if self.skipped_row_count == 1 else f"{self.skipped_row_count:,} rows"
            summary += f"; skipped {rows} with an empty cell, first at line {self.first_skipped_line:,}"
        return summary

"""Convert the text of a table cell, or of a network attribute, to an RDF term."""

import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import quote

from kg_cache.rdf.formatting import format_wikidata_time
from kg_cache.rdf.namespaces import ALIAS, DESCRIPTION, FALLBACK_LABEL, LABEL, RDFS, SCHEMA, TYPE, XSD
from kg_cache.rdf.terms import BASE_IRI, IRI_PATTERN, RdfLiteral, Triple

DEFAULT_RELATION = "linked to"
DIRECTION_WORDS = frozenset({"directed", "undirected", "mixed", "mutual"})
# The relation names whose object is a text that annotates the subject.
ANNOTATION_RELATIONS = {
    "label": LABEL,
    "rdfs:label": LABEL,
    "description": DESCRIPTION,
    "rdfs:comment": RDFS + "comment",
    "alias": ALIAS,
    "image": SCHEMA + "image",
}
MAX_NAME_LENGTH = 100
BOOLEAN_WORDS = frozenset({"true", "false", "yes", "no"})
MISSING_VALUE_WORDS = frozenset({"NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "None", "\\N", "-", "?"})
# A number, a numeric date or an amount, however it is punctuated.
NUMERIC_PATTERN = re.compile(r"[-+−($€£]*\d[\d\s.,'/:TZ+-]*(e[-+]?\d+)?[%)€]?", re.IGNORECASE)
_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    r"|(nov|dec)(ember)?)\.?"
)
WRITTEN_DATE_PATTERN = re.compile(
    rf"\d\d?(st|nd|rd|th|\.)?[ /-]{_MONTH}[ ,/-]+\d\d(\d\d)?|{_MONTH}( \d\d?(st|nd|rd|th)?,?)?[ -]\d{{4}}",
    re.IGNORECASE,
)
ISO_DATE_PATTERN = re.compile(r"-?\d{3,4}-\d\d-\d\d(T.*|Z)?|(?P<year>\d{4})-(?P<month>\d\d)")
# A literal in SPARQL's TSV results or in KGTK.
QUOTED_LITERAL_PATTERN = re.compile(
    r"""(["'])(?P<value>.*)\1(@(?P<language>[a-z]{2,3}(-\w+)*)|\^\^<(?P<datatype>.*)>)|"(?P<string>.*)\""""
)
KGTK_DATE_PATTERN = re.compile(r"\^\+?(?P<value>-?\d[\d:TZ-]*)(/(?P<precision>\d\d?))?")
KGTK_COORDINATES_PATTERN = re.compile(r"@-?[\d.]+/-?[\d.]+")
UNRESERVED_PATTERN = re.compile(r"[A-Za-z0-9_.~ -]*")


def clean_text(text: str) -> str:
    """Return `text` in Unicode NFC, trimmed, with each run of white space as one space."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def is_value(cell: str) -> bool:
    """Return whether `cell` is a number, an amount or a date."""
    return bool(NUMERIC_PATTERN.fullmatch(cell) or (cell[-1:].isdecimal() and WRITTEN_DATE_PATTERN.fullmatch(cell)))


def parse_iri(cell: str) -> str | None:
    """Return the IRI that `cell` holds, with or without angle brackets, or None."""
    iri = cell.removeprefix("<").removesuffix(">")
    return iri if ("://" in iri or iri.startswith("urn:")) and IRI_PATTERN.fullmatch(iri) else None


def parse_value(cell: str) -> RdfLiteral:
    """Return `cell` as a literal: a date if it is an ISO date, else a string, which is displayed as typed."""
    date = ISO_DATE_PATTERN.fullmatch(cell)
    is_season = date and date["year"] and (int(date["year"]) + 1) % 100 == int(date["month"])  # such as 2011-12
    return RdfLiteral(cell, datatype=XSD + "date") if date and not is_season else RdfLiteral(cell)


def parse_typed_literal(cell: str, has_raw_quotes: bool = False) -> RdfLiteral | None:
    """Return the literal that `cell` writes in the syntax of KGTK or SPARQL results, or None.

    Args:
        cell: A non-empty cell.
        has_raw_quotes: Whether double quotes alone mark a string.
    """
    if cell[0] not in "\"'^@":
        return None
    if match := QUOTED_LITERAL_PATTERN.fullmatch(cell):
        if match["string"] is not None and not has_raw_quotes:
            return None
        value = re.sub(
            r"\\(.)", lambda escape: " " if escape[1] in "ntr" else escape[1], match["value"] or match["string"] or ""
        )
        return RdfLiteral(value, match["language"] or "", match["datatype"] or XSD + "string")
    if match := KGTK_DATE_PATTERN.fullmatch(cell):
        return RdfLiteral(format_wikidata_time(match["value"], int(match["precision"] or 11)))
    return RdfLiteral("") if KGTK_COORDINATES_PATTERN.fullmatch(cell) else None


class CellParser:
    """Assigns IRIs to the names in cells. Equal names get the same IRI in every file of a graph."""

    def __init__(self) -> None:
        self._nodes: dict[str, str] = {}
        self._predicates: dict[str, str] = {}  # by exact spelling, and by spelling without case
        self._pending_labels: list[tuple[str, str]] = []

    def get_node(self, cell: str) -> str:
        """Return the id of the entity that `cell` names. Stored sessions hold these ids."""
        node = self._nodes.get(cell)
        if node is None:
            node = self._nodes[cell] = parse_iri(cell) or _build_iri("", cell)
            if node.startswith(BASE_IRI):
                self._pending_labels.append((node, cell if " " in cell else cell.replace("_", " ")))
        return node

    def get_class(self, cell: str) -> str:
        return parse_iri(cell) or _build_iri("class/", cell)

    def get_predicate(self, cell: str) -> str:
        """Like `get_plain_predicate`, but `rdf:type` and the `ANNOTATION_RELATIONS` give their standard predicates."""
        name = cell.lower()
        return TYPE if name == "rdf:type" else ANNOTATION_RELATIONS.get(name) or self.get_plain_predicate(cell)

    def get_plain_predicate(self, cell: str) -> str:
        """Return the id of the relation that `cell` names. Spellings that differ in case share the first one's id."""
        predicate = self._predicates.get(cell) or parse_iri(cell)
        if predicate is None:
            key = cell.casefold().replace("_", " ")
            if key not in self._predicates:
                self._predicates[key] = _build_iri("relation/", cell)
                if cell.isupper() and len(cell) > 4:  # such as Neo4j's ACTED_IN, but not an acronym
                    self._pending_labels.append((self._predicates[key], key))
            predicate = self._predicates[key]
        self._predicates[cell] = predicate
        return predicate

    def parse_property_cell(
        self, cell: str, has_raw_quotes: bool = False, separators: str = "|;"
    ) -> list[str | RdfLiteral]:
        """Return the values in a cell of a record: entities for names, and literals for numbers, dates and prose."""
        if cell in MISSING_VALUE_WORDS:
            return []
        if literal := parse_typed_literal(cell, has_raw_quotes):
            return [literal]
        if parse_iri(cell):
            return [self.get_node(cell)]
        parts = [part.strip() for part in re.split(f"[{separators}]", cell)]
        if max(map(len, parts)) > MAX_NAME_LENGTH:
            return [RdfLiteral(cell)]
        return [
            parse_value(part) if is_value(part) or part.lower() in BOOLEAN_WORDS else self.get_node(part)
            for part in parts
            if part
        ]

    def pop_labels(self) -> Iterator[Triple]:
        """Yield a fallback label for each name that was first seen since the last call."""
        labels, self._pending_labels = self._pending_labels, []
        return ((node, FALLBACK_LABEL, RdfLiteral(text)) for node, text in labels)


def _build_iri(path: str, name: str) -> str:
    is_plain = UNRESERVED_PATTERN.fullmatch(name)  # the same result as `quote`, several times faster
    return BASE_IRI + path + (name.replace(" ", "%20") if is_plain else quote(name, safe=""))

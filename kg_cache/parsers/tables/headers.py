"""Assign column roles from the names in a header row."""

import re
from collections.abc import Sequence

from kg_cache.parsers.cells import DIRECTION_WORDS, is_value, parse_iri
from kg_cache.parsers.options import ColumnRole

Columns = Sequence[Sequence[str]]  # the non-empty sample cells of each column

# Two headers that differ only in such a pair of words name the ends of an edge.
ENDPOINT_WORD_PAIRS = (
    *(("source", target) for target in ("target", "destination", "dest")),
    *(("src", target) for target in ("dst", "dest", "tgt", "trg")),
    *(("origin", target) for target in ("destination", "dest")),
    ("subject", "object"),
    ("subj", "obj"),
    ("head", "tail"),
    ("from", "to"),
)
# Records have these too ("type 1" and "type 2"), so they count only in the leading columns.
LEADING_ENDPOINT_WORD_PAIRS = (
    ("start", "end"),
    ("parent", "child"),
    *map(tuple, ("so", "ht", "uv", "ij", "12", "ab", "xy")),
)
_ID_SUFFIX = "( ?(entity|node|id|name))?"
SUBJECT_PATTERN = re.compile(rf"(s|h|subj|subject|head|source|src|from|start){_ID_SUFFIX}|(entity|node|item) ?1?")
OBJECT_PATTERN = re.compile(rf"(o|t|obj|object|tail|target|dst|to|end|value){_ID_SUFFIX}|(entity|node) ?2")
# In order of preference: Gephi has both "type" and "label", and only the label names the relation.
RELATION_PATTERNS = (
    re.compile(r"(p|r|pred|predicate|rel|relation|relationship|prop|property|verb|interaction)( ?(type|id|name))?"),
    re.compile(r"(edge |link |relation |relationship )?label( ?(type|name))?"),
    re.compile(r"(edge|link|type|kind|connection|role)( ?(type|name))?"),
)
# These name a relation column even beside unknown headers, and so cannot be words such as "type" or "label".
RELATION_HEADER_PATTERN = re.compile(
    r"(relation(ship)?|predicate)( type)?|prädikat|beziehung|prédicat|predicado|relación|relação|relazione|关系|属性"
)
KEY_PATTERN = re.compile(r"(\w+ )*(id|key|code|uri|iri)|identifier|node|vertex|iata")
NAME_HEADERS = ("label", "name", "full name", "display name", "shared name", "title")
ANNOTATION_SUFFIXES = {
    "alt label": ColumnRole.ALIAS,
    "label": ColumnRole.LABEL,
    "name": ColumnRole.LABEL,
    "description": ColumnRole.DESCRIPTION,
    "type": ColumnRole.TYPE,
}
ANNOTATION_HEADERS = {
    **dict.fromkeys(("description", "summary", "abstract", "overview", "definition"), ColumnRole.DESCRIPTION),
    **dict.fromkeys(("alias", "aliases", "synonym", "synonyms"), ColumnRole.ALIAS),
    **dict.fromkeys(("image", "picture", "photo", "thumbnail"), ColumnRole.IMAGE),
    **dict.fromkeys(("", "x", "y", "z", "timeset", "selected", "suid"), ColumnRole.IGNORE),
}
# Neo4j appends a type and an id space, as in `born:int` and `personId:ID(Person)`.
TYPE_SUFFIX_PATTERN = re.compile(
    r"(?<=\w):(string|int|long|float|double|boolean|bool|byte|short|char|date|datetime)(\[\]|\(\w+\))?$", re.IGNORECASE
)
NEO4J_KEY_PATTERN = re.compile(r".*:(?P<name>(START_|END_)?ID)(\((?P<id_space>.*)\))?")
YEAR_OR_DATE_PATTERN = re.compile(r"(1[5-9]|20)\d\d|.*\d[-/:. ].*")


def strip_header(header: str) -> str:
    """Return `header` without the markers and type annotations of SPARQL, Neo4j and Gremlin."""
    return TYPE_SUFFIX_PATTERN.sub("", header).strip("#%?:~ ")


def normalize_header(header: str) -> str:
    """Return `header` as lower-case words: `:START_ID(Stop)` gives "start id", and `node1;label` "node 1 label"."""
    key = NEO4J_KEY_PATTERN.fullmatch(header)
    text = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", key["name"] if key else strip_header(header))
    return " ".join(re.split(r"[\W_]+", text.lower())).strip()


def is_relation_header(name: str) -> bool:
    return bool(RELATION_HEADER_PATTERN.fullmatch(name))


def find_annotated_column(names: Sequence[str], index: int) -> tuple[int, ColumnRole] | None:
    """If the normalized header at `index` extends another ("river label"), return that column and the role."""
    for suffix, role in ANNOTATION_SUFFIXES.items():
        stem = names[index].removesuffix(" " + suffix)
        for name in (stem, stem + " id") if stem != names[index] else ():
            if name in names:
                return names.index(name), role
    return None


def assign_edge_roles(headers: Sequence[str], columns: Columns) -> list[ColumnRole] | None:
    """Return the roles if `headers` name the two ends of an edge, else None. Other columns are ignored."""
    names = list(map(normalize_header, headers))
    relation_index = _find_relation_column(names, columns)
    endpoints = _find_endpoint_pair(names, columns)
    if endpoints is None and relation_index is not None:
        subjects, objects = (_find_matches(pattern, names) for pattern in (SUBJECT_PATTERN, OBJECT_PATTERN))
        endpoints = (subjects[-1], objects[-1]) if subjects and objects else None
    if endpoints is None:
        return None
    if relation_index is None and endpoints[1] == endpoints[0] + 2:  # such as "source, metaedge, target"
        middle_index = endpoints[0] + 1
        describes_subject = set(names[middle_index].split()) & set(names[endpoints[0]].split())
        relation_index = None if describes_subject or all(map(is_value, columns[middle_index])) else middle_index
    roles = [ColumnRole.IGNORE] * len(names)
    if relation_index is not None:
        roles[relation_index] = ColumnRole.RELATION
    roles[endpoints[0]], roles[endpoints[1]] = ColumnRole.SUBJECT, ColumnRole.OBJECT
    for index in [index for index, role in enumerate(roles) if role == ColumnRole.IGNORE]:
        annotation = find_annotated_column(names, index)
        if annotation and (annotation[0] in endpoints or annotation == (relation_index, ColumnRole.LABEL)):
            roles[index] = annotation[1]
    return roles


def assign_record_roles(headers: Sequence[str], columns: Columns) -> list[ColumnRole]:
    """Return the roles of a table in which each row describes one entity, such as a node table or a query result."""
    names = list(map(normalize_header, headers))
    annotations = [find_annotated_column(names, index) for index in range(len(names))]
    roles = [
        annotation[1] if annotation else ANNOTATION_HEADERS.get(name, ColumnRole.PROPERTY)
        for name, annotation in zip(names, annotations, strict=True)
    ]
    for index, header in enumerate(headers):
        if header.lower() in (":label", "~label"):  # the class of a node in Neo4j and Gremlin
            roles[index] = ColumnRole.TYPE
    candidates = [index for index, role in enumerate(roles) if role == ColumnRole.PROPERTY] or [0]
    name_columns = [index for name in NAME_HEADERS for index in candidates if names[index] == name]
    has_label_column = (candidates[0], ColumnRole.LABEL) in annotations
    key_columns = [index for index in candidates if names[index] == "id"]
    key_columns += candidates[:1] * bool(has_label_column or KEY_PATTERN.fullmatch(names[candidates[0]]))
    text_columns = [index for index in candidates if not all(map(is_value, columns[index]))]
    subject_index = (key_columns + name_columns + text_columns + candidates)[0]
    has_key = bool(key_columns) and len(set(columns[subject_index])) == len(columns[subject_index])
    if (
        has_key and not name_columns and not any(map(parse_iri, columns[subject_index]))
    ):  # such as "movie title", or the first text after the id if it is unique
        others = [index for index in text_columns if index != subject_index]
        name_columns = [index for index in others if names[index].endswith((" name", " title"))]
        name_columns += [index for index in others[:1] if len(set(columns[index])) == len(columns[index]) > 1]
    if (subject_index, ColumnRole.LABEL) not in annotations and name_columns:
        roles[name_columns[0]] = ColumnRole.LABEL
    roles[subject_index] = ColumnRole.SUBJECT
    return roles


def _find_matches(pattern: re.Pattern[str], names: Sequence[str]) -> list[int]:
    return [index for index, name in enumerate(names) if pattern.fullmatch(name)]


def _find_relation_column(names: Sequence[str], columns: Columns) -> int | None:
    for pattern in RELATION_PATTERNS:
        for index in reversed(_find_matches(pattern, names)):
            if not {cell.lower() for cell in columns[index]} <= DIRECTION_WORDS:
                return index
    return None


def _find_endpoint_pair(names: Sequence[str], columns: Columns) -> tuple[int, int] | None:
    for word_pair in ENDPOINT_WORD_PAIRS + LEADING_ENDPOINT_WORD_PAIRS:
        pairs = []
        for index, name in enumerate(names):
            words = name.split()
            other_name = " ".join(word_pair[1] if word == word_pair[0] else word for word in words)
            if other_name == name or other_name not in names or _is_period(words, columns[index], index):
                continue
            pair = index, names.index(other_name)
            if word_pair in ENDPOINT_WORD_PAIRS or _is_leading_header_pair(pair, names, columns):
                pairs.append(pair)
        if pairs:
            # Of "source id" and "source name", the later column gives the entity ids, as in release 0.1.0.
            return ([pair for pair in pairs if SUBJECT_PATTERN.fullmatch(names[pair[0]])][-1:] or pairs)[0]
    return None


def _is_leading_header_pair(pair: tuple[int, int], names: Sequence[str], columns: Columns) -> bool:
    """Return false if a record's attributes precede `pair`, or if it is data, such as "1, 2" or "Stop A, Stop B"."""
    name = names[pair[0]]
    if name in ("1", "a", "x") or not all(map(_is_edge_attribute, names[: pair[0]])):
        return False
    cells = {normalize_header(cell) for index in pair for cell in columns[index]}
    stem = name[:-1] if name.endswith((" 1", " a")) else None
    return bool(cells) and not any(cell in names or (stem and cell.startswith(stem)) for cell in cells)


def _is_edge_attribute(name: str) -> bool:
    return name in ("", "id", "edge id") or any(pattern.fullmatch(name) for pattern in RELATION_PATTERNS)


def _is_period(words: Sequence[str], cells: Sequence[str], index: int) -> bool:
    """Return whether a column such as "from" or "start date" holds the start of a period."""
    has_dates = bool(cells) and all(is_value(cell) and YEAR_OR_DATE_PATTERN.fullmatch(cell) for cell in cells)
    return not {"date", "time", "year"}.isdisjoint(words) or (
        index > 0 and words in (["from"], ["start"]) and has_dates
    )

"""Remove the statements that are no use as suggestions in any graph."""

import re

from kg_cache.graph.arrays import BoolArray
from kg_cache.graph.rules.labels import match_labelled_subjects
from kg_cache.graph.search_index import tokenize_text
from kg_cache.graph.triple_table import TripleTable
from kg_cache.rdf import namespaces as ns
from kg_cache.rdf.formatting import DATE_TYPES, derive_entity_label
from kg_cache.rdf.namespaces import ANNOTATION_PREDICATES, DBO, FOAF, WDT, AnnotationRole, expand_names
from kg_cache.rdf.terms import BLANK_PREFIX, XSD_STRING, RdfLiteral

NON_FACT_PREDICATES = (*ns.COUNT_PREDICATES, *(iri for iris in ANNOTATION_PREDICATES.values() for iri in iris))
# Other names of the subject: birth name, official name, short name, title, nickname, taxon name and so on.
OWN_NAME_PREDICATES = (
    *expand_names(WDT, "P225 P742 P1448 P1449 P1476 P1477 P1559 P1705 P1786 P1787 P1813 P1814 P1843 P2275 P2521"),
    *expand_names(WDT, "P2561 P2562 P3321 P4239 P4970"),
    *expand_names(DBO, "alias birthName formerName longName originalName originalTitle pseudonym synonym"),
    *ns.expand_schema_names("legalName"),
    FOAF + "nick",
    ns.DCT + "alternative",
)
NAME_PART_PREDICATES = (
    *expand_names(FOAF, "givenName givenname firstName familyName family_name lastName surname"),
    *ns.expand_schema_names("givenName familyName additionalName"),
)
WEB_ADDRESS_PREDICATES = ns.expand_schema_names("url sameAs mainEntityOfPage")
COORDINATE_PREDICATE_PATTERN = re.compile(r"[/#](lat|latitude|lng|lon|long|longitude|lat_long)$|georss/point$", re.I)
HIDDEN_DATATYPES = frozenset(
    {
        ns.XSD + "boolean",
        *expand_names(ns.GEOSPARQL, "wktLiteral gmlLiteral geoJSONLiteral"),
        "http://www.openlinksw.com/schemas/virtrdf#Geometry",
    }
)
BOOLEAN_WORDS = frozenset({"true", "false", "yes", "no"})
FILE_SUFFIXES = expand_names(".", "jpg jpeg png svg gif tif tiff webp ogg oga ogv webm mp3 mp4 wav flac pdf djvu")
COMMONS_FILE_PREFIXES = tuple(
    f"{scheme}://commons.wikimedia.org/wiki/Special:FilePath/" for scheme in ("http", "https")
)
DISAMBIGUATION_PATTERN = re.compile(r" \([^()]*\)$")


def remove_ignored_statements(table: TripleTable) -> None:
    """Remove the rows of `IGNORED_PREDICATES`, and the types that are literals or in `IGNORED_TYPE_PREFIXES`."""
    rows, type_rows = table.match_predicates(ns.IGNORED_PREDICATES), table.match_predicates([ns.TYPE])
    if type_rows.any():
        rows |= type_rows & ~table.match_objects(~table.mark_prefixes(*ns.IGNORED_TYPE_PREFIXES))
    table.remove_rows(rows)


def remove_noise_values(table: TripleTable) -> None:
    """Remove a subject's own names, and file names, coordinates and booleans. Other names become aliases."""
    table.set_predicate(table.match_predicates(OWN_NAME_PREDICATES) & (table.objects < 0), ns.ALIAS)
    is_statement = ~table.match_predicates(NON_FACT_PREDICATES)
    literal_rows = table.match_tags(lambda _, datatype: datatype in HIDDEN_DATATYPES)
    literal_rows |= table.match_predicates(COORDINATE_PREDICATE_PATTERN.search)
    literal_rows |= table.match_predicates(NAME_PART_PREDICATES) & match_labelled_subjects(table)
    text_rows = is_statement & table.match_tags(lambda _, datatype: datatype not in DATE_TYPES)
    literal_rows |= table.match_rows(text_rows, _is_file_name_or_boolean) | _match_own_names(table, is_statement)
    rows = literal_rows & (table.objects < 0)
    rows |= table.match_predicates(WEB_ADDRESS_PREDICATES) & ~table.match_objects(table.mark_nodes(table.subjects))
    rows |= table.match_objects(table.mark_prefixes(*COMMONS_FILE_PREFIXES))
    rows &= is_statement
    if rows.any():
        table.remove_rows(rows | _match_emptied_blank_nodes(table, rows))


def _is_file_name_or_boolean(_subject: str, _predicate: str, literal: RdfLiteral) -> bool:
    value = literal.value.strip().lower()
    return value in BOOLEAN_WORDS or value.endswith(FILE_SUFFIXES)


def _match_own_names(table: TripleTable, is_statement: BoolArray) -> BoolArray:
    """Match the strings that equal a label or alias of their subject, ignoring case, accents and punctuation."""
    rows = is_statement & table.match_tags(lambda _, datatype: datatype == XSD_STRING)
    name_predicates = ANNOTATION_PREDICATES[AnnotationRole.LABEL] + ANNOTATION_PREDICATES[AnnotationRole.ALIAS]
    name_rows = table.match_predicates(name_predicates) & table.match_subjects_of(rows)
    names = {(subject, _normalize_name(name.value)) for subject, _, name, _ in table.iter_literals(name_rows)}
    unlabelled_subjects = set(table.subjects[rows & ~match_labelled_subjects(table)].tolist())
    for subject in map(table.node_ids.__getitem__, unlabelled_subjects):
        names.add((subject, _normalize_name(derive_entity_label(subject))))

    def is_own_name(subject: str, _: str, literal: RdfLiteral) -> bool:
        name = _normalize_name(literal.value)
        return (subject, name) in names and any(map(str.isalpha, name))  # the film 1917 may be set in 1917

    return table.match_rows(rows, is_own_name)


def _normalize_name(name: str) -> str:
    return "".join(tokenize_text(DISAMBIGUATION_PATTERN.sub("", name)))


def _match_emptied_blank_nodes(table: TripleTable, removed_rows: BoolArray) -> BoolArray:
    """Match the rows of the blank nodes that have only types left, such as a geometry without its coordinates."""
    is_emptied = table.mark_nodes(table.subjects[removed_rows]) & table.mark_prefixes(BLANK_PREFIX)
    is_emptied &= ~table.mark_nodes(table.subjects[~removed_rows & ~table.match_predicates([ns.TYPE])])
    rows: BoolArray = is_emptied[table.subjects] | table.match_objects(is_emptied)
    return rows

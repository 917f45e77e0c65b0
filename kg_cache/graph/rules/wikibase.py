"""Reduce Wikibase data to its direct claims, with dates at their precision and quantities with their unit."""

import re

import numpy as np

from kg_cache.graph.annotations import get_language_rank
from kg_cache.graph.arrays import BoolArray
from kg_cache.graph.triple_table import TripleTable
from kg_cache.rdf import namespaces as ns
from kg_cache.rdf.formatting import format_wikidata_time
from kg_cache.rdf.namespaces import PSV, WD, WDP, WDT, WIKIBASE, XSD, expand_names
from kg_cache.rdf.terms import XSD_STRING, RdfLiteral

# Category, meta category, template, module, portal, disambiguation page, project page and WikiProject.
WIKIMEDIA_PAGE_CLASSES = expand_names(
    WD, "Q4167836 Q15647814 Q11266439 Q15184295 Q4663903 Q4167410 Q14204246 Q16695773"
)
WIKIMEDIA_PAGE_LABEL_PATTERN = re.compile(r"(Category|Template|Module|Portal|Help|Wikipedia|Wikidata):\S")
# Symbols, so that a graph need not hold the labels of the most common units.
UNIT_SYMBOLS = {
    WD + item: symbol
    for item, symbol in {
        "Q199": "",
        "Q11229": "%",
        "Q174789": "mm",
        "Q174728": "cm",
        "Q11573": "m",
        "Q828224": "km",
        "Q218593": "in",
        "Q3710": "ft",
        "Q253276": "mi",
        "Q25343": "m²",
        "Q35852": "ha",
        "Q712226": "km²",
        "Q232291": "sq mi",
        "Q41803": "g",
        "Q11570": "kg",
        "Q100995": "lb",
        "Q191118": "t",
        "Q11574": "s",
        "Q7727": "min",
        "Q25235": "h",
        "Q573": "days",
        "Q577": "years",
        "Q24564698": "years",
        "Q180154": "km/h",
        "Q25267": "°C",
        "Q28390": "°",
        "Q4917": "US dollar",
        "Q4916": "euro",
        "Q25224": "pound sterling",
    }.items()
}
# Counts and indices, which are meaningful without their value node: population, employees, episodes and so on.
DIMENSIONLESS_PROPERTIES = frozenset(
    expand_names(WDT, "P1081 P1082 P1083 P1086 P1092 P1098 P1101 P1103 P1104 P1113 P1120 P1128 P1132 P1174 P1339")
    + expand_names(WDT, "P1342 P1538 P1971 P2124 P2196 P2437")
)
# Chemical formula, element symbol and author name: the strings that are content whatever they look like.
TEXT_PROPERTIES = frozenset(expand_names(WDT, "P246 P274 P2093"))
# Strings that look like words and are notation: IPA, hashtag, inventory and catalogue numbers, "named as".
NOTATION_PROPERTIES = frozenset(expand_names(WDT, "P217 P528 P898 P1438 P1461 P1810 P2572 P7964"))
WORD_PATTERN = re.compile(r"[a-z]{3}|[^\W\d\x00-\x7f]{2}")
CODE_CHARACTER_PATTERN = re.compile(r"[\\/=$_{}\[\]<>|?]")

ClaimKey = tuple[str, str, str]  # subject, direct predicate, lexical value


def simplify_wikibase_data(table: TripleTable) -> None:
    """Keep the direct claims of a Wikibase graph, and remove its statement nodes, identifiers and housekeeping."""
    if not any(iri.startswith((WDP, WIKIBASE)) for iri in table.get_predicate_ids()):
        return
    _annotate_values(table)
    is_entity = table.mark_prefixes(WD)
    table.remove_rows(_match_hidden_claims(table, is_entity) | _match_wikimedia_pages(table, is_entity))
    _copy_property_labels(table)
    _move_sitelinks_to_entities(table)
    table.remove_rows(_match_bookkeeping(table))


def _annotate_values(table: TripleTable) -> None:
    """Record the precision of dates and the unit of quantities, which only the value node of a full statement has."""
    value_rows = table.match_predicates(lambda iri: iri.startswith(PSV))
    if not value_rows.any():
        return
    claim_rows = table.match_predicates(lambda iri: iri.startswith(WDP + "P"))
    claim_rows &= table.match_objects(table.mark_nodes(table.subjects[value_rows]))
    statement_subjects = {statement: subject for subject, _, statement in table.iter_links(claim_rows)}
    field_rows = table.match_predicates((ns.TIME_VALUE, ns.TIME_PRECISION, ns.QUANTITY_AMOUNT, ns.QUANTITY_UNIT))
    fields = {
        (node, field): value if isinstance(value, str) else value.value
        for node, field, value in table.iter_triples(field_rows)
    }
    precisions, units = dict[ClaimKey, int](), dict[ClaimKey, str]()
    for statement, predicate, node in table.iter_links(value_rows):
        claim = statement_subjects.get(statement, ""), WDT + predicate.removeprefix(PSV)
        if (precision := fields.get((node, ns.TIME_PRECISION), "")).isdecimal():
            key = *claim, fields.get((node, ns.TIME_VALUE), "")
            precisions[key] = max(int(precision), precisions.get(key, 0))
        elif unit := fields.get((node, ns.QUANTITY_UNIT)):
            units[*claim, fields.get((node, ns.QUANTITY_AMOUNT), "").lstrip("+")] = unit
    unit_labels = _get_english_labels(table, table.mark_ids(units.values())) | UNIT_SYMBOLS
    for subject, predicate, literal, index in table.iter_literals(table.match_predicates(_is_direct_claim)):
        if (key := (subject, predicate, literal.value)) in precisions:
            table.formatted_values[index] = format_wikidata_time(literal.value, precisions[key])
        elif (unit := units.get((subject, predicate, literal.value.lstrip("+")), "")) in unit_labels:
            table.units[index] = unit_labels[unit]


def _get_english_labels(table: TripleTable, node_mask: BoolArray) -> dict[str, str]:
    labels = table.iter_literals(table.match_predicates([ns.LABEL]) & node_mask[table.subjects])
    worst_first = sorted(labels, key=lambda label: -get_language_rank(label[2].language, "en"))
    return {node: literal.value for node, _, literal, _ in worst_first}


def _is_direct_claim(predicate: str) -> bool:
    return predicate.startswith(WDT) and predicate not in ns.ANNOTATION_PREDICATES[ns.AnnotationRole.IMAGE]


def _match_hidden_claims(table: TripleTable, is_entity: BoolArray) -> BoolArray:
    """Match the claims whose value is a URL, a media file, "unknown value", a code, or a number of unknown unit."""
    claim_rows = table.match_predicates(_is_direct_claim)
    describing_rows = ~table.match_predicates(_is_statement_part) & ~table.match_predicates(ns.COUNT_PREDICATES)
    is_described = is_entity | table.mark_nodes(table.subjects[describing_rows])
    hidden_rows = claim_rows & (table.objects >= 0) & ~table.match_objects(is_described)
    declared_predicates = {value for _, _, value in table.iter_links(table.match_predicates([ns.DIRECT_CLAIM]))}
    untagged_rows = claim_rows & table.match_tags(
        lambda language, datatype: not language and (datatype == XSD_STRING or _is_numeric(datatype))
    )
    is_hidden = []
    for _, predicate, literal, index in table.iter_literals(untagged_rows):
        if literal.datatype == XSD_STRING:
            # If nothing declares the property, a plain string is nearly always an external id.
            is_hidden.append(predicate not in declared_predicates or _is_code(predicate, literal))
        else:
            if predicate in DIMENSIONLESS_PROPERTIES:
                table.units.setdefault(index, "")
            is_hidden.append(index not in table.units)
    hidden_rows[untagged_rows] = is_hidden
    return hidden_rows


def _is_numeric(datatype: str) -> bool:
    return datatype.removeprefix(XSD) in ("decimal", "double", "float", "integer", "int")


def _is_code(predicate: str, literal: RdfLiteral) -> bool:
    if predicate in TEXT_PROPERTIES:
        return False
    is_text = WORD_PATTERN.search(literal.value) and not CODE_CHARACTER_PATTERN.search(literal.value)
    return predicate in NOTATION_PROPERTIES or not is_text


def _match_wikimedia_pages(table: TripleTable, is_entity: BoolArray) -> BoolArray:
    """Match the links between a Wikimedia page, such as a category or a template, and any other node."""
    class_rows = table.match_predicates([ns.INSTANCE_OF]) & table.match_objects(table.mark_ids(WIKIMEDIA_PAGE_CLASSES))
    is_page = table.mark_nodes(table.subjects[class_rows])
    label_rows = table.match_predicates([ns.LABEL]) & (table.objects < 0) & is_entity[table.subjects]
    labels = map(table.literal_values.__getitem__, (~table.objects[label_rows]).tolist())
    is_page[table.subjects[label_rows][[bool(WIKIMEDIA_PAGE_LABEL_PATTERN.match(label)) for label in labels]]] = True
    link_rows = table.match_predicates(_is_direct_claim) & (table.objects >= 0)
    hidden_rows: BoolArray = link_rows & (is_page[table.subjects] != table.match_objects(is_page))
    return hidden_rows


def _copy_property_labels(table: TripleTable) -> None:
    """Copy the labels of each property entity to its direct predicate."""
    declaration_rows = table.match_predicates([ns.DIRECT_CLAIM])
    predicates = {entity: predicate for entity, _, predicate in table.iter_links(declaration_rows)}
    label_rows = table.match_predicates([ns.LABEL]) & table.match_subjects_of(declaration_rows)
    labels = [(predicates[entity], ns.LABEL, label) for entity, _, label, _ in table.iter_literals(label_rows)]
    table.add_triples(labels)


def _move_sitelinks_to_entities(table: TripleTable) -> None:
    """A dump states the sitelink count on a data page that is `schema:about` the entity."""
    counts = {page: count for page, _, count, _ in table.iter_literals(table.match_predicates([ns.SITELINKS]))}
    about_rows = table.match_predicates([ns.ABOUT]) & table.mark_ids(counts)[table.subjects]
    table.add_triples([(entity, ns.SITELINKS, counts[page]) for page, _, entity in table.iter_links(about_rows)])


def _is_statement_part(predicate: str) -> bool:
    return predicate.startswith((WDP, WIKIBASE)) and not predicate.startswith(WDT) and predicate != ns.SITELINKS


def _match_bookkeeping(table: TripleTable) -> BoolArray:
    """Match statement nodes, references, external ids, data pages and the Wikibase ontology."""
    declaration_rows = table.match_predicates([ns.DIRECT_CLAIM])
    external_id_rows = table.match_predicates([ns.PROPERTY_TYPE]) & table.match_objects(
        table.mark_ids([ns.EXTERNAL_ID])
    )
    is_external_id = table.match_subjects_of(external_id_rows)
    direct_predicates = {iri for _, _, iri in table.iter_links(declaration_rows & ~is_external_id)}
    # A dump repeats each claim under other predicates of the same namespace, through statement nodes.
    namespaces = tuple({iri.rpartition("direct/")[0] for _, _, iri in table.iter_links(declaration_rows)} - {""})
    external_ids = {iri for _, _, iri in table.iter_links(declaration_rows & is_external_id)}
    rows = table.match_predicates(
        lambda iri: (
            _is_statement_part(iri)
            or iri in external_ids
            or (iri.startswith(namespaces) and not iri.startswith(WDT) and iri not in direct_predicates)
        )
    )
    # References hang on statement nodes, which have a rank.
    is_bookkeeping = table.mark_nodes(table.subjects[table.match_predicates([WIKIBASE + "rank"])])
    is_bookkeeping |= table.mark_prefixes(WIKIBASE, WD + "statement/")
    if declaration_rows.any() or table.match_predicates([ns.SITELINKS]).any():
        is_bookkeeping |= table.mark_nodes(table.subjects[table.match_predicates([ns.ABOUT])])
    return np.logical_or(rows, is_bookkeeping[table.subjects])

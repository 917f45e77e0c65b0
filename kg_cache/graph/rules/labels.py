"""Find labels and descriptions that a graph does not state with a standard predicate."""

import re
from collections import defaultdict

from kg_cache.graph.arrays import BoolArray
from kg_cache.graph.triple_table import TripleTable
from kg_cache.rdf.namespaces import (
    ALIAS,
    ANNOTATION_PREDICATES,
    DBO,
    DBP,
    DESCRIPTION,
    FALLBACK_LABEL,
    FOAF,
    LABEL,
    SKOS,
    SKOS_XL,
    AnnotationRole,
    expand_names,
)
from kg_cache.rdf.terms import XSD_STRING, RdfLiteral

LABEL_PREDICATES = ANNOTATION_PREDICATES[AnnotationRole.LABEL]
# The local names by which a graph's own properties are recognized, in order of preference.
NAME_PROPERTIES = ("name", "label", "preflabel", "preferredname", "displayname", "fullname", "title", "headline")
DESCRIPTION_PROPERTIES = ("description", "definition", "summary", "abstract", "comment")
# Here these local names mean something else, such as a record label or the title "Dr".
RESERVED_NAMESPACES = (DBO, DBP, FOAF)


def is_name_predicate(predicate: str) -> bool:
    return predicate in LABEL_PREDICATES or _get_local_name(predicate) in NAME_PROPERTIES


def match_labelled_subjects(table: TripleTable) -> BoolArray:
    """Return the mask of the rows whose subject has a label."""
    return table.match_subjects_of(table.match_predicates(LABEL_PREDICATES) & (table.objects < 0))


def inline_skos_xl_labels(table: TripleTable) -> None:
    """Replace each link to a SKOS-XL label resource by a plain SKOS label, and remove the resource."""
    literal_forms: dict[str, list[RdfLiteral]] = defaultdict(list)
    for resource, _, literal, _ in table.iter_literals(table.match_predicates([SKOS_XL + "literalForm"])):
        literal_forms[resource].append(literal)
    link_rows = table.match_predicates(expand_names(SKOS_XL, "prefLabel altLabel hiddenLabel"))
    if not link_rows.any():
        return
    links = list(table.iter_links(link_rows))
    is_resource = table.mark_ids(literal_forms)
    table.remove_rows(link_rows | is_resource[table.subjects] | table.match_objects(is_resource))
    table.add_triples(
        (concept, SKOS + predicate.removeprefix(SKOS_XL), literal)
        for concept, predicate, resource in links
        for literal in literal_forms.get(resource, ())
    )


def apply_label_property(table: TripleTable, label_property: str) -> None:
    """Use the literals of `label_property`, an IRI or a local name, as labels. Replaced labels become aliases."""
    local_name = _get_local_name(label_property) if ":" not in label_property else None
    rows = table.match_predicates(lambda iri: iri == label_property or _get_local_name(iri) == local_name)
    rows &= table.objects < 0
    table.set_predicate(table.match_predicates(LABEL_PREDICATES) & table.match_subjects_of(rows), ALIAS)
    table.set_predicate(rows, LABEL)


def promote_own_properties(table: TripleTable) -> None:
    """Use a graph's own name and description properties, then `FALLBACK_LABEL`, for entities with no standard one."""
    _promote_first_match(table, NAME_PROPERTIES, AnnotationRole.LABEL, LABEL)
    _promote_first_match(table, DESCRIPTION_PROPERTIES, AnnotationRole.DESCRIPTION, DESCRIPTION)
    fallback_rows = table.match_predicates([FALLBACK_LABEL])
    if fallback_rows.any():
        is_labelled = match_labelled_subjects(table)
        table.set_predicate(fallback_rows & ~is_labelled, LABEL)
        table.remove_rows(fallback_rows & is_labelled)


def _promote_first_match(table: TripleTable, local_names: tuple[str, ...], role: AnnotationRole, target: str) -> None:
    standard_predicates = ANNOTATION_PREDICATES[role]
    own_predicates = [
        iri
        for iri in table.get_predicate_ids()
        if _get_local_name(iri) in local_names and not iri.startswith(RESERVED_NAMESPACES + standard_predicates)
    ]
    for predicate in sorted(own_predicates, key=lambda iri: (local_names.index(_get_local_name(iri)), iri)):
        rows = table.match_predicates([predicate]) & table.match_tags(lambda _, datatype: datatype == XSD_STRING)
        has_standard_value = table.match_subjects_of(table.match_predicates(standard_predicates) & (table.objects < 0))
        table.set_predicate(rows & ~has_standard_value, target)


def _get_local_name(iri: str) -> str:
    """Return the last segment of `iri` in lower case, without separators or a leading "has"."""
    return re.sub(r"^has|_|-|%20| ", "", re.split("[/#:]", iri)[-1].lower())

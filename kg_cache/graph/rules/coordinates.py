"""Keep each entity's position on Earth as an annotation. The noise rule then removes the original statements."""

import re
from collections import defaultdict

from kg_cache.graph.rules.labels import match_labelled_subjects
from kg_cache.graph.triple_table import TripleTable
from kg_cache.rdf.namespaces import COORDINATES, WDT
from kg_cache.rdf.terms import BLANK_PREFIX, RdfLiteral

NUMBER = r"[-+]?[0-9]{1,3}(?:\.[0-9]{0,30})?(?:[eE][-+]?[0-9]{1,2})?"
# Longitude first. A point with another reference system in front, such as one on the Moon, does not match.
WKT_POINT_PATTERN = re.compile(rf"(?:<[^>]*CRS84>\s*)?point\s*\(\s*({NUMBER})\s+({NUMBER})\s*\)", re.I)
LATITUDE_LONGITUDE_PATTERN = re.compile(rf"({NUMBER})[\s,]+({NUMBER})")
LATITUDE_PREDICATE_PATTERN = re.compile(r"[/#](lat|latitude)$", re.I)
LONGITUDE_PREDICATE_PATTERN = re.compile(r"[/#](lng|lon|long|longitude)$", re.I)
# Wikidata's other point properties are extreme points, viewpoints and the like.
POINT_PREDICATE_PATTERN = re.compile(rf"^{re.escape(WDT)}P625$|[/#](asWKT|geometry|lat_long|point|coordinates)$", re.I)
GEOMETRY_LINK_PATTERN = re.compile(r"[/#](geo|hasGeometry|hasDefaultGeometry|hasCentroid|geometry)$")


def annotate_coordinates(table: TripleTable) -> None:
    """Add a `COORDINATES` statement, "latitude longitude" in degrees, to each node that has a valid position.

    The position of a geometry node goes to the entities that link to it. Of several positions, the first in text order
    is kept, so that a file and an endpoint agree.
    """
    positions: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for subject, _, literal, _ in table.iter_literals(table.match_predicates(POINT_PREDICATE_PATTERN.search)):
        if match := WKT_POINT_PATTERN.fullmatch(literal.value.strip()):
            positions[subject].append((match[2], match[1]))
        elif match := LATITUDE_LONGITUDE_PATTERN.fullmatch(literal.value.strip()):
            positions[subject].append((match[1], match[2]))
    longitudes = _read_numbers(table, LONGITUDE_PREDICATE_PATTERN)
    for subject, latitudes in _read_numbers(table, LATITUDE_PREDICATE_PATTERN).items():
        # RDF does not say which of several latitudes belongs to which longitude.
        if len(latitudes) == len(longitudes.get(subject, ())) == 1:
            positions[subject].append((min(latitudes), min(longitudes[subject])))
    if not positions:
        return
    geometry_links = list(table.iter_links(table.match_predicates(GEOMETRY_LINK_PATTERN.search)))
    for entity, _, geometry in geometry_links:
        positions[entity] += positions[geometry]
    is_labelled = table.mark_nodes(table.subjects[match_labelled_subjects(table)])
    unlabelled_blanks = [
        node for node in positions if node.startswith(BLANK_PREFIX) and not is_labelled[table.add_node(node)]
    ]
    for node in (*unlabelled_blanks, *(geometry for _, _, geometry in geometry_links)):
        positions.pop(node, None)
    table.add_triples(
        (subject, COORDINATES, RdfLiteral(" ".join(f"{float(degrees):.6f}" for degrees in position)))
        for subject, candidates in positions.items()
        if (position := min(filter(_is_on_earth, candidates), default=None))
    )


def _read_numbers(table: TripleTable, predicate_pattern: re.Pattern[str]) -> dict[str, set[str]]:
    numbers = defaultdict(set)
    for subject, _, literal, _ in table.iter_literals(table.match_predicates(predicate_pattern.search)):
        if re.fullmatch(NUMBER, literal.value.strip()):
            numbers[subject].add(repr(float(literal.value)))
    return numbers


def _is_on_earth(position: tuple[str, str]) -> bool:
    return abs(float(position[0])) <= 90 and abs(float(position[1])) <= 180

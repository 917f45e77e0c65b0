"""Reader for Wikidata's entity JSON: `Special:EntityData`, `wbgetentities`, JSON dumps and JSON Lines."""

import json
from collections.abc import Iterator
from itertools import count
from typing import Any
from urllib.parse import quote

from kg_cache.parsers.inputs import InputFile, ReadContext
from kg_cache.rdf import namespaces as ns
from kg_cache.rdf.namespaces import PSV, WD, WDP, WDT, XSD
from kg_cache.rdf.terms import RdfLiteral, Triple

TERM_PREDICATES = {"labels": ns.LABEL, "descriptions": ns.DESCRIPTION, "aliases": ns.ALIAS}
COMMONS_FILE_PREFIX = "http://commons.wikimedia.org/wiki/Special:FilePath/"
EARTH_IRIS = (WD + "Q2", None)
NO_UNIT = WD + "Q199"


def read_wikibase_json(file: InputFile, context: ReadContext) -> Iterator[Triple]:
    """Yield each entity's terms and best-ranked claims, in the vocabulary of the Wikidata Query Service."""
    statement_numbers = count()
    for entity in _iter_entities(file):
        try:
            yield from _convert_entity(entity, statement_numbers)
        except (LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"one of its entities is not in Wikibase's JSON format ({error!r})") from error


def _iter_entities(file: InputFile) -> Iterator[Any]:
    """Stream a file that has one entity on each line. Load any other layout whole."""
    with file.open() as stream:
        lines = ((number, line.strip().rstrip(b",")) for number, line in enumerate(stream, 1))
        for line_number, line in ((number, line) for number, line in lines if line not in (b"", b"[", b"]")):
            try:
                document = json.loads(line)
            except json.JSONDecodeError as error:
                if line_number > 2:
                    raise ValueError(f"it is not valid JSON: line {line_number:,}: {error.msg}") from error
                break
            yield from _list_entities(document)
        else:
            return
    with file.open() as stream:
        try:
            yield from _list_entities(json.load(stream))
        except json.JSONDecodeError as error:
            raise ValueError(f"it is not valid JSON: {error}") from error


def _list_entities(document: Any) -> list[Any]:
    if isinstance(document, dict) and "id" not in document:
        document = document.get("entities", document)
        return list(document.values()) if isinstance(document, dict) else [document]
    return document if isinstance(document, list) else [document]


def _convert_entity(entity: dict[str, Any], statement_numbers: Iterator[int]) -> Iterator[Triple]:
    if "missing" in entity:
        return
    subject = WD + entity["id"]
    for key, predicate in TERM_PREDICATES.items():
        for terms in (entity.get(key) or {}).values():  # old dumps write an empty object as []
            for term in terms if isinstance(terms, list) else [terms]:
                yield subject, predicate, RdfLiteral(str(term["value"] or ""), str(term["language"]))
    if "sitelinks" in entity:
        yield subject, ns.SITELINKS, RdfLiteral(str(len(entity["sitelinks"])))
    if entity.get("type") == "property":
        yield subject, ns.DIRECT_CLAIM, WDT + entity["id"]
    for property_id, statements in (entity.get("claims") or {}).items():
        best_rank = "preferred" if any(claim.get("rank") == "preferred" for claim in statements) else "normal"
        for statement in statements:
            snak = statement["mainsnak"]
            if statement.get("rank", "normal") == best_rank and "datavalue" in snak:
                yield from _convert_snak(subject, property_id, snak, statement_numbers)


def _convert_snak(subject: str, property_id: str, snak: dict[str, Any], numbers: Iterator[int]) -> Iterator[Triple]:
    predicate, value_type, value = WDT + property_id, snak["datavalue"]["type"], snak["datavalue"]["value"]
    if value_type == "wikibase-entityid":
        letter = "P" if value.get("entity-type") == "property" else "Q"
        yield subject, predicate, WD + (value.get("id") or f"{letter}{value['numeric-id']}")
    elif value_type == "monolingualtext":
        yield subject, predicate, RdfLiteral(str(value["text"]), str(value["language"]))
    elif value_type == "globecoordinate" and value.get("globe") in EARTH_IRIS:
        point = f"Point({value['longitude']} {value['latitude']})"
        yield subject, predicate, RdfLiteral(point, datatype=ns.GEOSPARQL + "wktLiteral")
    elif snak.get("datatype") == "commonsMedia":
        yield subject, predicate, COMMONS_FILE_PREFIX + quote(value)
    elif snak.get("datatype") == "string":
        yield WD + property_id, ns.DIRECT_CLAIM, predicate
        yield subject, predicate, RdfLiteral(str(value))
    elif value_type in ("time", "quantity"):
        statement = f"{WD}statement/{next(numbers)}"
        value_node = statement + "-value"
        yield subject, WDP + property_id, statement
        yield statement, PSV + property_id, value_node
        if value_type == "time":
            literal = RdfLiteral(_convert_time(value["time"], value["precision"]), datatype=XSD + "dateTime")
            yield value_node, ns.TIME_VALUE, literal
            yield value_node, ns.TIME_PRECISION, RdfLiteral(str(value["precision"]))
        else:
            literal = RdfLiteral(str(value["amount"]), datatype=XSD + "decimal")
            yield value_node, ns.QUANTITY_AMOUNT, literal
            yield value_node, ns.QUANTITY_UNIT, NO_UNIT if value["unit"] == "1" else str(value["unit"])
        yield subject, predicate, literal


def _convert_time(time: str, precision: int) -> str:
    """Return the `xsd:dateTime` of a JSON time, in which an unknown month or day is 00 and 1 BCE is the year -1."""
    year_text, month, rest = time[1:].split("-", 2)
    year = int(year_text)
    if time.startswith("-"):
        year = 1 - year if precision >= 9 else -year
    return f"{'-' * (year < 0)}{abs(year):04}-{max(month, '01')}-{max(rest[:2], '01')}{rest[2:]}"

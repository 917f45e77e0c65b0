"""Readers for JSON files: JSON-LD, and the choice between it and node-link JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pyoxigraph import RdfFormat

from kg_cache.parsers.inputs import InputFile, ReadContext
from kg_cache.parsers.networks import find_node_link_lists, read_node_link_lists
from kg_cache.parsers.rdf import parse_quads
from kg_cache.rdf.namespaces import SCHEMA, XSD
from kg_cache.rdf.terms import IRI_PATTERN, Triple, convert_quads

SCHEMA_ORG_CONTEXT_PATTERN = re.compile(r"https?://(www\.)?schema\.org(/|/docs/jsonldcontext\.json(ld)?)?")
SCHEMA_ORG_URL_TERMS = ("url", "sameAs", "image", "logo", "mainEntityOfPage")
# The part of schema.org's context that affects a graph: every other term is in the default vocabulary.
SCHEMA_ORG_CONTEXT = {
    "@vocab": SCHEMA,
    "schema": SCHEMA,
    "id": "@id",
    "type": "@type",
    **{term: {"@type": "@id"} for term in SCHEMA_ORG_URL_TERMS},
    **{f"{event}Date": {"@type": XSD + "date"} for event in ("birth", "death", "founding", "start", "end", "release")},
    **{f"date{event}": {"@type": XSD + "date"} for event in ("Created", "Modified", "Published")},
}


def read_json_ld(file: InputFile, context: ReadContext) -> Iterator[Triple]:
    """Read JSON-LD whose contexts are in the file or are schema.org's."""
    yield from _convert_json_ld(_load_document(file), context)


def read_json(file: InputFile, context: ReadContext) -> Iterator[Triple]:
    """Read a `.json` file as JSON-LD or as node-link JSON, according to its shape."""
    document = _load_document(file)
    items = document if isinstance(document, list) else [document]
    keys = dict.fromkeys(key for item in items[:100] if isinstance(item, dict) for key in item)
    if any(key in ("@context", "@graph", "@id") or ("//" in key and IRI_PATTERN.fullmatch(key)) for key in keys):
        yield from _convert_json_ld(document, context)
    elif lists := find_node_link_lists(document):
        yield from read_node_link_lists(*lists, context)
    else:
        shape = f"with the keys {', '.join(repr(key[:30]) for key in list(keys)[:5])}" if keys else "without objects"
        raise ValueError(
            f"it is JSON {shape}, which is not JSON-LD (no @context), node-link JSON (no nodes and links) or a "
            "Wikidata entity; save it in one of these formats or as a table"
        )


def _load_document(file: InputFile) -> Any:
    with file.open() as stream:
        try:
            return json.load(stream, object_hook=_inline_contexts)
        except json.JSONDecodeError as error:
            raise ValueError(f"it is not valid JSON: {error}") from error


def _inline_contexts(node: dict[str, Any]) -> dict[str, Any]:
    if "@context" in node:
        contexts = node["@context"] if isinstance(node["@context"], list) else [node["@context"]]
        node["@context"] = list(map(_inline_context, contexts))
    return node


def _inline_context(context: Any) -> Any:
    if not isinstance(context, str):
        return context
    if SCHEMA_ORG_CONTEXT_PATTERN.fullmatch(context.strip()):
        return SCHEMA_ORG_CONTEXT
    raise ValueError(
        f"its @context is the URL {context[:100]}, which is never fetched; "
        'replace the URL by the value of "@context" in the document at that URL'
    )


def _convert_json_ld(document: Any, context: ReadContext) -> Iterator[Triple]:
    try:
        yield from convert_quads(parse_quads(json.dumps(document), RdfFormat.JSON_LD), context.blank_numbers)
    except SyntaxError as error:
        raise ValueError(f"it is not valid JSON-LD: {error.msg}") from error

"""RDF terms as plain Python values, and their conversion from pyoxigraph and to rdflib, SPARQL and N-Triples."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple
from urllib.parse import quote

import pyoxigraph
import rdflib
from pyoxigraph import BlankNode, Literal, NamedNode, Quad

from kg_cache.rdf.namespaces import RDF, XSD

BLANK_PREFIX = "_:"
# The base of relative IRIs and plain names, so that ids neither reveal the path of a file nor change when it moves.
BASE_IRI = "file:///graph/"
XSD_STRING = XSD + "string"
IRI_PATTERN = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>\"{}|^`\\\ud800-\udfff]*")
LANGUAGE_TAG_PATTERN = re.compile(r"[A-Za-z]{1,8}(-[A-Za-z0-9]{1,8})*")
ILLEGAL_IRI_PART_PATTERN = re.compile(r"""[\x00-\x20\x7f-\x9f<>"{}|\\^`\[\]]|%(?![0-9A-Fa-f]{2})|#(?=.*#)""")
POSITIONAL_BLANK_PATTERN = re.compile(BLANK_PREFIX + r"b\d+")


class RdfLiteral(NamedTuple):
    """A literal: its lexical form, language tag and datatype IRI."""

    value: str
    language: str = ""
    datatype: str = XSD_STRING


# A node is its IRI, or an id that starts with BLANK_PREFIX.
Triple = tuple[str, str, str | RdfLiteral]


def convert_quads(quads: Iterable[Quad], blank_numbers: Iterator[int] | None = None) -> Iterator[Triple]:
    """Yield the triples of `quads`, merging all named graphs.

    Parsers name anonymous nodes at random, so blank nodes get ids by position (`POSITIONAL_BLANK_PATTERN`). An RDF 1.2
    triple term becomes the `rdf:subject`, `rdf:predicate` and `rdf:object` of the node that reifies it.

    Args:
        quads: The output of a pyoxigraph parser.
        blank_numbers: The counter of blank nodes. The files of one graph share it. By default it starts at 1.
    """
    blank_ids: dict[object, str] = defaultdict(map(f"{BLANK_PREFIX}b{{}}".format, blank_numbers or count(1)).__next__)
    for quad in quads:
        node, value = quad.subject, quad.object
        subject = node.value if type(node) is NamedNode else blank_ids[node]
        if type(value) is NamedNode:
            yield subject, quad.predicate.value, value.value
        elif type(value) is Literal:
            language = value.language
            fields = (value.value, language, XSD_STRING) if language else (value.value, "", value.datatype.value)
            yield subject, quad.predicate.value, tuple.__new__(RdfLiteral, fields)  # half the cost of RdfLiteral()
        elif type(value) is BlankNode:
            yield subject, quad.predicate.value, blank_ids[value]
        elif type(value) is pyoxigraph.Triple and quad.predicate.value == RDF + "reifies":
            yield from _describe_triple_term(subject, value, blank_ids)


def _describe_triple_term(reifier: str, triple: pyoxigraph.Triple, blank_ids: dict[object, str]) -> Iterator[Triple]:
    for position, term in (("subject", triple.subject), ("predicate", triple.predicate), ("object", triple.object)):
        if isinstance(term, NamedNode):
            yield reifier, RDF + position, term.value
        elif isinstance(term, Literal):
            datatype = XSD_STRING if term.language else term.datatype.value
            yield reifier, RDF + position, RdfLiteral(term.value, term.language or "", datatype)
        elif isinstance(term, BlankNode) and term in blank_ids:
            yield reifier, RDF + position, blank_ids[term]


def is_iri(node: str | RdfLiteral) -> bool:
    """Return whether `node` is an absolute IRI by RFC 3987, so that every SPARQL engine accepts it in a query.

    Files and endpoints also hold ids that are not, for example with a bare `%` or with brackets.
    """
    if not isinstance(node, str):
        return False
    try:
        NamedNode(node)
    except ValueError:
        return False
    return True


def serialize_term(term: str | RdfLiteral) -> str:
    """Return an IRI or a literal in the syntax of SPARQL and N-Triples.

    Raises:
        ValueError: If the IRI or the language tag is illegal.
    """
    if isinstance(term, str):
        if not is_iri(term):
            raise ValueError(f"{term!r} is not a legal IRI")
        return f"<{term}>"
    quoted_value = str(Literal(term.value))
    if term.language:
        if not LANGUAGE_TAG_PATTERN.fullmatch(term.language):
            raise ValueError(f"{term.language!r} is not a legal language tag")
        return f"{quoted_value}@{term.language}"
    return quoted_value if term.datatype == XSD_STRING else f"{quoted_value}^^{serialize_term(term.datatype)}"


def convert_to_rdflib(term: str | RdfLiteral) -> rdflib.URIRef | rdflib.BNode | rdflib.Literal:
    """Return `term` as an rdflib term that serializes to legal RDF.

    A literal keeps its lexical form. An illegal IRI is percent-encoded, and an illegal language tag is dropped.
    """
    if isinstance(term, RdfLiteral):
        if LANGUAGE_TAG_PATTERN.fullmatch(term.language):
            return rdflib.Literal(term.value, lang=term.language)
        datatype = None if term.datatype == XSD_STRING else _escape_iri(term.datatype)
        return rdflib.Literal(term.value, datatype=datatype, normalize=False)
    if term.startswith(BLANK_PREFIX):
        return rdflib.BNode("b" + re.sub("[^A-Za-z0-9]", "_", term.removeprefix(BLANK_PREFIX)))
    return rdflib.URIRef(_escape_iri(term))


def _escape_iri(iri: str) -> str:
    if is_iri(iri):
        return iri
    escaped_iri = ILLEGAL_IRI_PART_PATTERN.sub(lambda match: quote(match[0], safe=""), iri)
    return escaped_iri if is_iri(escaped_iri) else BASE_IRI + quote(iri, safe="")

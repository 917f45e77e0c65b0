"""Readers for the RDF text and XML syntaxes."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import count, islice
from operator import itemgetter
from typing import IO, Any
from xml.parsers import expat

from pyoxigraph import Quad, RdfFormat, parse

from kg_cache.parsers.inputs import InputFile, ReadContext
from kg_cache.rdf.terms import BASE_IRI, Triple, convert_quads

XML_DECLARATION_PATTERN = re.compile(r"^\s*<\?xml[^>]*\?>")
XML_ENCODING_PATTERN = re.compile(rb"""<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)""")
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def parse_quads(source: Any, rdf_format: RdfFormat) -> Iterator[Quad]:
    """Parse `source`, which is bytes or has a `read` method. Ids that are not legal IRIs are accepted."""
    return parse(source, rdf_format, base_iri=BASE_IRI, lenient=True)


def read_rdf_text(rdf_format: RdfFormat, file: InputFile, context: ReadContext) -> Iterator[Triple]:
    """Read N-Triples, N-Quads, Turtle, TriG or N3."""
    return convert_quads(_read_quads(file, rdf_format), context.blank_numbers)


def _read_quads(file: InputFile, rdf_format: RdfFormat, skip_count: int = 0) -> Iterator[Quad]:
    quad_numbers = count()
    try:
        with file.open() as stream:
            quads = islice(parse_quads(stream, rdf_format), skip_count, None)
            yield from map(itemgetter(0), zip(quads, quad_numbers, strict=False))
    except SyntaxError as error:
        if rdf_format != RdfFormat.N_TRIPLES:
            raise ValueError(f"it is not valid {rdf_format.name}: {error.msg}") from error
        # Turtle is a slower superset, which has the quoted triples of RDF-star (2021).
        yield from _read_quads(file, RdfFormat.TURTLE, next(quad_numbers))
    except MemoryError as error:
        if "buffer" not in str(error):
            raise
        raise ValueError("one of its terms is longer than the parser's limit of 16 MB") from error


read_n_triples = partial(read_rdf_text, RdfFormat.N_TRIPLES)
read_n_quads = partial(read_rdf_text, RdfFormat.N_QUADS)
read_turtle = partial(read_rdf_text, RdfFormat.TURTLE)
read_trig = partial(read_rdf_text, RdfFormat.TRIG)
read_n3 = partial(read_rdf_text, RdfFormat.N3)


def read_rdf_xml(file: InputFile, context: ReadContext) -> Iterator[Triple]:
    """Read RDF/XML in the encoding that it declares."""
    with file.open() as stream:
        head = stream.read(200)
    declaration = XML_ENCODING_PATTERN.match(head)
    encoding = declaration[1].decode() if declaration else "utf-8"
    with file.open() as stream:
        try:
            reader = _XmlLineReader(stream, "utf-16" if head.startswith(UTF16_MARKS) else encoding)
            yield from convert_quads(parse_quads(reader, RdfFormat.RDF_XML), context.blank_numbers)
        except LookupError as error:
            raise ValueError(f"it declares the unknown encoding {encoding}") from error
        except UnicodeError as error:
            raise ValueError(f"it is not {encoding} text; correct the encoding in its XML declaration") from error
        except expat.ExpatError as error:
            raise ValueError(f"it is not valid RDF/XML: {error}") from error
        except SyntaxError as error:
            raise ValueError(f"it is not valid RDF/XML: line {reader.line_number}: {error.msg}") from error


class _XmlLineReader:
    """Supplies an XML document as UTF-8, one line at a time.

    Each line also passes through expat, because the RDF parser reports no line numbers and accepts a truncated file.
    """

    def __init__(self, stream: IO[bytes], encoding: str) -> None:
        self._text = io.TextIOWrapper(stream, encoding)
        self._expat = expat.ParserCreate()
        self._next_line_number = self.line_number = 1

    def read(self, size: int) -> bytes:
        line = self._text.readline(max(size // 4, 1))  # a character has up to 4 bytes
        if self._next_line_number == 1:
            line = XML_DECLARATION_PATTERN.sub(" ", line)
        chunk = line.encode()
        self._expat.Parse(chunk, not chunk)
        self.line_number = self._next_line_number
        self._next_line_number += line.endswith("\n")
        return chunk

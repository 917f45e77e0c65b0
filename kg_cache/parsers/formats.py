"""The registry of file formats. A new format is one reader module and one entry in `FORMATS`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pkgutil import resolve_name

from kg_cache.errors import GraphError
from kg_cache.parsers.decompression import DECOMPRESSORS, get_format_suffix
from kg_cache.parsers.inputs import InputFile, ReadContext
from kg_cache.rdf.terms import Triple

SIGNATURE_BYTES = 2**16
ARCHIVE_SUFFIX = ".zip"
XML_SUFFIXES = ".rdf .rdfs .owl .owx .xml"
JSON_SUFFIXES = ".json .jsonl .ndjson"
# Matches up to the name of the root element of an XML document, without its namespace prefix.
XML_ROOT = r"\s*(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)\s*)*+<(?:[\w.-]+:)?"

Reader = Callable[[InputFile, ReadContext], Iterator[Triple]]


@dataclass(frozen=True)
class GraphFormat:
    """A file format. Exactly one of `reader` and `remedy` is set."""

    name: str
    suffixes: str  # separated by spaces
    reader: str = ""  # `module:function` in this package, imported on first use
    signature: str = ""  # a pattern that must match at the start of the file, where formats share a suffix
    remedy: str = ""  # what to do instead, for a format that is recognized only to be refused


# The first entry whose suffix and signature match is used.
FORMATS = (
    GraphFormat("N-Triples", ".nt .nts", "rdf:read_n_triples"),
    GraphFormat("N-Quads", ".nq", "rdf:read_n_quads"),
    GraphFormat("Turtle", ".ttl .ttls .turtle", "rdf:read_turtle"),
    GraphFormat("TriG", ".trig .trigs", "rdf:read_trig"),
    GraphFormat("N3", ".n3", "rdf:read_n3"),
    GraphFormat("JSON-LD", ".jsonld", "json_documents:read_json_ld"),
    GraphFormat("GraphML", ".graphml", "networks:read_graphml"),
    GraphFormat("GEXF", ".gexf", "networks:read_gexf"),
    GraphFormat("GraphML", XML_SUFFIXES, "networks:read_graphml", XML_ROOT + r"graphml\b"),
    GraphFormat("GEXF", XML_SUFFIXES, "networks:read_gexf", XML_ROOT + r"gexf\b"),
    GraphFormat(
        "OWL/XML",
        XML_SUFFIXES,
        signature=XML_ROOT + r"Ontology\b(?![^>]*rdf:about)",
        remedy="save it as RDF/XML or Turtle, for example in Protégé",
    ),
    GraphFormat(
        "OWL functional or Manchester syntax",
        ".owl .ofn .omn",
        signature=r"\s*(?:#[^\n]*\s*)*+(?:Prefix|Ontology)\s*(?:\(|:\s)",
        remedy="save it as RDF/XML or Turtle, for example in Protégé",
    ),
    GraphFormat("an OBO flat file", ".obo", remedy="download the ontology's .owl release"),
    GraphFormat(
        "an HTML page",
        f"{XML_SUFFIXES} {JSON_SUFFIXES} .csv .tsv .txt",
        "",
        XML_ROOT + r"html\b",
        "download the raw file",
    ),
    GraphFormat("RDF/XML", XML_SUFFIXES, "rdf:read_rdf_xml", r"\s*<(?:[?!]|[\w.-]+(?::[\w.-]+)?\s)"),
    GraphFormat("JSON-LD", ".owl .rdf", "json_documents:read_json_ld", r"\s*(?:\[\s*)?\{\s*\""),
    GraphFormat("Turtle", ".rdf .rdfs .owl", "rdf:read_turtle"),
    GraphFormat("RDF/XML", ".xml", "rdf:read_rdf_xml"),
    GraphFormat(
        "Wikibase JSON",
        JSON_SUFFIXES,
        "wikibase_json:read_wikibase_json",
        r'(?!.*"@context")(?=.*"(?:mainsnak|language)"\s*:).*"(?:labels|claims)"\s*:\s*\{\s*(?:"[\w-]+"\s*:\s*[\[{]|\})',
    ),
    GraphFormat("JSON", ".json .cyjs", "json_documents:read_json"),
    GraphFormat("Turtle", ".txt", "rdf:read_turtle", r"\s*(?:#[^\n]*\s*)*+(?:@prefix\s|<[^\n]*>\s[^\n]*\.\s*\n)"),
    GraphFormat("table", ".csv .tsv .tab .txt .edges .edgelist", "tables.delimited:read_delimited_text"),
    GraphFormat("workbook", ".xlsx .xlsm .xls .ods", "tables.workbooks:read_workbook"),
)
SUFFIXES = tuple(dict.fromkeys(suffix for entry in FORMATS if entry.reader for suffix in entry.suffixes.split()))


def get_formats(name: str) -> list[GraphFormat]:
    """Return the formats that a file called `name` may have."""
    return [entry for entry in FORMATS if get_format_suffix(name) in entry.suffixes.split()]


def is_table_name(name: str) -> bool:
    """Return whether a file called `name` may hold tables."""
    return any(entry.reader.startswith("tables.") for entry in get_formats(name))


def check_file_name(name: str) -> None:
    """Raise `GraphError` unless the suffix of `name` is that of a format or of a zip archive."""
    if not get_formats(name) and not name.lower().endswith(ARCHIVE_SUFFIX):
        raise GraphError(
            f"{name}: the name must end in one of {', '.join(SUFFIXES)}, which {', '.join(DECOMPRESSORS)} may follow, "
            f"or in {ARCHIVE_SUFFIX}"
        )


def select_reader(file: InputFile) -> Reader:
    """Return the reader for `file`, by its suffix and its first `SIGNATURE_BYTES`.

    Raises:
        ValueError: If the file is in an unsupported format.
    """
    with file.open() as stream:
        head = stream.read(SIGNATURE_BYTES).replace(b"\0", b"").decode("ascii", "ignore")  # UTF-16 too
    for entry in get_formats(file.name):
        if re.match(entry.signature, head, re.DOTALL):
            if entry.remedy:
                raise ValueError(f"it is {entry.name}, which is not supported; {entry.remedy}")
            reader: Reader = resolve_name(f"{__package__}.{entry.reader}")
            return reader
    raise ValueError("its content is not in a supported graph format")

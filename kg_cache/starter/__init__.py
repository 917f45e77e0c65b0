"""The starter graph: world cinema, read from the text files beside this module.

The format is described in docs/starter-graph.md.
"""

import datetime
import re
from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import Literal, NamedNode, Quad

from kg_cache.rdf.entity_reference import build_dbpedia_iri
from kg_cache.rdf.namespaces import ALIAS, DBO, DESCRIPTION, LABEL, TYPE, XSD

__all__ = ["FILES", "build_iri", "quads"]

FILES: tuple[Path, ...] = tuple(sorted(Path(__file__).parent.glob("*.txt")))

_TYPE, _LABEL, _ALIAS, _DESCRIPTION = map(NamedNode, (TYPE, LABEL, ALIAS, DESCRIPTION))

# The vocabulary is closed, so that a misspelt key is an error instead of a new property.
_CLASS_LABELS = {
    "Award": "award",
    "City": "city",
    "Company": "company",
    "Country": "country",
    "EducationalInstitution": "school or university",
    "Film": "film",
    "FilmFestival": "film festival",
    "Genre": "genre",
    "Language": "language",
    "Organisation": "organisation",
    "Person": "person",
    "Place": "place",
    "Profession": "profession",
    "TelevisionShow": "television series",
    "WrittenWork": "written work",
}
_LINK_LABELS = {
    "almaMater": "educated at",
    "author": "author",
    "award": "award",
    "basedOn": "based on",
    "birthPlace": "birth place",
    "cinematography": "cinematographer",
    "country": "country",
    "director": "director",
    "distributor": "distributor",
    "editing": "editor",
    "foundedBy": "founded by",
    "genre": "genre",
    "language": "language",
    "location": "location",
    "movement": "movement",
    "musicComposer": "composer",
    "nationality": "nationality",
    "network": "network",
    "occupation": "occupation",
    "parent": "parent",
    "presenter": "presented by",
    "previousWork": "follows",
    "producer": "producer",
    "productionCompany": "studio",
    "spouse": "spouse",
    "starring": "cast member",
    "writer": "writer",
}
_DATE_LABELS = {
    "birthDate": "birth date",
    "deathDate": "death date",
    "foundingDate": "founding date",
    "publicationDate": "publication date",
    "releaseDate": "release date",
}

_Fact = tuple[NamedNode, NamedNode | Literal]


def build_iri(title: str) -> str:
    """Return the id that the starter graph gives the entity with the English Wikipedia title `title`."""
    return build_dbpedia_iri(title)


def quads() -> Iterator[Quad]:
    """Yield the whole graph, in the default graph and always in the same order.

    Raises:
        ValueError: If a source file is malformed. The message names the file and the line.
    """
    for name, label in (_CLASS_LABELS | _LINK_LABELS | _DATE_LABELS).items():
        yield Quad(NamedNode(DBO + name), _LABEL, _build_english_literal(label))
    for path in FILES:
        yield from _read_file(path)


def _read_file(path: Path) -> Iterator[Quad]:
    section_facts: list[_Fact] = []  # the section's type and the facts right under its header
    subject: NamedNode | None = None
    for line_number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        text = line.strip()
        if not text or text.startswith("#"):
            continue
        try:
            if line.startswith("[") and text.endswith("]"):
                if text[1:-1] not in _CLASS_LABELS:
                    raise ValueError(f"unknown type {text}")
                section_facts, subject = [(_TYPE, NamedNode(DBO + text[1:-1]))], None
            elif not section_facts:
                raise ValueError("expected a [Type] header first")
            elif not line[0].isspace():
                title, _, description = (part.strip() for part in text.partition("|"))
                if not title or not description:
                    raise ValueError("expected 'Title | description'")
                subject = NamedNode(build_iri(title))
                yield Quad(subject, _LABEL, _build_english_literal(re.sub(r" \([^()]*\)$", "", title)))
                yield Quad(subject, _DESCRIPTION, _build_english_literal(description))
                yield from (Quad(subject, *fact) for fact in section_facts)
            elif subject is None:
                section_facts.extend(_parse_facts(text))
            else:
                yield from (Quad(subject, *fact) for fact in _parse_facts(text))
        except ValueError as error:
            raise ValueError(f"{path.name}:{line_number}: {error}") from error


def _parse_facts(text: str) -> Iterator[_Fact]:
    for group in text.split("|"):
        # Only the first colon ends the key: titles have colons too.
        key, _, values = (part.strip() for part in group.partition(":"))
        for value in map(str.strip, values.split(";")):
            if not value:
                raise ValueError("expected 'key: value; value'")
            if key == "alias":
                yield _ALIAS, _build_english_literal(value)
            elif key in _DATE_LABELS:
                yield NamedNode(DBO + key), _parse_date(value)
            elif key in _LINK_LABELS:
                yield NamedNode(DBO + key), NamedNode(build_iri(value))
            else:
                raise ValueError(f"unknown key {key!r}")


def _parse_date(value: str) -> Literal:
    if re.fullmatch(r"[0-9]{4}", value):
        return Literal(value, datatype=NamedNode(XSD + "gYear"))
    return Literal(datetime.date.fromisoformat(value).isoformat(), datatype=NamedNode(XSD + "date"))


def _build_english_literal(text: str) -> Literal:
    return Literal(text, language="en")

"""Importer for entity lists: one entity on each line, in exploration order, with a blank line between sessions."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import groupby
from pathlib import Path

from kg_cache import Source, UnknownEntityError
from kg_cache.rdf.namespaces import WD
from recommender.data.topic_segmentation import split_into_topics
from recommender.importers.corpus import Corpus
from recommender.importers.input_files import ImportFileError, read_input_files


def read_entity_lists(paths: Iterable[Path], source: Source) -> Corpus:
    """Read the sessions, and segment each into topics with Algorithm 1 on the edges of `source`.

    A line is an IRI, a Wikidata id, or a label that exactly one entity has.

    Raises:
        ImportFileError: If a file is unreadable, or a line matches no entity or several.
    """

    @cache
    def are_adjacent(entity: str, other_entity: str) -> bool:
        graph = source.get_neighbourhood_graph(entity)
        other_node = graph.ids.find_index(other_entity)
        return other_node is not None and len(graph.get_relations_between(graph.get_node(entity), other_node)) > 0

    corpus = Corpus()
    for file in read_input_files(paths, (".txt",)):
        lines = enumerate(map(str.strip, file.text.split("\n")), start=1)
        blocks = (block for has_text, block in groupby(lines, key=lambda line: bool(line[1])) if has_text)
        for position, block in enumerate(blocks, start=1):
            entities = [
                _resolve_entity(source, text, f"{file.name}, line {line_number}") for line_number, text in block
            ]
            corpus.add_session(f"{file.stem}-{position}", split_into_topics(entities, are_adjacent))
    return corpus


def _resolve_entity(source: Source, text: str, location: str) -> str:
    """Return the IRI of the entity that `text` identifies. `location` is the prefix of error messages."""
    if ":" in text and " " not in text:
        with suppress(UnknownEntityError):
            source.get_neighbourhood_graph(iri := text.strip("<>"))
            return iri
    search_results = source.search(text)
    matches = [
        entity.id
        for entity in search_results
        if _normalize_label(entity.label) == _normalize_label(text) or entity.id == WD + text.upper()
    ]
    if len(matches) > 1:
        raise ImportFileError(f"{location}: several entities are named {text!r}; write one of {', '.join(matches)}")
    if not matches:
        remedy = f"did you mean {search_results[0].label!r}?" if search_results else "write its IRI or its exact label"
        raise ImportFileError(f"{location}: {source.title} has no entity {text[:100]!r}; {remedy}")
    return matches[0]


def _normalize_label(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())

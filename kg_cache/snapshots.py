"""Save the neighbourhoods of some entities as a graph file, which cannot change or become unavailable."""

import gzip
import logging
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from kg_cache.errors import GraphError
from kg_cache.graph.model import Graph
from kg_cache.rdf.namespaces import ANNOTATION_PREDICATES, DEGREE, NOTABILITY, SAVED_NEIGHBOUR_COUNT, TYPE, XSD
from kg_cache.rdf.terms import BLANK_PREFIX, RdfLiteral, Triple, serialize_term
from kg_cache.source import Source
from kg_cache.storage.filesystem import write_atomically

SUFFIXES = (".nt", ".nt.gz", ".ttl", ".ttl.gz")  # N-Triples is a subset of Turtle

logger = logging.getLogger(__name__)


class _JournalEntry(BaseModel):
    """One entity's neighbourhood, as a line of the journal."""

    origin: tuple[str, str]  # the source's key and the language
    entity: str
    notabilities: dict[str, float]  # of the neighbours that can be cores
    degrees: dict[str, int]
    lines: list[str]


def save_snapshot(
    source: Source,
    seeds: Sequence[str],
    path: Path,
    depth: int,
    size: int,
    language: str = "en",
    report_progress: Callable[[int, int], object] = lambda saved_count, planned_count: None,
) -> int:
    """Save neighbourhoods breadth-first from `seeds`, the more notable entities first, and return their number.

    Progress is kept in a journal beside `path`, so that the same call resumes after an interruption.

    Args:
        source: The graph to read.
        seeds: Entity ids.
        path: The N-Triples file to write, whose name ends in one of `SUFFIXES`.
        depth: 1 saves the neighbourhoods of the seeds, 2 those of their neighbours too, and so on.
        size: The maximum number of neighbourhoods.
        language: The language of labels, beside English.
        report_progress: Called after each neighbourhood with the numbers saved and planned.

    Raises:
        GraphError: If `path` has another suffix or cannot be written, or `source` fails.
    """
    if not path.name.lower().endswith(SUFFIXES):
        raise GraphError(f"{path}: a snapshot's name must end in one of {', '.join(SUFFIXES)}")
    journal_path, entries = path.with_name(path.name + ".part"), dict[str, _JournalEntry]()
    try:
        resumed_entries, frontier = _read_journal(journal_path, (source.key, language)), list(dict.fromkeys(seeds))
        with journal_path.open("a", encoding="utf-8") as journal:
            for _ in range(depth):
                frontier = frontier[: size - len(entries)]
                planned_count = len(entries) + len(frontier)
                for entity in frontier:
                    entries[entity] = resumed_entries.get(entity) or _build_entry(source, entity, language)
                    if entity not in resumed_entries:
                        # The line break comes first, to terminate a line that a crash truncated.
                        print("\n" + entries[entity].model_dump_json(), end="", file=journal, flush=True)
                    report_progress(len(entries), planned_count)
                frontier = _list_next_frontier(entries, frontier)
        content = "".join(_iter_lines(list(entries.values()))).encode()
        write_atomically(path, gzip.compress(content, 6, mtime=0) if path.suffix.lower() == ".gz" else content)
        journal_path.unlink()
    except OSError as error:
        raise GraphError(f"{path} cannot be written: {error.strerror}") from error
    return len(entries)


def _list_next_frontier(entries: dict[str, _JournalEntry], frontier: Sequence[str]) -> list[str]:
    notabilities = {
        neighbour: notability
        for entity in frontier
        for neighbour, notability in entries[entity].notabilities.items()
        if neighbour not in entries
    }
    return sorted(notabilities, key=lambda neighbour: (-notabilities[neighbour], neighbour))


def _read_journal(journal_path: Path, origin: tuple[str, str]) -> dict[str, _JournalEntry]:
    entries = {}
    for line in journal_path.read_bytes().splitlines() if journal_path.exists() else ():
        try:
            entry = _JournalEntry.model_validate_json(line)
        except ValidationError:
            continue
        if entry.origin == origin:
            entries[entry.entity] = entry
    return entries


def _build_entry(source: Source, entity: str, language: str) -> _JournalEntry:
    subgraph = source.get_subgraph(entity, (), language)
    graph, coverage = subgraph.graph, subgraph.coverage
    if coverage.notice:
        logger.warning("%s: %s", entity, coverage.notice)
    node = graph.get_node(entity)
    neighbours = [
        neighbour
        for neighbour in graph.neighbours[node].tolist()
        if not graph.is_literal[neighbour] and _try_serialize_term(graph.ids[neighbour])
    ]
    triples = [*_iter_edges(graph, node, language), *_iter_descriptions(graph, [node, *neighbours])]
    if not coverage.snapshot_edge:
        triples.append((graph.ids[node], SAVED_NEIGHBOUR_COUNT, _build_count(len(graph.neighbours[node]))))
    degrees = {graph.ids[neighbour]: int(graph.degree[neighbour]) for neighbour in neighbours}
    return _JournalEntry(
        origin=(source.key, language),
        entity=entity,
        notabilities={graph.ids[neighbour]: float(graph.notability[neighbour]) for neighbour in neighbours},
        degrees=degrees | {graph.ids[node]: coverage.total},
        lines=list(filter(None, map(_serialize_triple, triples))),
    )


def _iter_edges(graph: Graph, node: int, language: str) -> Iterator[Triple]:
    for relation_id in graph.node_relations[node].tolist():
        yield from _iter_annotations(graph, relation_id // 2)
    relation_ids = graph.directed_relation_ids[graph.edges.get_row_slice(node)]
    for end, relation_id in zip(graph.edges[node].tolist(), relation_ids.tolist(), strict=True):
        predicate = graph.ids[relation_id // 2]
        if relation_id % 2:
            yield graph.ids[end], predicate, graph.ids[node]
        elif graph.is_literal[end]:
            # The displayed text includes the unit or precision. Without a tag it could pass for an external id.
            yield graph.ids[node], predicate, RdfLiteral(graph.get_label(end, language), "und")
        else:
            yield graph.ids[node], predicate, graph.ids[end]


def _iter_descriptions(graph: Graph, nodes: list[int]) -> Iterator[Triple]:
    types = graph.types.take_rows(np.array(nodes))
    for node in {*nodes, *types.values.tolist()}:
        yield from _iter_annotations(graph, node)
    for row, node in enumerate(nodes):
        yield graph.ids[node], NOTABILITY, _build_count(int(graph.notability[node]))
        yield from ((graph.ids[node], TYPE, graph.ids[node_type]) for node_type in types[row].tolist())


def _iter_annotations(graph: Graph, node: int) -> Iterator[Triple]:
    for role, text, language in graph.annotations.iter_annotations(node):
        yield graph.ids[node], ANNOTATION_PREDICATES[role][0], RdfLiteral(text, language)


def _iter_lines(entries: Sequence[_JournalEntry]) -> Iterator[str]:
    yield from sorted({line for entry in entries for line in entry.lines})
    degrees: dict[str, int] = {}
    for entry in entries:
        degrees |= {entity: max(degree, degrees.get(entity, 0)) for entity, degree in entry.degrees.items()}
    yield from (_serialize_triple((entity, DEGREE, _build_count(degree))) for entity, degree in degrees.items())


def _build_count(count: int) -> RdfLiteral:
    return RdfLiteral(str(count), datatype=XSD + "integer")


def _serialize_triple(triple: Triple) -> str:
    """Return a line of N-Triples, or an empty string if a term is illegal."""
    terms = list(map(_try_serialize_term, triple))
    return " ".join(terms) + " .\n" if all(terms) else ""


@lru_cache(maxsize=100_000)
def _try_serialize_term(term: str | RdfLiteral) -> str:
    if isinstance(term, str) and term.startswith(BLANK_PREFIX):
        return BLANK_PREFIX + blake2b(term.encode(), digest_size=8).hexdigest()
    try:
        return serialize_term(term)
    except ValueError:
        return ""

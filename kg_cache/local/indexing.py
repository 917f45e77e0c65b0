"""The work that reads untrusted files, which `call_with_limits` runs in a child process."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from kg_cache.errors import GraphError, TableLayoutError
from kg_cache.graph.builder import build_graph
from kg_cache.graph.model import Graph
from kg_cache.local.index_file import Index, write_index
from kg_cache.parsers.files import read_triples
from kg_cache.parsers.inputs import ReadContext
from kg_cache.parsers.options import ReadOptions, TableReport
from kg_cache.rdf.terms import Triple

PREVIEW_TRIPLE_COUNT = 20_000
PREVIEW_FACT_COUNT = 6
PREVIEW_LABEL_LENGTH = 80


@dataclass(frozen=True)
class Preview:
    """How the start of a file is read under some options."""

    tables: tuple[TableReport, ...]
    facts: tuple[tuple[str, str, str], ...] = ()  # the labels of subject, relation and object
    problem: str = ""  # why the options do not fit the file


def build_index(paths: Sequence[Path], options: ReadOptions, index_path: Path, fingerprint: str) -> None:
    """Read `paths` and write their index to `index_path`."""
    context = ReadContext(options)
    try:
        graph = build_graph(read_triples(paths, context), options.label_property)
    except UnicodeEncodeError as error:  # JSON can escape half of a surrogate pair
        raise GraphError(f"{paths[0].name} cannot be read: {error.object[:80]!r} is not valid Unicode") from error
    if not len(graph.directed_relation_ids):
        error_type = TableLayoutError if context.tables else GraphError
        summaries = "".join(f"; it was read as {table.format_summary()}" for table in context.tables[:1])
        raise error_type(f"{paths[0].name} holds no facts to explore{summaries}")
    try:
        write_index(index_path, Index(graph, context.tables), fingerprint)
    except OSError as error:
        raise GraphError(f"the index of {paths[0].name} cannot be written: {error.strerror}") from error


def build_preview(paths: Sequence[Path], options: ReadOptions) -> Preview:
    """Read the first `PREVIEW_TRIPLE_COUNT` triples of `paths`."""
    context = ReadContext(options)
    try:
        triples = list(islice(read_triples(paths, context), PREVIEW_TRIPLE_COUNT))
    except TableLayoutError as error:
        return Preview(tuple(context.tables), problem=str(error))
    graph = build_graph(chain(triples, context.cells.pop_labels()), options.label_property)
    facts = _list_first_facts(graph, triples)
    return Preview(tuple(context.tables), facts, "" if facts else "with these options, the file holds no facts")


def _list_first_facts(graph: Graph, triples: Sequence[Triple]) -> tuple[tuple[str, str, str], ...]:
    """Return the outgoing edges of the first subjects, in the order of the file."""
    facts: list[tuple[str, str, str]] = []
    for subject in dict.fromkeys(subject for subject, _, _ in triples):
        if (node := graph.ids.find_index(subject)) is None:
            continue
        relation_ids = graph.directed_relation_ids[graph.edges.get_row_slice(node)].tolist()
        edges = [edge for edge in zip(relation_ids, graph.edges[node].tolist(), strict=True) if edge[0] % 2 == 0]
        for relation_id, end in edges[: PREVIEW_FACT_COUNT // 2]:
            labels = graph.get_label(node), graph.get_relation(relation_id).label, graph.get_label(end)
            facts.append(
                (labels[0][:PREVIEW_LABEL_LENGTH], labels[1][:PREVIEW_LABEL_LENGTH], labels[2][:PREVIEW_LABEL_LENGTH])
            )
        if len(facts) >= PREVIEW_FACT_COUNT:
            break
    return tuple(facts[:PREVIEW_FACT_COUNT])

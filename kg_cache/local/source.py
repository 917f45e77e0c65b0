"""`LocalSource`: a graph that is read from files once, indexed, and held in memory."""

import logging
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from kg_cache import starter
from kg_cache.errors import GraphError, TableLayoutError
from kg_cache.graph.arrays import rank_within_groups
from kg_cache.graph.builder import build_graph
from kg_cache.graph.model import Entity, Graph
from kg_cache.local.identity import GraphCatalog
from kg_cache.local.index_file import Index, read_index, write_index
from kg_cache.local.indexing import Preview, build_index, build_preview
from kg_cache.local.limits import ResourceLimits, call_with_limits
from kg_cache.parsers.files import find_graph_files
from kg_cache.parsers.options import ReadOptions, TableReport
from kg_cache.rdf.entity_reference import EntityReference
from kg_cache.rdf.namespaces import AnnotationRole
from kg_cache.rdf.terms import BLANK_PREFIX, convert_quads
from kg_cache.source import EXAMPLE_COUNT, Coverage, Source
from kg_cache.storage.filesystem import remove_partial_files

UPLOAD_DIRECTORY_NAME = "imports"
EXAMPLE_CANDIDATE_COUNT = 500
STARTER_EXAMPLE_TITLES = (
    "Forrest Gump",
    "Sean Penn",
    "Chungking Express",
    "Spirited Away",
    "Akira Kurosawa",
    "Parasite (2019 film)",
)

logger = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class LocalSource(Source):
    key: str
    title: str
    graph: Graph
    example_ids: Sequence[str] = ()
    paths: Sequence[Path] = ()  # the files that the graph was read from
    tables: Sequence[TableReport] = ()  # how those of them that are tables were read
    # Keys under which sessions of this graph may be stored: path hashes of release 0.1.0, and content keys.
    former_keys: Sequence[str] = ()
    content_key: str = ""  # the key that the same files get in a data directory that has not seen them
    is_upload: bool = False
    options: ReadOptions = field(default_factory=ReadOptions)

    @property
    def summary(self) -> str:
        entity_count = np.count_nonzero((self.graph.degree > 0) & ~self.graph.is_literal)
        return f"{entity_count:,} entities, {len(self.graph.directed_relation_ids) // 2:,} facts"

    def get_languages(self) -> list[str]:
        return list(self._languages)

    @cached_property
    def _languages(self) -> list[str]:
        annotations, label_counts = self.graph.annotations, Counter[str]()
        tag_indices = annotations.language_indices[annotations.roles.values == AnnotationRole.LABEL]
        for tag_index, label_count in enumerate(np.bincount(tag_indices).tolist()):
            label_counts[annotations.language_tags[tag_index]] += label_count
        return [tag for tag, count in label_counts.most_common() if count and tag not in ("", "und", "mul")]

    def get_examples(self, language: str = "en") -> list[Entity]:
        nodes = [node for node in map(self.graph.ids.find_index, self.example_ids) if node is not None]
        return [self.graph.get_entity(node, language) for node in nodes or self._select_example_nodes()]

    def search(self, query: str, language: str = "en", limit: int = 8) -> list[Entity]:
        graph, reference = self.graph, EntityReference.from_text(query)
        nodes = map(graph.ids.find_index, (*reference.candidate_iris, reference.raw_iri))
        exact_nodes = [node for node in nodes if node is not None and not graph.is_literal[node]]
        matches = exact_nodes[:1] or graph.search_index.search_nodes(
            reference.title or query, graph.notability, graph.is_literal, limit
        )
        return [graph.get_entity(node, language) for node in matches]

    def get_neighbourhood_graph(self, core: str, others: Collection[str] = (), language: str = "en") -> Graph:
        self.graph.get_node(core)
        return self.graph

    def get_coverage(self, core: str, language: str = "en") -> Coverage:
        graph, node = self.graph, self.graph.get_node(core)
        degree, is_boundary = int(graph.degree[node]), bool(graph.is_snapshot_boundary[node])
        return Coverage(
            degree, sample=not is_boundary and degree > len(graph.neighbours[node]), snapshot_edge=is_boundary
        )

    def get_full_graph(self) -> Graph:
        return self.graph

    def _select_example_nodes(self) -> list[int]:
        """Return the nodes with the most distinct relations, taking one of each type before a second of any."""
        graph = self.graph
        is_entity = (graph.degree > 0) & ~graph.is_literal
        is_named = is_entity.copy()
        blank_nodes = graph.ids.find_prefix_range(BLANK_PREFIX)
        is_named[blank_nodes] &= graph.has_label[blank_nodes]
        nodes = np.flatnonzero(is_named if is_named.any() else is_entity)
        order = np.lexsort(
            (-graph.degree[nodes], -graph.node_relations.get_row_lengths()[nodes], ~graph.has_label[nodes])
        )
        nodes = nodes[order[:EXAMPLE_CANDIDATE_COUNT]]
        types = np.array([min(graph.types[node], default=-1) for node in nodes.tolist()])
        ranks = rank_within_groups(types, -np.arange(len(nodes)))
        return [int(node) for node in nodes[np.argsort(ranks, kind="stable")[:EXAMPLE_COUNT]]]


def open_file(path: Path, data_directory: Path, options: ReadOptions | None = None) -> LocalSource:
    """Open the graph at `path`, from its index unless the files or the options have changed.

    Args:
        path: A file, a directory, or a pattern with `*` in its last part.
        data_directory: Where the index and the graph's identity are stored.
        options: How to read the files. They are stored, and None selects the stored ones.

    Raises:
        GraphError: If the files cannot be read, exceed a limit, or hold no facts.
    """
    if path.is_dir() and data_directory.resolve().is_relative_to(path.resolve()):
        raise GraphError(f"{path} contains the data directory; move the graph's files to a directory of their own")
    files, catalog = find_graph_files(path), GraphCatalog(data_directory)
    stored_record = catalog.get_record(path)
    try:
        record = catalog.refresh_content_key(stored_record, files)
        record = replace(record, options=options or record.options)
        index_path = catalog.get_index_path(record)
        fingerprint = f"{record.content_key} {[file.name for file in files]} {record.options}"
        remove_partial_files(index_path.parent)
        if (index := read_index(index_path, fingerprint)) is None:
            indexing = partial(build_index, files, record.options, index_path, fingerprint)
            call_with_limits(indexing, ResourceLimits.from_files(files), path.name)
            if (index := read_index(index_path, fingerprint)) is None:
                raise GraphError(f"{path.name} changed while it was indexed; open it again")
        if record != stored_record:
            record = catalog.register_graph(record, index.graph, files[0].stat().st_size)
        graph = catalog.pin_positional_aliases(record.key, index.graph)
    except TableLayoutError as error:
        raise TableLayoutError(f"{error} (see `topictrail inspect --help`)") from error
    except OSError as error:
        raise GraphError(f"{path.name} cannot be opened: {error.strerror} ({error.filename})") from error
    for table in index.tables:
        logger.info("Read %s", table.format_summary())
    return LocalSource(
        record.key,
        path.name or path.resolve().name,
        graph,
        paths=tuple(files),
        tables=index.tables,
        former_keys=tuple(record.former_keys),
        content_key=record.content_key,
        is_upload=record.location.startswith(UPLOAD_DIRECTORY_NAME + "/"),
        options=record.options,
    )


def preview_file(path: Path, options: ReadOptions) -> Preview:
    """Return how `open_file` would read the start of the graph at `path`. Nothing is stored."""
    files = find_graph_files(path)
    return call_with_limits(partial(build_preview, files, options), ResourceLimits.from_files(files), path.name)


def open_starter(data_directory: Path) -> LocalSource:
    """Open the starter graph. Its files are part of the package, so they are read in this process."""
    index_path = data_directory / "indexes" / "starter.npz"
    fingerprint = str([(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, starter.FILES)])
    remove_partial_files(index_path.parent)
    if (index := read_index(index_path, fingerprint)) is None:
        index = Index(build_graph(convert_quads(starter.quads())))
        write_index(index_path, index, fingerprint)
    example_ids = tuple(map(starter.build_iri, STARTER_EXAMPLE_TITLES))
    return LocalSource("starter", "World cinema", index.graph, example_ids, starter.FILES, content_key="starter")

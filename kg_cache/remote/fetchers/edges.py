"""The first query: everything that a first list needs, in one bounded request without COUNT or ORDER BY."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from kg_cache.errors import GraphError, ServiceError
from kg_cache.rdf.namespaces import DIRECT_CLAIM, LABEL, WD, WDT
from kg_cache.rdf.terms import RdfLiteral, Triple, is_iri, serialize_term
from kg_cache.remote.cache.disk_cache import CacheEntry, DiskCache
from kg_cache.remote.dialects import Dialect
from kg_cache.remote.http.client import ServiceConnection, SparqlClient
from kg_cache.remote.http.responses import QueryLimitError, RowLimitError
from kg_cache.remote.records import EntityEdges
from kg_cache.remote.single_flight import SingleFlight
from kg_cache.remote.sparql.conditions import build_edge_test, build_language_test
from kg_cache.remote.sparql.syntax import (
    Row,
    build_filter,
    build_indexed_union,
    build_prefix_test,
    build_subquery,
    group_rows_by_branch,
)

# An entity with more incoming edges is a hub.
HUB_EDGE_COUNT = 300
MAX_OUTGOING_EDGES = 1000
# Most incoming triples may be references or wiki links, so a limit after the filter alone would not bound the work.
MAX_SCANNED_TRIPLES = 10_000
MAX_REDIRECTS = 3
PREFETCH_BATCH_SIZE = 4


class BranchKind(IntEnum):
    """The branches of the first query for one entity. Each binds `?n` and `?p`."""

    OUTGOING = 0
    INCOMING = 1
    SELF = 2  # one row in which `?n` is the entity itself
    OVERFLOW = 3  # one row if more than `MAX_SCANNED_TRIPLES` triples point to the entity


@dataclass(frozen=True)
class _Annotation:
    """An OPTIONAL of the first query, which binds `?{variable}` to a value of `predicate` for `?{subject}`."""

    subject: str
    predicate: str
    variable: str
    pattern: str


class EdgeFetcher:
    """Sends and caches the first query."""

    def __init__(self, connection: ServiceConnection, client: SparqlClient, dialect: Dialect) -> None:
        self._client, self._dialect = client, dialect
        self._cache: DiskCache[EntityEdges] = connection.create_cache("edges", EntityEdges)
        self._single_flight = SingleFlight(client.title, 2 * client.config.deadline_seconds)

    def load_edges(self, core: str, language: str, accept_expired: bool = False) -> CacheEntry[EntityEdges]:
        """Return the edges of the entity that `core` is, or redirects to.

        Raises:
            GraphError: If there are more than `MAX_REDIRECTS` redirects, or the endpoint fails.
        """
        entity = core
        for _ in range(MAX_REDIRECTS + 1):
            entry = self._load_entry(entity, language, accept_expired)
            if entity not in entry.record.redirects:
                return entry
            entity = entry.record.redirects[entity]
        raise GraphError(f"{core} leads through more than {MAX_REDIRECTS} redirects; choose another entity")

    def get_cached_edges(self, entities: Sequence[str], language: str) -> list[EntityEdges]:
        entries = self._cache.get_entries(self._get_key(entity, language) for entity in entities)
        return [entry.record for entry in entries.values()]

    def prefetch_edges(self, entities: Sequence[str], language: str) -> None:
        """Fetch those of `entities` that are not cached, in order, `PREFETCH_BATCH_SIZE` per request."""
        pending = {self._get_key(entity, language): entity for entity in entities}
        while True:
            cached_keys = self._cache.get_entries(pending).keys()
            batch = {
                key: pending.pop(key)
                for key in [key for key in pending if key not in cached_keys][:PREFETCH_BATCH_SIZE]
            }
            if not batch:
                return
            with self._single_flight.claim_keys(batch) as claimed_keys:
                self._prefetch_batch([batch[key] for key in claimed_keys], language)

    def fetch_edges(self, entities: Sequence[str], language: str, is_annotated: bool = True) -> list[EntityEdges]:
        """Send the first query for `entities`, bypassing the cache."""
        annotations = list(self._build_annotations(language)) if is_annotated else []
        branches = [branch for entity in entities for branch in self._build_branches(entity)]
        body = " ".join(
            (
                build_subquery("?branch ?p ?n", build_indexed_union(branches)),
                *(f"OPTIONAL {{ {annotation.pattern} }}" for annotation in annotations),
            )
        )
        rows = self._client.select_within_row_limit("*", body)
        groups, size = group_rows_by_branch(rows, len(branches)), len(BranchKind)
        return [
            self._parse_edges(entity, groups[index * size : (index + 1) * size], annotations)
            for index, entity in enumerate(entities)
        ]

    def _prefetch_batch(self, entities: Sequence[str], language: str) -> None:
        """Halve a batch that has too many rows, and skip one that times out."""
        try:
            records = self.fetch_edges(entities, language) if entities else []
        except QueryLimitError as error:
            if isinstance(error, RowLimitError) and (middle := len(entities) // 2):
                self._prefetch_batch(entities[:middle], language)
                self._prefetch_batch(entities[middle:], language)
            return
        self._cache.put_records({self._get_key(record.entity, language): record for record in records})

    def _load_entry(self, entity: str, language: str, accept_expired: bool) -> CacheEntry[EntityEdges]:
        key = self._get_key(entity, language)

        def load() -> CacheEntry[EntityEdges]:
            entry = self._cache.get_entry(key)
            if entry and (accept_expired or not entry.is_expired):
                return entry
            try:
                (record,) = self.fetch_edges([entity], language)
            except QueryLimitError as error:
                record = self._fetch_bare_edges(entity, error)
            return self._cache.put_records({key: record})[key]

        return self._single_flight.run_exclusively(key, load)

    def _fetch_bare_edges(self, entity: str, first_error: ServiceError) -> EntityEdges:
        """Retry without labels, which the refinement then supplies."""
        try:
            return self.fetch_edges([entity], "en", is_annotated=False)[0]
        except QueryLimitError:
            raise first_error from None

    def _get_key(self, entity: str, language: str) -> str:
        return f"{self._dialect.get_language_tags(language)[0]} {entity}"

    def _build_branches(self, entity: str) -> list[str]:
        """Return one pattern per `BranchKind`."""
        term, is_edge = serialize_term(entity), build_edge_test(self._dialect, "?p", is_exhaustive=False)
        is_entity = build_prefix_test("?n", self._dialect.entity_namespace)
        scanned = build_subquery("?p ?n", f"?n ?p {term}", f"LIMIT {MAX_SCANNED_TRIPLES}")
        return [
            build_subquery(
                "?p ?n",
                f"{term} ?p ?n {build_filter(is_edge, 'isIRI(?n)', is_entity)}",
                f"LIMIT {MAX_OUTGOING_EDGES + 1}",
            ),
            build_subquery("?p ?n", f"{scanned} {build_filter(is_edge, 'isIRI(?n)')}", f"LIMIT {HUB_EDGE_COUNT + 1}"),
            build_subquery(f"?p ({term} AS ?n)", f"{term} ?p ?x", "LIMIT 1"),
            build_subquery(f"?p ({term} AS ?n)", f"?x ?p {term}", f"LIMIT 1 OFFSET {MAX_SCANNED_TRIPLES}"),
        ]

    def _build_annotations(self, language: str) -> Iterator[_Annotation]:
        dialect, tags = self._dialect, self._dialect.get_language_tags(language)
        specific_tags = [tag for tag in tags if tag not in dialect.neutral_language_tags]
        # (subject, predicate, language tags)
        lookups: list[tuple[str, str, Sequence[str]]] = [
            ("n", dialect.notability_predicate, ()),
            ("n", dialect.redirect_predicate, ()),
            *(("n", predicate, tags) for predicate in dialect.label_predicates),
            *(("n", predicate, specific_tags) for predicate in dialect.first_description_predicates),
            *([] if dialect.link_namespace == WDT else [("p", LABEL, specific_tags)]),
            *([("property", LABEL, specific_tags)] if dialect.may_be_wikibase else []),
        ]
        index = 0
        for subject, predicate, lookup_tags in lookups:
            for tag_group in self._group_language_tags(lookup_tags):
                variable, index = f"v{index}", index + 1
                condition = build_language_test(dialect, f"?{variable}", tag_group) if tag_group else ""
                pattern = f"?{subject} <{predicate}> ?{variable} {build_filter(condition)}"
                if subject == "property":
                    pattern = (
                        f"?property{index} <{DIRECT_CLAIM}> ?p . {pattern.replace('?property', f'?property{index}')}"
                    )
                yield _Annotation(
                    f"property{index}" if subject == "property" else subject, predicate, variable, pattern
                )

    def _group_language_tags(self, tags: Sequence[str]) -> list[Sequence[str]]:
        """Return the tags of each OPTIONAL. QLever uses an index only if it tests for one language or for none."""
        if not tags or (self._dialect.is_generic and self._client.engine == "qlever"):
            return [()]
        return [tags] if self._dialect.is_generic else [[tag] for tag in tags]

    def _parse_edges(self, entity: str, groups: Sequence[list[Row]], lookups: Sequence[_Annotation]) -> EntityEdges:
        annotations: dict[str, set[Triple]] = defaultdict(set)
        redirects = {}
        for row in (row for rows in groups for row in rows):
            predicate = str(row.get("p"))
            if predicate.startswith(WDT):
                annotations[predicate].add((WD + predicate.removeprefix(WDT), DIRECT_CLAIM, predicate))
            for lookup in lookups:
                if (value := row.get(lookup.variable)) is None:
                    continue
                subject = str(row.get(lookup.subject))
                if lookup.predicate == self._dialect.redirect_predicate:
                    redirects.update({subject: str(value)} if is_iri(value) else {})
                elif lookup.subject.startswith("property"):
                    annotations[predicate] |= {(subject, DIRECT_CLAIM, predicate), (subject, LABEL, value)}
                elif isinstance(value, RdfLiteral):
                    annotations[subject].add((subject, lookup.predicate, value))
        outgoing, incoming = (
            sorted({(str(row["p"]), str(row["n"])) for row in groups[kind] if "p" in row and "n" in row})
            for kind in (BranchKind.OUTGOING, BranchKind.INCOMING)
        )
        is_truncated = {
            False: len(outgoing) > MAX_OUTGOING_EDGES,
            True: len(incoming) > HUB_EDGE_COUNT or bool(groups[BranchKind.OVERFLOW]),
        }
        is_edge = self._dialect.is_edge_predicate
        return EntityEdges(
            entity,
            outgoing=[(entity, predicate, neighbour) for predicate, neighbour in outgoing if is_edge(predicate)],
            incoming=[(neighbour, predicate, entity) for predicate, neighbour in incoming if is_edge(predicate)],
            annotations={subject: sorted(triples, key=str) for subject, triples in sorted(annotations.items())},
            redirects=redirects,
            truncated_directions=[direction for direction in is_truncated if is_truncated[direction]],
        )

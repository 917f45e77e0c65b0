"""Read facets from the cache, and fetch the missing ones in as few queries as possible."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from kg_cache.rdf.namespaces import ABOUT
from kg_cache.rdf.terms import Triple, is_iri
from kg_cache.remote.cache.disk_cache import DiskCache
from kg_cache.remote.dialects import Dialect
from kg_cache.remote.http.client import FAILURE_CACHE_TTL_SECONDS, ServiceConnection, SparqlClient
from kg_cache.remote.http.responses import QueryLimitError, RowLimitError
from kg_cache.remote.sparql.blank_nodes import assign_blank_node_ids, is_blank_node
from kg_cache.remote.sparql.facets import Facet, FacetCatalog, NotabilitySource
from kg_cache.remote.sparql.syntax import build_indexed_union, build_query, build_subquery, group_rows_by_branch

# Virtuoso fails to compile much larger queries.
MAX_BRANCHES = 30
MAX_ENTITIES_PER_FACET = 900
MAX_CATALOGS = 64

FacetItem = tuple[Facet, str]  # a facet of one entity
FacetRequests = Mapping[Facet, Iterable[str]]
FacetTriples = dict[Facet, dict[str, list[Triple]]]


class FacetStore:
    """The facets of one endpoint."""

    def __init__(self, connection: ServiceConnection, client: SparqlClient, dialect: Dialect) -> None:
        self._client, self._dialect = client, dialect
        # None records that the query exceeded a limit.
        self.cache: DiskCache[list[Triple] | None] = connection.create_cache("facets", list[Triple] | None)
        self._notability_cache: DiskCache[NotabilitySource] = connection.create_cache("notability", NotabilitySource)
        self._get_catalog = lru_cache(MAX_CATALOGS)(partial(FacetCatalog, dialect))

    def create_reader(self, language: str, is_online: bool = True) -> "FacetReader":
        """Return a reader for one operation. If it is online, this may send one request per endpoint."""
        return FacetReader(self, self._get_catalog(language, self._load_notability_source(is_online)), is_online)

    def fetch_items(self, items: Sequence[FacetItem]) -> dict[FacetItem, list[Triple] | None]:
        """Fetch and cache `items`. Those whose query exceeds a time or memory limit are None."""
        results: dict[FacetItem, list[Triple] | None] = {}
        for batch in self._split_into_batches(items):
            fetched = self._fetch_batch(batch)
            failed = dict.fromkeys(item for item in batch if item not in fetched)
            for records, ttl_seconds in ((fetched, None), (failed, FAILURE_CACHE_TTL_SECONDS)):
                if records:
                    self.cache.put_records({get_item_key(item): records[item] for item in records}, ttl_seconds)
                    results.update(records)
        return results

    def _load_notability_source(self, is_online: bool) -> NotabilitySource:
        entry = self._notability_cache.get_entry("source")
        if not is_online or (entry and not entry.is_expired):
            return entry.record if entry else NotabilitySource.ENTITY
        holder = build_subquery("?s", f"?s <{self._dialect.notability_predicate}> ?count", "LIMIT 1")
        rows = self._client.select(build_query("?s ?entity", f"{holder} OPTIONAL {{ ?s <{ABOUT}> ?entity }}"))
        source = NotabilitySource.DEGREE
        if rows:
            source = NotabilitySource.DATA_NODE if "entity" in rows[0] else NotabilitySource.ENTITY
        self._notability_cache.put_records({"source": source})
        return source

    def _split_into_batches(self, items: Sequence[FacetItem]) -> Iterator[list[FacetItem]]:
        batch, row_count, entity_counts = list[FacetItem](), 0, dict[Facet, int]()
        for facet, entity in items:
            entity_counts[facet] = entity_counts.get(facet, 0) + 1
            row_count += facet.rows_per_entity
            if batch and (
                row_count > self._client.config.max_rows
                or entity_counts[facet] > MAX_ENTITIES_PER_FACET
                or sum(len(batched_facet.branches) for batched_facet in entity_counts) > MAX_BRANCHES
            ):
                yield batch
                batch, row_count, entity_counts = [], facet.rows_per_entity, {facet: 1}
            batch.append((facet, entity))
        if batch:
            yield batch

    def _fetch_batch(self, batch: Sequence[FacetItem]) -> dict[FacetItem, list[Triple]]:
        """Halve a batch that has too many rows. After a timeout, retry once without the expensive facets."""
        try:
            return self._run_query(batch)
        except RowLimitError:
            middle = len(batch) // 2
            return self._fetch_batch(batch[:middle]) | self._fetch_batch(batch[middle:]) if middle else {}
        except QueryLimitError:
            cheap_items = [item for item in batch if not item[0].is_expensive]
            return self._fetch_batch(cheap_items) if 0 < len(cheap_items) < len(batch) else {}

    def _run_query(self, batch: Sequence[FacetItem]) -> dict[FacetItem, list[Triple]]:
        entities: dict[Facet, list[str]] = defaultdict(list)
        for facet, entity in batch:
            entities[facet].append(entity)
        branches = [(facet, branch) for facet in entities for branch in facet.branches]
        variables = dict.fromkeys(("?branch", "?of", *(name for _, branch in branches for name in branch.variables)))
        body = build_indexed_union(branch.build_pattern(entities[facet]) for facet, branch in branches)
        # A single item cannot be split, so it keeps the rows that fit.
        rows = self._client.select_within_row_limit(" ".join(variables), body, allow_truncation=len(batch) == 1)
        triples: dict[tuple[Facet, object], list[Triple]] = defaultdict(list)
        for (facet, branch), branch_rows in zip(branches, group_rows_by_branch(rows, len(branches)), strict=True):
            for row in branch_rows:
                triples[facet, row.get("of")] += branch.construct_triples(row)
        return {item: _normalize_triples(*item, triples[item]) for item in batch}


@dataclass
class FacetReader:
    """Reads facets for one operation, and records how complete they were."""

    store: FacetStore
    catalog: FacetCatalog
    is_online: bool  # if false, no request is sent
    has_missing: bool = False  # offline, a facet was not in the cache
    has_expired: bool = False  # offline, an expired facet was used
    has_failed: bool = False  # a facet's query exceeded a limit

    def read_facets(self, requests: FacetRequests) -> FacetTriples:
        """Return the triples by facet and entity. Entities whose facet is unavailable, or illegal IRIs, are left out.

        Raises:
            ServiceError: If the reader is online and the endpoint fails.
        """
        items = {
            get_item_key((facet, entity)): (facet, entity)
            for facet, entities in requests.items()
            for entity in entities
        }
        entries = self.store.cache.get_entries(items)
        records = {
            items[key]: entry.record for key, entry in entries.items() if not (self.is_online and entry.is_expired)
        }
        missing_items = [item for item in items.values() if item not in records and is_iri(item[1])]
        if self.is_online:
            records |= self.store.fetch_items(missing_items)
        else:
            self.has_missing |= bool(missing_items)
            self.has_expired |= any(entry.is_expired for entry in entries.values())
        self.has_failed |= None in records.values()
        results: FacetTriples = defaultdict(dict)
        for facet, entity in items.values():
            if (triples := records.get((facet, entity))) is not None:
                results[facet][entity] = triples
        return results


def get_item_key(item: FacetItem) -> str:
    return f"{item[0].key} {item[1]}"


def _normalize_triples(facet: Facet, entity: str, triples: list[Triple]) -> list[Triple]:
    """Remove duplicates, and what depends on the engine: row order and blank node labels."""
    if facet.keeps_blank_nodes:
        triples = assign_blank_node_ids(entity, triples)
    else:
        triples = [triple for triple in triples if not is_blank_node(triple[0]) and not is_blank_node(triple[2])]
    return sorted(set(triples), key=str)

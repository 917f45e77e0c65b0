"""Find entities by name or id: through the service's search API if it has one, and otherwise by SPARQL."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import log1p

from kg_cache.errors import GraphError, ServiceError
from kg_cache.graph.model import Entity
from kg_cache.graph.search_index import WHOLE_NAME_BONUS, tokenize_text
from kg_cache.rdf.entity_reference import EntityReference
from kg_cache.rdf.namespaces import ABOUT, SAME_AS
from kg_cache.rdf.terms import is_iri, serialize_term
from kg_cache.remote.cache.disk_cache import DiskCache
from kg_cache.remote.dialects import Dialect
from kg_cache.remote.fetchers.entity_profiles import load_entities
from kg_cache.remote.fetchers.facet_store import FacetStore
from kg_cache.remote.fetchers.named_graphs import NamedGraphProbe
from kg_cache.remote.fetchers.search_api import SearchApi
from kg_cache.remote.http.client import ANONYMOUS_WIKIMEDIA_LIMITS, ServiceConnection, SparqlClient
from kg_cache.remote.http.responses import QueryLimitError
from kg_cache.remote.sparql.conditions import NAME_PROPERTY_TEST, build_edge_test
from kg_cache.remote.sparql.name_patterns import (
    MAX_SCANNED_LABELS,
    build_exact_label_pattern,
    build_label_overflow_pattern,
    build_word_pattern,
    build_word_test,
    split_query_words,
)
from kg_cache.remote.sparql.syntax import build_filter, build_query, build_subquery, build_union
from kg_cache.source import EXAMPLE_COUNT, SearchResult

MAX_QUERY_LENGTH = 250
MAX_MATCHES = 60
# No index covers IRIs or unknown name properties, so a search in them reads this many triples at most.
MAX_SCANNED_TRIPLES = 200_000
MAX_EXAMPLE_TRIPLES = 20_000
EXACT_MATCH_NOTICE = "Only exact names are matched"


class EntitySearcher:
    def __init__(
        self, connection: ServiceConnection, client: SparqlClient, dialect: Dialect, facet_store: FacetStore
    ) -> None:
        self._client, self._dialect, self._facet_store = client, dialect, facet_store
        self.api, self.named_graph_probe = SearchApi(connection, dialect), NamedGraphProbe(connection, client, dialect)
        self._cache: DiskCache[list[Entity]] = connection.create_cache("searches", list[Entity])
        self._overflow_cache: DiskCache[bool] = connection.create_cache("overflow", bool)

    def search_entities(self, query: str, language: str, limit: int) -> SearchResult:
        """Implement `Source.search_with_notice`."""
        text = " ".join(query.encode(errors="replace").decode().split())
        if not tokenize_text(text):
            return SearchResult([])
        return self._load_result(f"{language} {limit} {text}", lambda: self._search(text, language, limit))

    def list_examples(self, language: str) -> list[Entity]:
        """Return the best connected of the first entities that the endpoint comes across."""

        def fetch_examples() -> SearchResult:
            entities = self._rank_entities(self.fetch_arbitrary_ids(), "", language)[:EXAMPLE_COUNT]
            return SearchResult(entities, "" if entities else self.named_graph_probe.get_notice())

        return self._load_result(language, fetch_examples).entities

    def fetch_arbitrary_ids(self) -> list[str]:
        triples = build_subquery("?n ?p ?o", "?n ?p ?o", f"LIMIT {MAX_EXAMPLE_TRIPLES}")
        is_edge = build_edge_test(self._dialect, "?p", is_exhaustive=False)
        return self.select_ids(f"{triples} {build_filter('isIRI(?n)', 'isIRI(?o)', is_edge)}")

    def find_ids_by_name(self, text: str, language: str) -> tuple[list[str], bool]:
        """Return the ids that match `text` by SPARQL, in no order, and whether partial names were matched too."""
        ids = self.select_ids(build_exact_label_pattern(self._dialect, text, language))
        if not (words := split_query_words(text)) or self._dialect.text_search == "exact":
            return ids, not words
        try:
            ids += self.select_ids(build_word_pattern(self._dialect, words))
            if not ids and self._dialect.is_generic:
                triples = build_subquery("?n ?p ?o", "?n ?p ?o", f"LIMIT {MAX_SCANNED_TRIPLES}")
                iri_test, name_test = (
                    build_word_test("?n", words),
                    f"isLiteral(?o) && {NAME_PROPERTY_TEST} && {build_word_test('?o', words)}",
                )
                ids = self.select_ids(f"{triples} FILTER(isIRI(?n) && (({iri_test}) || ({name_test})))")
        except QueryLimitError:
            return ids, False
        return ids, True

    def select_ids(self, pattern: str) -> list[str]:
        """Return up to `MAX_MATCHES` legal IRIs that `pattern` binds to `?n`."""
        rows = self._client.select(build_query("DISTINCT ?n", pattern, f"LIMIT {MAX_MATCHES}"))
        return sorted(str(row["n"]) for row in rows if is_iri(row.get("n", "")))

    def describe_api_failure(self, error: ServiceError) -> str:
        """Return `error` as a clause of a notice, with the remedy if the rate limit without a contact applies."""
        if not self.api.client.url or not self.api.client.is_anonymous:
            return f"{error}."
        rate = ANONYMOUS_WIKIMEDIA_LIMITS.requests_per_minute
        return f"{error}. Without a contact, the limit is {rate} searches a minute; the operator can set one."

    def _load_result(self, key: str, search: Callable[[], SearchResult]) -> SearchResult:
        """Cache complete, non-empty results. Fall back to an expired one if the search fails or is degraded."""
        entry = self._cache.get_entry(key)
        if entry and not entry.is_expired:
            return SearchResult(entry.record)
        try:
            result = search()
        except GraphError as error:
            if entry:
                return SearchResult(entry.record, f"These results are from an earlier search: {error}.")
            raise
        if result.entities and not result.notice:
            self._cache.put_records({key: result.entities})
        return result

    def _search(self, text: str, language: str, limit: int) -> SearchResult:
        reference = EntityReference.from_text(text)
        if reference.raw_iri:
            ids = self._resolve_reference(reference)
            for entity, _ in load_entities(self._facet_store.create_reader(language), ids, language):
                return SearchResult([entity])
        name, api_failure = (reference.title or text)[:MAX_QUERY_LENGTH], ""
        if self._dialect.search_api:
            try:
                return SearchResult(self._search_api(name, language, limit))
            except ServiceError as error:
                api_failure = self.describe_api_failure(error)
        ids, matches_partial_names = self.find_ids_by_name(name, language)
        entities = self._rank_entities(ids, name, language)[:limit]
        if not matches_partial_names:
            reason = api_failure or f"{self._client.title} timed out on the search for partial names."
            return SearchResult(entities, f"{EXACT_MATCH_NOTICE}: {reason}")
        if api_failure:
            return SearchResult(entities, f"Only labels are searched, not alternative names: {api_failure}")
        if self._has_unscanned_labels():
            return SearchResult(
                entities, f"Partial names are matched among the first {MAX_SCANNED_LABELS:,} labels only."
            )
        return SearchResult(entities, "" if entities else self.named_graph_probe.get_notice())

    def _search_api(self, name: str, language: str, limit: int) -> list[Entity]:
        """If Wikidata has no name that starts with `name`, allow for typing errors."""
        entities = self.api.search_entities(name, language, limit)
        if entities or not self.api.is_wikibase or self.api.client.is_anonymous:
            return entities
        ids = self.api.search_similar_names(split_query_words(name), limit)
        return [entity for entity, _ in load_entities(self._facet_store.create_reader(language), ids, language)]

    def _has_unscanned_labels(self) -> bool:
        has_more = self._overflow_cache.get_current_record("labels")
        if has_more is None:
            has_more = bool(self._client.try_select(build_query("?n", build_label_overflow_pattern(self._dialect))))
            self._overflow_cache.put_records({"labels": has_more})
        return has_more

    def _resolve_reference(self, reference: EntityReference) -> list[str]:
        """Return the ids that `reference` may stand for at this endpoint. They need not exist."""
        if self.api.is_wikibase and reference.title:
            with suppress(ServiceError):
                return self.api.find_article_items(reference)
        patterns = []
        if reference.title and is_iri(reference.article_url):
            patterns.append(f"{serialize_term(reference.article_url)} <{ABOUT}> ?n")
        if reference.wikidata_iri and not self.api.is_wikibase:
            patterns.append(f"?n <{SAME_AS}> {serialize_term(reference.wikidata_iri)}")
        return (self.select_ids(build_union(patterns)) if patterns else []) + reference.candidate_iris

    def _rank_entities(self, ids: Sequence[str], name: str, language: str) -> list[Entity]:
        """Order by notability, favouring the label `name`. Entities without edges, such as predicates, are left out."""

        def compute_score(match: tuple[Entity, float]) -> float:
            entity, notability = match
            return log1p(notability) + WHOLE_NAME_BONUS * (tokenize_text(entity.label) == tokenize_text(name))

        matches = load_entities(self._facet_store.create_reader(language), ids, language) if ids else []
        matches.sort(key=compute_score, reverse=True)
        return [entity for entity, notability in matches if entity.degree or notability]

"""Check a service with a few real queries that bypass the cache."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from http.client import HTTPException

from SPARQLWrapper import JSON, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import SPARQLWrapperException

from kg_cache.errors import GraphError
from kg_cache.rdf.terms import is_iri
from kg_cache.remote.fetchers.named_graphs import ANY_TRIPLE_QUERY
from kg_cache.remote.fetchers.wikipedia import Article
from kg_cache.remote.http.responses import QueryRejectedError
from kg_cache.remote.source import RemoteSource
from kg_cache.source import EXAMPLE_COUNT


@dataclass(frozen=True)
class CheckResult:
    name: str
    passed: bool
    detail: str
    seconds: float
    is_required: bool  # exploring fails without it; the other checks have a fallback


def run_checks(source: RemoteSource) -> Iterator[CheckResult]:
    """Check each URL of `source`, then the first query, the refinement and the search."""
    config, searcher = source.connection.config, source.searcher
    urls = {"endpoint": config.url} | ({"fallback endpoint": config.fallback_url} if config.fallback_url else {})
    is_reachable = False
    for position, (name, url) in enumerate(urls.items(), 1):
        result = _run_check(name, partial(_check_endpoint, source, url), position == len(urls) and not is_reachable)
        is_reachable |= result.passed
        yield result
    label = source.dialect.examples[0].label if source.dialect.examples else ""
    if label and config.search_url:
        yield _run_check("search API", lambda: _require_some(len(searcher.api.search_entities(label, "en", 5)), "hits"))
    if label and config.wikipedia_url:
        yield _run_check("Wikipedia", partial(_check_wikipedia, source, label))
    if is_reachable:
        yield _run_check("neighbours and labels", partial(_check_neighbourhood, source), is_required=True)
    if is_reachable and label:
        yield _run_check("search by SPARQL", partial(_check_sparql_search, source))


def _run_check(name: str, check: Callable[[], str], is_required: bool = False) -> CheckResult:
    start_time = time.monotonic()
    try:
        passed, detail = True, check()
    except GraphError as error:
        passed, detail = False, str(error)
    return CheckResult(name, passed, detail, time.monotonic() - start_time, is_required)


def _require_some(count: int, noun: str) -> str:
    if not count:
        raise GraphError(f"the response has no {noun}")
    return f"{noun}: {count}"


def _check_endpoint(source: RemoteSource, url: str) -> str:
    try:
        rows = source.client.select_at(url, ANY_TRIPLE_QUERY)
    except QueryRejectedError as error:
        if _accepts_plain_request(source, url):
            raise GraphError(
                f"{error}, but accepts it without a timeout parameter; correct the engine setting"
            ) from None
        raise
    if not rows:
        source.searcher.named_graph_probe.get_notice()
    return _require_some(len(rows), "triples")


def _accepts_plain_request(source: RemoteSource, url: str) -> bool:
    """Repeat the query through SPARQLWrapper, without credentials, to tell the endpoint's fault from a setting's."""
    client = SPARQLWrapper(url, returnFormat=JSON, agent=source.connection.user_agent)
    client.setOnlyConneg(True)
    client.setTimeout(max(int(source.connection.config.deadline_seconds), 1))
    client.setQuery(ANY_TRIPLE_QUERY)
    try:
        client.query().response.close()
    except (SPARQLWrapperException, HTTPException, OSError):
        return False
    return True


def _check_sparql_search(source: RemoteSource) -> str:
    hit_counts = (len(source.searcher.find_ids_by_name(example.label, "en")[0]) for example in source.dialect.examples)
    return _require_some(next(filter(None, hit_counts), 0), "hits")


def _check_wikipedia(source: RemoteSource, title: str) -> str:
    summary = source.loader.wikipedia.fetch_summary(Article("en", title))
    return _require_some(len(summary.text) if summary else 0, "characters")


def _check_neighbourhood(source: RemoteSource) -> str:
    ids = [example.id for example in source.dialect.examples] or source.searcher.fetch_arbitrary_ids()
    _require_some(len(ids), "entities")
    for entity in ids[:EXAMPLE_COUNT]:
        (first,) = source.loader.edge_fetcher.fetch_edges([entity], "en")
        if edges := first.outgoing + first.incoming:
            break
    entities = sorted({str(node) for edge in edges for node in edge[::2]})
    store = source.loader.facet_store
    catalog = store.create_reader("en").catalog
    items = [
        (facet, entity) for facet in (catalog.summary, catalog.outgoing) for entity in entities[:20] if is_iri(entity)
    ]
    if None in store.fetch_items(items).values():
        raise GraphError("the query for the neighbours' details exceeded a limit")
    label_predicates = source.dialect.label_predicates
    labelled_count = sum(
        any(predicate in label_predicates for _, predicate, _ in first.annotations.get(entity, ()))
        for entity in entities
    )
    return (
        f"{_require_some(len(edges), 'edges')}; {labelled_count} of {len(entities)} entities labelled;"
        f" notability from the {catalog.notability_source}"
    )

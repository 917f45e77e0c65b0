"""Clients for a SPARQL endpoint and for the web APIs beside it. Every request passes a rate limiter."""

from base64 import b64encode
from collections.abc import Callable, Mapping
from math import ceil
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests

from kg_cache.errors import ServiceError
from kg_cache.remote.cache.disk_cache import DiskCache
from kg_cache.remote.config import EndpointConfig, Engine, RemoteConfig
from kg_cache.remote.contact import ContactStore
from kg_cache.remote.digest import compute_digest
from kg_cache.remote.http.rate_limiter import MAX_RETRY_AFTER_SECONDS, RateLimits, RequestLimiter
from kg_cache.remote.http.responses import (
    EndpointUnavailableError,
    QueryLimitError,
    QueryRejectedError,
    RowLimitError,
    ThrottledError,
    parse_json,
    parse_rows,
)
from kg_cache.remote.http.transport import HttpRequest, HttpResponse, HttpTransport
from kg_cache.remote.priority import Priority, get_priority_holder
from kg_cache.remote.sparql.syntax import Row, build_query

T = TypeVar("T")
PRODUCT = "TopicTrail/0.1"
FAILURE_CACHE_TTL_SECONDS = 600
API_TIMEOUT_SECONDS = 6
BACKGROUND_WAIT_SECONDS = 60
# Wikimedia's gateway allows 200 requests a minute across all its sites with a contact, and 10 without.
WIKIMEDIA_LIMITS = RateLimits(requests_per_minute=180, concurrency=3)
ANONYMOUS_WIKIMEDIA_LIMITS = RateLimits(requests_per_minute=9, concurrency=1)
HOST_ENGINES: dict[str | None, Engine] = {
    "query.wikidata.org": "blazegraph",
    "query-next.wikidata.org": "qlever",
    "qlever.dev": "qlever",
    "dbpedia.org": "virtuoso",
}
# QLever refuses a longer timeout than its own, and this is the default.
MAX_QLEVER_TIMEOUT_SECONDS = 30


class ServiceConnection:
    """What the clients of one service share: settings, a connection pool, the contact and the cache."""

    def __init__(self, config: EndpointConfig, shared_config: RemoteConfig, data_directory: Path) -> None:
        self.config, self._shared_config, self._data_directory = config, shared_config, data_directory
        self.title = config.title or urlsplit(config.url).netloc
        self.service_id = compute_digest(config.url, config.graph, config.user)
        self.contact_store = ContactStore(data_directory, shared_config.contact)
        self._transport = HttpTransport()

    @property
    def user_agent(self) -> str:
        contact = self.contact_store.get_contact() or "knowledge graph explorer; no contact set"
        return f"{PRODUCT} ({contact}) requests/{requests.__version__}"

    def create_cache(self, name: str, record_type: Any, ttl_seconds: float | None = None) -> DiskCache[Any]:
        return DiskCache(
            self._data_directory,
            f"{self.service_id} {self.config.label_property} {name}",
            record_type,
            ttl_seconds or self._shared_config.cache_days * 24 * 3600,
            self._shared_config.cache_megabytes * 2**20,
        )

    def create_limiter(self, name: str, title: str) -> RequestLimiter:
        """Return a limiter that shares its state with every other limiter of this `name`, a URL or a label."""
        address = urlsplit(name)
        return RequestLimiter(self._data_directory, compute_digest(address.netloc, address.path), title)

    def fetch(
        self,
        request: HttpRequest,
        parse: Callable[[HttpResponse], T],
        limiter: RequestLimiter,
        limits: RateLimits,
        timeout_seconds: float,
        max_wait_seconds: float,
    ) -> T:
        """Send `request` when `limiter` admits it, and parse the response. Retry once after a short Retry-After."""
        request = HttpRequest(request.url, request.parameters, {**request.headers, "User-Agent": self.user_agent})
        for may_retry in (True, False):
            with limiter.acquire_slot(limits, timeout_seconds, max_wait_seconds) as deadline:
                try:
                    return parse(self._transport.send_request(request, deadline))
                except ThrottledError as error:
                    limiter.pause_requests(error.pause_seconds, error.reason)
                    if not may_retry or error.pause_seconds > MAX_RETRY_AFTER_SECONDS:
                        raise
                except TimeoutError:
                    message = f"{limiter.title} did not respond within {timeout_seconds:g} seconds"
                    raise QueryLimitError(message) from None
                except (OSError, ValueError) as error:
                    raise EndpointUnavailableError(f"{limiter.title} cannot be reached: {error}") from None
        raise AssertionError("the last attempt returns or raises")


class SparqlClient:
    """Runs SELECT queries at a service's `url`, or at its `fallback_url` while the first is unavailable."""

    def __init__(self, connection: ServiceConnection) -> None:
        config = connection.config
        self._connection, self.config, self.title = connection, config, connection.title
        self._limits = RateLimits(config.requests_per_minute, config.concurrency, config.query_seconds_per_minute)
        self._limiters = {url: connection.create_limiter(url, self.title) for url in (config.url, config.fallback_url)}
        self._engines = {url: HOST_ENGINES.get(urlsplit(url).hostname) for url in self._limiters}
        self._engines[config.url] = config.engine or self._engines[config.url]
        self._failures: DiskCache[str] = connection.create_cache("failures", str, FAILURE_CACHE_TTL_SECONDS)

    @property
    def engine(self) -> Engine | None:
        """The engine at `url`: from the settings, the host name, or an earlier response."""
        return self._engines[self.config.url]

    def select(self, query: str) -> list[Row]:
        """Run `query` and return all its rows.

        Raises:
            ServiceError: If no complete result arrives.
        """
        url, fallback_url = self.config.url, self.config.fallback_url
        if not fallback_url:
            return self.select_at(url, query)
        prefers_fallback = bool(self._failures.get_current_record("primary"))
        first_url, second_url = (fallback_url, url) if prefers_fallback else (url, fallback_url)
        try:
            return self.select_at(first_url, query)
        except (EndpointUnavailableError, QueryRejectedError) as error:
            rows = self.select_at(second_url, query)
            self._failures.put_records({"primary": "" if prefers_fallback else str(error)})
            return rows

    def select_within_row_limit(self, columns: str, body: str, allow_truncation: bool = False) -> list[Row]:
        """Run a SELECT DISTINCT with a LIMIT just under `max_rows`.

        Raises:
            RowLimitError: If the result reaches the limit, unless `allow_truncation` is set.
        """
        # Virtuoso reports a truncated result if LIMIT equals its own row limit. Without DISTINCT, Blazegraph repeats
        # rows at random when a query has both OPTIONAL and LIMIT.
        row_limit = self.config.max_rows - 1
        rows = self.select(build_query(f"DISTINCT {columns}", body, f"LIMIT {row_limit}"))
        if len(rows) >= row_limit and not allow_truncation:
            raise RowLimitError(f"a result from {self.title} reached max_rows ({self.config.max_rows:,})")
        return rows

    def try_select(self, query: str) -> list[Row] | None:
        """Run `query` and return its rows, or None on `QueryLimitError`.

        The failure is cached for `FAILURE_CACHE_TTL_SECONDS`; until then the same query returns None without a request.
        """
        if self._failures.get_current_record(key := compute_digest(query)):
            return None
        try:
            return self.select(query)
        except QueryLimitError as error:
            self._failures.put_records({key: str(error)})
            return None

    def select_at(self, url: str, query: str) -> list[Row]:
        """Run `query` at `url`, which is the service's `url` or `fallback_url`."""
        if not url:
            raise ServiceError(f"{self.title} has no endpoint; set its url")
        timeout_seconds = self.config.deadline_seconds
        is_interactive = get_priority_holder().priority >= Priority.URGENT_PREFETCH
        max_wait_seconds = timeout_seconds / 2 if is_interactive else BACKGROUND_WAIT_SECONDS

        def parse(response: HttpResponse) -> list[Row]:
            content = parse_json(response, self.title)
            self._engines[url] = self._engines[url] or _identify_engine(response, content)
            return parse_rows(content, response, self.title)

        request = self._build_request(url, query)
        return self._connection.fetch(
            request, parse, self._limiters[url], self._limits, timeout_seconds, max_wait_seconds
        )

    def _build_request(self, url: str, query: str) -> HttpRequest:
        """Tell the engine the timeout in its own syntax, so that it stops when this client stops waiting."""
        config, seconds = self.config, ceil(self.config.deadline_seconds)
        parameters: dict[str, object] = {"query": query, "default-graph-uri": config.graph.split()}
        if engine := self._engines[url]:
            parameters["timeout"] = {
                "blazegraph": seconds,
                "qlever": f"{min(seconds, MAX_QLEVER_TIMEOUT_SECONDS)}s",
                "virtuoso": seconds * 1000,
            }[engine]
        headers = {"Accept": "application/sparql-results+json"}
        if engine is None:
            # Blazegraph's responses do not identify it, but other engines ignore its timeout header.
            headers["X-BIGDATA-MAX-QUERY-MILLIS"] = str(seconds * 1000)
        if token := config.token.get_secret_value():
            headers["Authorization"] = f"Bearer {token}"
        elif config.user:
            credentials = f"{config.user}:{config.password.get_secret_value()}"
            headers["Authorization"] = f"Basic {b64encode(credentials.encode()).decode()}"
        return HttpRequest(url, parameters, headers)


class WebApiClient:
    """Calls a JSON API: Wikidata's or Wikipedia's Action API, or DBpedia Lookup. It sends no credentials."""

    def __init__(self, connection: ServiceConnection, url: str, title: str, is_wikimedia: bool) -> None:
        self._connection, self.url, self.title, self._is_wikimedia = connection, url, title, is_wikimedia
        self._limiter = connection.create_limiter("wikimedia" if is_wikimedia else url, title)

    @property
    def is_anonymous(self) -> bool:
        """Whether Wikimedia's rate limit for clients without a contact applies."""
        return self._is_wikimedia and not self._connection.contact_store.get_contact()

    def fetch_json(self, parameters: Mapping[str, object], language: str = "en") -> dict[str, Any]:
        """Send a GET request with `parameters`. `language` replaces `{language}` in the URL."""
        config = self._connection.config
        limits = RateLimits(config.requests_per_minute, config.concurrency)
        if self._is_wikimedia:
            limits = ANONYMOUS_WIKIMEDIA_LIMITS if self.is_anonymous else WIKIMEDIA_LIMITS
        timeout_seconds = min(config.deadline_seconds, API_TIMEOUT_SECONDS)
        request = HttpRequest(self.url.replace("{language}", language), parameters, {"Accept": "application/json"})
        return self._connection.fetch(
            request,
            lambda response: parse_json(response, self.title),
            self._limiter,
            limits,
            timeout_seconds,
            timeout_seconds / 2,
        )


def _identify_engine(response: HttpResponse, content: dict[str, Any]) -> Engine | None:
    if response.headers.get("Server", "").startswith("Virtuoso"):
        return "virtuoso"
    return "qlever" if "query-time-ms" in str(content.get("meta")) else None

"""Parse a complete response, and classify every other response by the error that it represents.

No error message quotes a response body, which may repeat a URL or a secret.
"""

import json
import re
import time
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from math import ceil
from typing import Any

from kg_cache.errors import ServiceError
from kg_cache.rdf.terms import BLANK_PREFIX, XSD_STRING, RdfLiteral
from kg_cache.remote.http.transport import HttpResponse
from kg_cache.remote.sparql.syntax import Row

# The engines send these under the statuses 200, 429, 500 and 504.
TIMEOUT_PATTERN = re.compile(
    r"java\.util\.concurrent\.TimeoutException|QueryTimeoutException"  # Blazegraph
    r"|(backend|gateway)_timeout"  # the proxy before Wikidata's QLever
    r"|Operation timed out|time estimate exceeded|!!!!>>#"  # QLever
    r"|Virtuoso S1T00|estimated execution time"
)
OUT_OF_MEMORY_PATTERN = re.compile(r"Tried to allocate .{1,40}, but only|MemoryManagerOutOfMemory|OutOfMemoryError")
BAN_PATTERN = re.compile(r"You have been banned until (\d[\dT:.+-]+\dZ?)")
SURROGATE_PATTERN = re.compile("[\ud800-\udfff]")
# Servers often send a wrong Content-Type for RDF files, so the start of the body decides.
DOCUMENT_PATTERNS = {
    "an HTML page": re.compile(r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*<(!doctype html|html|head|body)", re.I | re.S),
    "SPARQL results in XML": re.compile(r".{0,400}?<sparql\b", re.S),
    "an RDF file": re.compile(
        r"(\s*#.*\n)*\s*(@prefix|@base|prefix\s|base\s|<[^\s>]*>\s+(<|a\s)|_:)|(?s:.*?)(<rdf:RDF|\"@(context|id)\")",
        re.I,
    ),
}
DOCUMENT_REMEDIES = {
    "an HTML page": "the service is down, or the URL is a web page and not a SPARQL endpoint",
    "SPARQL results in XML": "the endpoint must support application/sparql-results+json",
    "an RDF file": "the URL is not a SPARQL endpoint; download the file and open it by its path",
}
DOCUMENT_PREFIX_LENGTH = 4000
DEFAULT_PAUSE_SECONDS = 60
MAX_PAUSE_SECONDS = 24 * 3600


class QueryLimitError(ServiceError):
    """The query exceeded a time, memory or row limit. A smaller query may succeed; the same one will not."""


class RowLimitError(QueryLimitError):
    """The endpoint truncated the result at its row limit."""


class QueryRejectedError(ServiceError):
    """The endpoint does not accept the query's syntax or parameters."""


class EndpointUnavailableError(ServiceError):
    """The URL does not serve this client. Another URL may."""


class ThrottledError(ServiceError):
    """The service asks for no requests during the next `pause_seconds`."""

    def __init__(self, title: str, reason: str, pause_seconds: float) -> None:
        self.reason, self.pause_seconds = reason, min(pause_seconds, MAX_PAUSE_SECONDS)
        seconds = max(ceil(self.pause_seconds), 1)
        duration = f"{seconds} seconds" if seconds < 120 else f"{ceil(seconds / 60)} minutes"
        super().__init__(f"{title} {reason}; try again in {duration}")


class OverloadedError(ThrottledError, EndpointUnavailableError):
    """HTTP 503 with a Retry-After header."""


def parse_json(response: HttpResponse, title: str) -> dict[str, Any]:
    """Return the JSON object in a complete, successful `response` from the service named `title`.

    Raises:
        ServiceError: For any other response. The subclass tells whether a retry, another query or another URL can help.
    """
    headers = response.headers
    if response.status == 206 or headers.get("X-SQL-State") == "S1TAT" or "X-SPARQL-Anytime" in headers:
        raise QueryLimitError(f"{title} timed out and sent a partial result")
    if response.status == 200 and not response.is_truncated:
        with suppress(ValueError, RecursionError):
            # Wikidata sends raw control characters inside strings.
            if isinstance(content := json.loads(response.text, strict=False), dict):
                return content
    raise _classify_failure(response, title)


def parse_rows(content: dict[str, Any], response: HttpResponse, title: str) -> list[Row]:
    """Return the rows of the SELECT result `content`. A blank node's label is valid only within one response."""
    try:
        rows = [{name: _parse_term(term) for name, term in row.items()} for row in content["results"]["bindings"]]
    except (KeyError, TypeError, AttributeError):
        raise _identify_document(response, title) or ServiceError(
            f"{title} sent JSON that is not a SPARQL result"
        ) from None
    if "X-SPARQL-MaxRows" in response.headers:
        raise RowLimitError(f"{title} truncated a result at {len(rows):,} rows; set max_rows to that number or less")
    return rows


def _classify_failure(response: HttpResponse, title: str) -> ServiceError:
    status, retry_after = response.status, response.headers.get("Retry-After", "")
    if status == 504 or TIMEOUT_PATTERN.search(response.text):
        return QueryLimitError(f"{title} timed out on the query")
    if OUT_OF_MEMORY_PATTERN.search(response.text):
        return QueryLimitError(f"{title} ran out of memory on the query")
    if ban := BAN_PATTERN.search(response.text):
        return ThrottledError(title, "has temporarily banned this client", _parse_pause_seconds(ban[1]))
    if status == 429:
        return ThrottledError(title, "is throttling this client", _parse_pause_seconds(retry_after))
    if status == 503 and retry_after:
        return OverloadedError(title, "is overloaded", _parse_pause_seconds(retry_after))
    if response.is_truncated:
        return EndpointUnavailableError(f"{title} closed the connection before the end of its response")
    if status == 200:
        return _identify_document(response, title) or ServiceError(f"{title} sent incomplete or invalid JSON")
    error_class, reason = {
        400: (QueryRejectedError, "rejected the query"),
        401: (ServiceError, "requires valid credentials; set user and password, or token"),
        403: (EndpointUnavailableError, "refused the request; check the contact and the credentials"),
        404: (EndpointUnavailableError, "was not found at its URL"),
        502: (EndpointUnavailableError, "is unavailable"),
        503: (EndpointUnavailableError, "is unavailable or overloaded"),
    }.get(status, (ServiceError, "failed"))
    return error_class(f"{title} {reason} (HTTP {status})")


def _identify_document(response: HttpResponse, title: str) -> ServiceError | None:
    for name, pattern in DOCUMENT_PATTERNS.items():
        if pattern.match(response.text[:DOCUMENT_PREFIX_LENGTH].removeprefix("\ufeff")):
            return EndpointUnavailableError(f"{title} sent {name}: {DOCUMENT_REMEDIES[name]}")
    return None


def _parse_term(term: dict[str, str]) -> str | RdfLiteral:
    value = term["value"]
    if not value.isascii():
        value = SURROGATE_PATTERN.sub("\ufffd", value)
    if term["type"] == "uri":
        return value
    if term["type"] == "bnode":
        return BLANK_PREFIX + value
    if language := term.get("xml:lang"):
        return RdfLiteral(value, language)
    return RdfLiteral(value, "", term.get("datatype", XSD_STRING))


def _parse_pause_seconds(text: str) -> float:
    """Convert a number of seconds, an HTTP date or an ISO 8601 time to seconds from now."""
    if text.strip().isdecimal():
        return float(text)
    for parse in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError):
            return parse(text).timestamp() - time.time()
    return DEFAULT_PAUSE_SECONDS

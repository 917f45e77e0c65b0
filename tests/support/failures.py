"""The ways in which the public services fail. Each is a function from the engine's response to the one that is sent."""

import json
from dataclasses import dataclass, field, replace

JAVA_TIMEOUT = b"SPARQL-QUERY: queryStr=SELECT\njava.util.concurrent.TimeoutException\n\tat java.util.concurrent"


@dataclass(frozen=True)
class ProxyResponse:
    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    ending: str = "whole"  # or "early", "trickle", "never" or "reset"


def make_fixed_failure(status, body, **headers):
    body = json.dumps(body).encode() if isinstance(body, dict) else body
    return lambda _: ProxyResponse(status, body, {name.replace("_", "-"): value for name, value in headers.items()})


def make_truncation(suffix):
    return lambda response: ProxyResponse(200, response.body[: len(response.body) // 2] + suffix)


def make_partial_result(status, **headers):
    """Valid JSON that lacks half of the rows, which only the status or the headers reveal."""

    def remove_rows(response):
        content = json.loads(response.body)
        del content["results"]["bindings"][::2]
        return make_fixed_failure(status, content, **headers)(response)

    return remove_rows


def make_connection_failure(ending):
    return lambda response: replace(response, ending=ending)


def make_qlever_error(status, message):
    return make_fixed_failure(status, {"status": "ERROR", "exception": message})


# v1 is Wikidata's Blazegraph service, and v2 its QLever service, which is behind a proxy.
FAILURES = {
    "v1 timeout": make_fixed_failure(500, JAVA_TIMEOUT),
    "v1 timeout while streaming": make_truncation(JAVA_TIMEOUT),
    "v1 syntax error": make_fixed_failure(400, b"SPARQL-QUERY: queryStr=\norg.openrdf.query.MalformedQueryException"),
    "v1 throttled": make_fixed_failure(429, b"Too Many Requests - Please retry in 90 seconds.", Retry_After="90"),
    "v1 briefly throttled": make_fixed_failure(429, b"Too Many Requests - Please retry in 1 seconds.", Retry_After="1"),
    "v1 too many connections": make_fixed_failure(429, b"Rate limit exceeded"),
    "v1 banned": make_fixed_failure(403, b"You have been banned until 2999-01-01T00:00:00.000Z, please respect."),
    "v2 timeout": make_fixed_failure(504, {"errorType": "backend_timeout", "message": "The query took too long"}),
    "v2 bad query": make_fixed_failure(400, {"errorType": "parse_error", "message": "Invalid query", "details": {}}),
    "v2 unlisted client": make_fixed_failure(403, b"Unauthorized User-Agent"),
    "qlever timeout": make_qlever_error(429, "Operation timed out. Last operation: Join"),
    "qlever time estimate": make_qlever_error(429, "Sort was canceled, because time estimate exceeded remaining time"),
    "qlever out of memory": make_qlever_error(500, "Tried to allocate 12 GB, but only 4.2 GB were available"),
    "qlever bad query": make_qlever_error(400, "Invalid SPARQL query"),
    "qlever error while streaming": make_truncation(b"\n !!!!>># An error has occurred while exporting the result."),
    "virtuoso partial": make_partial_result(200, X_SQL_State="S1TAT", X_SQL_Message="Returning incomplete results"),
    "virtuoso partial 206": make_partial_result(206),
    "virtuoso row cap": make_partial_result(200, X_SPARQL_MaxRows="10000"),
    "virtuoso timeout": make_fixed_failure(500, b"Virtuoso S1T00 Error SR171: Transaction timed out"),
    "bad gateway": make_fixed_failure(502, b"<html><h1>Bad Gateway</h1></html>"),
    "overloaded": make_fixed_failure(503, b"<html><h1>Service Unavailable</h1></html>"),
    "overloaded with retry-after": make_fixed_failure(503, b"Service Unavailable", Retry_After="90"),
    "not found": make_fixed_failure(404, b"Not Found"),
    "html page": make_fixed_failure(200, b"<html><h1>Maintenance</h1></html>"),
    "api error": make_fixed_failure(200, {"error": {"code": "maxlag", "info": "Waiting: 3.45 seconds lagged."}}),
    "closes early": make_connection_failure("early"),
    "trickles": make_connection_failure("trickle"),
    "hangs": make_connection_failure("never"),
    "resets": make_connection_failure("reset"),
}

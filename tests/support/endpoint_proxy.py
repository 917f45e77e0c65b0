"""An HTTP proxy before a SPARQL engine. It adds mock web APIs, latency, authentication and injected failures."""

import contextlib
import gzip
import json
import re
import threading
import time
import urllib.error
import urllib.request
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.failures import FAILURES, ProxyResponse
from tests.support.mock_apis import MockApis

FORWARDED_HEADERS = ("Server", "X-SPARQL-MaxRows", "X-SQL-State", "X-SPARQL-Anytime")
# The form that Wikimedia's policy asks for.
USER_AGENT_PATTERN = re.compile(r"\S+/\S+ \(.+\) \S+/\S+")
CONTACT = "operator@example.org"


@dataclass(frozen=True)
class RecordedRequest:
    method: str
    path: str
    parameters: dict
    headers: dict
    client_port: int = 0  # equal for requests on one connection
    byte_count: int = 0  # of the URL and the body
    arrival_time: float = field(default_factory=time.time)

    @property
    def query(self):
        return self.parameters.get("query", "")


@dataclass
class FailureRule:
    failure: object
    remaining_count: float
    path_prefix: str
    query_text: str

    def matches(self, request):
        return self.remaining_count and request.path.startswith(self.path_prefix) and self.query_text in request.query


class EndpointProxy:
    """Forwards every path that ends in /sparql to the engine, and records all requests in `requests`."""

    def __init__(self, engine_url, graph_file, directory):
        self._engine_url = engine_url
        self.apis = MockApis(graph_file, directory, self._select_rows)
        self.prepare_engine = lambda: None  # called before each query
        self._lock, self._closing = threading.Lock(), threading.Event()
        self.reset()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _RequestHandler)
        self._server.proxy = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = self.origin + "/sparql"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def reset(self):
        self.delay_seconds = 0.0  # added to every request
        self.authorization = None  # the header value that queries must carry
        self.requests, self.max_concurrency, self.active_request_count = [], 0, 0
        self.request_intervals = []  # (arrival time, response time)
        self.response_byte_count = 0  # bodies, as sent
        self.clear_failures()

    def inject_failure(self, failure, times=float("inf"), path="", query_text=""):
        """Fail the next `times` requests whose path starts with `path` and whose query contains `query_text`.

        `failure` is a key of `FAILURES`, or a function from the engine's response to the one to send.
        """
        self._rules.append(
            FailureRule(FAILURES[failure] if isinstance(failure, str) else failure, times, path, query_text)
        )

    def clear_failures(self):
        self._rules = []

    @contextlib.contextmanager
    def hold_responses(self, query_text):
        """Within the block, withhold the response to each query that contains `query_text`."""
        released = threading.Event()
        rule = FailureRule(lambda response: released.wait(60) and response, float("inf"), "", query_text)
        self._rules.append(rule)
        try:
            yield
        finally:
            rule.remaining_count = 0
            released.set()

    def get_environment(self, name):
        """Return the environment variables that point the service `name`, wikidata or dbpedia, at this proxy."""
        prefix, search_path = f"TOPICTRAIL_{name.upper()}", {"wikidata": "/w/api.php", "dbpedia": "/api/search"}[name]
        return {
            f"{prefix}_URL": self.url,
            f"{prefix}_SEARCH_URL": self.origin + search_path,
            f"{prefix}_WIKIPEDIA_URL": self.origin + "/wikipedia/{language}/api.php",
            "TOPICTRAIL_CONTACT": CONTACT,
        }

    def handle_request(self, request):
        with self._lock:
            self.requests.append(request)
            self.active_request_count += 1
            self.max_concurrency = max(self.max_concurrency, self.active_request_count)
            if rule := next((rule for rule in self._rules if rule.matches(request)), None):
                rule.remaining_count -= 1
        try:
            self.wait_unless_closing(self.delay_seconds)
            response = self._build_response(request)
            return rule.failure(response) if rule else response
        finally:
            with self._lock:
                self.active_request_count -= 1
                self.request_intervals.append((request.arrival_time, time.time()))

    @property
    def queries(self):
        return [request.query for request in self.requests if request.path.endswith("/sparql")]

    @property
    def last_response_time(self):
        return self.request_intervals[-1][1] if self.request_intervals else 0.0

    def count_requests_within(self, start_time, end_time):
        """Count the requests that both arrived and were answered in the interval."""
        return sum(start_time <= arrival and response <= end_time for arrival, response in self.request_intervals)

    def wait_unless_closing(self, seconds):
        return self._closing.wait(seconds)

    def _build_response(self, request):
        if not USER_AGENT_PATTERN.fullmatch(request.headers.get("User-Agent", "")):
            return ProxyResponse(403, b"Please set a user-agent and respect our robot policy.")
        if request.path.endswith("/sparql"):
            is_authorized = self.authorization in (None, request.headers.get("Authorization"))
            return self._query_engine(request.parameters) if is_authorized else ProxyResponse(401, b"Unauthorized")
        return ProxyResponse(200, json.dumps(self.apis.handle_request(request.path, request.parameters)).encode())

    def _query_engine(self, parameters):
        self.prepare_engine()
        headers = {"Accept": "application/sparql-results+json"}
        try:
            response = urllib.request.urlopen(
                urllib.request.Request(self._engine_url, urlencode(parameters).encode(), headers)
            )
        except urllib.error.HTTPError as error:
            response = error
        with response:
            headers = {name: response.headers[name] for name in FORWARDED_HEADERS if name in response.headers}
            return ProxyResponse(response.status, response.read(), headers)

    def _select_rows(self, query):
        bindings = json.loads(self._query_engine({"query": query}).body)["results"]["bindings"]
        return [{name: term["value"] for name, term in row.items()} for row in bindings]


class _RequestHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url, proxy = urlsplit(self.path), self.server.proxy
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        parameters, byte_count = dict(parse_qsl(url.query) + parse_qsl(body)), len(self.path) + len(body)
        response = proxy.handle_request(
            RecordedRequest(self.command, url.path, parameters, dict(self.headers), self.client_address[1], byte_count)
        )
        self.close_connection |= response.ending != "whole"
        if response.ending == "never":
            proxy.wait_unless_closing(60)
        if response.ending not in ("never", "reset"):
            self._send_response(response, proxy)

    do_POST = do_GET

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass

    def _send_response(self, response, proxy):
        body, headers = response.body, response.headers
        if response.ending == "whole" and "gzip" in self.headers.get("Accept-Encoding", ""):
            body, headers = gzip.compress(body, 1), headers | {"Content-Encoding": "gzip"}
        proxy.response_byte_count += len(body)
        self.send_response_only(response.status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        while response.ending == "trickle" and body and not proxy.wait_unless_closing(0.1):
            self.wfile.write(body[:1])
            body = body[1:]
        self.wfile.write(body[: len(body) // 2] if response.ending == "early" else body)


@contextlib.contextmanager
def run_endpoint_proxy(run_engine, graph_file, directory):
    """Yield a proxy for `engines.run_oxigraph` or `engines.run_virtuoso` on `graph_file`. `directory` is scratch."""
    with run_engine(graph_file, directory) as url, EndpointProxy(url, graph_file, directory) as proxy:
        yield proxy

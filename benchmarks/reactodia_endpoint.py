"""The endpoint proxy of the Reactodia benchmark. It serves Reactodia's page too, which avoids CORS preflights."""

import gzip
import shutil
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from tests.support.endpoint_proxy import EndpointProxy, RecordedRequest
from tests.support.failures import ProxyResponse

PAGE_SOURCE_DIRECTORY = Path(__file__).parent / "reactodia_page"
PAGE_HTML = b"""<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
<body style="margin: 0"><div id="root" style="height: 100vh"></div><script src="/bundle.js"></script>"""
# Longer than the debounce with which Reactodia batches its requests for labels.
IDLE_SECONDS = 0.3


@dataclass(frozen=True)
class Exchange:
    request: RecordedRequest
    response: ProxyResponse
    response_time: float

    def count_bytes(self) -> int:
        """Return the size of the URL, the request body and the gzipped response body. Both clients accept gzip."""
        return self.request.byte_count + len(gzip.compress(self.response.body, 1))


class BenchmarkProxy(EndpointProxy):
    """Records every exchange with the engine and the mock APIs. The page's own files are not delayed or recorded."""

    def __init__(self, engine_url: str, graph_file: Path, directory: Path) -> None:
        super().__init__(engine_url, graph_file, directory)
        self.exchanges: list[Exchange] = []
        self._static_files = {
            "/": ProxyResponse(200, PAGE_HTML, {"Content-Type": "text/html"}),
            "/bundle.js": ProxyResponse(200, _build_bundle(directory / "page"), {"Content-Type": "text/javascript"}),
        }

    def handle_request(self, request: RecordedRequest) -> ProxyResponse:
        if request.path in self._static_files:
            return self._static_files[request.path]
        response: ProxyResponse = super().handle_request(request)
        self.exchanges.append(Exchange(request, response, time.time()))
        return response

    @contextmanager
    def add_latency(self, seconds: float) -> Iterator[None]:
        self.delay_seconds = seconds
        try:
            yield
        finally:
            self.delay_seconds = 0

    def wait_until_idle(self) -> None:
        """Block until no request has been in flight for `IDLE_SECONDS`."""
        start_time = time.time()
        while self.active_request_count or time.time() < max(self.last_response_time, start_time) + IDLE_SECONDS:
            time.sleep(0.02)

    def _query_engine(self, parameters: dict[str, str]) -> ProxyResponse:
        # The base class accepts only result rows, but Reactodia reads an entity's data as Turtle.
        if "CONSTRUCT {" not in parameters["query"]:
            response: ProxyResponse = super()._query_engine(parameters)
            return response
        request = urllib.request.Request(self._engine_url, urlencode(parameters).encode(), {"Accept": "text/turtle"})
        with urllib.request.urlopen(request) as turtle_response:
            return ProxyResponse(turtle_response.status, turtle_response.read())


def _build_bundle(build_directory: Path) -> bytes:
    """Install Reactodia and return the page's script. Minifying also selects React's production build."""
    shutil.copytree(PAGE_SOURCE_DIRECTORY, build_directory)
    install_command = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    subprocess.run(install_command, cwd=build_directory, check=True, stdout=subprocess.DEVNULL)
    bundle_command = [str(build_directory / "node_modules/.bin/esbuild"), "page.mjs", "--bundle", "--minify"]
    return subprocess.run(bundle_command, cwd=build_directory, check=True, stdout=subprocess.PIPE).stdout

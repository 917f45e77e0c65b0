"""A reverse proxy that forwards requests to several servers in round-robin order."""

import contextlib
import itertools
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


@contextlib.contextmanager
def run_load_balancer(urls):
    """Yield the URL of a proxy on loopback for the servers at `urls`."""
    upstream_hosts = itertools.cycle(urlsplit(url).netloc for url in urls)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with (
                contextlib.closing(HTTPConnection(next(upstream_hosts))) as upstream,
                contextlib.suppress(ConnectionError),
            ):
                upstream.request(self.command, self.path, body, dict(self.headers))
                response = upstream.getresponse()
                self.send_response_only(response.status)
                for name, value in response.getheaders():
                    if name.lower() not in ("connection", "transfer-encoding"):
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(response.read())

        def do_POST(self):
            self.do_GET()

    with _Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()

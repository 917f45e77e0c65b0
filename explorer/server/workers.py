"""Serve a public app from gunicorn worker processes. Gunicorn replaces a worker that dies or hangs."""

from collections.abc import Callable
from socket import socket

from flask import Flask
from gunicorn.app.base import BaseApplication

WORKER_TIMEOUT_SECONDS = 120  # how long a worker may miss its heartbeat
KEEPALIVE_SECONDS = 150  # longer than a proxy keeps an idle connection (Caddy: 120 s), so the proxy closes it first
MAX_REQUEST_LINE_BYTES = 8190  # gunicorn's maximum; a link to an entity has its id in the query string


class WorkerPool(BaseApplication):  # type: ignore[misc]
    """`run` forks the workers from this process, so they share its graphs and models until one is written to."""

    def __init__(
        self,
        app: Flask,
        listener: socket,
        *,
        process_count: int,
        thread_count: int,
        connection_limit: int,
        on_worker_start: Callable[[], object],
        on_worker_exit: Callable[[], object],
    ) -> None:
        self._app = app
        self._settings = {
            "bind": f"fd://{listener.detach()}",
            "workers": process_count,
            "worker_class": "gthread",
            "threads": thread_count,
            "worker_connections": connection_limit,
            "timeout": WORKER_TIMEOUT_SECONDS,
            "keepalive": KEEPALIVE_SECONDS,
            "limit_request_line": MAX_REQUEST_LINE_BYTES,
            "loglevel": "warning",
            "control_socket_disable": True,
            "post_worker_init": lambda _worker: on_worker_start(),
            "worker_exit": lambda _arbiter, _worker: on_worker_exit(),
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._settings.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app

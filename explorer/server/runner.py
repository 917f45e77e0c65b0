"""Run the app: with waitress in this process, or, for a public server, with gunicorn workers."""

import ctypes
import gc
import logging
import platform
import signal
import socket
import sys
from contextlib import suppress
from threading import Thread

from flask import Flask
from waitress.server import BaseWSGIServer, MultiSocketServer, create_server
from werkzeug.serving import WSGIRequestHandler, make_server

from explorer.server.application import LOOPBACK_CONFIG, create_app
from explorer.server.config import CAN_FORK, NetworkConfig
from explorer.server.serve_options import ServeOptions
from explorer.services.auth import load_operator_key
from explorer.services.sessions import MAX_REFINEMENT_WAITERS, SessionService
from explorer.studies.config.resources import LoadedStudy
from explorer.studies.web.urls import STUDY_PATH
from explorer.web.file_routes import get_upload_limit
from kg_cache import TopicTrailError
from kg_cache.remote.source import MAX_BLOCKED_THREADS

logger = logging.getLogger(__name__)

BASE_THREAD_COUNT = 8
MAX_CONNECTIONS = 2000  # per process; a browser keeps several open
M_ARENA_MAX = -8  # from glibc's malloc.h


def run_server(options: ServeOptions, network: NetworkConfig) -> None:
    """Serve until interrupted or terminated.

    Raises:
        TopicTrailError: If the address is unavailable, or a graph, model, study or the database cannot be opened.
    """
    _share_malloc_arena()
    with _open_listener(network) as listener:
        service, study = options.open_service(network.is_public)
        app, database = create_app(service, network, study).server, service.store.database
        _log_links(_get_local_url(listener), network, service, study)
        if network.is_public and CAN_FORK:
            from explorer.server.workers import WorkerPool

            _warm_up(service)
            database.close_connections()  # a connection must not be shared across fork()
            WorkerPool(
                app,
                listener,
                process_count=network.process_count,
                thread_count=_count_threads(service),
                connection_limit=MAX_CONNECTIONS,
                on_worker_start=database.purge_deleted_rows,
                on_worker_exit=database.close_connections,
            ).run()
            return
        # The start screen needs no model, so it is served while torch is being imported.
        Thread(target=_warm_up, args=[service], daemon=True).start()
        signal.signal(signal.SIGTERM, lambda _signal, _frame: sys.exit())
        database.purge_deleted_rows()  # the previous run may have been killed before it could
        try:
            _create_waitress_server(app, listener, service, network).run()
        finally:
            database.close_connections()


class BackgroundServer:
    """Serves on a free loopback port, in threads of this process, until it is closed or the process exits."""

    def __init__(self, service: SessionService, study: LoadedStudy | None = None, embedding_token: str = "") -> None:
        app = create_app(service, LOOPBACK_CONFIG, study, embedding_token).server
        # Unlike waitress, this server can be stopped from another thread.
        self._server = make_server(LOOPBACK_CONFIG.host, 0, app, threaded=True, request_handler=_QuietRequestHandler)
        self.url = _get_local_url(self._server.socket)
        Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()


class _QuietRequestHandler(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """An access log would fill the notebook, and repeat its token."""


def _share_malloc_arena() -> None:
    """By default glibc gives each thread an arena, in which it retains the memory of its largest ranking."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def _open_listener(network: NetworkConfig) -> socket.socket:
    family = socket.AF_INET6 if ":" in network.host else socket.AF_INET
    try:
        return socket.create_server((network.host, network.port), family=family, backlog=MAX_CONNECTIONS)
    except OSError as error:
        raise TopicTrailError(
            f"cannot listen on {network.host}, port {network.port}: {error.strerror}; choose another --host or --port"
        ) from error


def _create_waitress_server(
    app: Flask, listener: socket.socket, service: SessionService, network: NetworkConfig
) -> BaseWSGIServer | MultiSocketServer:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns about every queued request
    return create_server(
        app,
        sockets=[listener],
        threads=_count_threads(service),
        connection_limit=MAX_CONNECTIONS,
        asyncore_use_poll=True,
        # Above the app's own limits, so that the app writes the refusal, which names the limit.
        max_request_body_size=2 * get_upload_limit(not network.is_public),
        ident="",
    )


def _count_threads(service: SessionService) -> int:
    """Add a thread for every request that can wait on an endpoint, so that a slow one delays nobody else."""
    remote_count = sum(source.is_remote for source in service.graphs.sources.values())
    waiting_count = MAX_BLOCKED_THREADS * remote_count
    return BASE_THREAD_COUNT + waiting_count + (MAX_REFINEMENT_WAITERS if remote_count else 0)


def _warm_up(service: SessionService) -> None:
    """Load the model, and end the start-up phase in which garbage collection is disabled."""
    try:
        with suppress(TopicTrailError):  # the first request that needs the model reports the error
            service.models.get_model(service.graphs.get_source())
    finally:
        gc.freeze()  # otherwise every full collection blocks all requests while it traverses torch and Dash
        gc.enable()


def _log_links(local_url: str, network: NetworkConfig, service: SessionService, study: LoadedStudy | None) -> None:
    origin = network.public_origin or local_url
    lines = [
        f"Topic Trail is at {local_url}/",
        f"The operator's link is {origin}/?key={load_operator_key(service.graphs.data_directory)}",
    ]
    if study:
        version_id, name = study.version.id, study.version.study.name
        lines.append(f"The participants' link is {origin}{STUDY_PATH}, for version {version_id} of {name}")
    logger.info("%s", "\n".join(lines))


def _get_local_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    url_host = f"[{host}]" if ":" in host else host
    return f"http://{'127.0.0.1' if host == '0.0.0.0' else url_host}:{port}"

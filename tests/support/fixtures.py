"""Pytest fixtures for servers. `wikidata_proxy` and `dbpedia_proxy` also point that service's name at the proxy."""

import contextlib
import os

import pytest

from tests.support import engines, graphs, postgres
from tests.support.endpoint_proxy import EndpointProxy, run_endpoint_proxy
from tests.support.external_endpoint import UPDATE_URL_VARIABLE, URL_VARIABLE, ExternalEndpoint


@pytest.fixture(autouse=True)
def block_public_services(monkeypatch):
    """Make a test that lacks a proxy fixture fail, instead of reaching a public service."""
    for name in ("WIKIDATA", "DBPEDIA"):
        # Setting the URL also clears the other public URLs of the service.
        monkeypatch.setenv(f"TOPICTRAIL_{name}_URL", "")


def skip_or_fail_in_ci(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def postgresql():
    if not postgres.find_program_directory():
        skip_or_fail_in_ci("PostgreSQL is missing: install postgresql")
    with postgres.run_postgres() as server:
        yield server


@pytest.fixture(scope="session")
def external_endpoint():
    """The endpoint that `TOPICTRAIL_TEST_ENDPOINT` names, or None."""
    if url := os.environ.get(URL_VARIABLE):
        with ExternalEndpoint(url, os.environ.get(UPDATE_URL_VARIABLE, url)) as endpoint:
            yield endpoint
    else:
        yield None


@pytest.fixture(scope="session")
def get_proxy(tmp_path_factory, external_endpoint):
    """`get_proxy(engines.run_oxigraph, graph)` returns a reset proxy that runs until the end of the test session.

    `graph` is an RDF file, or a function from `graphs` that writes one. An external endpoint replaces Oxigraph.
    """
    proxies = {}
    with contextlib.ExitStack() as exit_stack:

        def start_proxy(run_engine, graph):
            directory = tmp_path_factory.mktemp(run_engine.__name__)
            graph_file = graph(directory) if callable(graph) else graph
            if external_endpoint is None or run_engine is not engines.run_oxigraph:
                return exit_stack.enter_context(run_endpoint_proxy(run_engine, graph_file, directory))
            proxy = exit_stack.enter_context(EndpointProxy(external_endpoint.url, graph_file, directory))
            proxy.prepare_engine = lambda: external_endpoint.load_graph(graph_file)
            return proxy

        def get_reset_proxy(run_engine, graph):
            if run_engine is engines.run_virtuoso and not engines.has_virtuoso():
                skip_or_fail_in_ci("Virtuoso is missing: install virtuoso-opensource-7-bin")
            if (run_engine, graph) not in proxies:
                proxies[run_engine, graph] = start_proxy(run_engine, graph)
            proxy = proxies[run_engine, graph]
            proxy.prepare_engine()
            proxy.reset()
            return proxy

        yield get_reset_proxy


@pytest.fixture
def mock_service(get_proxy, monkeypatch, block_public_services):
    """`mock_service("wikidata", graph)` serves the graph from that service's engine, and points the name at it."""

    def point_service_at_proxy(name, graph):
        proxy = get_proxy({"wikidata": engines.run_oxigraph, "dbpedia": engines.run_virtuoso}[name], graph)
        for variable, value in proxy.get_environment(name).items():
            monkeypatch.setenv(variable, value)
        return proxy

    return point_service_at_proxy


@pytest.fixture
def wikidata_proxy(mock_service):
    return mock_service("wikidata", graphs.write_wikidata_graph)


@pytest.fixture
def dbpedia_proxy(mock_service):
    return mock_service("dbpedia", graphs.write_dbpedia_graph)

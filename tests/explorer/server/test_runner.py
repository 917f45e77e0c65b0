"""A real server process, and the faults that can occur around it."""

import os
import resource
import signal
import socket
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
import requests

from explorer.storage.database import DATABASE_VARIABLE, SQLITE_FILE_NAME
from explorer.storage.event_store import EventStore
from explorer.studies.simulation.client import ApiClient
from kg_cache.rdf.namespaces import WD
from kg_cache.starter import build_iri
from tests.support.browser import run_server

INDIA = build_iri("India")
needs_linux = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")


@pytest.fixture
def server(tmp_path):
    with run_server(tmp_path, "--graph", "starter") as process:
        yield process


def start_session(server, entity=INDIA, graph_key="starter"):
    client = ApiClient(server.url)
    client.send(graph_key=graph_key, action={"kind": "jump", "entity": entity})
    return client


def read_clicks(data_directory, client):
    return list(EventStore(data_directory).read_session(client.session.id).state.topics[0].clicked)


def wait_until(condition, timeout_seconds=60):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def click_during_fault(client, data_directory, start_fault, end_fault):
    """Click during the fault, and retry the same request after it. Return the notice of the first attempt."""
    entity = client.get_suggested_entities()[0]
    request = {"idempotency_key": "once", "action": {"kind": "click", "entity": entity}}
    start_fault()
    client.send(**request)
    notice = client.get_notice_text()
    end_fault()
    client.send(**request)
    assert (client.get_notice_text(), read_clicks(data_directory, client)) == ("", [entity])
    return notice


def test_port_in_use_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as listener, pytest.raises(RuntimeError, match="choose another"):
        run(f"serve --graph starter --port {listener.getsockname()[1]}")


@needs_linux
def test_dead_workers_are_replaced_and_workers_exit_with_the_master(database, tmp_path):
    options = "--graph", "starter", "--public-url", "http://127.0.0.1", "--processes", 2
    with run_server(tmp_path, *options) as server:

        def list_workers():
            return set(Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split())

        client = start_session(server)
        wait_until(lambda: len(list_workers()) == 2)
        old_workers, entity = list_workers(), client.get_suggested_entities()[0]
        client.http.close()
        for pid in old_workers:
            os.kill(int(pid), signal.SIGKILL)
        wait_until(lambda: len(list_workers() - old_workers) == 2)

        client.send(action={"kind": "click", "entity": entity})

        assert read_clicks(tmp_path, client) == [entity]
        server.kill()
        assert "Traceback" not in server.stderr.read()  # returns when every worker has exited
    with pytest.raises(requests.ConnectionError):
        client.send()


def test_sigkill_under_load_loses_no_acknowledged_event(database, server, tmp_path):
    clients = [start_session(server) for _ in range(8)]

    def click_until_killed(client):
        acknowledged = []
        with suppress(requests.RequestException):
            while len(acknowledged) < 10:
                entity = client.get_suggested_entities()[0]
                client.send(action={"kind": "click", "entity": entity})
                acknowledged.append(entity)
            server.kill()
        return acknowledged

    with ThreadPoolExecutor(len(clients)) as pool:
        acknowledged_lists = list(pool.map(click_until_killed, clients))

    assert server.wait() == -signal.SIGKILL
    for client, acknowledged in zip(clients, acknowledged_lists, strict=True):
        assert read_clicks(tmp_path, client)[: len(acknowledged)] == acknowledged


@needs_linux
def test_full_disk_is_reported_and_a_retry_succeeds(server, tmp_path):
    def limit_file_size(byte_count=resource.RLIM_INFINITY):
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (byte_count, resource.RLIM_INFINITY))

    client = start_session(server)

    notice = click_during_fault(client, tmp_path, lambda: limit_file_size(1), limit_file_size)

    assert notice.startswith("The database cannot be used: disk")
    limit_file_size(1)
    for name in ("a.csv", "a.jsonl"):
        assert "cannot be stored" in client.http.post(f"{server.url}files?name={name}", b"a,b,c").json()["problem"]


def test_locked_or_missing_database_is_reported_and_a_retry_succeeds(server, tmp_path):
    path, moved_path = tmp_path / SQLITE_FILE_NAME, tmp_path / "moved"

    with closing(sqlite3.connect(path)) as other:
        notice = click_during_fault(
            start_session(server), tmp_path, lambda: other.execute("BEGIN IMMEDIATE"), other.rollback
        )
    assert notice == "The database cannot be used: database is locked."

    notice = click_during_fault(
        start_session(server), tmp_path, lambda: path.rename(moved_path), lambda: moved_path.rename(path)
    )
    assert notice == "The database cannot be used: unable to open database file."


def test_stopped_postgresql_is_reported_and_a_retry_succeeds(postgresql, monkeypatch, tmp_path):
    monkeypatch.setenv(DATABASE_VARIABLE, postgresql.create_database())
    with run_server(tmp_path, "--graph", "starter") as server:
        notice = click_during_fault(start_session(server), tmp_path, postgresql.stop, postgresql.start)

    assert notice.startswith("The database cannot be used: connection failed")


def test_hanging_endpoint_does_not_delay_users_of_another_graph(wikidata_proxy, monkeypatch, tmp_path):
    monkeypatch.setenv("TOPICTRAIL_WIKIDATA_DEADLINE_SECONDS", "4")
    cores = [WD + "Q2263"] * 60 + [f"{WD}Q{number}" for number in range(1, 21)]
    with run_server(tmp_path, "--graph", "starter", "--graph", "wikidata") as server, ThreadPoolExecutor(80) as pool:
        start_session(server)
        wikidata_proxy.inject_failure("hangs")
        futures = [pool.submit(start_session, server, core, "wikidata") for core in cores]
        wait_until(lambda: sum(future.done() for future in futures) >= 20)

        assert start_session(server).get_suggested_entities()
        assert sum(not future.done() for future in futures) >= 36
        assert all("Wikidata" in future.result().get_notice_text() for future in futures)
        wikidata_proxy.clear_failures()
        assert start_session(server, WD + "Q134773", "wikidata").get_suggested_entities()

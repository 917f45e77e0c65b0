"""Run the tests against a SPARQL endpoint of the developer's own, in place of Oxigraph."""

import threading
from itertools import islice

import requests

from tests.support.engines import read_triples

URL_VARIABLE = "TOPICTRAIL_TEST_ENDPOINT"
UPDATE_URL_VARIABLE = "TOPICTRAIL_TEST_UPDATE_ENDPOINT"
# A graph with blank nodes must fit in one update.
TRIPLES_PER_UPDATE = 20_000


class ExternalEndpoint:
    """An empty, writable store that holds one test graph at a time, and is emptied again on exit."""

    def __init__(self, url, update_url):
        self.url, self._update_url = url, update_url
        self._graph_file, self._lock = None, threading.Lock()

    def __enter__(self):
        response = requests.get(
            self.url, {"query": "ASK { ?s ?p ?o }"}, headers={"Accept": "application/sparql-results+json"}, timeout=30
        )
        if response.json()["boolean"]:
            raise RuntimeError(f"{URL_VARIABLE} must name an empty store, because the tests replace its content")
        return self

    def __exit__(self, *_):
        self._send_update("CLEAR DEFAULT")

    def load_graph(self, graph_file):
        """Replace the store's content by `graph_file`, unless it is loaded already."""
        with self._lock:
            if graph_file != self._graph_file:
                self._send_update("CLEAR DEFAULT")
                triples = read_triples(graph_file)
                while statements := "".join(f"{triple} .\n" for triple in islice(triples, TRIPLES_PER_UPDATE)):
                    self._send_update(f"INSERT DATA {{ {statements} }}")
                self._graph_file = graph_file

    def _send_update(self, update):
        requests.post(self._update_url, {"update": update}, timeout=600).raise_for_status()

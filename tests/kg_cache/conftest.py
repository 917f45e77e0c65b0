import pytest

from kg_cache import open_graph


@pytest.fixture
def open_source():
    """Like `open_graph`, but the source's background requests end before the next test reuses the proxy."""
    sources = []

    def open_and_register(graph, data_directory=None):
        sources.append(open_graph(graph, data_directory))
        return sources[-1]

    yield open_and_register
    for source in sources:
        source.wait_for_prefetch()


@pytest.fixture
def wikidata(wikidata_proxy, open_source):
    return open_source("wikidata")


@pytest.fixture
def dbpedia(dbpedia_proxy, open_source):
    return open_source("dbpedia")

import pytest

from kg_cache import open_graph
from tests.support import engines
from tests.support.houses import HOUSES_FILE, build_iri
from tests.support.sessions import Tab, create_service


@pytest.fixture(params=["file", "endpoint"])
def open_houses(request, get_proxy, indexes, tmp_path):
    """`open_houses("ada")` returns a `Tab` on that entity of houses.ttl, once from the file and once on an endpoint."""
    if request.param == "file":
        source = open_graph(HOUSES_FILE, indexes)
    else:
        source = open_graph(get_proxy(engines.run_oxigraph, HOUSES_FILE).url, tmp_path)
    service = create_service([source], tmp_path)

    def open_tab(name):
        source.get_subgraph(build_iri(name))
        return Tab(service, build_iri(name))

    yield open_tab
    source.wait_for_prefetch()

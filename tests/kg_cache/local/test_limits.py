import gzip
import sys

import pytest

from kg_cache import GraphError, open_graph
from kg_cache.local import limits
from tests.support.graph_queries import write_file

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the memory limit needs Linux")

RDF_XML = '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="urn:">'
NESTED_ENTITIES = "".join(f'<!ENTITY e{level} "{f"&e{level - 1};" * 10}">' for level in range(1, 10))
COSTLY_FILES = {
    "nested.ttl": (
        lambda: "<urn:a> <urn:p> " + "<<( <urn:a> <urn:p> # )>>\n" * 100_000 + "1" + " )>>" * 100_000 + " .",
        "nests too deeply",
    ),
    "nested.jsonld": (lambda: "[" * 100_000, "nests too deeply"),
    "entities.rdf": (
        lambda: f'<!DOCTYPE r [<!ENTITY e0 "ha">{NESTED_ENTITIES}]>{RDF_XML}<e:a e:p="&e9;"/></r:RDF>',
        "limit",
    ),
    "long-literal.nt": (lambda: f'<urn:a> <urn:p> "{"x" * 17 * 2**20}" .', "limit of 16 MB"),
}


@pytest.mark.parametrize("name", COSTLY_FILES)
def test_costly_file_is_refused_in_one_line(tmp_path, name):
    build_content, cause = COSTLY_FILES[name]

    with pytest.raises(GraphError, match=rf"^{name} cannot be read: .*{cause}.*$"):
        open_graph(write_file(tmp_path / name, build_content()))


def test_memory_limit_stops_the_expansion_of_a_long_prefix(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BASE_MEMORY_BYTES", 80 * 2**20)
    objects = ",".join(f":n{index}" for index in range(10_000))
    path = write_file(tmp_path / "prefix.ttl", f"@prefix : <urn:{'x' * 50_000}> . <urn:a> <urn:p> {objects} .")

    with pytest.raises(GraphError, match=r"needs more than the limit of \d+ MB of memory"):
        open_graph(path)


def test_cpu_limit_stops_a_highly_compressed_table(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BASE_CPU_SECONDS", 0)
    path = write_file(tmp_path / "rows.csv.gz", gzip.compress(b"x,y,z\n" * 5_000_000))

    with pytest.raises(GraphError, match="longer than the limit of 1 s"):
        open_graph(path)


def test_literals_that_look_like_triple_terms_are_accepted(tmp_path):
    path = write_file(tmp_path / "flat.nt", "".join(f'<urn:a> <urn:p> "<<( {index}" .\n' for index in range(300)))

    assert open_graph(path).summary == "1 entities, 300 facts"

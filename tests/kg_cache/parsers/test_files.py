import bz2
import gzip
import io
import lzma
import zipfile

import pytest

from kg_cache import GraphError
from kg_cache.parsers import decompression
from tests.support.graph_queries import get_facts, read_source, write_file

LINKS = b"<urn:a> <urn:ferry> <urn:b> .\r\n"
LABELS = b'<urn:a> <http://www.w3.org/2000/01/rdf-schema#label> "Oban" .\n'


def build_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("GRAPH.NT.GZ", gzip.compress(b"\xef\xbb\xbf" + LINKS + LABELS)),
        ("graph.nt.bz2", bz2.compress(LINKS + LABELS)),
        ("graph.ttl.xz", lzma.compress(LINKS + LABELS)),
        ("graph.txt", LINKS + LABELS),
        (
            "graph.zip",
            build_zip({"a/links.nt": LINKS, "b.nt.gz": gzip.compress(LABELS), "README.txt": "", "__MACOSX/a.nt": "?"}),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_compressed_file_is_read(tmp_path, name, content):
    assert get_facts(read_source(tmp_path / name, content)) == {"Oban | ferry | b"}


@pytest.mark.parametrize("location", ["graph", "graph/*.nt"])
def test_directory_or_pattern_is_one_graph(tmp_path, location):
    for name, content in {"links.nt": LINKS, "labels.nt": LABELS, ".hidden.nt": "?", "notes.pdf": "?"}.items():
        write_file(tmp_path / "graph" / name, content)

    assert get_facts(read_source(tmp_path / location)) == {"Oban | ferry | b"}


def test_blank_nodes_of_different_files_are_distinct(tmp_path):
    for name in "ab":
        write_file(tmp_path / f"{name}.nt", f'<urn:{name}> <urn:p> _:x .\n_:x <urn:q> "{name}{name}" .\n')

    assert {"a | p | aa", "b | p | bb"} <= get_facts(read_source(tmp_path))


def test_edge_table_brings_the_node_table_beside_it(tmp_path):
    write_file(tmp_path / "isles-Nodes.csv", "Id,Label\n1,Oban\n2,Mull\n")
    write_file(tmp_path / "other-nodes.csv", "Id,Label\n1,Wrong\n")

    assert get_facts(read_source(tmp_path / "isles-Edges.csv", "Source,Target\n1,2\n")) == {"Oban | linked to | Mull"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.nt", None, "no such file"),
        ("none*.nt", None, "has no graph files"),
        ("graph.docx", b"x", "must end in"),
        ("cut.nt.gz", gzip.compress(LINKS * 99)[:-9], "ended before"),
        ("plain.nt.gz", LINKS, "Not a gzipped file"),
        ("plain.nt.xz", LINKS, "not supported by decoder"),
        ("plain.zip", LINKS, "not a zip file"),
        ("photos.zip", build_zip({"a.jpg": ""}), "holds 0 graph files"),
        ("large.nt.gz", gzip.compress(b"\n" * 2**20) * 40, "unpacks to more than the limit of 32 MB"),
        ("large.zip", build_zip({"a.nt": "\n" * 40 * 2**20}), "unpacks to more than the limit of 32 MB"),
        ("a.owl", '<?xml version="1.0"?><!-- c --><Ontology xmlns="urn:owl"/>', "OWL/XML.*save it as RDF/XML"),
        ("a.owl", "Prefix(:=<urn:a>)\nOntology(<urn:a>)", "functional.*save it as RDF/XML"),
        ("a.csv", "<!DOCTYPE html>\n<html lang=en>", "HTML page.*download the raw file"),
        ("a.jsonl", '{"topics": []}', "not in a supported graph format"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_unreadable_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(GraphError, match=cause):
        read_source(tmp_path / name, content)


def test_file_over_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(decompression, "MAX_FILE_BYTES", 10)

    with pytest.raises(GraphError, match="larger than the limit"):
        read_source(tmp_path / "a.nt", LINKS)

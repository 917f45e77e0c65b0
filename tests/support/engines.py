"""Oxigraph and Virtuoso, each serving one graph file."""

import contextlib
import gzip
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

from pyoxigraph import RdfFormat, parse, serialize

DBPEDIA_GRAPH = "http://dbpedia.org"
ROW_CAP = 10_000
STARTUP_SECONDS = 90
VIRTUOSO_INI = """
[Database]
DatabaseFile = v.db
ErrorLogFile = v.log
LockFile = v.lck
TransactionFile = v.trx
xa_persistent_file = v.pxa
TempStorage = TempDatabase
[TempDatabase]
DatabaseFile = t.db
TransactionFile = t.trx
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
DirsAllowed = .
NumberOfBuffers = 20000
MaxDirtyBuffers = 12000
CaseMode = 2
[HTTPServer]
ServerPort = 127.0.0.1:{http_port}
ServerThreads = 5
[SPARQL]
ResultSetMaxRows = {row_cap}
MaxQueryExecutionTime = 30
"""


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def has_virtuoso():
    return all(map(shutil.which, ("virtuoso-t", "isql-vt")))


@contextlib.contextmanager
def run_oxigraph(graph_file, directory):
    """Yield the endpoint's URL. The named graphs of a TriG or N-Quads file stay out of the default graph."""
    program = shutil.which("oxigraph", path=os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"])))
    assert program, "the oxigraph package is not installed"
    command = [program, "load", "-l", "db", "-f", Path(graph_file).resolve(), "--lenient"]
    subprocess.run(command, cwd=directory, check=True, capture_output=True)
    port = find_free_port()
    url = f"http://127.0.0.1:{port}/query"
    with _run_server(
        [program, "serve-read-only", "-l", "db", "-b", f"127.0.0.1:{port}", "--timeout-s", "30"], directory, url
    ):
        yield url


@contextlib.contextmanager
def run_virtuoso(graph_file, directory):
    """Yield the endpoint's URL. The triples are in DBpedia's named graph, with a text index."""
    sql_port, http_port = find_free_port(), find_free_port()
    _write_ntriples(graph_file, directory)
    (directory / "virtuoso.ini").write_text(
        VIRTUOSO_INI.format(sql_port=sql_port, http_port=http_port, row_cap=ROW_CAP)
    )
    url = f"http://127.0.0.1:{http_port}/sparql"
    with _run_server(["virtuoso-t", "+foreground", "+configfile", "virtuoso.ini"], directory, url):
        load = (
            f"DB.DBA.TTLP_MT(file_to_string_output('graph.nt'), '', '{DBPEDIA_GRAPH}', 255);"
            " DB.DBA.RDF_OBJ_FT_RULE_ADD(null, null, 'all'); DB.DBA.VT_INC_INDEX_DB_DBA_RDF_OBJ();"
        )
        command = ["isql-vt", f"127.0.0.1:{sql_port}", "dba", "dba", f"exec={load}"]
        result = subprocess.run(command, check=True, capture_output=True, text=True)
        assert "Error" not in result.stderr, result.stderr
        yield url


def read_triples(graph_file):
    """Yield the pyoxigraph triples of an RDF file, which may be gzipped."""
    name = Path(graph_file).name
    rdf_format = RdfFormat.from_extension(name.removesuffix(".gz").rpartition(".")[2])
    with (gzip.open if name.endswith(".gz") else open)(graph_file, "rb") as file:
        yield from (quad.triple for quad in parse(file, rdf_format, lenient=True))


def _write_ntriples(graph_file, directory):
    serialize(read_triples(graph_file), directory / "graph.nt", RdfFormat.N_TRIPLES)


@contextlib.contextmanager
def _run_server(command, directory, url):
    with (directory / "out.log").open("wb") as log:
        process = subprocess.Popen(command, cwd=directory, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + STARTUP_SECONDS
        while not _is_ready(url):
            assert process.poll() is None and time.monotonic() < deadline, (directory / "out.log").read_text()
            time.sleep(0.05)
        yield
    finally:
        process.kill()
        process.wait()


def _is_ready(url):
    with contextlib.suppress(OSError), urllib.request.urlopen(url + "?query=ASK%7B%7D", timeout=5):
        return True
    return False

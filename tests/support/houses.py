"""The graph in houses.ttl, as a file and behind an endpoint."""

from pathlib import Path

HOUSES_FILE = Path(__file__).with_name("houses.ttl")
NAMESPACE = "http://example.org/houses/"
MARKUP_LABEL = "Cleo <img src=x onerror=alert(1)> *Stone*"


def build_iri(name):
    return NAMESPACE + name


def get_names(ids):
    return [iri.removeprefix(NAMESPACE) for iri in ids]

"""Uploads. Those past a limit go to a real server that has little spare memory."""

import gzip
import json
import resource
from pathlib import Path

import pytest

from explorer.server.application import create_app
from explorer.server.config import NetworkConfig
from explorer.studies.simulation.client import ApiClient
from tests.support.browser import run_server
from tests.support.sessions import TOM_HANKS, create_service

SPARE_BYTES = 2**30
PUBLIC_URL = "https://trail.example"


def encode_session(*topics, **settings):
    return json.dumps({"topics": topics, "settings": settings}).encode() + b"\n"


def encode_topic(**fields):
    return encode_session({"core": TOM_HANKS, **fields})


def generate_ids(count):
    return [f"urn:{index}" for index in range(count)]


OVERSIZED_FILES = {
    "compressed graph": ("a.nt.gz", gzip.compress(b" " * 2**24) * 20, "the limit of"),
    "compressed sessions": ("a.jsonl.gz", gzip.compress(b"\n" * 2**24) * 200, "the limit of 4 MB"),
    "session file size": ("a.jsonl", b" " * 5_000_000, "the limit of 4 MB"),
    "nested graph": ("a.jsonld", b"[" * 1_000_000, "nest"),
    "nested session": ("a.jsonl", b'{"topics":' + b"[" * 1_000_000, "recursion limit"),
    "k": ("a.jsonl", encode_session({"core": TOM_HANKS}, k=1001), "less than or equal to 1000"),
    "topics": ("a.jsonl", encode_session(*[{"core": TOM_HANKS}] * 2001), "at most 2000 items"),
    "clicks": ("a.jsonl", encode_topic(clicked=generate_ids(501)), "501 explored entities, and the limit is 500"),
    "topic entities": ("a.jsonl", encode_topic(ignored=generate_ids(100_000)), "the limit is 5,000"),
    "id length": ("a.jsonl", encode_topic(ignored=["x" * 3_000_000]), "3,000,000 characters, and the limit is 4,096"),
    "events per upload": ("a.jsonl", encode_topic(dismissed=generate_ids(4000)) * 50, "limit is 20,000 per upload"),
    "lines": ("a.jsonl", encode_topic() * 1001, "a.jsonl has 1,001 lines, and the limit is 1,000"),
    "keys": ("a.jsonl", encode_topic(**dict.fromkeys(generate_ids(200_000), 0)), "keys, and the limit is 200,000"),
    "sessions": ("a.jsonl", encode_topic() * 51, "the limit is 50"),
}


@pytest.fixture(scope="module")
def limited_client(tmp_path_factory):
    with run_server(tmp_path_factory.mktemp("limits"), "--graph", "starter") as server:
        client = ApiClient(server.url)
        client.send(action={"kind": "jump", "entity": TOM_HANKS})
        if hasattr(resource, "prlimit"):
            data_bytes = int(Path(f"/proc/{server.pid}/statm").read_text().split()[5]) * resource.getpagesize()
            resource.prlimit(server.pid, resource.RLIMIT_DATA, (data_bytes + SPARE_BYTES,) * 2)
        yield client


@pytest.mark.parametrize("case", OVERSIZED_FILES)
def test_file_past_a_limit_is_rejected_and_the_server_keeps_serving(limited_client, case):
    file_name, content, expected = OVERSIZED_FILES[case]

    response = limited_client.http.post(f"{limited_client.url}files?name={file_name}", content, timeout=60)

    assert expected in response.json()["problem"]
    limited_client.send()
    assert limited_client.get_suggested_entities()


def test_public_server_accepts_only_session_files_within_its_limit(starter, tmp_path):
    network = NetworkConfig.from_options("127.0.0.1", 0, PUBLIC_URL)
    client = create_app(create_service([starter], tmp_path), network).server.test_client()

    def upload(file_name, content):
        return client.post(f"{PUBLIC_URL}/files?name={file_name}&graph=starter", data=content)

    assert "session files only" in upload("a.csv", "a,b,c").json["problem"]
    assert not (tmp_path / "imports").exists()
    assert upload("a.jsonl", encode_topic()).json["screen"] == "session"
    response = upload("a.jsonl", b" " * 5_000_000)
    assert (response.status_code, response.json["problem"]) == (
        413,
        "a.jsonl is larger than the limit of 4 MB; split the file",
    )

import io
import json
import zipfile

import pytest

from explorer.server.application import create_app
from explorer.server.config import NetworkConfig
from tests.support.sessions import create_service


@pytest.fixture
def post_preview(starter, tmp_path):
    def post_preview(name, content, options=None, public_url=None):
        network = NetworkConfig.from_options("127.0.0.1", 0, public_url)
        client = create_app(create_service([starter], tmp_path), network).server.test_client()
        query = {"name": name, "options": json.dumps(options or {})}
        return client.post(f"{public_url or ''}/files/preview", query_string=query, data=content).json

    return post_preview


def test_archive_preview_offers_its_edge_table(post_preview):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("nodes.csv", "id,label\n1,Oban\n2,Mull\n")
        archive.writestr("routes.csv", "source,target\n1,2\n")

    preview = post_preview("isles.zip", buffer.getvalue(), {"columns": ["object", "subject"]})

    assert (preview["table"]["name"], preview["facts"]) == ("routes.csv", [["Mull", "linked to", "Oban"]])
    assert preview["other_tables"] == ["nodes.csv (utf-8, comma, header): id = subject, label = label"]


def test_other_formats_have_no_preview(post_preview):
    assert post_preview("graph.ttl", "<urn:a> <urn:p> <urn:b> .") is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"options": {"columns": "subject"}}, "`options` is invalid"),
        ({"options": {"columns": ["object"]}}, "give one subject"),
        ({"public_url": "https://trail.example"}, "session files only"),
    ],
)
def test_invalid_request_is_refused_with_its_cause(post_preview, arguments, cause):
    assert cause in post_preview("a.csv", "a,b,c", **arguments)["problem"]

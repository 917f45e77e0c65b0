import pytest
from limits import RateLimitItemPerHour

from explorer.server.application import create_app
from explorer.server.config import NetworkConfig
from explorer.services.auth import load_operator_key
from explorer.web.security import MAX_REQUEST_BYTES, OPERATOR_COOKIE, VISITOR_COOKIE
from tests.support.sessions import TOM_HANKS, create_service

START_REQUEST = {"idempotency_key": "a", "action": {"kind": "jump", "entity": TOM_HANKS}}


@pytest.fixture
def server(starter, tmp_path):
    return create_app(create_service([starter], tmp_path)).server


def test_visitor_cookie_is_hidden_from_scripts(server):
    client = server.test_client()

    client.get("/")

    assert client.get_cookie(VISITOR_COOKIE).http_only


def test_session_id_reveals_nothing_to_another_browser(server):
    session_id = server.test_client().post("/actions", json=START_REQUEST).json["session"]["id"]

    response = server.test_client().post("/actions", json={"idempotency_key": "b", "session_id": session_id})

    assert response.json["session"] is None
    assert "no such session" in response.json["notice"]["text"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.example"}, 400),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost"}, 200),
    ],
)
def test_foreign_hosts_and_origins_are_rejected(server, headers, status):
    assert server.test_client().post("/actions", json=START_REQUEST, headers=headers).status_code == status


def test_public_server_sets_secure_cookies_and_trusts_only_its_host(starter, tmp_path):
    network = NetworkConfig.from_options("127.0.0.1", 0, "https://trail.example")
    client = create_app(create_service([starter], tmp_path), network).server.test_client()

    assert "Secure" in client.get("https://trail.example/").headers["Set-Cookie"]
    assert client.get("https://other.example/").status_code == 400


@pytest.mark.parametrize(
    "body",
    [
        [],
        {"idempotency_key": "a", "action": {"kind": "shown", "ranker": "x", "items": []}},
        {"idempotency_key": "a", "action": {"kind": "adjust", "k": 21}},
        {"idempotency_key": "a", "topic_index": -1},
    ],
)
def test_malformed_request_gets_a_notice(server, body):
    assert "cannot read" in server.test_client().post("/actions", json=body).json["notice"]["text"]


def test_deeply_nested_request_is_rejected(server):
    response = server.test_client().post("/actions", data="[" * 200_000, content_type="application/json")

    assert response.status_code == 400


def test_oversized_request_is_rejected_with_the_limit(server):
    response = server.test_client().post("/actions", json={"idempotency_key": "a" * MAX_REQUEST_BYTES})

    assert (response.status_code, response.json["problem"]) == (413, "the request is larger than the limit of 256 kB")


def test_rate_limit_applies_to_each_browser_separately(server, monkeypatch):
    monkeypatch.setattr("explorer.web.security.RATE_LIMIT", RateLimitItemPerHour(2))
    fast_client, other_client = server.test_client(), server.test_client()

    statuses = [fast_client.post("/actions", json=START_REQUEST).status_code for _ in range(3)]

    assert statuses == [200, 200, 429]
    assert other_client.post("/actions", json=START_REQUEST).status_code == 200


def test_only_the_operator_key_signs_in(server, tmp_path):
    client = server.test_client()
    assert client.get("/?key=guess").status_code == 403
    assert client.get_cookie(OPERATOR_COOKIE) is None

    assert client.get(f"/?key={load_operator_key(tmp_path)}").location == "/"
    assert client.get_cookie(OPERATOR_COOKIE)
    assert (tmp_path / "operator.key").stat().st_mode & 0o077 == 0

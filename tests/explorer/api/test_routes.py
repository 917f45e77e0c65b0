import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings, strategies
from limits import RateLimitItemPerHour
from schemathesis.specs.openapi import checks

from explorer.api.openapi import API_ROOT
from explorer.api.operations import OPERATION_NAMES
from explorer.server.application import create_app
from explorer.server.runner import BackgroundServer
from explorer.web.security import MAX_REQUEST_BYTES, VISITOR_COOKIE
from kg_cache.starter import build_iri
from recommender import Session, Topic, load_ranker, recommend
from tests.support.docs import list_code_blocks
from tests.support.sessions import TOM_HANKS, create_service

CAST_AWAY = build_iri("Cast Away")
CONFORMANCE_CHECKS = [
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(scope="module")
def service(starter, tmp_path_factory):
    return create_service([starter], tmp_path_factory.mktemp("api"))


@pytest.fixture(scope="module")
def server(service):
    return create_app(service).server


@pytest.fixture
def client(server):
    return server.test_client()


def list_ids(items):
    return [item["entity"]["id"] for item in items]


def start_session(client, **fields):
    return client.post(f"{API_ROOT}/sessions", json={"entity": TOM_HANKS, **fields}).json


def replace_generated_ids(case, session_id):
    """No generated id exists, so without real ones every response would be an error."""
    real_values = {"session_id": session_id, "entity": TOM_HANKS, "core": TOM_HANKS, "graph": "starter"}

    def replace_values(value):
        if isinstance(value, list):
            return list(map(replace_values, value))
        if isinstance(value, dict):
            return {key: real_values.get(key) or replace_values(item) for key, item in value.items()}
        return value

    case.path_parameters, case.query, case.body = map(replace_values, (case.path_parameters, case.query, case.body))


def apply_action(client, view, kind, entity=None, **fields):
    action = {"kind": kind} | ({"entity": entity} if entity else {})
    return client.post(f"{API_ROOT}/sessions/{view['id']}/actions", json={"action": action, **fields})


@pytest.mark.parametrize(
    ("path", "method"), [(path, method) for path, names in OPERATION_NAMES.items() for method in names]
)
def test_responses_conform_to_the_description(server, client, monkeypatch, path, method):
    monkeypatch.setattr("explorer.web.security.RATE_LIMIT", RateLimitItemPerHour(10**6))
    operation = schemathesis.openapi.from_wsgi(f"{API_ROOT}/openapi.json", server)[path][method]
    session_id, statuses = start_session(client)["id"], set()
    cookies = {VISITOR_COOKIE: client.get_cookie(VISITOR_COOKIE).value}

    @given(strategies.one_of([operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]))
    @settings(max_examples=20, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    def check_case(case):
        is_valid = case.meta.generation.mode == schemathesis.GenerationMode.POSITIVE
        if is_valid:
            replace_generated_ids(case, session_id)
        response = case.call(cookies=cookies)
        statuses.add(response.status_code)
        assert response.status_code < 500
        case.validate_response(response, checks=CONFORMANCE_CHECKS)

    check_case()
    assert 200 in statuses


def test_documented_example_runs(service, capsys):
    background_server = BackgroundServer(service)
    exec(list_code_blocks("api.md", "python")[0].replace("http://127.0.0.1:8050", background_server.url), {})
    background_server.close()

    assert len(capsys.readouterr().out.splitlines()) == 8


def test_recommendation_equals_that_of_the_library(client, starter):
    session = Session(topics=[Topic(core=TOM_HANKS, clicked=[CAST_AWAY]), Topic(core=CAST_AWAY)])

    response = client.post(f"{API_ROOT}/recommend", json={"session": session.model_dump(mode="json"), "k": 5})

    expected = [suggestion.entity.id for suggestion in recommend(starter, load_ranker(), session, 5)]
    assert list_ids(response.json["suggestions"]) == expected


def test_neighbour_pages_cover_the_entity_once(client):
    degree = client.get(f"{API_ROOT}/entity", query_string={"entity": TOM_HANKS}).json["entity"]["degree"]
    pages = [
        client.get(f"{API_ROOT}/neighbours", query_string={"entity": TOM_HANKS, "limit": 7, "offset": offset}).json
        for offset in range(0, degree, 7)
    ]

    assert len({entity for page in pages for entity in list_ids(page["neighbours"])}) == degree > 7
    assert [page["has_more"] for page in pages] == [True] * (len(pages) - 1) + [False]


def test_actions_branch_undo_and_repeat_as_on_the_page(client):
    view = start_session(client)
    first, second, third = list_ids(view["suggestions"])[:3]

    for _ in range(2):
        apply_action(client, view, "core", second, seen_ranks=[1, 2], idempotency_key="once")
    branched = apply_action(client, view, "core", third, topic_index=0, seen_ranks=[]).json["session"]["topics"]
    undone = apply_action(client, view, "undo").json

    assert [(topic["core"], topic["parent"]) for topic in branched] == [(second, 0), (TOM_HANKS, None), (third, 0)]
    assert branched[1]["ignored"] == [first]
    assert (len(undone["session"]["topics"]), undone["can_redo"]) == (2, True)
    assert client.get(f"{API_ROOT}/sessions/{view['id']}").json == undone


def test_session_is_private_and_can_be_deleted(server, client):
    view, stranger = start_session(client), server.test_client()
    url = f"{API_ROOT}/sessions/{view['id']}"

    assert [response.status_code for response in (stranger.get(url), stranger.delete(url))] == [404, 404]
    assert stranger.get(f"{API_ROOT}/sessions").json == {"sessions": []}
    assert [client.delete(url).status_code, client.get(url).status_code] == [200, 404]


def test_errors_are_json_with_their_status(client):
    responses = {
        400: client.get(f"{API_ROOT}/search?query=a&limit=0"),
        403: client.get(f"{API_ROOT}/graphs", headers={"Origin": "https://elsewhere.example"}),
        404: client.get(f"{API_ROOT}/entity?entity=urn:nobody"),
        405: client.get(f"{API_ROOT}/recommend"),
        409: apply_action(client, start_session(client), "click", build_iri("Rashomon")),
        413: client.post(f"{API_ROOT}/recommend", data=b" " * (MAX_REQUEST_BYTES + 1)),
    }

    assert [(response.status_code, list(response.json)) for response in responses.values()] == [
        (status, ["problem"]) for status in responses
    ]


def test_client_without_cookies_is_rate_limited(server, monkeypatch):
    monkeypatch.setattr("explorer.web.security.RATE_LIMIT", RateLimitItemPerHour(2))
    client = server.test_client(use_cookies=False)

    assert [client.get(f"{API_ROOT}/graphs").status_code for _ in range(3)] == [200, 200, 429]

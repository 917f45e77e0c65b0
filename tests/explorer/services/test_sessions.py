from concurrent.futures import ThreadPoolExecutor

import pytest

from explorer.domain import validation
from explorer.domain.errors import InvalidActionError, LimitExceededError, PermissionDeniedError, SessionNotFoundError
from explorer.services.auth import Principal
from explorer.services.graph_registry import GraphNotServedError
from explorer.services.overview import list_session_page
from explorer.services.requests import SessionCommand
from explorer.services.session_files import serialize_stored_session
from kg_cache import UnknownEntityError, open_graph
from kg_cache.starter import build_iri
from recommender import Session, recommend
from tests.support.sessions import OWNER, TOM_HANKS, Tab, create_service

READER = Principal("reader")
FORREST_GUMP, CAST_AWAY, KUROSAWA = map(build_iri, ("Forrest Gump", "Cast Away", "Akira Kurosawa"))
on_each_database = pytest.mark.usefixtures("database")


def open_turtle(path, text):
    path.write_text(f"@prefix : <urn:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . {text}")
    return open_graph(path)


def copy_shared_session(tab):
    tab.send_command("share")
    return tab.service.apply_command(READER, SessionCommand(kind="copy", session_id=tab.stored.share_token))


def test_actions_and_impressions_are_logged_and_a_reload_logs_nothing(service):
    tab = Tab(service)
    first_list = tab.suggested

    tab.send_action("click", entity=first_list[0])
    Tab(service, session_id=tab.session_id)

    _, impression, click, _ = tab.stored.events
    assert [item.entity for item in impression.body.items] == first_list
    assert (impression.body.ranker, click.impression_seq, click.body.entity) == ("nfmn", impression.seq, first_list[0])


def test_more_never_repeats_a_suggestion_and_runs_out(service):
    tab, suggested = Tab(service), []
    while tab.suggested:
        suggested += tab.suggested
        tab.send_action("more")

    graph = tab.result.graph
    assert len(suggested) == len(set(suggested))
    assert {graph.ids[node] for node in tab.result.neighbourhood.nodes if not graph.is_literal[node]} <= set(suggested)


def test_repeated_request_is_logged_once(service):
    tab = Tab(service)
    request = tab.build_request("more")

    tab.send(request)
    tab.send(request)

    assert tab.event_kinds.count("more") == 1


def test_stale_tab_acts_on_its_own_topic(service):
    tab = Tab(service)
    stale_tab = Tab(service, session_id=tab.session_id)

    tab.send_action("core", entity=FORREST_GUMP)
    stale_tab.send_action("click", entity=CAST_AWAY)

    assert [topic.clicked for topic in tab.topics] == [(FORREST_GUMP, CAST_AWAY), ()]


@on_each_database
def test_concurrent_actions_are_each_logged_once(service):
    tab = Tab(service)
    first_list = tab.suggested
    requests = [tab.build_request("click", entity=entity) for entity in first_list] * 2

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(tab.send, requests))

    assert sorted(tab.topics[0].clicked) == sorted(first_list)
    assert tab.event_kinds.count("click") == len(first_list)


def test_another_process_restores_the_state_and_recommend_agrees(service, starter, tmp_path):
    tab = Tab(service)
    tab.send_action("dismiss", entity=CAST_AWAY)
    tab.send_action("core", entity=FORREST_GUMP)
    tab.send_action("adjust", k=5)

    restored = Tab(create_service([starter], tmp_path), session_id=tab.session_id)

    assert restored.result.state == tab.result.state
    ranker = service.models.get_model(starter).ranker
    assert recommend(starter, ranker, restored.stored.to_exported_session()) == tab.result.ranking.suggestions


@pytest.mark.parametrize("stranger", [READER, Principal("reader", is_operator=True)], ids=["visitor", "operator"])
def test_session_id_grants_nothing_to_another_principal(service, stranger):
    tab = Tab(service)

    with pytest.raises(SessionNotFoundError):
        service.apply_action(stranger, tab.session_id, tab.build_request("more"))


def test_invalid_actions_are_rejected_and_not_logged(service):
    tab = Tab(service, FORREST_GUMP)
    tab.send_action("core", entity=TOM_HANKS)
    event_kinds, graph = tab.event_kinds, tab.result.graph
    date = next(graph.ids[node] for node in tab.result.neighbourhood.nodes if graph.is_literal[node])

    for kind, fields, message in [
        ("click", {"entity": KUROSAWA}, "not a neighbour"),
        ("core", {"entity": date}, "cannot be a core"),
        ("dismiss", {"entity": FORREST_GUMP}, "cannot be dismissed"),
        ("more", {"topic_index": 7}, "no such topic"),
        ("jump", {"entity": "urn:nothing"}, "no entity"),
    ]:
        with pytest.raises((InvalidActionError, UnknownEntityError), match=message):
            tab.send_action(kind, **fields)

    assert tab.event_kinds == event_kinds


def test_full_session_rejects_actions_and_stays_readable(service, monkeypatch):
    tab = Tab(service)
    monkeypatch.setattr(validation, "MAX_EVENTS", 2)

    with pytest.raises(LimitExceededError, match="has 2 events, and the limit is 2"):
        tab.send_action("more")

    assert Tab(service, session_id=tab.session_id).suggested == tab.suggested


def test_reader_navigates_without_writing_and_cannot_act(service):
    tab = Tab(service)
    tab.send_action("core", entity=FORREST_GUMP)
    tab.send_command("share")
    event_kinds = tab.event_kinds
    reader_tab = Tab(service, session_id=tab.stored.share_token, principal=READER)

    reader_tab.send_action("return", topic_index=0)
    with pytest.raises(PermissionDeniedError):
        reader_tab.send_action("more")

    assert reader_tab.result.topic.core == TOM_HANKS
    assert (tab.event_kinds, tab.stored.state.current_topic.core) == (event_kinds, FORREST_GUMP)


@on_each_database
@pytest.mark.parametrize("removal", ["undo", "forget"])
def test_share_link_reveals_nothing_that_the_owner_removed(service, starter, removal):
    tab = Tab(service, FORREST_GUMP)
    tab.send_action("adjust", k=1, seen_ranks=())
    listed = {item.entity for _, impression in tab.result.state.impressions.values() for item in impression.items}
    graph = tab.result.graph
    secret = next(graph.ids[node] for node in tab.result.neighbourhood.nodes if graph.ids[node] not in listed)
    tab.send_action("click", entity=secret, seen_ranks=())
    tab.send_action(removal, entity=secret, seen_ranks=())

    copy = service.store.read_session(copy_shared_session(tab))

    assert copy.state.redo_count == 0
    assert secret not in [getattr(event.body, "entity", None) for event in copy.events]
    shared_file = Session.model_validate_json(serialize_stored_session(tab.stored, starter, is_shared=True))
    assert f'"entity":"{secret}","link"' not in shared_file.model_dump_json()
    assert secret not in shared_file.list_entities()
    assert shared_file.id == ""


@on_each_database
def test_repeated_copy_is_one_session_until_the_reader_acts_in_it(service):
    tab = Tab(service)
    tab.send_action("click", entity=CAST_AWAY)
    copy_id = copy_shared_session(tab)
    copy_tab = Tab(service, session_id=copy_id, principal=READER)

    assert copy_shared_session(tab) == copy_id
    copy_tab.send_action("more")
    assert copy_shared_session(tab) != copy_id
    assert len(list_session_page(service, READER).sessions) == 2


def test_repeated_replay_is_one_session_at_its_first_step(service, starter):
    session = Session(topics=[{"core": TOM_HANKS, "clicked": [CAST_AWAY], "ignored": []}, {"core": CAST_AWAY}])
    tab = Tab(service, session_id=service.import_session(OWNER, starter, session, rewound=True))
    tab.send_action("redo")

    assert service.import_session(OWNER, starter, session, rewound=True) == tab.session_id
    assert (tab.stored.state.undo_count, tab.stored.state.redo_count) == (0, 2)


@on_each_database
def test_storage_limit_stops_one_visitor_until_they_delete_a_session(starter, tmp_path):
    service = create_service([starter], tmp_path, storage_limit_bytes=20_000)
    full_tab, other_tab = Tab(service), Tab(service, FORREST_GUMP)

    with pytest.raises(LimitExceededError, match=r"limit on this server is 0\.02 MB per visitor"):
        for _ in range(20):
            full_tab.send_action("drag", node="x" * 2000, x=0, y=0)
    with pytest.raises(LimitExceededError):
        other_tab.send_command("copy")

    assert Tab(service, principal=READER).suggested
    full_tab.send_command("delete")
    other_tab.send_action("more")


@on_each_database
def test_missing_graph_is_named_and_its_sessions_attach_to_another(starter, tmp_path):
    old_source = open_turtle(tmp_path / "old.ttl", ":a :knows :b, :c .")
    old_service = create_service([old_source], tmp_path)
    session_ids = [Tab(old_service, core).session_id for core in ("urn:a", "urn:b")]
    other_visitor_id = Tab(old_service, "urn:a", principal=READER).session_id
    new_source = open_turtle(tmp_path / "new.ttl", ":a :likes :b, :d . :x :y :z .")
    service = create_service([starter, new_source], tmp_path)

    def attach(graph_key):
        service.apply_command(OWNER, SessionCommand(kind="attach", session_id=session_ids[0], graph_key=graph_key))

    with pytest.raises(GraphNotServedError, match=r"the graph old\.ttl is not being served"):
        Tab(service, session_id=session_ids[0])
    with pytest.raises(InvalidActionError, match="World cinema has no entity 'urn:a'"):
        attach("starter")
    attach(new_source.key)

    assert [sorted(Tab(service, session_id=id_).suggested) for id_ in session_ids] == [["urn:b", "urn:d"], ["urn:a"]]
    assert service.store.read_session(other_visitor_id).settings.graph == old_source.key


@on_each_database
def test_session_opens_after_its_core_is_removed_from_the_graph(tmp_path):
    source = open_turtle(tmp_path / "g.ttl", ':a :knows :b, :c . :b rdfs:label "Bea" .')
    tab = Tab(create_service([source], tmp_path), "urn:a")
    tab.send_action("core", entity="urn:b")
    edited_source = open_turtle(tmp_path / "g.ttl", ":a :knows :c, :d .")

    tab = Tab(create_service([edited_source], tmp_path), session_id=tab.session_id)

    core = tab.result.get_entity("urn:b")
    assert (core.label, core.description, tab.suggested) == ("Bea", "No longer in this graph", [])
    assert (tab.result.is_missing("urn:b"), tab.result.is_missing("urn:a")) == (True, False)
    tab.send_action("return", topic_index=0)
    assert sorted(tab.suggested) == ["urn:c", "urn:d"]

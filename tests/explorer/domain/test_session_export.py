"""Properties that hold for any sequence of actions."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.domain.errors import InvalidActionError
from explorer.domain.events import Impression
from explorer.domain.session_import import convert_session_to_events
from explorer.domain.session_state import SessionState, build_session_state, resolve_undo_redo
from explorer.services.session_files import serialize_stored_session
from kg_cache.starter import build_iri
from recommender import Session, recommend
from tests.support.sessions import Tab, create_service

NAVIGATION_KINDS = ["core", "return", "core", "return", "core", "jump", "follow", "undo", "redo"]
ACTION_KINDS = [*NAVIGATION_KINDS, "click", "dismiss", "more", "forget", "adjust", "filter", "steer"]
STEPS = st.lists(
    st.tuples(st.sampled_from(ACTION_KINDS), st.integers(0, 50), st.integers(0, 8)), min_size=6, max_size=16
)
JUMP_TARGETS = [build_iri(name) for name in ("Tom Hanks", "Sean Penn", "Forrest Gump", "Robin Wright")]
seeded = settings(max_examples=15, derandomize=True, deadline=None, database=None)


@pytest.fixture(scope="module")
def shared_service(starter, tmp_path_factory):
    return create_service([starter], tmp_path_factory.mktemp("properties"))


def send_step(tab, kind, choice, seen_count):
    """Send one action whose arguments `choice` selects from the tab's current state."""

    def select(options):
        return options[choice % len(options)]

    state, suggestions = tab.result.state, tab.result.ranking.suggestions
    clicked = [entity for topic in state.topics for entity in topic.clicked]
    relation = select(suggestions).relation.iri if suggestions else "urn:none"
    fields = {
        "return": {"topic_index": select(range(len(state.topics)))},
        "forget": {"entity": select(clicked or JUMP_TARGETS), "topic_index": select(range(len(state.topics)))},
        "jump": {"entity": select(JUMP_TARGETS)},
        "follow": {"steps": [{"entity": entity} for entity in JUMP_TARGETS[choice % 3 :]]},
        "adjust": {"k": 1 + choice % 8, "nf_length": choice % 3},
        "filter": select([{"direction": "in"}, {"relation": relation}, {}]),
        "steer": {"keys": [relation], "level": choice % 5 - 2},
    }.get(kind, {"entity": select(tab.suggested + clicked or JUMP_TARGETS)})
    with suppress(InvalidActionError):
        tab.send_action(kind, seen_ranks=tuple(range(1, seen_count + 1)), **fields)


def export_session(tab, as_request=False):
    return Session.model_validate_json(serialize_stored_session(tab.stored, tab.result.source, as_request))


def list_scores(tab, session):
    ranker = tab.service.models.get_model(tab.result.source).ranker
    return [(item.entity.id, item.score) for item in recommend(tab.result.source, ranker, session)]


def list_logged_scores(impression):
    return [(item.entity, item.score) for item in impression.items]


@seeded
@given(steps=STEPS, as_request=st.booleans())
def test_every_logged_list_is_reproduced_from_the_exported_session(shared_service, starter, steps, as_request):
    tab = Tab(shared_service)
    for step in steps:
        send_step(tab, *step)
    logged = [event.body for event in resolve_undo_redo(tab.stored.events)[0] if isinstance(event.body, Impression)]

    initial_settings, events = convert_session_to_events(starter, export_session(tab, as_request))

    state, reproduced = SessionState(initial_settings), []
    for event in events:
        if isinstance(event.body, Impression):
            reproduced.append(list_scores(tab, state.to_ranking_session()))
        state.apply_event(event)
    assert reproduced == list(map(list_logged_scores, logged))


@seeded
@given(steps=STEPS, as_request=st.booleans())
def test_rewound_session_is_the_request_on_arrival(shared_service, steps, as_request):
    tab = Tab(shared_service)
    request_by_number = {0: tab.result.ranking.request.session}
    for step in steps:
        topic_count, is_redo = len(tab.result.state.topics), step[0] == "redo"
        send_step(tab, *step)
        state = tab.result.state
        if len(state.topics) > topic_count and not is_redo:
            # A path opens its other topics without showing their lists, and may end on an existing core.
            request_by_number = {number: value for number, value in request_by_number.items() if number < topic_count}
            if state.current_index == len(state.topics) - 1 and step[0] != "follow":
                request_by_number[state.current_index] = tab.result.ranking.request.session

    session = export_session(tab, as_request)

    for index, topic in enumerate(session.topics):
        if expected := request_by_number.get(topic.number):
            rewound = session.rewind_to_topic(index)
            assert list(map(vars, rewound.topics)) == list(map(vars, expected.topics))
            assert list_scores(tab, rewound) == list_scores(tab, expected)


@seeded
@given(steps=STEPS)
def test_session_without_its_log_imports_to_the_same_request(shared_service, starter, steps):
    tab = Tab(shared_service)
    for step in steps:
        send_step(tab, *step)
    request = tab.result.state.to_ranking_session()

    imported = build_session_state(*convert_session_to_events(starter, request)).to_ranking_session()

    assert list_scores(tab, imported) == list_scores(tab, request)


@seeded
@given(steps=STEPS)
def test_undo_and_redo_restore_each_request(shared_service, steps):
    tab = Tab(shared_service)
    requests = [tab.result.state.to_ranking_session()]
    for step in (step for step in steps if step[0] not in ("undo", "redo")):
        send_step(tab, *step)
        if tab.result.state.undo_count == len(requests):
            requests.append(tab.result.state.to_ranking_session())

    for kind, expected_requests in (("undo", requests[-2::-1]), ("redo", requests[1:])):
        for expected in expected_requests:
            tab.send_action(kind)
            assert tab.result.state.to_ranking_session() == expected


@pytest.mark.usefixtures("database")
def test_branched_session_rewinds_without_later_clicks(service):
    best_actor, penn, gump = map(build_iri, ("Academy Award for Best Actor", "Sean Penn", "Forrest Gump"))
    tab = Tab(service)
    tab.send_action("core", entity=best_actor)
    shown_at_award = tab.suggested
    tab.send_action("click", entity=penn)
    tab.send_action("return", topic_index=0)
    tab.send_action("click", entity=build_iri("Cast Away"))
    tab.send_action("core", entity=gump)
    shown_at_film = tab.suggested

    at_award, at_film = map(export_session(tab).rewind_to_topic, (1, 2))

    assert [topic.clicked for topic in at_award.topics] == [(best_actor,), ()]
    assert [topic.number for topic in at_film.topics] == [1, 0, 2]
    assert [[entity for entity, _ in list_scores(tab, request)] for request in (at_award, at_film)] == [
        shown_at_award,
        shown_at_film,
    ]

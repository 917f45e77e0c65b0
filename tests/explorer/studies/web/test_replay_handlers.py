from tests.support.studies import INTERLEAVED_CONDITIONS


def test_replay_shows_the_logged_lists_and_writes_nothing(serve_study):
    server = serve_study(design="interleaving", conditions=INTERLEAVED_CONDITIONS)
    client = server.enrol_participant().start_task()
    displayed_lists = [client.get_suggested_entities()]
    for kind in ("click", "dismiss", "undo", "more"):
        first, second, *_ = displayed_lists[-1]
        fields = {"entity": first} if kind in ("click", "dismiss") else {}
        client.send_action(kind, task={"hovers": [[second, 200]]}, **fields)
        displayed_lists.append(client.get_suggested_entities())
    session_id, operator = client.session.id, server.open_operator_client()
    expected_events = server.store.read_session(session_id).events

    for step, expected_entities in enumerate(displayed_lists):
        operator.send(screen="replay", session_id=session_id, view={"step": step}, action={"kind": "more"})
        assert operator.get_suggested_entities() == expected_entities

    assert server.store.read_session(session_id).events == expected_events


def test_replay_starts_at_zero_and_names_participant_task_and_condition(serve_study):
    server = serve_study()
    session_id = server.enrol_participant().start_task().session.id
    [data] = server.read_report().participants

    banner = repr(server.open_operator_client().send(screen="replay", session_id=session_id).regions["banner"])

    assert "0:00 · Started at Tom Hanks" in banner
    assert f"Participant {data.participant.id} · task “look” · condition “{data.participant_row.group}”" in banner

"""The fold and the validation of actions, driven through the session service."""

import pytest

from kg_cache import open_graph
from kg_cache.starter import build_iri
from tests.support.sessions import TOM_HANKS, Tab, create_service

FORREST_GUMP, CAST_AWAY, KUROSAWA = map(build_iri, ("Forrest Gump", "Cast Away", "Akira Kurosawa"))


@pytest.fixture
def award_tab(tmp_path):
    """The actor has three relations with the award, one of them incoming."""
    (tmp_path / "award.ttl").write_text(
        "@prefix : <urn:> . :actor :received :award; :nominatedFor :award; :actedIn :film; :spouse :singer . "
        ":award :winner :actor . :film :won :award ."
    )
    return Tab(create_service([open_graph(tmp_path / "award.ttl")], tmp_path), "urn:actor")


def get_main_relation(tab, core, neighbour):
    relation = tab.result.get_relations(core, neighbour)[0]
    return relation.iri, relation.incoming


def test_seen_suggestions_are_ignored_only_after_the_topic_is_left(service):
    tab = Tab(service)
    first_list = tab.suggested

    tab.send_action("click", entity=first_list[0], seen_ranks=(1, 2, 3))
    assert tab.topics[0].ignored == ()
    tab.send_action("core", entity=first_list[0], seen_ranks=())
    assert (tab.topics[0].clicked, tab.topics[0].ignored) == ((first_list[0],), tuple(first_list[1:3]))


def test_return_reopens_a_topic_and_a_branch_records_its_parent(service):
    tab = Tab(service)
    tab.send_action("core", entity=FORREST_GUMP)
    tab.send_action("return", topic_index=0)
    assert tab.result.state.to_ranking_session().topics[-1].ignored == ()

    tab.send_action("core", entity=CAST_AWAY)
    tab.send_action("jump", entity=KUROSAWA)
    tab.send_action("jump", entity=FORREST_GUMP)

    state = tab.result.state
    assert [(topic.parent_index, topic.is_jump) for topic in state.topics[1:]] == [(0, False), (0, False), (2, True)]
    assert state.current_index == 1


def test_latest_feedback_on_an_entity_replaces_the_earlier(service):
    tab = Tab(service)
    tab.send_action("click", entity=CAST_AWAY)

    tab.send_action("dismiss", entity=CAST_AWAY)
    assert (tab.topics[0].clicked, tab.topics[0].dismissed) == ((), (CAST_AWAY,))
    tab.send_action("click", entity=CAST_AWAY)
    assert (tab.topics[0].clicked, tab.topics[0].dismissed) == ((CAST_AWAY,), ())


@pytest.mark.parametrize(("first_kind", "later_kind"), [("click", "dismiss"), ("dismiss", "click")])
def test_feedback_reversed_in_a_later_topic_is_not_ignored_in_the_earlier(award_tab, first_kind, later_kind):
    award_tab.send_action(first_kind, entity="urn:award")
    award_tab.send_action("core", entity="urn:film")

    award_tab.send_action(later_kind, entity="urn:award")

    earlier_topic = award_tab.topics[0]
    assert (earlier_topic.clicked, earlier_topic.dismissed) == (("urn:film",), ())
    assert earlier_topic.ignored == ("urn:singer",)


def test_clicked_entities_keep_their_slots(service):
    tab = Tab(service)
    for kind in ("click", "dismiss", "click", "click", "dismiss"):
        old_slots = tab.result.topic.slots
        tab.send_action(kind, entity=tab.suggested[1])
        new_slots = tab.result.topic.slots
        assert all(new_slots[entity] == slot for entity, slot in old_slots.items() if entity in new_slots)
        assert len(set(new_slots.values())) == len(new_slots)


@pytest.mark.parametrize("link", [("urn:received", False), ("urn:nominatedFor", False), ("urn:winner", True)])
def test_followed_relation_is_kept_in_every_later_topic(award_tab, link):
    award_tab.send_action("core", entity="urn:award", link={"relation": link[0], "incoming": link[1]})
    assert get_main_relation(award_tab, "urn:actor", "urn:award") == link

    award_tab.send_action("return", topic_index=0)
    assert get_main_relation(award_tab, "urn:actor", "urn:award") == link


def test_click_on_a_card_follows_the_relation_that_the_card_named(award_tab):
    award_tab.send_action("filter", relation="urn:winner")
    award_tab.send_action("click", entity="urn:award")

    award_tab.send_action("filter")

    assert get_main_relation(award_tab, "urn:actor", "urn:award") == ("urn:winner", True)


def test_link_that_the_graph_lacks_is_not_stored(award_tab):
    award_tab.send_action("click", entity="urn:singer", link={"relation": "urn:invented", "incoming": True})

    assert award_tab.result.topic.links["urn:singer"].relation == "urn:spouse"


@pytest.mark.parametrize(
    "action",
    [
        {"kind": "core", "entity": "urn:actor"},
        {"kind": "follow", "steps": [{"entity": "urn:award"}, {"entity": "urn:actor"}]},
    ],
    ids=["core", "follow"],
)
def test_step_to_an_existing_core_keeps_its_link(award_tab, action):
    award_tab.send_action("core", entity="urn:film")
    award_tab.send_action("core", entity="urn:award")

    award_tab.send_action(**action)

    assert [topic.clicked for topic in award_tab.topics] == [("urn:film",), ("urn:award",), ("urn:actor",)]
    assert award_tab.result.topic.core == "urn:actor"


def test_jump_to_a_suggested_entity_is_a_click(award_tab):
    award_tab.send_action("jump", entity="urn:singer")

    first_topic, second_topic = award_tab.result.state.topics
    assert (first_topic.clicked, first_topic.links["urn:singer"].relation) == (("urn:singer",), "urn:spouse")
    assert "urn:singer" not in award_tab.topics[0].ignored
    assert not second_topic.is_jump


def test_return_after_undo_keeps_redo_and_redo_restores_the_exact_state(service):
    tab = Tab(service)
    tab.send_action("core", entity=FORREST_GUMP)
    tab.send_action("core", entity=build_iri("Robin Wright"))
    expected_state = tab.stored.state
    tab.send_action("undo")

    tab.send_action("return", topic_index=0)
    assert (tab.result.topic.core, tab.result.state.redo_count, tab.stored.state.redo_count) == (TOM_HANKS, 1, 1)
    tab.send_action("redo")
    assert tab.stored.state == expected_state


def test_new_action_clears_redo(service):
    tab = Tab(service)
    tab.send_action("click", entity=CAST_AWAY)
    tab.send_action("undo")

    tab.send_action("more")

    assert tab.stored.state.redo_count == 0

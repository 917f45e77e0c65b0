import pytest

from explorer.domain import expansion
from explorer.domain.condition import ConditionSettings
from explorer.domain.errors import InvalidActionError
from explorer.services.entity_collections import list_map_points, load_collection
from explorer.services.entity_table import build_table
from explorer.services.graph_export import export_session
from kg_cache import Relation
from tests.support.houses import build_iri, get_names
from tests.support.sessions import OWNER

CHILD = build_iri("child")


def test_expansion_is_one_undoable_event_and_no_feedback(open_houses):
    tab = open_houses("ada")
    forged = [{"entity": build_iri("war"), "label": "forged"}]
    tab.send_action("expand", relation=CHILD, incoming=False, steps=5, entities=forged)
    # The cycle from Finn back to Ada ends the walk.
    assert sorted(get_names(load_collection(tab.result).entities)) == ["ada", "ben", "cleo", "dan", "eve", "finn"]
    assert [kind for kind in tab.event_kinds if kind != "shown"] == ["jump", "expand"]
    assert tab.topics[0].clicked == ()
    assert b"Finn Stone" in export_session(tab.service, OWNER, tab.session_id, "csv")
    tab.send_action("undo")
    assert get_names(load_collection(tab.result).entities) == ["ada"]


def test_expansion_obeys_direction_limit_and_dismissals(open_houses, monkeypatch):
    tab = open_houses("eve")
    tab.send_action("expand", relation=CHILD, incoming=True, steps=3)
    assert get_names(tab.result.topic.added_labels) == ["ben", "ada", "finn"]
    tab.send_action("dismiss", entity=build_iri("ada"))
    assert get_names(tab.result.topic.added_labels) == ["ben"]
    tab.send_action("expand", relation=CHILD, incoming=True, steps=0)
    assert tab.result.topic.expansions == ()
    with pytest.raises(InvalidActionError, match="leads to no entity"):
        tab.send_action("expand", relation=build_iri("partOf"), incoming=True)
    monkeypatch.setattr(expansion, "MAX_ADDED_ENTITIES", 2)
    tab = open_houses("ada")
    tab.send_action("expand", relation=CHILD, incoming=False, steps=5)
    assert len(tab.result.topic.added_labels) == 2


def test_table_sorts_by_value_with_empty_cells_last(open_houses):
    collection = load_collection(open_houses("ada").result, Relation(CHILD, "child", incoming=False))
    columns = [build_iri("birthDate"), build_iri("heightCm")]
    for column in columns:  # as text, "July 1825" and "180" would come first in one direction each
        for is_descending, expected in ((False, ["cleo", "ben", "dan"]), (True, ["ben", "cleo", "dan"])):
            table = build_table(collection, columns, column, is_descending)
            assert get_names(collection.entities[row] for row in table.rows) == expected
    assert "'=Dan Stone" in table.format_csv()


def test_map_has_the_members_with_coordinates(open_houses):
    collection = load_collection(open_houses("war").result, Relation(build_iri("partOf"), "part of", incoming=True))
    positions = {point.label: (point.latitude, point.longitude) for point in list_map_points(collection)}
    assert positions == {"Battle of the Ford": (50, 4), "Battle of the Hill": (48, 9)}


def test_hidden_relation_leaves_suggestions_and_columns(open_houses):
    tab = open_houses("ada")
    tab.send_action("hide", relation=build_iri("citizenship"))
    assert build_iri("realm") not in tab.suggested and build_iri("guild") in tab.suggested
    labels = [column.relation.label for column in build_table(load_collection(tab.result)).properties]
    assert "citizenship" not in labels and "birth place" in labels


@pytest.mark.parametrize(
    ("kind", "view"), [("expand", "expand"), ("note", "notes"), ("compare", "compare"), ("hide", "overview")]
)
def test_condition_allows_an_action_only_with_its_view(kind, view):
    condition = ConditionSettings(teams=(), reasons=True, images=False, views=("topic", "neighbours"), seed="")
    assert not condition.allows_action(kind)
    assert condition.model_copy(update={"views": (view,)}).allows_action(kind)

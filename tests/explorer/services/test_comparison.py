from explorer.services.comparison import compare_entities, connect_entities
from tests.support.houses import build_iri, get_names


def test_shared_facts_are_ordered_by_holders_and_specificity(open_houses):
    comparison = compare_entities(open_houses("ada").result, tuple(map(build_iri, ("ada", "ben", "gil"))))
    labels = [fact.value.label for fact in comparison.shared]
    assert labels[:3] == ["Masons Guild", "Northby", "The Realm"]
    assert sorted(labels[3:]) == ["Onward", "Town Choir"]
    assert [(a.label, relation.label, b.label) for a, relation, b in comparison.direct_links] == [
        ("Ada Stone", "child", "Ben Stone")
    ]
    birth_dates = next(facts for facts in comparison.distinct if facts.relation.label == "birth date")
    assert [cell.labels for cell in birth_dates.cells] == [("4 March 1800",), ("July 1825",), ()]


def test_unknown_entity_is_left_out_of_a_comparison(open_houses):
    comparison = compare_entities(open_houses("ada").result, (build_iri("ada"), build_iri("nobody"), "not an IRI"))
    assert get_names(entity.id for entity in comparison.entities) == ["ada"]


def test_paths_join_several_entities_and_avoid_the_hub(open_houses):
    paths = connect_entities(open_houses("ada").result, tuple(map(build_iri, ("ada", "gil", "eve"))))
    names = [get_names(entity.id for entity in path.entities) for path in paths]
    assert len(names) == 2 and {path[end] for path in names for end in (0, -1)} == {"ada", "gil", "eve"}
    assert not any("realm" in path for path in names)

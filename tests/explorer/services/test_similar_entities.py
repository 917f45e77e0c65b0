from explorer.services.similar_entities import find_similar_entities
from tests.support.houses import build_iri, get_names


def test_best_match_is_beyond_the_neighbours_and_has_a_path(open_houses):
    tab = open_houses("ada")
    for name in ("ben", "cleo"):
        tab.send_action("click", entity=build_iri(name))
    tab.send_action("dismiss", entity=build_iri("dan"))
    matches = find_similar_entities(tab.result)
    assert get_names(entity.id for entity in matches[0].path.entities) == ["cleo", "choir", "gil"]
    assert not matches[0].is_neighbour
    assert not {"ada", "ben", "cleo", "dan"} & set(get_names(match.entity.id for match in matches))

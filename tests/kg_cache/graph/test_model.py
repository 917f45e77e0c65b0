import pytest

from kg_cache.rdf.namespaces import LABEL, TYPE, WD, XSD
from kg_cache.rdf.terms import RdfLiteral
from tests.support.graph_queries import EX, get_edges, get_entity, get_links, get_neighbours_by_label, read_turtle


def test_annotations_describe_an_entity_and_are_not_edges(tmp_path):
    source = read_turtle(
        tmp_path,
        """:amelie a :FeatureFilm; rdfs:label "Amélie"@en, "Die fabelhafte Welt"@de; schema:description "2001 film"@en;
            schema:image :poster.png; :directedBy :jeunet; :released "2001-04-25"^^xsd:date .""",
    )

    entity = get_entity(source, EX + "amelie")
    assert (entity.description, entity.types, entity.image) == ("2001 film", ("Feature film",), EX + "poster.png")
    assert [get_entity(source, entity.id, tag).label for tag in ("de-at", "es")] == ["Die fabelhafte Welt", "Amélie"]
    assert get_links(source, entity.id) == {("directed by", False, "jeunet"), ("released", False, "25 April 2001")}
    assert get_links(source, EX + "jeunet") == {("directed by", True, "Amélie")}


@pytest.mark.parametrize(
    ("statements", "expected_label"),
    [
        (":vase :made [ a :Firing; :by :Ito; :in :Arita ] .", "Firing: Ito, Arita"),
        (':vase :made [ :step [ :tool "wheel" ] ] .', "wheel"),
        (":vase :made [ a :Firing ] .", "Firing of vase"),
        (":vase :maker [] .", "maker of vase"),
        (":vase :made _:a . _:a :next _:b . _:b :next _:a .", "made of vase"),
        (":vase :made :firing_12 . :firing_12 a :Firing; :by :Ito; :in :Arita .", "firing 12: Ito, Arita"),
        (
            ":vase :made <urn:uuid:%s> . <urn:uuid:%s> :by :Ito ." % (("12345678-1234-1234-1234-123456789abc",) * 2),
            "Ito",
        ),
        (":vase :shownAt :Expo_70 . :Expo_70 a :Fair; :in :Osaka .", "Expo 70"),
    ],
)
def test_anonymous_node_is_named_from_its_contents(tmp_path, statements, expected_label):
    assert list(get_neighbours_by_label(read_turtle(tmp_path, statements), EX + "vase")) == [expected_label]


def test_fact_keeps_its_original_literal(tmp_path):
    source = read_turtle(tmp_path, ':tom :born "1956-07-09"^^xsd:date; :motto "Onward"@en, "Weiter"@de .')
    graph, facts = source.graph, get_neighbours_by_label(source, EX + "tom")

    assert graph.get_literal(graph.get_node(facts["9 July 1956"].id)) == RdfLiteral("1956-07-09", "", XSD + "date")
    assert graph.get_literal(graph.get_node(facts["Onward"].id), "de") == RdfLiteral("Weiter", "de")


def test_blank_node_triples_include_nested_nodes(tmp_path):
    source = read_turtle(tmp_path, ':ada :address [ a :Address; :number 12; :town [ rdfs:label "Ockham" ] ] .')
    (address,) = get_neighbours_by_label(source, EX + "ada").values()
    town = get_neighbours_by_label(source, address.id)["Ockham"]

    assert set(source.graph.get_blank_node_triples(source.graph.get_node(address.id))) == {
        (address.id, TYPE, EX + "Address"),
        (address.id, EX + "number", RdfLiteral("12", "", XSD + "integer")),
        (address.id, EX + "town", town.id),
        (town.id, LABEL, RdfLiteral("Ockham")),
    }


@pytest.mark.parametrize(
    ("predicate", "declaration", "expected_label"),
    [
        (":wrote", ":wrote owl:inverseOf :writtenBy .", "written by"),
        (":wrote", ':author owl:inverseOf :wrote; rdfs:label "has author" .', "has author"),
        ("wdt:P1", 'wd:P1 wdt:P7087 wd:Q9 . wd:Q9 rdfs:label "author"@en .', "author"),
        ("wdt:P1", 'wd:P1 wdt:P1696 wd:P2, wd:P3 . wd:P2 rdfs:label "father" . wd:P3 rdfs:label "mother" .', ""),
        (":wrote", "", ""),
    ],
)
def test_relation_has_the_label_of_its_declared_inverse(tmp_path, predicate, declaration, expected_label):
    graph = read_turtle(tmp_path, f"wd:Q1 {predicate} wd:Q2 . {declaration}").graph

    assert [relation.inverse_label for relation, _ in get_edges(graph, WD + "Q2")] == [expected_label]

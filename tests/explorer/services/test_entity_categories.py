import pytest

from explorer.services.entity_categories import classify_entity
from kg_cache import open_graph


@pytest.mark.parametrize(
    ("statements", "expected_category"),
    [
        ('a [rdfs:label "x"], :t . :t rdfs:label "city of the United States"', "place"),
        ('a :t . :t rdfs:label "film director"', "person"),
        ("a :MusicalWork", "work"),
        ("a :FilmFestival", "event"),
        ("a :SoccerClub, :Agent, :Organisation", "organisation"),
        (":birthPlace :town", "person"),
        ("a :ChemicalElement", "concept"),
    ],
)
def test_category_follows_types_then_relations(tmp_path, statements, expected_category):
    prefixes = "@prefix : <urn:x:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."
    (tmp_path / "graph.ttl").write_text(f"{prefixes} :subject :near :other ; {statements} .")
    graph = open_graph(tmp_path / "graph.ttl").get_neighbourhood_graph("urn:x:subject")

    assert classify_entity(graph.get_entity(graph.get_node("urn:x:subject")), graph) == expected_category

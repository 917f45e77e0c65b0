import pytest

from kg_cache.graph.builder import build_graph
from kg_cache.rdf.namespaces import GEOSPARQL, LABEL, SCHEMA, WDT
from kg_cache.rdf.terms import RdfLiteral

PLACE, GEO = "http://example.org/place", "http://www.w3.org/2003/01/geo/wgs84_pos#"


def build_point(text):
    return RdfLiteral(text, datatype=GEOSPARQL + "wktLiteral")


@pytest.mark.parametrize(
    ("triples", "expected"),
    [
        ([(PLACE, WDT + "P625", build_point("Point(135.77 -35.01)"))], (-35.01, 135.77)),
        ([(PLACE, GEO + "lat", RdfLiteral("48.5")), (PLACE, GEO + "long", RdfLiteral("-2"))], (48.5, -2)),
        ([(PLACE, "http://www.georss.org/georss/point", RdfLiteral("1.5 2.5"))], (1.5, 2.5)),
        (
            [
                (PLACE, SCHEMA + "geo", "_:b1"),
                ("_:b1", SCHEMA + "latitude", RdfLiteral("1e-5")),
                ("_:b1", SCHEMA + "longitude", RdfLiteral("4")),
            ],
            (0.00001, 4),
        ),
        ([(PLACE, WDT + "P625", build_point("<http://www.wikidata.org/entity/Q405> Point(1 2)"))], None),
        ([(PLACE, WDT + "P1332", build_point("Point(1 2)"))], None),
        ([(PLACE, GEO + "lat", RdfLiteral("148.5")), (PLACE, GEO + "long", RdfLiteral("2"))], None),
        ([(PLACE, GEO + "lat", RdfLiteral("48.5"))], None),
    ],
)
def test_position_is_an_annotation_and_no_neighbour(triples, expected):
    graph = build_graph([(PLACE, LABEL, RdfLiteral("Place")), *triples])
    node = graph.get_node(PLACE)
    assert graph.get_position(node) == expected
    assert not len(graph.neighbours[node])

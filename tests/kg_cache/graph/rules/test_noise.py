import pytest

from tests.support.graph_queries import get_facts, read_turtle, search_labels


@pytest.mark.parametrize(
    "statement",
    [
        ':heading "SÃO PAULO"',
        'foaf:nick "Sampa"',
        'foaf:surname "Paulo"',
        ':banner "Skyline at night.JPG"',
        ":banner <http://commons.wikimedia.org/wiki/Special:FilePath/Flag.svg>",
        ":isCapital false",
        ':hasMetro "Yes"',
        "<http://www.w3.org/2003/01/geo/wgs84_pos#lat> -23.55",
        ':shape "Point(-46.6 -23.5)"^^<http://www.opengis.net/ont/geosparql#wktLiteral>',
        "schema:geo [ a schema:GeoCoordinates; schema:latitude -23.5; schema:longitude -46.6 ]",
        "schema:url <https://example.com/>",
    ],
)
def test_noise_is_not_an_edge(tmp_path, statement):
    source = read_turtle(tmp_path, f':city rdfs:label "Sao Paulo (city)"; :in :Brazil; {statement} .')

    assert get_facts(source) == {"Sao Paulo (city) | in | Brazil"}


def test_other_name_becomes_an_alias(tmp_path):
    source = read_turtle(tmp_path, ':city rdfs:label "Sao Paulo"; :in :Brazil; foaf:nick "Sampa" .')

    assert search_labels(source, "sampa") == ["Sao Paulo"]


def test_provenance_and_a_numeric_namesake_are_kept(tmp_path):
    source = read_turtle(tmp_path, ':film rdfs:label "1917"; :setIn "1917"; prov:wasDerivedFrom :diary .')

    assert get_facts(source) == {'1917 | set in | "1917"', "1917 | was derived from | diary"}

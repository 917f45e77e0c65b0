import pytest

from kg_cache import open_graph
from kg_cache.rdf.namespaces import DBR
from tests.support.graph_queries import get_facts, get_links, read_turtle

RESOURCE = "@prefix dt: <http://dbpedia.org/datatype/> . dbr:Tower dbo:location dbr:Paris; "


@pytest.mark.parametrize(
    "statement",
    [
        "<http://purl.org/dc/terms/subject> <http://dbpedia.org/resource/Category:Towers>",
        "dbp:related <http://dbpedia.org/resource/Template:Towers>",
        "prov:wasDerivedFrom <http://en.wikipedia.org/wiki/Tower?oldid=1>",
        "foaf:homepage <https://example.com/>",
        'dbp:nativeName "Tour"@en',
        'dbp:imageCaption "The tower at night"@en',
        "dbp:pushpinMap dbr:France",
        'dbp:latDir "North"@en',
        "dbp:latMin 51",
        "dbo:part dbr:Tower__1",
        "dbp:width 220",
        "dbp:janHighC 7.2",
        'dbp:titlestyle "background"@en',
        'dbp:owner "* City of Paris"@en',
        'dbp:architect "and others"@en',
        'dbp:cost "336720.0"^^dt:second',
        "dbp:city dbr:Paris",
        'dbp:location "Champ de Mars"@en',
    ],
)
def test_page_layout_is_hidden(tmp_path, statement):
    assert get_facts(read_turtle(tmp_path, f"{RESOURCE} {statement} .")) == {"Tower | location | Paris"}


@pytest.mark.parametrize(
    ("statement", "expected_fact"),
    [
        ("dbp:architect dbr:Sauvestre", "architect | Sauvestre"),
        ('dbp:material "Wrought iron"@en', 'material | "Wrought iron"'),
        ("dbp:opened 1889", 'opened | "1889"'),
        ('dbo:cost "7.8E6"^^dt:euro', 'cost | "7,800,000 euro"'),
        ("dbo:height 3.3E2", 'height | "330 m"'),
        ('dbo:height 3.3E2; <http://dbpedia.org/ontology/Building/height> "330.0"^^dt:metre', 'height | "330 metre"'),
        ('dbo:openingDate "1889-03-31"^^xsd:date; dbo:openingYear "1889"^^xsd:gYear', 'opening date | "31 March 1889"'),
    ],
)
def test_content_is_kept_once_with_its_unit(tmp_path, statement, expected_fact):
    facts = get_facts(read_turtle(tmp_path, f"{RESOURCE} {statement} ."))

    assert facts == {"Tower | location | Paris", f"Tower | {expected_fact}"}


def test_real_resource_has_no_coordinate_parts(real_data, indexes):
    source = open_graph(real_data / "real" / "dbpedia-2015-sample.nt.gz", indexes)

    labels = {label for _, _, label in get_links(source, DBR + "Colosseum")}

    assert {"Vespasian", "Amphitheatre"} <= labels
    assert labels.isdisjoint({"E", "53", "24.61", "The Colosseum"})

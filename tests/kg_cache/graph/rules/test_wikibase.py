import pytest

from kg_cache import open_graph
from kg_cache.rdf.namespaces import WD
from tests.support.graph_queries import get_facts, get_links, read_turtle

ITEM = """
wd:P57 wikibase:directClaim wdt:P57; rdfs:label "director"@en .
wd:P281 wikibase:directClaim wdt:P281 .
wd:P345 wikibase:directClaim wdt:P345; wikibase:propertyType wikibase:ExternalId .
wd:Q2 rdfs:label "Zemeckis"@mul .
wd:Q1 rdfs:label "Gump"@en; wdt:P57 wd:Q2;
"""
DIRECTOR = "Gump | director | Zemeckis"


def build_quantity(unit):
    value_node = f"[ wikibase:quantityAmount +142.0; wikibase:quantityUnit {unit} ]"
    return f"wdt:P2047 +142.0; p:P2047 [ wikibase:rank wikibase:NormalRank; psv:P2047 {value_node} ]"


@pytest.mark.parametrize(
    "statement",
    [
        'wdt:P345 "the id"',
        'wdt:P9999 "undeclared"',
        'wdt:P281 "1012RJ"',
        'wdt:P1477 "Forrest Alexander Gump"@en',
        "wdt:P856 <https://example.com/>",
        "wdt:P161 <http://www.wikidata.org/.well-known/genid/0123>",
        "wdt:P910 wd:Q3",
        "wdt:P1343 wd:Q3 . wd:Q3 wdt:P31 wd:Q11266439",
        'wdt:P1343 wd:Q3 . wd:Q3 rdfs:label "Category:Films"@en',
        "wdt:P2047 142.0",
        build_quantity("wd:Q404"),
        "p:P57 [ wikibase:rank wikibase:NormalRank; prov:wasDerivedFrom <http://www.wikidata.org/reference/1> ]",
    ],
)
def test_bookkeeping_and_values_without_meaning_are_hidden(tmp_path, statement):
    source = read_turtle(tmp_path, f"{ITEM} {statement} .")

    assert get_links(source, WD + "Q1") == {("director", False, "Zemeckis")}
    assert not any("derived" in fact for fact in get_facts(source))


@pytest.mark.parametrize(
    ("statement", "expected_fact"),
    [
        (build_quantity("wd:Q7727"), 'P2047 | "142 min"'),
        (build_quantity("wd:Q404") + ' . wd:Q404 rdfs:label "Rolle"@de, "reel"@en', 'P2047 | "142 reel"'),
        ("wdt:P1082 +83592.0", 'P1082 | "83,592"'),
        ('wdt:P577 "1994-01-01T00:00:00Z"^^xsd:dateTime', 'P577 | "1994"'),
        (
            'wdt:P577 "1994-01-01T00:00:00Z"^^xsd:dateTime; p:P577 [ psv:P577 '
            '[ wikibase:timeValue "1994-01-01T00:00:00Z"^^xsd:dateTime; wikibase:timePrecision 8 ] ]',
            'P577 | "1990s"',
        ),
    ],
)
def test_value_is_shown_with_its_unit_or_precision(tmp_path, statement, expected_fact):
    assert get_facts(read_turtle(tmp_path, f"{ITEM} {statement} .")) == {DIRECTOR, f"Gump | {expected_fact}"}


@pytest.mark.parametrize("statement", ["wikibase:sitelinks 90", ". :page schema:about wd:Q1; wikibase:sitelinks 90"])
def test_sitelink_count_is_the_notability(tmp_path, statement):
    source = read_turtle(tmp_path, f"{ITEM} {statement} .")

    assert (source.graph.notability[source.graph.get_node(WD + "Q1")], get_facts(source)) == (90, {DIRECTOR})


def test_real_items_have_no_own_names_categories_or_unitless_measurements(real_data, indexes):
    source = open_graph(real_data / "real" / "wikidata-real.nt.gz", indexes)

    labels = {label for item in ("Q42", "Q34433") for _, _, label in get_links(source, WD + item)}

    assert {"11 March 1952", "Oxford"} <= labels
    assert not [label for label in labels if label.startswith(("Category:", "Douglas No", "Point(", "1.96"))]

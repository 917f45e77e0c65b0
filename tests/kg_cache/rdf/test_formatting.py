import pytest

from kg_cache.rdf.formatting import (
    derive_entity_label,
    format_literal,
    format_number,
    format_wikidata_time,
    get_thumbnail_url,
)
from kg_cache.rdf.namespaces import DBO, DBR, WDT, XSD


@pytest.mark.parametrize(
    ("value", "datatype", "predicate", "expected"),
    [
        ("1956-07-09", "date", DBO, "9 July 1956"),
        ("1994-01-01", "date", DBO, "1 January 1994"),
        ("1994-01-01T00:00:00Z", "dateTime", WDT, "1994"),
        ("-0043-03-15T00:00:00Z", "dateTime", WDT, "15 March 44 BCE"),
        ("2020-05-02T13:45:00Z", "dateTime", DBO, "2 May 2020, 13:45 UTC"),
        ("1993-05", "gYearMonth", DBO, "May 1993"),
        ("1993-13-01", "date", DBO, "1993-13-01"),
        ("1956-07-09", "string", DBO, "1956-07-09"),
    ],
)
def test_date_is_written_out_and_other_literals_are_unchanged(value, datatype, predicate, expected):
    assert format_literal(value, XSD + datatype, predicate) == expected


@pytest.mark.parametrize(
    ("iri", "expected"),
    [(DBR + "AC/DC", "AC/DC"), ("urn:film:Ran", "Ran"), ("http://a.org/ns#Paul_Erd%C5%91s", "Paul Erdős")],
)
def test_label_is_derived_from_the_last_segment(iri, expected):
    assert derive_entity_label(iri) == expected


@pytest.mark.parametrize(
    ("value", "precision", "expected"),
    [
        ("1994-01-01", 11, "1 January 1994"),
        ("1994-07-01", 10, "July 1994"),
        ("-0043-01-01", 9, "44 BCE"),
        ("1995-01-01", 8, "1990s"),
        ("2000-01-01", 7, "20th century"),
        ("-0300-01-01", 7, "3rd century BCE"),
        ("1001-01-01", 6, "2nd millennium"),
        ("-13798000000-01-01", 3, "about 13,798,000,000 BCE"),
    ],
)
def test_wikidata_time_is_shown_at_its_precision(value, precision, expected):
    assert format_wikidata_time(value + "T00:00:00Z", precision) == expected


@pytest.mark.parametrize("url", ["javascript:alert(1)", "file:///graph/a.png", "poster"])
def test_only_http_urls_are_thumbnails(url):
    assert get_thumbnail_url(url) == ""


@pytest.mark.parametrize(
    ("value", "datatype", "unit", "expected"),
    [
        ("2.579E9", "http://dbpedia.org/datatype/usDollar", None, "2,579,000,000 US dollar"),
        ("1.5E3", XSD + "double", None, "1,500"),
        ("+1.96", XSD + "decimal", "m", "1.96 m"),
        ("83592", XSD + "decimal", "", "83,592"),
        ("1986", XSD + "integer", None, "1986"),
        ("large", "http://example.org/size", None, "large"),
    ],
)
def test_number_is_grouped_only_as_a_quantity(value, datatype, unit, expected):
    assert format_number(value, datatype, unit) == expected

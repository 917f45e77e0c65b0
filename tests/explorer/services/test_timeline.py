import pytest

from explorer.services.entity_collections import load_collection
from explorer.services.timeline import build_timeline, parse_period
from kg_cache import Relation
from kg_cache.rdf.formatting import format_wikidata_time
from tests.support.houses import build_iri


@pytest.mark.parametrize(
    ("value", "precision", "expected"),
    [
        ("1956-07-01T00:00:00Z", 10, (1956.5, 1956 + 7 / 12)),
        ("1956-01-01T00:00:00Z", 9, (1956, 1957)),
        ("1956-01-01T00:00:00Z", 8, (1950, 1960)),
        ("1900-01-01T00:00:00Z", 7, (1801, 1901)),
        ("-0043-01-01T00:00:00Z", 9, (-43, -42)),
        ("-0300-01-01T00:00:00Z", 7, (-299, -199)),
        ("-10000-01-01T00:00:00Z", 5, (-9999, -9998)),
    ],
)
def test_period_covers_the_precision_of_a_date(value, precision, expected):
    period = parse_period(format_wikidata_time(value, precision))
    assert (period.start, period.end) == pytest.approx(expected)


def test_timeline_orders_dates_and_spans(open_houses):
    collection = load_collection(open_houses("war").result, Relation(build_iri("partOf"), "part of", incoming=True))
    dates = [entry.date_text for entry in build_timeline(collection)]
    assert dates == ["1811", "1 June 1812", "1 February 1813 – 9 May 1814"]


def test_number_is_not_a_year(open_houses):
    (entry,) = build_timeline(load_collection(open_houses("ben").result))  # whose height is 180
    assert entry.date_text == "July 1825"

"""Responses recorded from the public services."""

import json

import pytest

from kg_cache import ServiceError
from kg_cache.rdf.namespaces import DBR, WD
from kg_cache.remote.fetchers.search_api import parse_lookup_hits, parse_wikibase_hits, parse_wikibase_items


@pytest.fixture
def load_response(real_data):
    return lambda name: json.loads((real_data / "replies" / f"{name}.json").read_text("utf-8"))


def test_lookup_hits_are_parsed(load_response):
    hit = parse_lookup_hits(load_response("dbpedia-lookup-paris"))[0]
    assert (hit.id, hit.label, hit.types) == (DBR + "Paris_Hilton", "Paris Hilton", ("Person", "Agent"))
    assert hit.description.startswith("Paris Whitney Hilton")
    assert parse_lookup_hits(load_response("dbpedia-lookup-empty")) == []


def test_wikibase_hits_and_items_are_parsed(load_response):
    hit = parse_wikibase_hits(load_response("wbsearchentities-cwrc"))[0]
    assert (hit.id, hit.label, hit.description) == (WD + "Q253276", "mile", "unit of length")
    assert all(hit.label for hit in parse_wikibase_hits(load_response("wbsearchentities-abc")))
    assert parse_wikibase_hits(load_response("wbsearchentities-empty")) == []
    assert parse_wikibase_items(load_response("wbgetentities-Q6-Q42-P31")) == [WD + "Q42", WD + "P31"]


@pytest.mark.parametrize(("name", "code"), [("error-maxlag-full", "maxlag"), ("wbgetentities-bogus", "no-such-entity")])
def test_api_error_is_raised_with_its_code(load_response, name, code):
    with pytest.raises(ServiceError, match=code):
        parse_wikibase_items(load_response(name))

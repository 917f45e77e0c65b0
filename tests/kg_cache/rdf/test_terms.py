import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse

from kg_cache.rdf.namespaces import XSD
from kg_cache.rdf.terms import RdfLiteral, convert_to_rdflib, is_iri, serialize_term


@pytest.mark.parametrize("iri", ["http://example.org/100%_apple", "http://example.org/item[1]", "urn:a b", "_:b1"])
def test_illegal_iri_cannot_be_sent_in_a_query(iri):
    assert not is_iri(iri)
    with pytest.raises(ValueError, match="not a legal IRI"):
        serialize_term(iri)


def test_rdflib_literal_keeps_its_lexical_form():
    assert convert_to_rdflib(RdfLiteral("+01.50", datatype=XSD + "decimal")).n3() == f'"+01.50"^^<{XSD}decimal>'


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.sampled_from(["http://example.org/", "urn:", "_:", ""]), st.text(max_size=8))
def test_any_id_is_exported_as_legal_rdf(prefix, text):
    graph = rdflib.Graph().add((convert_to_rdflib(prefix + text), rdflib.RDFS.label, rdflib.Literal("a")))

    assert len(list(parse(graph.serialize(format="nt"), RdfFormat.N_TRIPLES))) == 1

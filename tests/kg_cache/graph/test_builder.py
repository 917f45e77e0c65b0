from hypothesis import given, settings
from hypothesis import strategies as st

from kg_cache.graph.builder import build_graph
from kg_cache.rdf import namespaces as ns
from kg_cache.rdf.namespaces import DBO, DBP, DBR, OWL, RDF, RDFS, SKOS_XL, WD, WDP, WDT, XSD, expand_names
from kg_cache.rdf.terms import RdfLiteral

NODES = st.sampled_from(
    ["urn:a", "urn:b", "_:b1", "_:b2", "_:b3", RDF + "nil", WD + "Q1", DBR + "A", DBR + "Category:A"]
)
PREDICATES = st.sampled_from(
    [
        *("urn:p", "urn:name", ns.LABEL, ns.TYPE, ns.SAME_AS, ns.ABOUT, ns.SITELINKS, ns.DIRECT_CLAIM, ns.DEGREE),
        *(RDFS + "subClassOf", WDT + "P18", WDT + "P1", WDP + "P1", ns.PSV + "P1", ns.TIME_PRECISION, ns.QUANTITY_UNIT),
        *(DBO + "length", DBP + "name", DBP + "place", SKOS_XL + "prefLabel", SKOS_XL + "literalForm"),
        *expand_names(RDF, "first rest subject predicate object _1"),
        *expand_names(OWL, "onProperty someValuesFrom unionOf complementOf maxCardinality annotatedSource"),
    ]
)
LITERALS = st.builds(
    RdfLiteral,
    st.sampled_from(["", " ", "0", "11", "yes", "text", "2001-02-03", "1e99", "²"]),
    st.sampled_from(["", "en", "de"]),
    st.sampled_from([XSD + "string", XSD + "date", XSD + "double", "urn:metre"]),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(NODES, PREDICATES, NODES | LITERALS), max_size=12))
def test_any_triples_give_symmetric_edges_and_labelled_nodes(triples):
    graph = build_graph(triples)

    for node in range(len(graph)):
        assert graph.get_node(graph.ids[node]) == node
        assert graph.get_entity(node).label
        for neighbour in graph.neighbours[node].tolist():
            reverse_relations = graph.get_relations_between(neighbour, node) ^ 1
            assert sorted(graph.get_relations_between(node, neighbour)) == sorted(reverse_relations)

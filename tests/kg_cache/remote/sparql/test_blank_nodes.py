from kg_cache.rdf.terms import RdfLiteral
from kg_cache.remote.sparql.blank_nodes import assign_blank_node_ids, get_anchor

ADA, ADDRESS, STREET = "urn:ada", "urn:address", "urn:street"


def describe_address(label, street):
    return [(ADA, ADDRESS, label), (label, STREET, RdfLiteral(street))]


def get_address_id(triples, street):
    return next(subject for subject, _, value in assign_blank_node_ids(ADA, triples) if value == RdfLiteral(street))


def test_id_is_independent_of_labels_order_and_other_blank_nodes():
    expected = get_address_id(describe_address("_:b1", "Main Street"), "Main Street")
    edited = describe_address("_:b1", "Side Street") + describe_address("_:b2", "Main Street")[::-1]
    assert get_address_id(edited, "Main Street") == expected != get_address_id(edited, "Side Street")
    assert get_anchor(expected) == ADA


def test_id_equals_the_one_that_released_sessions_store():
    assert get_address_id(describe_address("_:b1", "Main Street"), "Main Street") == "_:28428b009eb46a64@urn:ada"

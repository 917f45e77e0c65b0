import pytest

from tests.support.graph_queries import get_facts, read_turtle


def build_restriction(filler, quantifier="someValuesFrom"):
    return f"[ a owl:Restriction; owl:onProperty :has; owl:{quantifier} {filler} ]"


@pytest.mark.parametrize(
    ("statement", "expected_edges"),
    [
        (f"rdfs:subClassOf :Soup, {build_restriction(':Leek')}", {"sub class of | Soup", "has | Leek"}),
        (f"a {build_restriction(':Leek', 'hasValue')}", {"has | Leek"}),
        (
            f"rdfs:subClassOf {build_restriction('[ owl:unionOf (:Leek :Kale) ]', 'allValuesFrom')}",
            {"has | Leek", "has | Kale"},
        ),
        (
            f"owl:equivalentClass [ owl:intersectionOf (:Soup {build_restriction(':Leek')}) ]",
            {"sub class of | Soup", "has | Leek"},
        ),
        (f"owl:intersectionOf (:Soup {build_restriction(':Leek')})", {"sub class of | Soup", "has | Leek"}),
        ("owl:equivalentClass [ owl:oneOf (:Leek :Kale) ]", {"one of | Leek", "one of | Kale"}),
        ("rdfs:range [ owl:unionOf (:Leek :Kale) ]", {"range | Leek", "range | Kale"}),
        (f"rdfs:subClassOf {build_restriction(2, 'minCardinality')}", {"on property | has"}),
        (':steps (:Chop "simmer" (:Serve))', {"steps | Chop", 'steps | "simmer"', "steps | Serve"}),
        (":steps [ a rdf:Seq; rdf:_1 :Chop; rdf:_2 :Serve ]", {"steps | Chop", "steps | Serve"}),
        (":steps _:a . _:a rdf:first :Chop; rdf:rest _:a", {"steps | Chop"}),
        (":steps ()", set()),
    ],
)
def test_structure_becomes_direct_edges(tmp_path, statement, expected_edges):
    source = read_turtle(tmp_path, f":Broth {statement} .")

    assert get_facts(source) == {f"Broth | {edge}" for edge in expected_edges}


@pytest.mark.parametrize(
    "statement",
    [
        f"rdfs:subClassOf [ owl:complementOf {build_restriction(':Meat')} ]",
        f"owl:disjointWith {build_restriction(':Meat')}",
        "rdfs:subClassOf [ owl:onProperty :has; owl:onClass :Meat; owl:maxQualifiedCardinality 0 ]",
        "rdfs:subClassOf [ owl:onProperty [ owl:inverseOf :has ]; owl:someValuesFrom :Meat ]",
        f"rdfs:subClassOf {build_restriction('[ owl:complementOf :Meat ]', 'allValuesFrom')}",
    ],
)
def test_negated_or_inverted_restriction_gives_no_edge(tmp_path, statement):
    assert get_facts(read_turtle(tmp_path, f":Broth {statement} .")) == set()


@pytest.mark.parametrize(
    "annotation",
    [
        "<< :a :p :b >> :since 1902; :source :atlas .",
        ":a :p :b {| :since 1902 |} .",
        "[] a rdf:Statement; rdf:subject :a; rdf:predicate :p; rdf:object :b; :since 1902 .",
        "[] a owl:Axiom; owl:annotatedSource :a; owl:annotatedProperty :p; owl:annotatedTarget :b; :since 1902 .",
        "[] a owl:AllDisjointClasses; owl:members (:a :b) .",
    ],
)
def test_annotation_of_an_asserted_statement_adds_no_node(tmp_path, annotation):
    assert get_facts(read_turtle(tmp_path, ":a :p :b . " + annotation)) == {"a | p | b"}


def test_quoted_statement_leads_to_its_parts(tmp_path):
    facts = get_facts(read_turtle(tmp_path, ":Ann :claims << :Bob :likes :Cy >> ."))

    assert {"Ann | claims | Bob, likes, Cy", "Bob, likes, Cy | subject | Bob"} <= facts

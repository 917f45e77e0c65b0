"""Turn the blank nodes that encode lists, OWL class expressions and annotated statements into direct edges."""

import re
from collections import defaultdict
from collections.abc import Iterator

from kg_cache.graph.triple_table import TripleTable
from kg_cache.rdf.namespaces import OWL, RDF, RDFS, TYPE, expand_names
from kg_cache.rdf.terms import BLANK_PREFIX, RdfLiteral, Triple

Term = str | RdfLiteral

FIRST, REST, NIL = expand_names(RDF, "first rest nil")
CONTAINER_MEMBER_PATTERN = re.compile(re.escape(RDF) + r"_\d+")
SUBCLASS_OF = RDFS + "subClassOf"
EQUIVALENT_CLASS, ON_PROPERTY, INVERSE_OF = expand_names(OWL, "equivalentClass onProperty inverseOf")
INTERSECTION_OF, COMPLEMENT_OF, ON_DATATYPE = expand_names(OWL, "intersectionOf complementOf onDatatype")
CLASS_OPERATORS = (INTERSECTION_OF, *expand_names(OWL, "unionOf disjointUnionOf oneOf"), COMPLEMENT_OF, ON_DATATYPE)
FILLERS = expand_names(OWL, "someValuesFrom allValuesFrom hasValue onClass onDataRange")
UPPER_BOUNDS = expand_names(OWL, "cardinality maxCardinality qualifiedCardinality maxQualifiedCardinality")
# The predicates whose subject satisfies the class expression that is their object.
ASSERTING_PREDICATES = frozenset({SUBCLASS_OF, EQUIVALENT_CLASS, INTERSECTION_OF, TYPE})
STATEMENT_PARTS = expand_names(RDF, "subject predicate object")
# A blank node with one of these predicates is an axiom or rule about other nodes, and is removed.
AXIOM_PREDICATES = frozenset(
    {
        *expand_names(OWL, "annotatedSource members distinctMembers sourceIndividual"),
        *expand_names("http://www.w3.org/2003/11/swrl#", "body head argument1 builtin"),
    }
)
STRUCTURAL_PREDICATES = frozenset({FIRST, REST, ON_PROPERTY, INVERSE_OF, *CLASS_OPERATORS, *AXIOM_PREDICATES})


def flatten_structures(table: TripleTable) -> None:
    """Replace each edge to a blank list, container or class expression by edges to the named terms in it.

    `Margherita subClassOf (hasTopping some Mozzarella)` becomes `Margherita hasTopping Mozzarella`.
    """
    rows = table.match_predicates(lambda iri: iri in STRUCTURAL_PREDICATES or CONTAINER_MEMBER_PATTERN.fullmatch(iri))
    is_structure = table.mark_ids([NIL])
    if rows.any():
        is_structure |= table.mark_nodes(table.subjects[rows]) & table.mark_prefixes(BLANK_PREFIX)
    if not is_structure.any():
        return
    inner_rows = is_structure[table.subjects]
    entry_rows = table.match_objects(is_structure) & ~inner_rows
    structures = _Structures(table.iter_triples(inner_rows))
    edges = [
        (subject, *edge)
        for subject, predicate, structure in table.iter_links(entry_rows)
        for edge in structures.expand_edge(predicate, structure)
        if edge[1] != subject
    ]
    table.remove_rows(inner_rows | entry_rows)
    table.add_triples(edges)


def remove_statement_annotations(table: TripleTable) -> None:
    """Remove the blank nodes that reify an asserted statement, unless another node links to them."""
    part_rows = table.match_predicates(STATEMENT_PARTS)
    if not part_rows.any():
        return
    is_unreferenced = table.mark_prefixes(BLANK_PREFIX) & ~table.mark_nodes(table.objects[table.objects >= 0])
    parts: dict[str, dict[str, Term]] = defaultdict(dict)
    for reifier, position, term in table.iter_triples(part_rows & is_unreferenced[table.subjects]):
        parts[reifier][position] = term
    statements = {reifier: tuple(map(terms.get, STATEMENT_PARTS)) for reifier, terms in parts.items()}
    is_subject = table.mark_ids(subject for subject, _, _ in statements.values() if isinstance(subject, str))
    asserted = set(table.iter_triples(is_subject[table.subjects]))
    reifiers = (reifier for reifier, statement in statements.items() if statement in asserted or None in statement)
    table.remove_rows(table.mark_ids(reifiers)[table.subjects])


class _Structures:
    """The triples of structural blank nodes, by subject and predicate."""

    def __init__(self, triples: Iterator[Triple]) -> None:
        self._nodes: dict[Term, dict[str, list[Term]]] = {NIL: {}}
        for subject, predicate, value in triples:
            self._nodes.setdefault(subject, {}).setdefault(predicate, []).append(value)

    def expand_edge(self, predicate: str, structure: str) -> Iterator[tuple[str, Term]]:
        """Yield the (predicate, object) pairs that replace the edge `predicate` to `structure`."""
        pending: list[tuple[str, Term]] = [(SUBCLASS_OF if predicate == INTERSECTION_OF else predicate, structure)]
        visited = set[tuple[str, Term]]()  # lists may be cyclic
        while pending:
            edge = pending.pop()
            if edge not in visited:
                visited.add(edge)
                if edge[1] in self._nodes:
                    pending += self._expand_node(edge[0], self._nodes[edge[1]])
                else:
                    yield edge

    def _expand_node(self, predicate: str, node: dict[str, list[Term]]) -> Iterator[tuple[str, Term]]:
        if ON_PROPERTY in node:
            # Under any other predicate (disjointWith, complementOf, a filler), a restriction is not about the subject.
            if predicate in ASSERTING_PREDICATES:
                yield from self._expand_restriction(node)
            return
        for key, values in node.items():
            if key in (FIRST, REST) or CONTAINER_MEMBER_PATTERN.fullmatch(key):
                member_predicate = predicate
            elif key == COMPLEMENT_OF:
                if predicate not in ASSERTING_PREDICATES:
                    continue
                member_predicate = COMPLEMENT_OF
            elif key == INTERSECTION_OF:
                member_predicate = SUBCLASS_OF if predicate == EQUIVALENT_CLASS else predicate
            elif key in CLASS_OPERATORS:
                member_predicate = key if predicate in ASSERTING_PREDICATES else predicate
            else:
                continue
            yield from ((member_predicate, value) for value in values)

    def _expand_restriction(self, node: dict[str, list[Term]]) -> Iterator[tuple[str, Term]]:
        restricted_property = node[ON_PROPERTY][0]
        bounds = (bound for key in UPPER_BOUNDS for bound in node.get(key, ()))
        is_negated = any(isinstance(bound, RdfLiteral) and bound.value == "0" for bound in bounds)
        if is_negated or not isinstance(restricted_property, str) or restricted_property.startswith(BLANK_PREFIX):
            return
        fillers = [filler for key in FILLERS for filler in node.get(key, ())]
        yield from [(restricted_property, filler) for filler in fillers] or [(ON_PROPERTY, restricted_property)]

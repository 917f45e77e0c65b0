"""FILTER conditions that depend on the dialect."""

from collections.abc import Sequence

from kg_cache.graph.rules.labels import NAME_PROPERTIES
from kg_cache.rdf.terms import RdfLiteral, serialize_term
from kg_cache.remote.dialects import Dialect
from kg_cache.remote.sparql.syntax import build_membership_test, build_prefix_test

# Whether `?p` is one of a graph's own name properties, such as ex:name. `build_graph` makes the final choice.
NAME_PROPERTY_TEST = f'REGEX(REPLACE(LCASE(STR(?p)), "[_-]", ""), "[/#:](has)?({"|".join(NAME_PROPERTIES)})$")'


def build_edge_test(dialect: Dialect, variable: str, is_exhaustive: bool = True) -> str:
    """Return the condition that the predicate in `variable` makes an edge.

    With `is_exhaustive=False` it excludes only the frequent predicates, which keeps the query short enough for GET.
    """
    excluded = dialect.list_non_edge_predicates() if is_exhaustive else dialect.ignored_predicates
    conditions = (
        build_prefix_test(variable, dialect.link_namespace),
        *(f"!{build_prefix_test(variable, prefix)}" for prefix in dialect.ignored_prefixes),
        build_membership_test(variable, excluded, "NOT IN"),
    )
    return " && ".join(filter(None, conditions))


def build_language_test(dialect: Dialect, variable: str, tags: Sequence[str]) -> str:
    """Return the condition that the literal in `variable` is in one of the languages `tags`."""
    literals = [RdfLiteral(tag) for tag in tags]
    if dialect.is_generic:
        tests = (f"LANGMATCHES(LANG({variable}), {serialize_term(literal)})" for literal in literals)
        return f'(LANG({variable}) = "" || {" || ".join(tests)})'
    if len(literals) == 1:
        return f"LANG({variable}) = {serialize_term(literals[0])}"
    return build_membership_test(f"LANG({variable})", literals)

"""Builders for fragments of plain SPARQL 1.1.

Every query keeps to shapes that both Blazegraph and QLever evaluate from its constants, without scanning the store:

- A subquery is followed only by OPTIONALs and filters. Blazegraph runs a group's triple patterns before its subqueries.
- VALUES is repeated in each UNION branch, in the group of the triple patterns that it restricts. QLever plans each
  branch alone.
- The subject of an OPTIONAL is bound in every row. On a large predicate the OPTIONAL has one triple pattern and at most
  a test for one language; QLever computes anything else over the whole predicate.
"""

import re
from collections.abc import Iterable, Sequence

from kg_cache.rdf.namespaces import WD
from kg_cache.rdf.terms import RdfLiteral, serialize_term

Row = dict[str, str | RdfLiteral]  # a solution, by variable name

WIKIDATA_ID_PATTERN = re.compile(re.escape(WD) + r"([A-Z][0-9]+)")
WIKIDATA_PREFIX = f"PREFIX wd: <{WD}>\n"


def build_query(columns: str, body: str, modifiers: str = "") -> str:
    """Return a complete SELECT query."""
    prologue = WIKIDATA_PREFIX if " wd:" in body else ""
    return f"{prologue}SELECT {columns} WHERE {{ {body} }} {modifiers}".rstrip()


def build_subquery(columns: str, body: str, modifiers: str = "") -> str:
    return f"{{ SELECT {columns} WHERE {{ {body} }} {modifiers} }}"


def build_union(branches: Iterable[str]) -> str:
    return " UNION ".join(f"{{ {branch} }}" for branch in branches)


def build_indexed_union(branches: Iterable[str]) -> str:
    """Return a UNION that binds `?branch` to the index of the branch that produced each row."""
    return build_union(f"{branch} BIND({index} AS ?branch)" for index, branch in enumerate(branches))


def build_values(variable: str, terms: Iterable[str | RdfLiteral]) -> str:
    """Return a VALUES block. Wikidata's ids are abbreviated, which makes a long list five times shorter."""
    return f"VALUES {variable} {{ {' '.join(map(_abbreviate_term, terms))} }}"


def build_edge_pattern(node: str, predicate: str, neighbour: str, incoming: bool) -> str:
    """Return the triple pattern for an edge of `node`. The three terms are already serialized."""
    return f"{neighbour} {predicate} {node} ." if incoming else f"{node} {predicate} {neighbour} ."


def build_filter(*conditions: str) -> str:
    """Return a FILTER on all non-empty `conditions`, or an empty string if there is none."""
    return f"FILTER({' && '.join(filter(None, conditions))})" if any(conditions) else ""


def build_prefix_test(variable: str, prefix: str) -> str:
    """Return the condition that an IRI starts with `prefix`, or an empty string if `prefix` is empty."""
    return f"STRSTARTS(STR({variable}), {serialize_term(RdfLiteral(prefix))})" if prefix else ""


def build_membership_test(expression: str, terms: Sequence[str | RdfLiteral], operator: str = "IN") -> str:
    """Return an IN or NOT IN condition, or an empty string if `terms` is empty."""
    return f"{expression} {operator} ({', '.join(map(serialize_term, terms))})" if terms else ""


def parse_count(term: str | RdfLiteral | None) -> int:
    """Return the value of a non-negative integer literal, and 0 for any other term."""
    return int(term.value) if isinstance(term, RdfLiteral) and term.value.isdecimal() else 0


def group_rows_by_branch(rows: Iterable[Row], branch_count: int) -> list[list[Row]]:
    """Split the rows of a query over `build_indexed_union`."""
    groups: list[list[Row]] = [[] for _ in range(branch_count)]
    for row in rows:
        if "branch" in row and (index := parse_count(row["branch"])) < branch_count:
            groups[index].append(row)
    return groups


def _abbreviate_term(term: str | RdfLiteral) -> str:
    match = WIKIDATA_ID_PATTERN.fullmatch(term) if isinstance(term, str) else None
    return f"wd:{match[1]}" if match else serialize_term(term)

"""Stable ids for blank nodes, which an endpoint labels anew in each response and which no query can name."""

from collections import defaultdict
from collections.abc import Iterable

from kg_cache.graph.model import FACT_PREFIX
from kg_cache.rdf.terms import BLANK_PREFIX, RdfLiteral, Triple, is_iri
from kg_cache.remote.digest import compute_digest

# Stored sessions contain the resulting ids, so this must not change.
HASHING_ROUNDS = 4


def assign_blank_node_ids(anchor: str, triples: Iterable[Triple]) -> list[Triple]:
    """Relabel each blank node as `_:DIGEST@ANCHOR`, where the digest covers the triples around it.

    `anchor` is the IRI from which the node is reached, and by which a later query finds it again. The id depends
    neither on the engine's labels, nor on the order of `triples`, nor on other blank nodes at the same anchor.
    """
    distinct_triples = list(dict.fromkeys(triples))
    ids: dict[str | RdfLiteral, str] = {
        node: "" for triple in distinct_triples for node in triple[::2] if is_blank_node(node)
    }
    for _ in range(HASHING_ROUNDS if ids else 0):
        signatures: dict[str | RdfLiteral, list[str]] = defaultdict(list)
        for subject, predicate, value in distinct_triples:
            signatures[subject].append(f"{predicate} > {_format_term(ids.get(value, value))}")
            signatures[value].append(f"{predicate} < {ids.get(subject, subject)}")
        ids = {node: f"{BLANK_PREFIX}{compute_digest(*sorted(signatures[node]))}@{anchor}" for node in ids}
    return [
        (ids.get(subject, subject), predicate, ids.get(value, value)) for subject, predicate, value in distinct_triples
    ]


def get_anchor(entity: str) -> str:
    """Return the IRI by which to query `entity`: its own, or a blank node's anchor. Facts and illegal ids give ""."""
    anchor = entity.partition("@")[2] if is_blank_node(entity) else entity
    return anchor if is_iri(anchor) and not anchor.startswith(FACT_PREFIX) else ""


def is_blank_node(term: str | RdfLiteral) -> bool:
    return isinstance(term, str) and term.startswith(BLANK_PREFIX)


def _format_term(term: str | RdfLiteral) -> str:
    """Format a term for hashing. The format is fixed, because stored ids depend on it."""
    if isinstance(term, str):
        return term
    return f"Text(value={term.value!r}, language={term.language!r}, datatype={term.datatype!r})"

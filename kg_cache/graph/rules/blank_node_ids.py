"""Replace positional blank-node ids by hashes of their contents, which an unrelated edit does not change."""

from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from kg_cache.graph.rules.labels import is_name_predicate
from kg_cache.graph.triple_table import TripleTable
from kg_cache.rdf.terms import BLANK_PREFIX, POSITIONAL_BLANK_PATTERN

HASH_DEPTH = 6

HashArray = NDArray[np.uint64]


def assign_blank_node_ids(table: TripleTable) -> None:
    """Give each positional blank node a stable id.

    A node with a name that no other blank node has is identified by that name. Any other is identified by its outgoing
    and incoming triples, through `HASH_DEPTH` levels of blank nodes. Nodes that are still equal are numbered.

    Stored sessions hold these ids. This runs before every other rule, so that they depend on the file alone.
    """
    blank_nodes = [
        node
        for node in np.flatnonzero(table.mark_prefixes(BLANK_PREFIX)).tolist()
        if POSITIONAL_BLANK_PATTERN.fullmatch(table.node_ids[node])
    ]
    if not blank_nodes:
        return
    occurrences, replacements = Counter[int](), {}
    for node, node_hash in zip(blank_nodes, _hash_blank_nodes(table, blank_nodes).tolist(), strict=True):
        occurrences[node_hash] += 1
        suffix = f"-{occurrences[node_hash]}" * (occurrences[node_hash] > 1)
        replacements[node] = table.add_node(f"{BLANK_PREFIX}h{node_hash:016x}{suffix}")
    table.replace_nodes(replacements)
    table.positional_ids.update(table.node_ids[node] for node in blank_nodes)


def _hash_blank_nodes(table: TripleTable, blank_nodes: list[int]) -> HashArray:
    is_blank_node = table.mark_nodes(blank_nodes)
    rows = is_blank_node[table.subjects] | table.match_objects(is_blank_node)
    is_name = (table.match_predicates(is_name_predicate) & (table.objects < 0))[rows]
    columns = np.stack((table.subjects[rows], table.predicates[rows], table.objects[rows]))
    terms, term_indices = np.unique(columns, return_inverse=True)
    subjects, predicates, objects = term_indices.reshape(columns.shape)
    is_blank = np.append(is_blank_node, False)[np.maximum(terms, -1)]
    texts = (table.node_ids[term] if term >= 0 else "\0".join(table.get_literal(~term)) for term in terms.tolist())
    term_hashes = np.where(is_blank, np.uint64(0), _hash_texts(texts))

    def sum_edges(
        owners: NDArray[np.intp], end_hashes: HashArray, weights: NDArray[np.bool_] | bool = True
    ) -> HashArray:
        sums = np.zeros_like(term_hashes)
        np.add.at(sums, owners, _mix_bits(_mix_bits(term_hashes[predicates]) + end_hashes) * weights)
        return sums

    name_hashes = sum_edges(subjects, term_hashes[objects], is_name) * is_blank
    _, name_indices, name_counts = np.unique(name_hashes, return_inverse=True, return_counts=True)
    is_fixed = ~is_blank | ((name_hashes != 0) & (name_counts[name_indices] == 1))
    content_hashes = hashes = term_hashes + name_hashes
    for _ in range(HASH_DEPTH):
        content_hashes = np.where(is_fixed, content_hashes, sum_edges(subjects, content_hashes[objects]))
    for _ in range(HASH_DEPTH):
        hashes = np.where(is_fixed, hashes, _mix_bits(content_hashes) + sum_edges(objects, hashes[subjects]))
    return np.compress(is_blank, hashes)


def _hash_texts(texts: Iterable[str]) -> HashArray:
    digests = b"".join(blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(digests, dtype="<u8").astype(np.uint64)


def _mix_bits(values: HashArray) -> HashArray:
    """Apply the SplitMix64 finalizer, so that sums of the results do not collide."""
    values = (values ^ values >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ values >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return values ^ values >> np.uint64(31)

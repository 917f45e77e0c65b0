"""Merge each `owl:sameAs` cluster into one entity, and each DBpedia redirect into its target."""

import numpy as np

from kg_cache.graph.triple_table import TripleTable
from kg_cache.rdf.namespaces import ALIAS, LABEL, REDIRECTS, SAME_AS
from kg_cache.rdf.terms import BLANK_PREFIX


def merge_same_as_clusters(table: TripleTable) -> None:
    """Replace the members of each cluster by the IRI with the most statements, and remove the `owl:sameAs` rows.

    An id that occurs only as the object of `owl:sameAs` refers to another data set, and joins no cluster.
    """
    rows = table.match_predicates([SAME_AS, REDIRECTS])
    if not rows.any():
        return
    is_redirect = table.mark_nodes(table.subjects[table.match_predicates([REDIRECTS])])
    table.set_predicate(table.match_predicates([LABEL]) & is_redirect[table.subjects], ALIAS)
    is_in_graph = table.mark_nodes(table.subjects) | table.mark_nodes(table.objects[~rows & (table.objects >= 0)])
    link_rows = rows & (table.match_objects(is_in_graph) | (table.match_predicates([REDIRECTS]) & (table.objects >= 0)))
    statement_counts = np.bincount(table.subjects[~rows], minlength=len(table.node_ids))
    is_target = table.mark_nodes(table.objects[link_rows])
    parents: dict[int, int] = {}

    def find_root(node: int) -> int:
        while (parent := parents.get(node, node)) != node:
            parents[node] = node = parents.get(parent, parent)
        return node

    def get_sort_key(node: int) -> tuple[bool, int, bool, str]:
        node_id = table.node_ids[node]
        is_secondary = node_id.startswith(BLANK_PREFIX) or bool(is_redirect[node])
        return is_secondary, -int(statement_counts[node]), not is_target[node], node_id

    for pair in zip(table.subjects[link_rows].tolist(), table.objects[link_rows].tolist(), strict=True):
        root, member = sorted(map(find_root, pair), key=get_sort_key)
        if root != member:
            parents[member] = root
    table.remove_rows(rows)
    table.replace_nodes({node: find_root(node) for node in list(parents)})

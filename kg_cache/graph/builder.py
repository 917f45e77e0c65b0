"""Build a `Graph` from triples."""

import re
from collections.abc import Iterable
from itertools import chain
from operator import eq

import numpy as np

from kg_cache.graph.annotations import Annotations
from kg_cache.graph.arrays import BoolArray, IntArray, RaggedArray, StringArray, build_mask, mark_run_starts
from kg_cache.graph.facts import convert_literals_to_facts
from kg_cache.graph.model import FACT_PREFIX, FactLiterals, Graph
from kg_cache.graph.node_ids import IdAliases, NodeIds
from kg_cache.graph.rules import blank_node_ids, coordinates, dbpedia, labels, noise, owl, same_as, wikibase
from kg_cache.graph.search_index import SearchIndex
from kg_cache.graph.triple_table import TripleTable
from kg_cache.rdf import namespaces as ns
from kg_cache.rdf.formatting import derive_entity_label
from kg_cache.rdf.namespaces import ANNOTATION_PREDICATES, AnnotationRole
from kg_cache.rdf.terms import BLANK_PREFIX, Triple

MAX_NAME_LENGTH = 300
MAX_COUNT_DIGITS = 9
# The capital that starts a word in "goatCheese" or "HTMLParser". With the capital first, the search is much faster.
CAMEL_CASE_PATTERN = re.compile(r"[A-Z](?:(?<=[a-z].)|(?<=[A-Z].)(?=[a-z]{2}))")
RULES = (
    noise.remove_ignored_statements,
    wikibase.simplify_wikibase_data,
    dbpedia.simplify_dbpedia_data,
    labels.inline_skos_xl_labels,
    owl.remove_statement_annotations,
    owl.flatten_structures,
    same_as.merge_same_as_clusters,
    labels.promote_own_properties,
    coordinates.annotate_coordinates,
    noise.remove_noise_values,
)


def build_graph(triples: Iterable[Triple], label_property: str = "") -> Graph:
    """Apply `RULES` to `triples`, drop duplicates, and index the result.

    Args:
        triples: The statements of a file, or those fetched from an endpoint.
        label_property: The IRI or local name of a predicate whose values take precedence as labels.
    """
    table = TripleTable(triples)
    blank_node_ids.assign_blank_node_ids(table)
    if label_property:
        labels.apply_label_property(table, label_property)
    for apply_rule in RULES:
        apply_rule(table)
    return _GraphBuilder(table).build_graph()


class _GraphBuilder:
    """Consumes a table. `self.nodes` maps the table's node indices to the graph's node numbers."""

    def __init__(self, table: TripleTable) -> None:
        self.table = table
        self.fact_literal_indices = convert_literals_to_facts(table)
        image_rows = table.match_predicates(ANNOTATION_PREDICATES[AnnotationRole.IMAGE])
        self.link_rows = (table.objects >= 0) & ~image_rows & ~table.match_predicates(ns.COUNT_PREDICATES)
        is_used = table.mark_nodes(table.subjects)
        is_used[table.predicates[self.link_rows]] = is_used[table.objects[self.link_rows]] = True
        used_indices = sorted(np.flatnonzero(is_used).tolist(), key=table.node_ids.__getitem__)
        self.id_list = [table.node_ids[index] for index in used_indices]
        self.ids = StringArray.from_strings(self.id_list)
        self.node_count = len(used_indices)
        self.nodes = np.full(len(table.node_ids), -1, dtype=np.int32)
        self.nodes[used_indices] = np.arange(self.node_count)

    def build_graph(self) -> Graph:
        table, node_count = self.table, self.node_count
        subjects, predicates, objects = self._get_links(~table.match_predicates([ns.TYPE]))
        type_subjects, _, types = self._get_links(table.match_predicates([ns.TYPE, ns.INSTANCE_OF]))
        counts = {predicate: self._get_counts(predicate) for predicate in ns.COUNT_PREDICATES}
        has_neighbours = counts[ns.DEGREE] > 0
        has_neighbours[subjects[subjects != objects]] = has_neighbours[objects[subjects != objects]] = True
        ids, fact_literals = self._build_node_ids(), self._build_fact_literals()
        annotations, texts = self._build_annotations()
        is_label = annotations.roles.values == AnnotationRole.LABEL
        has_label = build_mask(annotations.roles.get_row_indices()[is_label], node_count)
        names = self._collect_names(annotations, texts, has_label, has_neighbours)
        # Python strings take most of the memory. They are freed before the large arrays are built.
        del texts, self.id_list, self.fact_literal_indices
        table.clear()
        search_index = _build_search_index(*names, node_count)
        del names
        edges, relation_ids, edge_nodes = _build_edges(subjects, predicates, objects, node_count)
        is_not_loop = edge_nodes != edges.values
        neighbours = RaggedArray.from_pairs(edge_nodes[is_not_loop], edges.values[is_not_loop], node_count)
        degree = np.maximum(neighbours.get_row_lengths(), counts[ns.DEGREE]).astype(np.int32)
        notability = next((counts[iri] for iri in (ns.NOTABILITY, ns.SITELINKS) if (counts[iri] >= 0).any()), degree)
        is_literal, has_saved_count = self._mark_prefix(FACT_PREFIX), counts[ns.SAVED_NEIGHBOUR_COUNT] >= 0
        return Graph(
            ids=ids,
            edges=edges,
            directed_relation_ids=relation_ids,
            neighbours=neighbours,
            node_relations=RaggedArray.from_pairs(edge_nodes, relation_ids, node_count),
            types=RaggedArray.from_pairs(type_subjects, types, node_count),
            is_literal=is_literal,
            has_label=has_label,
            degree=degree,
            is_snapshot_boundary=~has_saved_count & ~is_literal & has_saved_count.any(),
            notability=np.maximum(notability, 0).astype(np.float32),
            annotations=annotations,
            fact_literals=fact_literals,
            search_index=search_index,
        )

    def _get_links(self, row_mask: BoolArray) -> tuple[IntArray, IntArray, IntArray]:
        """Return the subjects, predicates and objects of the links in `row_mask`, as node numbers."""
        table, rows = self.table, row_mask & self.link_rows
        return self.nodes[table.subjects[rows]], self.nodes[table.predicates[rows]], self.nodes[table.objects[rows]]

    def _get_counts(self, predicate: str) -> IntArray:
        """Return the count that `predicate` states for each node, or -1."""
        table, counts = self.table, np.full(self.node_count, -1, dtype=np.int32)
        for subject, _, literal, _ in table.iter_literals(table.match_predicates([predicate])):
            if literal.value.isdecimal() and len(literal.value) <= MAX_COUNT_DIGITS:
                counts[self.nodes[table.add_node(subject)]] = int(literal.value)
        return counts

    def _build_node_ids(self) -> NodeIds:
        table, merged, positional = self.table, dict[str, str](), dict[str, str]()
        for alias, target in table.replaced_ids.items():
            if alias in table.positional_ids:
                positional[alias] = target
            else:
                merged[alias] = table.replaced_ids.get(target, target)
        return NodeIds(self.ids.offsets, self.ids.utf8, *map(IdAliases.from_mapping, (merged, positional)))

    def _build_annotations(self) -> tuple[Annotations, list[str]]:
        """Return the annotations in order of node and predicate preference, and their texts as a list."""
        table = self.table
        slots = [(role, iri) for role, predicates in ANNOTATION_PREDICATES.items() for iri in predicates]
        predicate_slots = np.full(len(table.node_ids), -1, dtype=np.int8)
        for slot, (_, predicate) in enumerate(slots):
            predicate_slots[table.mark_ids([predicate])] = slot
        rows = np.flatnonzero((predicate_slots[table.predicates] >= 0) & ~self.link_rows)
        rows = rows[np.lexsort((predicate_slots[table.predicates[rows]], self.nodes[table.subjects[rows]]))]
        # Iterating over `.data` avoids a list of millions of Python integers.
        values, node_ids = table.literal_values, table.node_ids
        texts = [values[~value].strip() if value < 0 else node_ids[value] for value in table.objects[rows].data]
        rows = rows[np.fromiter(map(bool, texts), bool, len(texts))]
        texts = list(filter(None, texts))
        # The last entries serve image IRIs, which have no tag.
        languages = [language.lower() for language, _ in table.tags] + [""]
        tag_indices = np.append(np.array(table.literal_tag_indices, dtype=np.int32), np.int32(len(table.tags)))
        roles = np.array([role for role, _ in slots])[predicate_slots[table.predicates[rows]]]
        annotations = Annotations(
            RaggedArray.from_sorted(self.nodes[table.subjects[rows]], roles, self.node_count),
            StringArray.from_strings(texts),
            tag_indices[np.maximum(~table.objects[rows], -1)],
            StringArray.from_strings(languages),
        )
        return annotations, texts

    def _build_fact_literals(self) -> FactLiterals:
        table, fact_ids = self.table, sorted(self.fact_literal_indices)
        indices = [self.fact_literal_indices[fact_id] for fact_id in fact_ids]
        return FactLiterals(
            self.nodes[[table.add_node(fact_id) for fact_id in fact_ids]],
            StringArray.from_strings(table.literal_values[index] for index in indices),
            np.array([table.literal_tag_indices[index] for index in indices], dtype=np.int32),
            StringArray.from_strings(datatype for _, datatype in table.tags),
        )

    def _collect_names(
        self, annotations: Annotations, texts: list[str], has_label: BoolArray, has_neighbours: BoolArray
    ) -> tuple[list[str], IntArray, BoolArray]:
        """Return the searchable names, with the node of each and whether it is a label.

        These are the labels, aliases and IRI endings of all nodes but the predicates and classes without neighbours.
        """
        is_vocabulary = build_mask(self.nodes[self.table.predicates[self.link_rows]], self.node_count)
        is_vocabulary[self._get_links(self.table.match_predicates([ns.TYPE]))[2]] = True
        is_vocabulary |= self._mark_prefix(ns.WDT) | self._mark_prefix(ns.WD + "P")
        nodes, roles = annotations.roles.get_row_indices(), annotations.roles.values
        indices = np.flatnonzero((roles <= AnnotationRole.ALIAS) & (has_neighbours | ~is_vocabulary)[nodes])
        has_iri = has_neighbours & ~self._mark_prefix(BLANK_PREFIX) & ~self._mark_prefix(FACT_PREFIX)
        # The IRI of a labelled Wikidata item is its Q-id, which `EntityReference` resolves.
        iri_nodes = np.flatnonzero(has_iri & ~(has_label & self._mark_prefix(ns.WD)))
        names = [texts[index][:MAX_NAME_LENGTH] for index in indices.data]
        iri_names = [derive_entity_label(self.id_list[node])[:MAX_NAME_LENGTH] for node in iri_nodes.tolist()]
        first_names = dict(zip(nodes[indices[::-1]].data, reversed(names), strict=True)) if iri_names else {}
        is_repeated = np.fromiter(map(eq, iri_names, map(first_names.get, iri_nodes.tolist())), bool, len(iri_names))
        is_new = ~(is_repeated & has_label[iri_nodes])
        names += (name for name, is_kept in zip(iri_names, is_new.tolist(), strict=True) if is_kept)
        name_nodes = np.concatenate((nodes[indices], iri_nodes[is_new]))
        is_label = np.concatenate((roles[indices] == AnnotationRole.LABEL, ~has_label[iri_nodes[is_new]]))
        return names, name_nodes, is_label

    def _mark_prefix(self, prefix: str) -> BoolArray:
        mask, nodes = np.zeros(self.node_count, dtype=bool), self.ids.find_prefix_range(prefix)
        mask[nodes.start : nodes.stop] = True
        return mask


def _build_search_index(names: list[str], name_nodes: IntArray, is_label: BoolArray, node_count: int) -> SearchIndex:
    """Index `names`, and as further aliases, those in CamelCase split into words."""
    camel_case_indices = [index for index, name in enumerate(names) if CAMEL_CASE_PATTERN.search(name)]
    return SearchIndex.from_names(
        chain(names, (CAMEL_CASE_PATTERN.sub(r" \g<0>", names[index]) for index in camel_case_indices)),
        np.concatenate((name_nodes, name_nodes[camel_case_indices])),
        np.pad(is_label, (0, len(camel_case_indices))),
        node_count,
    )


def _build_edges(
    subjects: IntArray, predicates: IntArray, objects: IntArray, node_count: int
) -> tuple[RaggedArray, IntArray, IntArray]:
    """Return the distinct edges from both ends, with the directed relation id and the own end of each."""
    nodes, ends = np.concatenate((subjects, objects)), np.concatenate((objects, subjects))
    relation_ids = np.concatenate((2 * predicates, 2 * predicates + 1))
    order = np.lexsort((relation_ids, nodes.astype(np.int64) << 32 | ends))
    nodes, ends, relation_ids = nodes[order], ends[order], relation_ids[order]
    is_distinct = mark_run_starts(nodes, ends, relation_ids)
    nodes = nodes[is_distinct]
    return RaggedArray.from_sorted(nodes, ends[is_distinct], node_count), relation_ids[is_distinct], nodes

"""Select a hub's most notable neighbours from each of its relations. Every query has a bound on the edges it reads."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from kg_cache.rdf.namespaces import ABOUT, SITELINKS
from kg_cache.rdf.terms import RdfLiteral, Triple, is_iri, serialize_term
from kg_cache.remote.dialects import Dialect
from kg_cache.remote.fetchers.edges import HUB_EDGE_COUNT
from kg_cache.remote.http.client import SparqlClient
from kg_cache.remote.records import EntityEdges
from kg_cache.remote.sparql.blank_nodes import is_blank_node
from kg_cache.remote.sparql.conditions import build_edge_test
from kg_cache.remote.sparql.facets import NotabilitySource
from kg_cache.remote.sparql.syntax import (
    build_edge_pattern,
    build_filter,
    build_indexed_union,
    build_query,
    build_subquery,
    build_values,
    group_rows_by_branch,
    parse_count,
)

MAX_COUNTED_TRIPLES = 100_000
# The endpoint sorts this many of the largest relations, and this many edges of them in total.
SORTED_RELATION_COUNT = 12
MAX_SORTED_EDGES = 24_000
# The smallest relations are fetched whole up to this many edges. Each remaining one contributes a single edge.
MAX_UNSORTED_EDGES = 1500
MIN_EDGES_PER_RELATION = 3
# Virtuoso fails to compile many more.
MAX_BRANCHES = 14
# Few Wikidata items have this many sitelinks, so testing each for a link to the hub is cheap whatever the hub's size.
NOTABLE_SITELINK_RANGES = (range(100, 1000), range(50, 100))
MAX_NOTABLE_EDGES = 1500


class DirectedRelation(NamedTuple):
    predicate: str
    incoming: bool


class _Branch(NamedTuple):
    """A pattern that binds a neighbour `?n`, possibly its `?score`, and `?p` unless `predicate` is set."""

    pattern: str
    incoming: bool
    predicate: str = ""


@dataclass(frozen=True)
class HubSample:
    edges: list[Triple]
    edge_counts: dict[DirectedRelation, int]  # in the full graph; lower bounds unless `is_exact`
    is_exact: bool
    is_partial: bool  # a query exceeded a limit


@dataclass
class HubSampler:
    """Samples one hub, `core`."""

    client: SparqlClient
    dialect: Dialect
    notability_source: NotabilitySource
    core: str
    _scores: dict[DirectedRelation, Counter[str | RdfLiteral]] = field(default_factory=lambda: defaultdict(Counter))
    _has_failed: bool = False

    def sample_edges(self, first_edges: EntityEdges) -> HubSample:
        """Return about `HUB_EDGE_COUNT` edges in the directions that the first query truncated."""
        directions = first_edges.truncated_directions
        for incoming in directions:
            for subject, predicate, value in first_edges.get_edges(incoming):
                self._scores[DirectedRelation(predicate, incoming)][subject if incoming else value] = 0
        counts, is_exact = self._count_relations(directions)
        quota = _compute_quota(counts.values(), HUB_EDGE_COUNT) if is_exact else HUB_EDGE_COUNT
        relations = sorted(counts, key=lambda relation: (-counts[relation], relation))
        sorted_relations = [relation for relation in relations if counts[relation] > quota][:SORTED_RELATION_COUNT]
        pool_size = _compute_quota([counts[relation] for relation in sorted_relations], MAX_SORTED_EDGES)
        if not is_exact:
            common = (DirectedRelation(predicate, True) for predicate in self.dialect.common_relations)
            sorted_relations = list(dict.fromkeys((*sorted_relations, *(common if True in directions else ()))))
            pool_size = MAX_SORTED_EDGES // max(len(sorted_relations), 2)
        unsorted_counts = {relation: counts[relation] for relation in relations if relation not in sorted_relations}
        self._run_branches(
            [
                *self._build_unsorted_branches(unsorted_counts),
                *(
                    branch
                    for relation in sorted_relations
                    for branch in self._build_sorted_branches(relation, pool_size, quota)
                ),
            ]
        )
        if True in directions and (not is_exact or max(counts.values(), default=0) > pool_size):
            self._add_notable_items()
        final_quota = _compute_quota(list(map(len, self._scores.values())), HUB_EDGE_COUNT)
        return HubSample(self._select_edges(final_quota), counts, is_exact, self._has_failed)

    def find_best_edges(self, relations: Sequence[DirectedRelation], limit: int) -> list[Triple] | None:
        """Return the edges to the `limit` most notable neighbours by each relation, or None after a timeout."""
        self._run_branches(
            [
                branch
                for relation in relations
                for branch in self._build_sorted_branches(relation, MAX_SORTED_EDGES, limit)
            ]
        )
        return None if self._has_failed else self._select_edges(limit)

    def _count_relations(self, directions: Sequence[bool]) -> tuple[dict[DirectedRelation, int], bool]:
        """Count the edges per relation among the first `MAX_COUNTED_TRIPLES`, and tell whether those were all."""
        scans = (
            build_subquery("?p", self._build_edge("?p", incoming), f"LIMIT {MAX_COUNTED_TRIPLES}")
            for incoming in directions
        )
        body = build_indexed_union(build_subquery("?p (COUNT(*) AS ?count)", scan, "GROUP BY ?p") for scan in scans)
        rows = self.client.try_select(build_query("?branch ?p ?count", body))
        counts = {relation: len(neighbours) for relation, neighbours in self._scores.items()}
        is_exact, self._has_failed = rows is not None, rows is None
        for incoming, group in zip(directions, group_rows_by_branch(rows or (), len(directions)), strict=True):
            group_counts = {str(row.get("p")): parse_count(row.get("count")) for row in group}
            is_exact &= sum(group_counts.values()) < MAX_COUNTED_TRIPLES
            for predicate, count in group_counts.items():
                if is_iri(predicate) and self.dialect.is_edge_predicate(predicate):
                    counts[DirectedRelation(predicate, incoming)] = count
        return {relation: count for relation, count in counts.items() if is_iri(relation.predicate)}, is_exact

    def _build_sorted_branches(self, relation: DirectedRelation, pool_size: int, limit: int) -> Iterator[_Branch]:
        """Yield branches for the `limit` best of the first `pool_size` neighbours by `relation`."""
        edge = self._build_edge(serialize_term(relation.predicate), relation.incoming)
        pool, order = build_subquery("?n", edge, f"LIMIT {pool_size}"), f"ORDER BY DESC(?score) ?n LIMIT {limit}"
        if self.notability_source == NotabilitySource.DEGREE:
            # One branch per direction, because an OPTIONAL over a UNION would be computed for the whole store.
            columns, bodies = "?n (COUNT(?q) AS ?score)", ("?n ?q ?x", "?x ?q ?n")
            patterns = [
                build_subquery(columns, f"{pool} OPTIONAL {{ {body} }}", f"GROUP BY ?n {order}") for body in bodies
            ]
        elif self.notability_source == NotabilitySource.DATA_NODE:
            # QLever would compute an OPTIONAL with two triple patterns for all items.
            scored_pool = build_subquery("?n ?score", f"{edge} {self._build_score_pattern()}", f"LIMIT {pool_size}")
            patterns = [build_subquery("?n ?score", scored_pool, order)]
        else:
            patterns = [build_subquery("?n ?score", f"{pool} OPTIONAL {{ {self._build_score_pattern()} }}", order)]
        return (_Branch(pattern, relation.incoming, relation.predicate) for pattern in patterns)

    def _build_unsorted_branches(self, counts: dict[DirectedRelation, int]) -> Iterator[_Branch]:
        """Yield branches for the relations in `counts`, which is ordered from the largest to the smallest."""
        totals = dict(zip(reversed(counts), accumulate(reversed(counts.values())), strict=True))
        for incoming in (False, True):
            relations = [relation for relation in counts if relation.incoming == incoming]
            small = [relation.predicate for relation in relations if totals[relation] <= MAX_UNSORTED_EDGES]
            medium = [relation.predicate for relation in relations if totals[relation] > MAX_UNSORTED_EDGES]
            if small:
                edges = f"{build_values('?p', small)} {self._build_edge('?p', incoming)}"
                pattern = build_subquery("?p ?n", edges, f"LIMIT {MAX_UNSORTED_EDGES}")
                if self.notability_source == NotabilitySource.ENTITY:
                    pattern += f" OPTIONAL {{ {self._build_score_pattern()} }}"
                yield _Branch(pattern, incoming)
            if medium:
                edges = f"{build_values('?p', medium)} {self._build_edge('?p', incoming, '?x')}"
                pool = build_subquery("?p ?x", edges, f"LIMIT {MAX_SORTED_EDGES}")
                yield _Branch(build_subquery("?p (SAMPLE(?x) AS ?n)", pool, "GROUP BY ?p"), incoming)

    def _add_notable_items(self) -> None:
        """Start from the items with the most sitelinks, and keep those that point to the hub."""
        if self.dialect.notability_predicate != SITELINKS or self.notability_source == NotabilitySource.DEGREE:
            return
        is_edge = build_edge_test(self.dialect, "?p", is_exhaustive=False)
        for sitelink_counts in NOTABLE_SITELINK_RANGES:
            # A range FILTER would make Blazegraph read every item's count, and a plain join would start at the hub.
            scores = f"VALUES ?score {{ {' '.join(map(str, sitelink_counts))} }}"
            items = build_subquery("?n ?score", f"{scores} {self._build_score_pattern()}")
            body = f"{items} OPTIONAL {{ {self._build_edge('?p', True)} }} {build_filter('BOUND(?p)', is_edge)}"
            pattern = build_subquery("?p ?n ?score", body, f"ORDER BY DESC(?score) ?n LIMIT {MAX_NOTABLE_EDGES}")
            row_count = self._run_branches([_Branch(pattern, True)])
            if row_count >= HUB_EDGE_COUNT // 3 or self._has_failed:
                return

    def _run_branches(self, branches: Sequence[_Branch]) -> int:
        """Add the branches' neighbours to `_scores`, and return the row count."""
        row_count = 0
        for start in range(0, len(branches), MAX_BRANCHES):
            batch = branches[start : start + MAX_BRANCHES]
            body = build_indexed_union(branch.pattern for branch in batch)
            rows = self.client.try_select(build_query("DISTINCT ?branch ?p ?n ?score", body))
            self._has_failed |= rows is None
            row_count += len(rows or ())
            for branch, group in zip(batch, group_rows_by_branch(rows or (), len(batch)), strict=True):
                for row in group:
                    predicate = branch.predicate or str(row.get("p"))
                    if "n" in row and not is_blank_node(row["n"]) and self.dialect.is_edge_predicate(predicate):
                        self._add_score(DirectedRelation(predicate, branch.incoming), row["n"], row.get("score"))
        return row_count

    def _add_score(
        self, relation: DirectedRelation, neighbour: str | RdfLiteral, score: str | RdfLiteral | None
    ) -> None:
        scores, value = self._scores[relation], parse_count(score)
        is_additive = self.notability_source == NotabilitySource.DEGREE
        scores[neighbour] = scores[neighbour] + value if is_additive else max(scores[neighbour], value)

    def _select_edges(self, quota: int) -> list[Triple]:
        edges: list[Triple] = []
        for (predicate, incoming), scores in sorted(self._scores.items()):
            for neighbour, _ in sorted(scores.items(), key=lambda item: (-item[1], str(item[0])))[:quota]:
                edges.append((str(neighbour), predicate, self.core) if incoming else (self.core, predicate, neighbour))
        return edges

    def _build_edge(self, predicate: str, incoming: bool, neighbour: str = "?n") -> str:
        return build_edge_pattern(serialize_term(self.core), predicate, neighbour, incoming)

    def _build_score_pattern(self) -> str:
        predicate = self.dialect.notability_predicate
        if self.notability_source == NotabilitySource.DATA_NODE:
            return f"?page <{predicate}> ?score . ?page <{ABOUT}> ?n ."
        return f"?n <{predicate}> ?score ."


def _compute_quota(counts: Collection[int], total: int) -> int:
    """Return the largest per-relation cap under which the relations of sizes `counts` give at most `total` edges."""
    caps = range(MIN_EDGES_PER_RELATION + 1, total + 1)
    return MIN_EDGES_PER_RELATION + bisect_right(caps, total, key=lambda cap: sum(min(count, cap) for count in counts))

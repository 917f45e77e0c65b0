"""SPARQL queries that reproduce what the page shows, and a core's neighbours as CSV.

Each function that builds a query returns None if a term has no legal IRI, as a blank node has not.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import wraps
from typing import ParamSpec

from explorer.common.table_formats import format_csv
from explorer.services.comparison import Comparison
from explorer.services.neighbours import is_remote_sample
from explorer.services.topic_result import TopicResult
from kg_cache import Graph
from kg_cache.graph.arrays import sort_distinct
from kg_cache.rdf.namespaces import INSTANCE_OF
from kg_cache.rdf.terms import RdfLiteral, serialize_term
from recommender.ranking.neighbourhood import Neighbourhood
from recommender.ranking.path_search import EntityPath

CSV_HEADER = ("relation", "relation label", "direction", "neighbour", "neighbour label")
P = ParamSpec("P")


@dataclass(frozen=True)
class NeighbourExport:
    csv_text: str
    notice: str  # why neighbours are missing


def _skip_illegal_iris(build_query: Callable[P, str]) -> Callable[P, str | None]:
    @wraps(build_query)
    def build_or_skip(*arguments: P.args, **options: P.kwargs) -> str | None:
        try:
            return build_query(*arguments, **options) or None
        except ValueError:
            return None

    return build_or_skip


@_skip_illegal_iris
def build_neighbourhood_query(result: TopicResult) -> str:
    """Select the core's neighbours by the relations that the page lists, under the topic's filter."""
    graph, neighbourhood = result.graph, result.neighbourhood
    core, links, branches = serialize_term(result.topic.core), neighbourhood.links, []
    is_literal = graph.is_literal[neighbourhood.nodes[links.get_row_indices()]]
    languages = dict.fromkeys(("", result.language, "en"))
    is_readable = f"LANG(?neighbour) IN ({', '.join(serialize_term(RdfLiteral(tag)) for tag in languages)})"
    for mask, pattern in (
        (~is_literal & (links.values % 2 == 0), f"{core} ?relation ?neighbour . FILTER(!isLiteral(?neighbour))"),
        (is_literal, f"{core} ?relation ?neighbour . FILTER(isLiteral(?neighbour) && {is_readable})"),
        (links.values % 2 == 1, f"?neighbour ?relation {core} ."),
    ):
        if predicates := [graph.ids[node] for node in sort_distinct(links.values[mask] // 2).tolist()]:
            lines = [_format_values("?relation", predicates), pattern]
            if result.topic.filter.type:
                lines.append(f"?neighbour a|<{INSTANCE_OF}> {serialize_term(result.topic.filter.type)} .")
            branches.append(lines)
    body = f"{_format_union(branches)}\n  FILTER(!sameTerm(?neighbour, {core}))"
    return f"SELECT DISTINCT ?relation ?neighbour WHERE {{\n{body}\n}}\n" if branches else ""


@_skip_illegal_iris
def build_path_query(path: EntityPath) -> str:
    """Select the entities of `path`. Without its VALUES lines, the query finds every path by the same relations."""
    variables = [f"?entity{number}" for number in range(1, len(path.entities) + 1)]
    lines = [_format_values(variable, [entity.id]) for variable, entity in zip(variables, path.entities, strict=True)]
    for previous, relation, following in zip(variables, path.relations, variables[1:], strict=False):
        subject, value = (following, previous) if relation.incoming else (previous, following)
        lines.append(f"{subject} {serialize_term(relation.iri)} {value} .")
    body = "\n".join(f"  {line}" for line in lines)
    return f"# Delete a VALUES line to find other paths.\nSELECT {' '.join(variables)} WHERE {{\n{body}\n}}\n"


@_skip_illegal_iris
def build_comparison_query(comparison: Comparison) -> str:
    """Select the common neighbours, each with the number of compared entities that are linked to it."""
    ids = [entity.id for entity in comparison.entities]
    # An IN test on the predicate keeps the engine from starting at the predicates, which may be very frequent.
    predicates = ",\n    ".join(serialize_term(RdfLiteral(iri)) for iri in comparison.shared_predicates)
    patterns = ("?entity ?relation ?neighbour .", "?neighbour ?relation ?entity .")
    body = (
        f"{_format_union([_format_values('?entity', ids), pattern] for pattern in patterns)}\n"
        f"  FILTER(STR(?relation) IN (\n    {predicates}))\n"
        f"  FILTER(!isLiteral(?neighbour) && ?neighbour NOT IN ({', '.join(map(serialize_term, ids))}))"
    )
    modifiers = "GROUP BY ?neighbour\nHAVING (COUNT(DISTINCT ?entity) > 1)\nORDER BY DESC(?entities)"
    query = f"SELECT ?neighbour (COUNT(DISTINCT ?entity) AS ?entities) WHERE {{\n{body}\n}}\n{modifiers}\n"
    return query if predicates else ""


def export_neighbours(result: TopicResult) -> NeighbourExport:
    """List every edge of the core, whatever the filter. On an endpoint, this reads beyond a hub's sample."""
    core, language, notice = result.topic.core, result.language, ""
    graph = result.source.get_neighbourhood_graph(core, result.state.to_ranking_session().list_entities(), language)
    rows = list(_iter_rows(graph, core, language))
    if is_remote_sample(result):
        partial = result.source.queries.get_unsampled_graph(core, language)
        sampled_edges = {(relation, direction, neighbour) for relation, _, direction, neighbour, _ in rows}
        relation_labels, notice = {row[0]: row[1] for row in rows}, partial.notice
        rows += (
            (relation, relation_labels.get(relation, relation_label), direction, neighbour, label)
            for relation, relation_label, direction, neighbour, label in _iter_rows(partial.graph, core, language)
            if (relation, direction, neighbour) not in sampled_edges
        )
    return NeighbourExport(format_csv([CSV_HEADER, *sorted(rows)]), notice)


def _iter_rows(graph: Graph, core: str, language: str) -> Iterator[tuple[str, ...]]:
    if (core_node := graph.ids.find_index(core)) is None:
        return
    neighbourhood = Neighbourhood.from_core(graph, core_node)
    nodes = neighbourhood.nodes[neighbourhood.links.get_row_indices()]
    for relation_id, node in zip(neighbourhood.links.values.tolist(), nodes.tolist(), strict=True):
        relation, entity = graph.get_relation(relation_id, language), "" if graph.is_literal[node] else graph.ids[node]
        yield relation.iri, relation.label, relation.direction, entity, graph.get_label(node, language)


def _format_values(variable: str, iris: list[str]) -> str:
    terms = list(map(serialize_term, iris))
    if len(terms) == 1:
        return f"VALUES {variable} {{ {terms[0]} }}"
    return "\n      ".join((f"VALUES {variable} {{", *terms)) + "\n    }"


def _format_union(branches: Iterable[list[str]]) -> str:
    return "  " + " UNION ".join("{\n" + "".join(f"    {line}\n" for line in lines) + "  }" for lines in branches)

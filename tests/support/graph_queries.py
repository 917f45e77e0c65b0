"""Read graphs in tests, and query them by label."""

from kg_cache import ReadOptions
from kg_cache.graph.builder import build_graph
from kg_cache.local.source import LocalSource
from kg_cache.parsers.files import find_graph_files, read_triples
from kg_cache.parsers.inputs import ReadContext

EX = "http://example.org/"
TURTLE_PREFIXES = """
@prefix : <http://example.org/> .
@prefix dbo: <http://dbpedia.org/ontology/> .
@prefix dbp: <http://dbpedia.org/property/> .
@prefix dbr: <http://dbpedia.org/resource/> .
@prefix foaf: <http://xmlns.com/foaf/0.1/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix p: <http://www.wikidata.org/prop/> .
@prefix prov: <http://www.w3.org/ns/prov#> .
@prefix psv: <http://www.wikidata.org/prop/statement/value/> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix schema: <http://schema.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix wd: <http://www.wikidata.org/entity/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix wikibase: <http://wikiba.se/ontology#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


def write_file(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_source(path, content=None, **options):
    """Write `content` to `path`, and read it in this process, which is much faster than `open_graph`."""
    if content is not None:
        write_file(path, content)
    context = ReadContext(ReadOptions.from_dict(options))
    graph = build_graph(read_triples(find_graph_files(path), context), context.options.label_property)
    return LocalSource("test", path.name, graph, tables=context.tables)


def read_turtle(directory, turtle, **options):
    """Read `turtle`, which may use the `TURTLE_PREFIXES`."""
    return read_source(directory / "graph.ttl", TURTLE_PREFIXES + turtle, **options)


def get_facts(source, language="en"):
    """Return every edge of a local source as "subject | relation | object", with literals in double quotes."""
    graph = source.graph
    return {
        f"{graph.get_label(node, language)} | {relation.label} | " + (f'"{end.label}"' if end.is_literal else end.label)
        for node in range(len(graph))
        for relation, end in get_edges(graph, graph.ids[node], language)
        if not relation.incoming
    }


def get_edges(graph, entity, language="en"):
    node = graph.get_node(entity)
    relation_ids = graph.directed_relation_ids[graph.edges.get_row_slice(node)].tolist()
    return [
        (graph.get_relation(relation_id, language), graph.get_entity(end, language))
        for relation_id, end in zip(relation_ids, graph.edges[node].tolist(), strict=True)
    ]


def get_links(source, entity, language="en"):
    """Return (relation label, is incoming, neighbour label) for each edge of `entity`."""
    edges = get_edges(source.get_neighbourhood_graph(entity, language=language), entity, language)
    return {(relation.label, relation.incoming, end.label) for relation, end in edges}


def get_neighbours_by_label(source, entity):
    return {end.label: end for _, end in get_edges(source.get_neighbourhood_graph(entity), entity)}


def get_entity(source, entity, language="en"):
    graph = source.get_neighbourhood_graph(entity, language=language)
    return graph.get_entity(graph.get_node(entity), language)


def search_labels(source, query):
    return [entity.label for entity in source.search(query)]

"""Readers for the formats of network-analysis tools: GraphML, GEXF and node-link JSON."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import ParseError

from kg_cache.parsers.cells import DEFAULT_RELATION, DIRECTION_WORDS, clean_text
from kg_cache.parsers.inputs import InputFile, ReadContext
from kg_cache.rdf.namespaces import DESCRIPTION, LABEL, SCHEMA, TYPE
from kg_cache.rdf.terms import RdfLiteral, Triple

Attributes = Mapping[str, Any]

# In order of preference.
LABEL_KEYS = ("label", "name", "title", "shared name", "shared_name")
RELATION_KEYS = ("relation", "relationship", "predicate", "interaction", "label", "labele", "type", "kind", "name")
ENDPOINT_KEYS = (("source", "target"), ("from", "to"), ("src", "dst"), ("start", "end"), ("subject", "object"))
ANNOTATION_KEYS = {"description": DESCRIPTION, "image": SCHEMA + "image"}
TYPE_KEYS = frozenset({"type", "labels", "labelv"})
# What a drawing tool stores about the appearance of a node.
PRESENTATION_KEY_PATTERN = re.compile(
    r"[fv]?[xyz]|[rgb]|size|colou?r|viz|pos(ition)?|shape(_type)?|width|height|radius|fill|font.*|selected|suid|index"
    r"|id|key|pid|spells|slices|parents|graphics"
)


def read_graphml(file: InputFile, context: ReadContext) -> Iterator[Triple]:
    import networkx  # slow to import, and not needed for node-link JSON

    yield from _read_with_networkx(networkx.read_graphml, "GraphML", file, context)


def read_gexf(file: InputFile, context: ReadContext) -> Iterator[Triple]:
    import networkx

    yield from _read_with_networkx(networkx.read_gexf, "GEXF", file, context)


def _read_with_networkx(read_graph: Any, format_name: str, file: InputFile, context: ReadContext) -> Iterator[Triple]:
    from networkx import NetworkXException

    with file.open() as stream:
        content = io.BytesIO(stream.read())  # networkx rewinds the file if it declares no namespace
    try:
        graph = read_graph(content)
    except (ParseError, NetworkXException, LookupError, TypeError, AttributeError, ValueError) as error:
        raise ValueError(f"it is not valid {format_name}: {error}") from error
    return _convert_network(graph.nodes(data=True), graph.edges(data=True), context)


def find_node_link_lists(document: Any) -> tuple[list[Any], list[Any]] | None:
    """Return the nodes and links of a document by networkx, D3, vis.js, graphology or Cytoscape.js, or None."""
    if not isinstance(document, dict):
        return None
    links = document.get("links", document.get("edges"))
    if isinstance(links, list):
        nodes = document.get("nodes", [])
        if isinstance(nodes, dict):  # JSON Graph Format keys its nodes by id
            nodes = [{"id": key, **(node if isinstance(node, dict) else {})} for key, node in nodes.items()]
        return (nodes, links) if isinstance(nodes, list) else None
    return find_node_link_lists(document.get("elements")) or find_node_link_lists(document.get("graph"))


def read_node_link_lists(nodes: list[Any], links: list[Any], context: ReadContext) -> Iterator[Triple]:
    """Convert the result of `find_node_link_lists`. A link names its ends by id, by name or by list index."""
    records = [_flatten_attributes(node) if isinstance(node, dict) else {"id": node} for node in nodes]
    keys = [str(record.get("id", record.get("key", index))) for index, record in enumerate(records)]
    keys_by_reference = {str(index): key for index, key in enumerate(keys)}
    keys_by_reference |= {
        str(record["name"]): key for record, key in zip(records, keys, strict=True) if "name" in record
    }
    keys_by_reference |= {key: key for key in keys}

    def convert_link(link: Any, index: int) -> tuple[str, str, Attributes]:
        if isinstance(link, list) and len(link) >= 2:
            link = {"source": link[0], "target": link[1]}
        attributes = _flatten_attributes(link) if isinstance(link, dict) else {}
        for pair in ENDPOINT_KEYS:
            if all(attributes.get(key) is not None for key in pair):
                ends = (attributes[key] for key in pair)
                source, target = (
                    str(end.get("id", end.get("index")) if isinstance(end, dict) else end) for end in ends
                )
                return keys_by_reference.get(source, source), keys_by_reference.get(target, target), attributes
        raise ValueError(f"link {index + 1:,} of its node-link JSON has no source and target")

    edges = (convert_link(link, index) for index, link in enumerate(links))
    return _convert_network(zip(keys, records, strict=True), edges, context)


def _flatten_attributes(item: dict[str, Any]) -> dict[str, Any]:
    for key in ("data", "attributes", "properties", "metadata"):
        if isinstance(item.get(key), dict):
            item = item[key] | item
    return item


def _convert_network(
    nodes: Iterable[tuple[Any, Attributes]], edges: Iterable[tuple[Any, Any, Attributes]], context: ReadContext
) -> Iterator[Triple]:
    cells = context.cells
    for key, attributes in nodes:
        yield from _describe_node(clean_text(str(key)), attributes, context)
    for source, target, attributes in edges:
        texts = _get_texts(attributes) if attributes else {}
        names = (texts[key] for key in RELATION_KEYS if key in texts and texts[key].lower() not in DIRECTION_WORDS)
        predicate = cells.get_plain_predicate(next(names, DEFAULT_RELATION))
        yield cells.get_node(clean_text(str(source))), predicate, cells.get_node(clean_text(str(target)))
    yield from cells.pop_labels()


def _get_texts(attributes: Attributes) -> dict[str, str]:
    """Return the non-empty string attributes, by lower-case key."""
    texts = ((str(key).lower(), clean_text(value)) for key, value in attributes.items() if isinstance(value, str))
    return {key: text for key, text in texts if text}


def _describe_node(key: str, attributes: Attributes, context: ReadContext) -> Iterator[Triple]:
    cells, texts = context.cells, _get_texts(attributes)
    node = cells.get_node(key)
    # GEXF repeats the id as the label of a node that has none.
    label_keys = (context.options.label_property.lower(), *LABEL_KEYS)
    label_key = next((name for name in label_keys if texts.get(name, key) != key), "")
    if label_key:
        yield node, LABEL, RdfLiteral(texts[label_key])
    for name, values in attributes.items():
        lower_name = str(name).lower()
        if lower_name == label_key or PRESENTATION_KEY_PATTERN.fullmatch(lower_name):
            continue
        for value in values if isinstance(values, list) else [values]:
            if not isinstance(value, str | int | float) or (text := clean_text(str(value))) in ("", key):
                continue
            if lower_name in ANNOTATION_KEYS:
                yield node, ANNOTATION_KEYS[lower_name], RdfLiteral(text)
            elif lower_name in TYPE_KEYS:
                yield from ((node, TYPE, cells.get_class(type_name)) for type_name in text.split(":") if type_name)
            else:
                predicate = cells.get_plain_predicate(clean_text(str(name)) or DEFAULT_RELATION)
                yield from ((node, predicate, term) for term in cells.parse_property_cell(text))

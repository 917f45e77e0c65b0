"""The credit that a report or an image gives to its data."""

from collections.abc import Iterable

from kg_cache import Source
from kg_cache.rdf.namespaces import DBR, WD

STARTER_CREDIT = "World cinema, Topic Trail's model-written starter graph, which may hold errors"
CREDIT_BY_NAMESPACE = {WD: "Wikidata, CC0 1.0", DBR: "DBpedia, from Wikipedia, CC BY-SA 3.0"}
NAMESPACE_BY_KEY = {"wikidata": WD, "dbpedia": DBR}


def get_data_credit(source: Source, entities: Iterable[str]) -> str:
    """Name `source`, and the public data sets whose ids are among `entities`."""
    if source.key == "starter":
        return STARTER_CREDIT
    if source.key in NAMESPACE_BY_KEY:
        return CREDIT_BY_NAMESPACE[NAMESPACE_BY_KEY[source.key]]
    namespaces = {namespace for entity in entities for namespace in CREDIT_BY_NAMESPACE if entity.startswith(namespace)}
    credits = "; ".join(CREDIT_BY_NAMESPACE[namespace] for namespace in sorted(namespaces))
    return f"{source.title}, with entities of {credits}" if credits else source.title

"""Detect data that an endpoint keeps in named graphs, where queries on its default graph do not see it."""

from kg_cache.errors import GraphError, ServiceError
from kg_cache.rdf.terms import is_iri, serialize_term
from kg_cache.remote.cache.disk_cache import DiskCache
from kg_cache.remote.dialects import Dialect
from kg_cache.remote.http.client import FAILURE_CACHE_TTL_SECONDS, ServiceConnection, SparqlClient
from kg_cache.remote.sparql.syntax import build_query

ANY_TRIPLE_QUERY = build_query("?s", "?s ?p ?o", "LIMIT 1")


class NamedGraphProbe:
    """Consulted only after a lookup has found nothing."""

    def __init__(self, connection: ServiceConnection, client: SparqlClient, dialect: Dialect) -> None:
        self._client, self._is_applicable = client, dialect.is_generic and not client.config.graph
        # The IRI of a hidden graph or "", and whether the default graph is empty.
        self._cache: DiskCache[tuple[str, bool]] = connection.create_cache(
            "named graphs", tuple[str, bool], FAILURE_CACHE_TTL_SECONDS
        )

    def get_notice(self) -> str:
        """Return a sentence that names the setting to use, or "" if no named graph is hidden.

        Raises:
            GraphError: With that advice, if the default graph is empty.
        """
        if not self._is_applicable:
            return ""
        result = self._cache.get_current_record("probe")
        if result is None:
            self._cache.put_records({"probe": (result := self._probe_endpoint())})
        graph, is_default_graph_empty = result
        if not graph:
            return ""
        advice = (
            f"{self._client.title} has data in named graphs, such as {graph}, which its default graph lacks; to read"
            f' one, give this endpoint a section in graphs.toml with its url and graph = "{graph}"'
        )
        if is_default_graph_empty:
            raise GraphError(advice)
        return f"{advice}."

    def _probe_endpoint(self) -> tuple[str, bool]:
        try:
            rows = self._client.select(build_query("?g ?s ?p", "GRAPH ?g { ?s ?p ?o }", "LIMIT 1"))
        except ServiceError:
            return "", False  # a store without named graphs may reject the keyword
        if not rows or not is_iri(graph := rows[0].get("g", "")):
            return "", False
        if not self._client.select(ANY_TRIPLE_QUERY):
            return str(graph), True
        subject, predicate = (
            serialize_term(term) if is_iri(term := rows[0].get(name, "")) else f"?{name}" for name in ("s", "p")
        )
        is_in_default_graph = self._client.select(build_query("?o", f"{subject} {predicate} ?o", "LIMIT 1"))
        return "" if is_in_default_graph else str(graph), False

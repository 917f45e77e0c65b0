"""`Source`, the interface to a graph in a file or behind a SPARQL endpoint, and the types that it returns."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from kg_cache.errors import GraphError
from kg_cache.graph.model import Entity, Graph, Relation
from kg_cache.graph.queries import GraphQueries, InMemoryQueries

EXAMPLE_COUNT = 6


@dataclass(frozen=True)
class Coverage:
    """How much of a core's neighbourhood a subgraph contains."""

    total: int  # neighbour count in the full graph; a lower bound if `at_least`
    at_least: bool = False
    sample: bool = False  # the subgraph contains only some of the neighbours
    refining: bool = False  # the subgraph is provisional; see `Source.wait_for_refinement`
    stale: bool = False  # the endpoint is unavailable, and the subgraph comes from expired cache entries
    snapshot_edge: bool = False  # the snapshot does not contain this core's neighbourhood
    notice: str = ""  # why the refinement failed or is partial, as a sentence for the user
    # The edge counts of a refined hub's sampled relations, by predicate IRI and `incoming`; lower bounds if `at_least`.
    relation_sizes: Mapping[tuple[str, bool], int] = field(default_factory=dict)


@dataclass(frozen=True)
class WikipediaSignals:
    """Optional ranking features from the core's Wikipedia article. The entity ids need not be neighbours."""

    lead_links: tuple[str, ...] = ()  # linked from the lead section, in reading order
    related: tuple[str, ...] = ()  # Wikidata: `morelike` results, best first. DBpedia: mutual wiki links, by id


@dataclass(frozen=True)
class Subgraph:
    """A graph that contains a core's neighbourhood, with the coverage and signals of that same graph."""

    graph: Graph
    coverage: Coverage
    signals: WikipediaSignals = field(default_factory=WikipediaSignals)


@dataclass(frozen=True)
class SearchResult:
    entities: list[Entity]
    notice: str = ""  # why matches may be missing, as a sentence for the user


@dataclass(frozen=True)
class NeighbourMatch:
    entity: Entity
    relation: Relation  # as seen from the core


@dataclass(frozen=True)
class NeighbourSearchResult:
    matches: list[NeighbourMatch]  # the most notable first
    has_more: bool = False  # a higher `limit` or a longer query may return other matches
    notice: str = ""  # why matches may be missing, as a sentence for the user


@dataclass(frozen=True)
class ArticleSummary:
    """The opening sentences of a Wikipedia article. The licence requires `url` and `credit` beside `text`."""

    title: str
    text: str  # plain text
    url: str
    credit: str = "From Wikipedia, CC BY-SA 4.0"
    licence_url: str = "https://creativecommons.org/licenses/by-sa/4.0/"


class Source(ABC):
    """A graph to explore. The default method bodies suit a graph that is entirely in memory.

    Every method raises `GraphError` if the graph cannot be read.

    Attributes:
        key: The stable identifier that sessions store. It contains no path and no secret.
        title: The name on screen.
        former_keys: Other keys under which sessions of this graph may be stored.
        content_key: The key that the same files get in another data directory. Empty if `key` is the same everywhere.
        is_upload: Whether the graph's files were uploaded to the data directory.
    """

    key: str
    title: str
    former_keys: Sequence[str] = ()
    content_key: str = ""
    is_upload: bool = False

    def __repr__(self) -> str:
        return f"<Source {self.title}: {self.summary}>"

    @property
    @abstractmethod
    def summary(self) -> str:
        """One line for the start screen."""

    @property
    def is_remote(self) -> bool:
        """Whether methods send network requests. If so, `get_full_graph` is unavailable."""
        return False

    @cached_property
    def queries(self) -> GraphQueries:
        """Questions on several entities at once, and on the graph as a whole."""
        return InMemoryQueries(self.get_full_graph())

    @property
    def needs_contact(self) -> bool:
        """Whether the operator should be asked for a contact, which raises the service's rate limit."""
        return False

    def set_contact(self, contact: str) -> None:
        """Store the operator's e-mail address or URL for the User-Agent header. An empty `contact` declines.

        Either way, `needs_contact` becomes false in every process that uses the data directory.

        Raises:
            GraphError: If `contact` is neither an e-mail address nor a URL, or the source uses no contact.
        """
        raise GraphError(f"{self.title} sends no requests, so it takes no contact")

    def get_languages(self) -> list[str]:
        """Return the language tags that labels are available in, the most common first. Sends no request."""
        return []

    @abstractmethod
    def get_examples(self, language: str = "en") -> list[Entity]:
        """Return up to `EXAMPLE_COUNT` entities to start a session from."""

    @abstractmethod
    def search(self, query: str, language: str = "en", limit: int = 8) -> list[Entity]:
        """Return entities that match `query` by label, alias or id, the most notable first. Never literal facts."""

    def search_with_notice(self, query: str, language: str = "en", limit: int = 8) -> SearchResult:
        """Like `search`, and report if a weaker search method had to be used."""
        return SearchResult(self.search(query, language, limit))

    def search_neighbours(
        self,
        core: str,
        query: str = "",
        relation: str | None = None,
        incoming: bool | None = None,
        language: str = "en",
        limit: int = 50,
    ) -> NeighbourSearchResult:
        """Search all neighbours of `core`, including those outside a hub's sample.

        A match is linked to `core` in `get_subgraph(core, others)` once `others` contains it.

        Args:
            core: An entity id.
            query: Each word must be a prefix of a word in the neighbour's name. Empty matches every neighbour.
            relation: A predicate IRI, or None for any.
            incoming: The direction of the edge as seen from `core`, or None for both.
            language: The language of labels.
            limit: The maximum number of matches.
        """
        graph = self.get_neighbourhood_graph(core, (), language)
        return match_neighbours(graph, core, query, relation, incoming, language, limit)

    def get_full_graph(self) -> Graph:
        """Return the entire graph, as needed to train embeddings.

        Raises:
            GraphError: If the source is remote.
        """
        raise GraphError(f"{self.title} cannot be loaded as a whole; save a part of it with `topictrail snapshot`")

    @abstractmethod
    def get_neighbourhood_graph(self, core: str, others: Collection[str] = (), language: str = "en") -> Graph:
        """Return a graph that contains `core`, its neighbours, and those of `others` that exist.

        On a remote source this waits for the refinement, so the result does not depend on timing.

        Raises:
            UnknownEntityError: If `core` does not exist.
        """

    @abstractmethod
    def get_coverage(self, core: str, language: str = "en") -> Coverage:
        """Return the coverage of `get_neighbourhood_graph(core)`."""

    def get_subgraph(
        self, core: str, others: Collection[str] = (), language: str = "en", *, wait: bool = True
    ) -> Subgraph:
        """Return `get_neighbourhood_graph` together with its coverage and Wikipedia signals.

        Args:
            core: An entity id.
            others: Further entity ids to include, usually those of the session.
            language: The language of labels.
            wait: If false, a remote source sends at most one request and refines in the background. While
                `coverage.refining` is true, the graph may lack facts, images, types, a hub's notable neighbours
                and any of `others`.

        Raises:
            UnknownEntityError: If `core` does not exist.
        """
        return Subgraph(self.get_neighbourhood_graph(core, others, language), self.get_coverage(core, language))

    def wait_for_refinement(
        self, core: str, others: Collection[str] = (), language: str = "en", timeout_seconds: float | None = None
    ) -> bool:
        """Block until `get_subgraph(core, others, language, wait=False)` is no longer refining.

        Any process that uses the data directory may call this. A failed refinement counts as finished, and is
        reported in `Coverage.notice`.

        Returns:
            False if `timeout_seconds` elapsed first.
        """
        return True

    def get_article_summary(self, entity: str, language: str = "en", *, wait: bool = True) -> ArticleSummary | None:
        """Return the opening of the Wikipedia article on `entity`, or None if there is none or it is unavailable.

        With `wait=False`, only the cache is read.
        """
        return None

    def prefetch(self, entities: Sequence[str], language: str = "en", *, urgent: bool = False) -> None:
        """Start to load what `get_subgraph(entity, wait=False)` needs, in the order given. Never blocks or raises.

        Args:
            entities: Entity ids. Literal facts are skipped.
            language: The language of labels.
            urgent: The user points at or has highlighted the entity, so it bypasses the prefetch queue.
        """
        return

    def wait_for_prefetch(self) -> None:
        """Block until no prefetch or refinement is queued or running."""
        return


def match_neighbours(
    graph: Graph, core: str, query: str, relation: str | None, incoming: bool | None, language: str, limit: int
) -> NeighbourSearchResult:
    """Implement `Source.search_neighbours` over the edges that `graph` contains."""
    core_node = graph.get_node(core)
    nodes, relation_ids = graph.edges[core_node], graph.directed_relation_ids[graph.edges.get_row_slice(core_node)]
    mask = nodes != core_node
    if query.strip():
        mask &= np.isin(nodes, graph.search_index.find_matching_nodes(query))
    if relation is not None:
        mask &= relation_ids // 2 == graph.ids.find_index(relation)
    if incoming is not None:
        mask &= relation_ids % 2 == incoming
    nodes, first_indices = np.unique(nodes[mask], return_index=True)
    relation_ids = relation_ids[mask][first_indices]
    matches = [
        NeighbourMatch(
            graph.get_entity(int(nodes[index]), language), graph.get_relation(int(relation_ids[index]), language)
        )
        for index in np.argsort(-graph.notability[nodes], kind="stable")[:limit]
    ]
    return NeighbourSearchResult(matches, has_more=len(nodes) > limit)

"""Facets: the kinds of triples that are fetched and cached per entity, many entities and facets in one query."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from kg_cache.rdf.namespaces import (
    ABOUT,
    ALIAS,
    DEGREE,
    DIRECT_CLAIM,
    EXTERNAL_ID,
    LABEL,
    OWL,
    PROPERTY_TYPE,
    PSV,
    QUANTITY_AMOUNT,
    QUANTITY_UNIT,
    RDF,
    SKOS,
    SKOS_XL,
    TIME_PRECISION,
    TIME_VALUE,
    WDP,
    WDT,
    WIKIBASE,
    AnnotationRole,
    expand_names,
)
from kg_cache.rdf.terms import Triple, serialize_term
from kg_cache.remote.dialects import WIKI_LINK, Dialect
from kg_cache.remote.digest import compute_digest
from kg_cache.remote.sparql.conditions import NAME_PROPERTY_TEST, build_edge_test, build_language_test
from kg_cache.remote.sparql.syntax import (
    Row,
    build_edge_pattern,
    build_filter,
    build_membership_test,
    build_prefix_test,
    build_subquery,
    build_union,
    build_values,
)

# Stands for the requested entities in a branch's pattern. No IRI can contain it.
ENTITY_VALUES = "VALUES ?of {}"
STATEMENT_COUNT = WIKIBASE + "statements"
IDENTIFIER_COUNT = WIKIBASE + "identifiers"
OUTGOING_COUNT = "urn:topictrail:outgoing"
EDGE_COUNT = "urn:topictrail:edges"
BLANK_NODE_DEPTH = 4
STRUCTURE_PREDICATES = (
    *expand_names(RDF, "first rest"),
    *expand_names(OWL, "intersectionOf unionOf oneOf complementOf someValuesFrom allValuesFrom onClass"),
)


class NotabilitySource(StrEnum):
    """Where an endpoint has its dialect's `notability_predicate`."""

    ENTITY = "entity"  # on the entity: the query services of Wikidata and DBpedia
    DATA_NODE = "data node"  # on a node that is `schema:about` the entity: a raw Wikidata dump
    DEGREE = "degree"  # nowhere, so neighbours are counted


@dataclass(frozen=True)
class Branch:
    """A UNION branch that binds `?of` to a requested entity, and the triples to construct from each of its rows."""

    pattern: str
    templates: tuple[tuple[str, str, str], ...]  # a term is a variable or an IRI

    @property
    def variables(self) -> list[str]:
        return [term for template in self.templates for term in template if term.startswith("?")]

    def build_pattern(self, entities: Iterable[str]) -> str:
        return self.pattern.replace(ENTITY_VALUES, build_values("?of", entities))

    def construct_triples(self, row: Row) -> Iterator[Triple]:
        """Like CONSTRUCT, skip a template that has an unbound variable or a literal in the wrong position."""
        for template in self.templates:
            subject, predicate, value = (row.get(term[1:]) if term[0] == "?" else term for term in template)
            if isinstance(subject, str) and isinstance(predicate, str) and value is not None:
                yield subject, predicate, value


@dataclass(frozen=True, eq=False)
class Facet:
    branches: tuple[Branch, ...]
    rows_per_entity: int  # an estimate, for batching
    is_expensive: bool = False  # left out when a query that contains it times out
    keeps_blank_nodes: bool = False

    @cached_property
    def key(self) -> str:
        """Identifies the facet in the cache, and changes with its query."""
        return compute_digest(*map(repr, self.branches))


class FacetCatalog:
    """The facets of one endpoint in one language."""

    def __init__(self, dialect: Dialect, language: str, notability_source: NotabilitySource) -> None:
        self.dialect, self.notability_source = dialect, notability_source
        self._language_tags = dialect.get_language_tags(language)
        self._language_test = build_language_test(dialect, "?o", self._language_tags)
        self._edge_test = build_edge_test(dialect, "?p")

    @cached_property
    def label(self) -> Facet:
        """Labels in the user's language and the fallback languages."""
        branches = [_build_value_branch(self.dialect.label_predicates, self._language_test)]
        if self.dialect.is_generic:
            language_filter = build_filter(self._language_test)
            own_names = (
                f"{ENTITY_VALUES} ?of ?p ?o . FILTER(isLiteral(?o)) FILTER({NAME_PROPERTY_TEST}) {language_filter}"
            )
            branches += (
                Branch(own_names, (("?of", "?p", "?o"),)),
                Branch(
                    f"{ENTITY_VALUES} ?of <{SKOS_XL}prefLabel> ?s . ?s <{SKOS_XL}literalForm> ?o . {language_filter}",
                    (("?of", SKOS + "prefLabel", "?o"),),
                ),
            )
        return Facet(tuple(branches), 2)

    @cached_property
    def fallback_label(self) -> Facet:
        """One label in any language."""
        labels = _build_value_branch(self.dialect.label_predicates).pattern
        pattern = build_subquery("?of (MIN(STR(?o)) AS ?text)", labels, "GROUP BY ?of")
        return Facet((Branch(pattern, (("?of", LABEL, "?text"),)),), 1)

    @cached_property
    def summary(self) -> Facet:
        """Label, description, image, types, redirect target and stored counts."""
        dialect, predicates = self.dialect, self.dialect.annotation_predicates
        descriptions, images = predicates[AnnotationRole.DESCRIPTION], predicates[AnnotationRole.IMAGE]
        branches = [*self.label.branches, _build_value_branch([dialect.redirect_predicate])]
        if dialect.is_generic:
            # A branch with several predicates reads all of an entity's triples, so these share one.
            condition = f"(!isLiteral(?o) || {self._language_test})"
            branches.append(_build_value_branch([*descriptions, *images, *dialect.type_predicates], condition))
        else:
            branches += (
                _build_value_branch(descriptions, self._language_test),
                _build_value_branch(images),
                _build_value_branch(dialect.type_predicates, build_prefix_test("?o", dialect.type_namespace)),
            )
        counts = [
            dialect.notability_predicate,
            *((STATEMENT_COUNT, IDENTIFIER_COUNT) if dialect.may_be_wikibase else ()),
        ]
        if self.notability_source == NotabilitySource.ENTITY:
            branches += (_build_value_branch([predicate]) for predicate in counts)
        elif self.notability_source == NotabilitySource.DATA_NODE:
            patterns = {predicate: f"{ENTITY_VALUES} ?s <{ABOUT}> ?of . ?s <{predicate}> ?o ." for predicate in counts}
            branches += (Branch(pattern, (("?of", predicate, "?o"),)) for predicate, pattern in patterns.items())
        return Facet(tuple(branches), 8)

    @cached_property
    def degree(self) -> Facet:
        """Counts of neighbours and edges. Never requested from an endpoint that stores a notability."""
        directions = build_union(
            (
                f"{ENTITY_VALUES} ?of ?out ?x . {build_filter(build_edge_test(self.dialect, '?out'))}",
                f"{ENTITY_VALUES} ?x ?p ?of . {build_filter(self._edge_test)}",
            )
        )
        columns = "?of (COUNT(DISTINCT ?x) AS ?degree) (COUNT(*) AS ?edges) (COUNT(?out) AS ?outgoing)"
        pattern = build_subquery(columns, f"{directions} FILTER(!sameTerm(?x, ?of))", "GROUP BY ?of")
        templates = (("?of", DEGREE, "?degree"), ("?of", EDGE_COUNT, "?edges"), ("?of", OUTGOING_COUNT, "?outgoing"))
        return Facet((Branch(pattern, templates),), 1, is_expensive=True)

    @cached_property
    def outgoing(self) -> Facet:
        """Outgoing edges and literal facts without external ids, and the aliases that reveal a fact as an own name."""
        pattern = f"{ENTITY_VALUES} ?of ?p ?o . {build_filter(self._edge_test)}"
        if self.dialect.may_be_wikibase:
            pattern += f" MINUS {{ ?property <{PROPERTY_TYPE}> <{EXTERNAL_ID}> . ?property <{DIRECT_CLAIM}> ?p }}"
        branches = [Branch(pattern, (("?of", "?p", "?o"),))]
        if predicates := self.dialect.annotation_predicates.get(AnnotationRole.ALIAS):
            branches.append(Branch(_build_value_branch(predicates).pattern, (("?of", ALIAS, "?o"),)))
        return Facet(tuple(branches), 15)

    @cached_property
    def incoming(self) -> Facet:
        """Incoming edges. Requested only for entities that are known to have few."""
        pattern = f"{ENTITY_VALUES} ?s ?p ?of . {build_filter(self._edge_test)}"
        return Facet((Branch(pattern, (("?s", "?p", "?of"),)),), 10, is_expensive=True)

    @cached_property
    def predicate(self) -> Facet:
        """A predicate's label. Wikibase has it on the property entity, with the property's type."""
        if not self.dialect.may_be_wikibase:
            return self.label
        declaration, template = f"{ENTITY_VALUES} ?s <{DIRECT_CLAIM}> ?of .", ("?s", DIRECT_CLAIM, "?of")
        branches = (
            Branch(f"{declaration} OPTIONAL {{ ?s <{PROPERTY_TYPE}> ?o }}", (template, ("?s", PROPERTY_TYPE, "?o"))),
            Branch(f"{declaration} ?s <{LABEL}> ?o . {build_filter(self._language_test)}", (("?s", LABEL, "?o"),)),
        )
        return Facet(branches + (self.label.branches if self.dialect.is_generic else ()), 3)

    @cached_property
    def outgoing_blank_nodes(self) -> Facet:
        return _build_blank_node_facet(incoming=False)

    @cached_property
    def incoming_blank_nodes(self) -> Facet:
        return _build_blank_node_facet(incoming=True)

    @cached_property
    def wikipedia_articles(self) -> Facet:
        """The URLs of a Wikidata item's articles in the user's language and in English."""
        sites = (f"https://{language}.wikipedia.org/" for language in self.wikipedia_languages)
        condition = " || ".join(build_prefix_test("?s", site) for site in sites)
        return Facet((Branch(f"{ENTITY_VALUES} ?s <{ABOUT}> ?of . FILTER({condition})", (("?s", ABOUT, "?of"),)),), 2)

    @property
    def wikipedia_languages(self) -> list[str]:
        language = self._language_tags[0].partition("-")[0]
        # The Norwegian Bokmål Wikipedia is the one large edition whose host name is not its language tag.
        return list(dict.fromkeys(("no" if language == "nb" else language, "en")))

    @cached_property
    def mutual_wiki_links(self) -> Facet:
        pattern = f"{ENTITY_VALUES} ?of <{WIKI_LINK}> ?o . ?o <{WIKI_LINK}> ?of ."
        return Facet((Branch(pattern, (("?of", WIKI_LINK, "?o"),)),), 300, is_expensive=True)

    def build_links_facet(self, core: str) -> Facet:
        """Return the facet of the edges between an entity and `core`, which a hub's sample may lack."""
        term, condition = serialize_term(core), build_filter(build_edge_test(self.dialect, "?p", is_exhaustive=False))
        branches = (
            Branch(f"{ENTITY_VALUES} {term} ?p ?of . {condition}", ((core, "?p", "?of"),)),
            Branch(f"{ENTITY_VALUES} ?of ?p {term} . {condition}", (("?of", "?p", core),)),
        )
        return Facet(branches, 2)

    def build_statement_facet(self, direct_claim: str, is_quantity: bool) -> Facet:
        """Return the facet of a Wikidata property's value nodes, which hold a date's precision or a quantity's unit.

        Each property has its own facet, because only a pattern with constant predicates is cheap on every engine.
        """
        claim, statement_value = (prefix + direct_claim.removeprefix(WDT) for prefix in (WDP, PSV))
        value, qualifier = (QUANTITY_AMOUNT, QUANTITY_UNIT) if is_quantity else (TIME_VALUE, TIME_PRECISION)
        templates = [("?of", claim, "?s"), ("?s", statement_value, "?v"), ("?v", value, "?o"), ("?v", qualifier, "?q")]
        statements = f"{ENTITY_VALUES} ?of <{claim}> ?s . ?s <{statement_value}> ?v ."
        pattern = f"{statements} ?v <{value}> ?o . ?v <{qualifier}> ?q ."
        if is_quantity:
            # A country has hundreds of past populations, and only the best-ranked one is a direct claim.
            pattern += f" ?s a <{WIKIBASE}BestRank> ."
            pattern += f' OPTIONAL {{ ?q <{LABEL}> ?unit FILTER(LANG(?unit) = "en") }}'
            templates.append(("?q", LABEL, "?unit"))
        return Facet((Branch(pattern, tuple(templates)),), 2, is_expensive=True)


def _build_value_branch(predicates: Sequence[str], condition: str = "") -> Branch:
    """Return the branch for an entity's values `?o` of any of `predicates` that satisfy `condition`."""
    if len(predicates) == 1:
        # QLever uses its language index only for a test beside a triple pattern with a constant predicate.
        pattern = f"{ENTITY_VALUES} ?of {serialize_term(predicates[0])} ?o . {build_filter(condition)}"
        return Branch(pattern, (("?of", predicates[0], "?o"),))
    # Without COALESCE, QLever would read these predicates whole instead of starting from the entities. In a filter of
    # its own, Blazegraph tests the predicate before it loads any value.
    is_predicate = f"COALESCE({build_membership_test('?p', predicates)})"
    pattern = f"{ENTITY_VALUES} ?of ?p ?o . {build_filter(is_predicate)} {build_filter(condition)}"
    return Branch(pattern, (("?of", "?p", "?o"),))


def _build_blank_node_facet(incoming: bool) -> Facet:
    """Return the facet of an entity's blank neighbours in one direction, and of the blank nodes behind them.

    It reaches `BLANK_NODE_DEPTH` steps along any predicate, and any distance through lists and class expressions.
    """
    first_step = path = f"{ENTITY_VALUES} {build_edge_pattern('?of', '?q0', '?b1', incoming)} FILTER(isBlank(?b1))"
    patterns = [(f"{path} ?s ?p ?b1 .", "?s", "?b1")]  # (pattern, subject, object)
    for depth in range(1, BLANK_NODE_DEPTH + 1):
        patterns.append((f"{path} ?b{depth} ?p ?o .", f"?b{depth}", "?o"))
        path += f" ?b{depth} ?q{depth} ?b{depth + 1} . FILTER(isBlank(?b{depth + 1}))"
    structure_path = f"({'|'.join(map(serialize_term, STRUCTURE_PREDICATES))})+"
    steps = f"{first_step} {build_edge_pattern('?b1', structure_path, '?v', incoming)} FILTER(isBlank(?v))"
    structure_nodes = build_subquery("DISTINCT ?of ?v", steps)
    patterns.append((f"{structure_nodes} OPTIONAL {{ ?v ?p ?o }}", "?v", "?o"))
    if incoming:
        patterns.append((f"{structure_nodes} OPTIONAL {{ ?s ?p ?v }}", "?s", "?v"))
    # Virtuoso fails to compile isBlank directly in a UNION branch.
    branches = tuple(
        Branch(build_subquery(f"DISTINCT ?of {subject} ?p {value}", pattern), ((subject, "?p", value),))
        for pattern, subject, value in patterns
    )
    return Facet(branches, 100, is_expensive=True, keeps_blank_nodes=True)

"""How Wikidata, DBpedia and other endpoints differ, as data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

from kg_cache.graph.model import Entity
from kg_cache.rdf.entity_reference import build_dbpedia_iri
from kg_cache.rdf.namespaces import (
    ANNOTATION_PREDICATES,
    DBO,
    DBP,
    DCT,
    FOAF,
    IGNORED_PREDICATES,
    INSTANCE_OF,
    LABEL,
    PROV,
    RDFS,
    REDIRECTS,
    SAME_AS,
    SCHEMA,
    SITELINKS,
    SKOS,
    SKOS_XL,
    TYPE,
    WD,
    WDP,
    WDT,
    WIKIBASE,
    AnnotationRole,
    expand_names,
)
from kg_cache.rdf.terms import LANGUAGE_TAG_PATTERN

PAGE_LENGTH = DBO + "wikiPageLength"
WIKI_LINK = DBO + "wikiPageWikiLink"
STATEMENT_PREFIXES = expand_names(WDP, "P statement/ qualifier/ reference/ direct-normalized/")
LARGEST_WIKIPEDIAS = ("en", "de", "fr", "es", "it", "ru", "ja", "zh", "pt", "nl", "pl", "ar", "sv", "uk", "ca", "ko")


@dataclass(frozen=True)
class Dialect:
    summary: str
    annotation_predicates: Mapping[AnnotationRole, tuple[str, ...]]
    first_description_predicates: tuple[str, ...]  # those that the first query reads
    type_predicates: tuple[str, ...] = (TYPE,)
    type_namespace: str = ""
    link_namespace: str = ""  # if set, the prefix of every edge's predicate
    entity_namespace: str = ""  # if set, the prefix of every neighbour's IRI
    # Predicates that are no edges. They are frequent, so even the first query filters them out on the server.
    ignored_prefixes: tuple[str, ...] = ()
    ignored_predicates: tuple[str, ...] = ()
    redirect_predicate: str = REDIRECTS
    notability_predicate: str = SITELINKS
    may_be_wikibase: bool = False  # the graph may have direct claims, statement nodes and external ids
    is_generic: bool = False  # the graph may have blank nodes, untagged labels and any vocabulary
    neutral_language_tags: tuple[str, ...] = ("mul",)
    languages: tuple[str, ...] = ()
    # Incoming relations to sample at a hub whose own relations cannot all be listed.
    common_relations: tuple[str, ...] = ()
    search_api: Literal["wikibase", "lookup"] | None = None
    text_search: Literal["exact", "virtuoso", "scan"] = "scan"
    examples: tuple[Entity, ...] = ()
    label_property: str = ""  # the operator's choice, which takes precedence over the standard predicates

    @property
    def label_predicates(self) -> tuple[str, ...]:
        return self.annotation_predicates[AnnotationRole.LABEL]

    def with_label_property(self, predicate: str) -> Self:
        """Return a copy that also reads labels from `predicate`, if it is not empty."""
        labels = tuple(dict.fromkeys(filter(None, (predicate, *self.label_predicates))))
        annotation_predicates = {**self.annotation_predicates, AnnotationRole.LABEL: labels}
        return replace(self, annotation_predicates=annotation_predicates, label_property=predicate)

    def get_language_tags(self, language: str) -> list[str]:
        """Return the language tags to request for a user of `language`, the best first."""
        tag = language.lower() if LANGUAGE_TAG_PATTERN.fullmatch(language) else "en"
        own_tags = (tag, tag.partition("-")[0])
        return list(dict.fromkeys((*own_tags, *self.neutral_language_tags, "en")))

    def list_non_edge_predicates(self) -> list[str]:
        """Return the predicates within `link_namespace`, and outside `ignored_prefixes`, that are no edges."""
        predicates = IGNORED_PREDICATES.union(self.ignored_predicates, *ANNOTATION_PREDICATES.values())
        return sorted(filter(self._has_edge_prefix, predicates.union(self.label_predicates)))

    def is_edge_predicate(self, predicate: str) -> bool:
        is_ignored = predicate in IGNORED_PREDICATES or predicate in self.ignored_predicates
        is_annotation = any(predicate in predicates for predicates in ANNOTATION_PREDICATES.values())
        return self._has_edge_prefix(predicate) and not is_ignored and not is_annotation

    def _has_edge_prefix(self, predicate: str) -> bool:
        return predicate.startswith(self.link_namespace) and not predicate.startswith(self.ignored_prefixes)


# Name, Wikidata id and description.
EXAMPLES = (
    ("Forrest Gump", "Q134773", "1994 film by Robert Zemeckis"),
    ("Marie Curie", "Q7186", "physicist and chemist"),
    ("The Beatles", "Q1299", "English rock band"),
    ("Kyoto", "Q34600", "city in Japan"),
    ("Douglas Adams", "Q42", "English author and humourist"),
    ("Frida Kahlo", "Q5588", "Mexican painter"),
)

GENERIC = Dialect(
    "Live, from a SPARQL endpoint",
    ANNOTATION_PREDICATES,
    first_description_predicates=(SCHEMA + "description", DCT + "description", SKOS + "definition", RDFS + "comment"),
    type_predicates=(TYPE, INSTANCE_OF),
    ignored_prefixes=(WIKIBASE, DBO + "wikiPage", SKOS_XL, *STATEMENT_PREFIXES),
    ignored_predicates=(TYPE,),
    may_be_wikibase=True,
    is_generic=True,
)

WIKIDATA = Dialect(
    "Live, edited by anyone",
    {
        AnnotationRole.LABEL: (LABEL,),
        AnnotationRole.DESCRIPTION: (SCHEMA + "description",),
        AnnotationRole.IMAGE: (WDT + "P18",),
    },
    first_description_predicates=(SCHEMA + "description",),
    type_predicates=(INSTANCE_OF,),
    link_namespace=WDT,
    entity_namespace=WD,
    redirect_predicate=SAME_AS,
    may_be_wikibase=True,
    languages=LARGEST_WIKIPEDIAS,
    common_relations=tuple(f"{WDT}P{number}" for number in (17, 19, 21, 27, 31, 106, 131, 136, 407, 495, 921, 1412)),
    search_api="wikibase",
    text_search="exact",
    examples=tuple(Entity(WD + item, name, description) for name, item, description in EXAMPLES),
)

DBPEDIA = Dialect(
    "Live, from Wikipedia",
    {
        AnnotationRole.LABEL: (LABEL,),
        AnnotationRole.ALIAS: (FOAF + "name",),
        AnnotationRole.DESCRIPTION: (DBO + "description", RDFS + "comment", DBO + "abstract"),
        AnnotationRole.IMAGE: (DBO + "thumbnail",),
    },
    first_description_predicates=(DBO + "description", RDFS + "comment"),
    type_namespace=DBO,
    entity_namespace="http://dbpedia.org/",
    ignored_prefixes=(DBO + "wikiPage", DBP + "wikiPage", FOAF, PROV),
    ignored_predicates=(TYPE, SAME_AS, DBO + "thumbnail", DCT + "subject"),
    notability_predicate=PAGE_LENGTH,
    neutral_language_tags=(),
    languages=LARGEST_WIKIPEDIAS,
    common_relations=tuple(DBO + name for name in ("birthPlace", "country", "genre", "location")),
    search_api="lookup",
    text_search="virtuoso",
    examples=tuple(Entity(build_dbpedia_iri(name), name, description) for name, _, description in EXAMPLES),
)

NAMED_DIALECTS = {"wikidata": WIKIDATA, "dbpedia": DBPEDIA}

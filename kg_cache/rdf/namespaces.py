"""Namespace prefixes, and the predicates that annotate an entity or are ignored.

The constants are plain `str`: an rdflib `URIRef` is not equal to the same text as a `str`.
"""

from enum import IntEnum

from rdflib import namespace

DC = str(namespace.DC)
DCT = str(namespace.DCTERMS)
FOAF = str(namespace.FOAF)
GEOSPARQL = str(namespace.GEO)
OWL = str(namespace.OWL)
PROV = str(namespace.PROV)
RDF = str(namespace.RDF)
RDFS = str(namespace.RDFS)
SCHEMA_HTTPS = str(namespace.SDO)
SKOS = str(namespace.SKOS)
XSD = str(namespace.XSD)

DBO = "http://dbpedia.org/ontology/"
DBP = "http://dbpedia.org/property/"
DBR = "http://dbpedia.org/resource/"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
SCHEMA = "http://schema.org/"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
WD = "http://www.wikidata.org/entity/"
WDP = "http://www.wikidata.org/prop/"
WDT = WDP + "direct/"
PSV = WDP + "statement/value/"
WIKIBASE = "http://wikiba.se/ontology#"

TYPE = RDF + "type"
LABEL = RDFS + "label"
ALIAS = SKOS + "altLabel"
DESCRIPTION = SCHEMA + "description"
ABOUT = SCHEMA + "about"
SAME_AS = OWL + "sameAs"
REDIRECTS = DBO + "wikiPageRedirects"
INSTANCE_OF = WDT + "P31"
DIRECT_CLAIM = WIKIBASE + "directClaim"
PROPERTY_TYPE = WIKIBASE + "propertyType"
EXTERNAL_ID = WIKIBASE + "ExternalId"
SITELINKS = WIKIBASE + "sitelinks"
TIME_VALUE = WIKIBASE + "timeValue"
TIME_PRECISION = WIKIBASE + "timePrecision"
QUANTITY_AMOUNT = WIKIBASE + "quantityAmount"
QUANTITY_UNIT = WIKIBASE + "quantityUnit"

# A label that applies only if the entity has no other, such as the text of a table cell.
FALLBACK_LABEL = "urn:topictrail:fallbackLabel"
# An entity's position, as "latitude longitude" in degrees.
COORDINATES = "urn:topictrail:coordinates"
# Counts that a subgraph (a remote neighbourhood or a snapshot) carries about the full graph.
DEGREE = "urn:topictrail:degree"
NOTABILITY = "urn:topictrail:notability"
SAVED_NEIGHBOUR_COUNT = "urn:topictrail:saved"  # absent on the boundary of a snapshot
COUNT_PREDICATES = (SITELINKS, DEGREE, NOTABILITY, SAVED_NEIGHBOUR_COUNT)


class AnnotationRole(IntEnum):
    """The function of a text that is attached to an entity."""

    LABEL = 0
    ALIAS = 1
    DESCRIPTION = 2
    IMAGE = 3
    POSITION = 4


def expand_names(prefix: str, local_names: str) -> tuple[str, ...]:
    """Return `prefix` followed by each of the whitespace-separated `local_names`."""
    return tuple(prefix + name for name in local_names.split())


def expand_schema_names(local_names: str) -> tuple[str, ...]:
    """Return the schema.org IRIs of `local_names`, under both its http and its https namespace."""
    return expand_names(SCHEMA, local_names) + expand_names(SCHEMA_HTTPS, local_names)


# Within a role, an earlier predicate is preferred.
ANNOTATION_PREDICATES: dict[AnnotationRole, tuple[str, ...]] = {
    AnnotationRole.LABEL: (
        LABEL,
        SKOS + "prefLabel",
        *expand_schema_names("name"),
        FOAF + "name",
        DCT + "title",
        DC + "title",
    ),
    AnnotationRole.ALIAS: (
        ALIAS,
        SKOS + "hiddenLabel",
        *expand_schema_names("alternateName"),
        *expand_names(OBO_IN_OWL, "hasExactSynonym hasRelatedSynonym hasNarrowSynonym hasBroadSynonym"),
        OBO + "IAO_0000118",  # alternative term
    ),
    AnnotationRole.DESCRIPTION: (
        *expand_schema_names("description"),
        DBO + "description",
        DCT + "description",
        DC + "description",
        SKOS + "definition",
        OBO + "IAO_0000115",  # definition
        RDFS + "comment",
        DBO + "abstract",
    ),
    AnnotationRole.IMAGE: (
        WDT + "P18",
        DBO + "thumbnail",
        *expand_schema_names("image"),
        FOAF + "depiction",
        FOAF + "img",
    ),
    AnnotationRole.POSITION: (COORDINATES,),
}

WIKIMEDIA_HOUSEKEEPING_PROPERTIES = (
    # Commons categories, galleries and creator pages.
    *expand_names(WDT, "P373 P935 P1472 P1612 P3722"),
    # Links to and from Wikimedia categories.
    *expand_names(WDT, "P301 P910 P971 P1464 P1465 P1740 P1753 P1754 P1791 P1792 P2033 P2517 P2875 P3709 P3713"),
    *expand_names(WDT, "P3734 P3876 P4195 P4224 P4329 P5996 P6112 P6186 P6365 P7084 P7561 P7782 P7861 P7867"),
    *expand_names(WDT, "P8464 P8933 P8989 P10280"),
    # Templates, portals, outlines, list pages and WikiProjects.
    *expand_names(WDT, "P1151 P1204 P1423 P1424 P1456 P2354 P2667 P5008 P5125 P6104"),
    # Wikidata's documentation of its own data model.
    *expand_names(WDT, "P1282 P1659 P1687 P1855 P1963 P2302 P2559 P2959 P3921 P5869"),
)
IGNORED_PREDICATES = frozenset(
    {
        *expand_names(DBO + "wikiPage", "WikiLink ExternalLink ID RevisionID Length"),
        DBP + "wikiPageUsesTemplate",
        FOAF + "isPrimaryTopicOf",
        FOAF + "primaryTopic",
        "http://purl.org/linguistics/gold/hypernym",
        *WIKIMEDIA_HOUSEKEEPING_PROPERTIES,
        # The identifiers and editorial records of OBO ontologies.
        *expand_names(OBO_IN_OWL, "id hasOBONamespace hasDbXref hasAlternativeId inSubset created_by creation_date"),
        *expand_names(OBO + "IAO_0000", "111 114 116 117 119 233 412"),
    }
)
IGNORED_TYPE_PREFIXES = (WIKIBASE, WDP, OWL + "Thing", OWL + "NamedIndividual", "http://dbpedia.org/class/yago/")

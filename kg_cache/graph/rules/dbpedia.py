"""Remove what DBpedia extracts from the layout of a Wikipedia page, and give its measurements their unit."""

import re
from functools import cache

from kg_cache.graph.arrays import BoolArray
from kg_cache.graph.rules.noise import NON_FACT_PREDICATES
from kg_cache.graph.triple_table import TripleTable
from kg_cache.rdf.formatting import DATE_TYPES, NUMBER_PATTERN, derive_entity_label, format_literal
from kg_cache.rdf.namespaces import ALIAS, DBO, DBP, DBR, PROV, TYPE, XSD, expand_names
from kg_cache.rdf.terms import XSD_STRING, RdfLiteral

DBPEDIA_DATATYPE = "http://dbpedia.org/datatype/"
PAGE_PREFIXES = expand_names(DBR, "Category: Template: File: Image: Portal: Wikipedia: Help: Module:")
INTERMEDIATE_NODE_PATTERN = re.compile(re.escape(DBR) + r".*__\d+$")
# The words in the name of an infobox field that mark it as layout, whatever its value.
LAYOUT_WORDS = re.compile(
    r"\b(\w*(image|logo|photo|caption|map)\w*|img|pic(ture|size|cap)?|pushpin|portal|alt|align|signature|flag|seal"
    r"|coord\w*|lat[dms]?|lon[g]?[dms]?|latns|longew|website|homepage|url|subdivision type"
    r"|blank\d*|designation\d*|free ?label|translit)\b"
)
# The same, for fields whose value is a literal.
TEXT_LAYOUT_WORDS = re.compile(
    r"\b(\w*(style|colou?r|header|footer|label|title|note|link)s?|bg\w*|background|border|float|position|direction"
    r"|display|show\w*|collaps\w*|nav\w*|state|class|group|list|above|below|text|tekst|quote|source|ref\w*|video|file\w*"
    r"|id|code|isbn|issn|oclc|dewey|congress|iata|icao|callsign|utc|unit pref|total type|parts type|free\d*\w*|wikt"
    r"|commons|species|voy|pinyin|\w+pinyin|hangul|hanja|kanji|romaji|criteria|number|as of|short description"
    r"|description|reason|section|access\w*|archive\w*|before|after|time ?zone|status)\b|\d"
)
NAME_WORDS = re.compile(r"(\w+ )?(name|aka|alias|nickname)s?|(native|english|chinese|full|off|other|birth)name")
# The extractor keeps only the first number of a value, so a bare number is reliable only as a year or a count.
YEAR_WORDS = re.compile(r"\b(years?|date|founded|foundation|established|opened|closed|built|completed?|released?)\b")
COUNT_WORDS = re.compile(
    r"(num(ber)?( of)? \w+|population( total)?|employees|students|staff|faculty|pages|capacity|members(hip)?"
    r"|visitors|destinations|fleet size|episodes|seasons)"
)
YEAR_PATTERN = re.compile(r"1\d\d\d|20\d\d")
MONTHLY_WEATHER_PATTERN = re.compile(r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|year|unit) (?!(of|\w+ed)\b)")
# Wiki markup, or the fragment that remains of a text once its links and templates are removed.
FRAGMENT_PATTERN = re.compile(
    r"[*|<>{}\[\]#=\n]|://|  | [,;]|^[,;:()]|^(and|or) |[,;:(]$|\b(and|or|of|in|on|to|for|the|by|with)$"
)
WORD_PATTERN = re.compile(r"[^\W\d]{3}|[^\W\d\x00-\x7f]")
PLACEHOLDER_PATTERN = re.compile(r"(none|n/a|various|others?|see (below|text|list))$|unknown\b", re.IGNORECASE)
# The extractor reads "5,612 m" (million) as a time and "23rd" as a length.
MISREAD_UNITS = frozenset(expand_names(DBPEDIA_DATATYPE, "second minute rod stone nicaraguanCórdoba"))
# Catalogue codes, and the captions of other fields.
HIDDEN_ONTOLOGY_PROPERTIES = (
    *expand_names(DBO, "isbn issn oclc dcc lcc lccn iataAirlineCode icaoAirlineCode areaCode postalCode utcOffset"),
    *expand_names(DBO, "imdbId imageSize leaderTitle"),
)
# The ontology stores these measurements as plain numbers in base units.
ONTOLOGY_UNITS = {
    iri: unit
    for unit, names in {
        "m": "length width height depth diameter elevation maximumElevation minimumElevation wheelbase mainspan "
        "shipBeam shipDraft runwayLength routeLength lineLength prominence averageDepth maximumDepth",
        "m²": "area areaTotal areaLand areaWater areaMetro areaUrban areaOfCatchment floorArea campusSize",
        "m³": "volume",
        "g": "weight mass",
        "s": "runtime duration orbitalPeriod rotationPeriod",
        "per km²": "populationDensity populationMetroDensity populationUrbanDensity",
    }.items()
    for iri in expand_names(DBO, names)
}


def simplify_dbpedia_data(table: TripleTable) -> None:
    """Remove categories, templates, infobox layout fields and repeated values from DBpedia's triples."""
    is_resource = table.mark_prefixes(DBR)
    if not is_resource.any():
        return
    _promote_infobox_names(table)
    table.remove_rows(_match_page_links(table, is_resource) | table.match_predicates(HIDDEN_ONTOLOGY_PROPERTIES))
    table.remove_rows(_match_empty_intermediate_nodes(table))
    infobox_rows = table.match_predicates(lambda iri: iri.startswith(DBP))
    layout_rows = table.match_predicates(lambda iri: iri.startswith(DBP) and LAYOUT_WORDS.search(_split_field(iri)))
    table.remove_rows(layout_rows | table.match_rows(infobox_rows & (table.objects < 0), _is_unreliable_value))
    text_rows = table.match_predicates(lambda iri: iri.startswith(DBO) and iri not in NON_FACT_PREDICATES)
    text_rows &= table.match_tags(lambda _, datatype: datatype == XSD_STRING)
    table.remove_rows(table.match_rows(text_rows, lambda _subject, _predicate, text: _is_fragment(text.value)))
    table.remove_rows(_match_repeated_infobox_values(table) | _match_repeated_ontology_values(table))
    for _, predicate, literal, index in table.iter_literals(table.match_predicates(ONTOLOGY_UNITS)):
        if literal.datatype.startswith(XSD):
            table.units[index] = ONTOLOGY_UNITS[predicate]


@cache
def _split_field(predicate: str) -> str:
    """Return the name of an infobox field as lower-case words."""
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", derive_entity_label(predicate)).lower()


def _promote_infobox_names(table: TripleTable) -> None:
    """Turn the fields that hold a name of the subject itself into aliases."""
    rows = table.match_predicates(
        lambda iri: (
            iri.startswith(DBP)
            and NAME_WORDS.fullmatch(field := _split_field(iri))
            and not re.match("leader|subdivision|type|image|label|file|map|ancestor|descend", field)
        )
    )
    table.set_predicate(rows & (table.objects < 0), ALIAS)


def _match_page_links(table: TripleTable, is_resource: BoolArray) -> BoolArray:
    """Match the links from an article to a category, a template, a file, its own source or an outside web page."""
    is_page = table.mark_prefixes(*PAGE_PREFIXES)
    is_described = table.mark_prefixes("http://dbpedia.org/") | table.mark_nodes(table.subjects)
    web_link_rows = table.match_predicates(
        lambda iri: iri.startswith((DBP, PROV)) or iri.endswith(("/homepage", "/page", "#seeAlso"))
    )
    web_link_rows &= is_resource[table.subjects] & (table.objects >= 0)
    web_link_rows &= ~table.match_objects(is_described | table.mark_prefixes("_:") | _mark_localized_resources(table))
    page_rows = (table.objects >= 0) & (is_page[table.subjects] != table.match_objects(is_page))
    rows: BoolArray = web_link_rows | (page_rows & ~table.match_predicates([TYPE, *NON_FACT_PREDICATES]))
    return rows


def _match_empty_intermediate_nodes(table: TripleTable) -> BoolArray:
    """Match the links to nodes such as `Saab_99__2`, which stand for a part of an infobox, if they have no contents."""
    is_intermediate = table.mark_ids(
        node for node in table.node_ids if "__" in node and INTERMEDIATE_NODE_PATTERN.match(node)
    )
    has_contents = table.mark_nodes(table.subjects[~table.match_predicates([TYPE, *NON_FACT_PREDICATES])])
    return table.match_objects(is_intermediate & ~has_contents)


def _mark_localized_resources(table: TripleTable) -> BoolArray:
    return table.mark_ids(node_id for node_id in table.node_ids if ".dbpedia.org/resource/" in node_id)


def _is_unreliable_value(_: str, predicate: str, literal: RdfLiteral) -> bool:
    """Return whether a literal of a raw infobox field is layout, markup, or a number that has lost its meaning."""
    field, value = _split_field(predicate), literal.value.strip()
    if NUMBER_PATTERN.fullmatch(value) and literal.datatype not in DATE_TYPES:
        if literal.datatype.startswith(DBPEDIA_DATATYPE):
            return literal.datatype in MISREAD_UNITS or bool(MONTHLY_WEATHER_PATTERN.match(field))
        is_year = (
            YEAR_WORDS.search(field) and YEAR_PATTERN.fullmatch(value) and not MONTHLY_WEATHER_PATTERN.match(field)
        )
        return not (is_year or (COUNT_WORDS.fullmatch(field) and value.isdecimal()))
    if len(field) <= 3 or TEXT_LAYOUT_WORDS.search(field) or MONTHLY_WEATHER_PATTERN.match(field):
        return True
    if literal.datatype in DATE_TYPES:
        return False
    return _is_fragment(value)


def _is_fragment(text: str) -> bool:
    return not WORD_PATTERN.search(text) or bool(FRAGMENT_PATTERN.search(text) or PLACEHOLDER_PATTERN.match(text))


def _format_value(predicate: str, value: str | RdfLiteral) -> str:
    return value if isinstance(value, str) else format_literal(value.value, value.datatype, predicate).strip()


def _match_repeated_infobox_values(table: TripleTable) -> BoolArray:
    """Match the `dbp:` statements that add nothing to the curated `dbo:` statements of their subject."""
    infobox_rows = table.match_predicates(lambda iri: iri.startswith(DBP))
    curated_rows = table.match_predicates(lambda iri: iri.startswith(DBO)) & table.match_subjects_of(infobox_rows)
    curated = set[tuple[str, str]]()
    for subject, predicate, value in table.iter_triples(curated_rows):
        curated.update(((subject, predicate), (subject, _format_value(predicate, value))))

    def is_repeated(subject: str, predicate: str, value: str | RdfLiteral) -> bool:
        curated_predicate = DBO + re.sub("^num(?=[A-Z])", "numberOf", predicate.removeprefix(DBP))
        has_curated_field = isinstance(value, RdfLiteral) and (subject, curated_predicate) in curated
        return has_curated_field or (subject, _format_value(predicate, value)) in curated

    return table.match_rows(infobox_rows & table.match_subjects_of(curated_rows), is_repeated)


def _match_repeated_ontology_values(table: TripleTable) -> BoolArray:
    """Match `dbo:length` beside `dbo:Weapon/length`, which states its unit, and `dbo:birthYear` beside a birth date."""
    rows = table.match_predicates(lambda iri: iri.startswith(DBO)) & (table.objects < 0)
    superseded = set[tuple[str, str]]()
    for subject, predicate, _ in table.iter_triples(rows):
        if "/" in (name := predicate.removeprefix(DBO)):
            superseded.add((subject, DBO + name.rpartition("/")[2]))
        elif name.endswith("Date"):
            superseded.add((subject, predicate.removesuffix("Date") + "Year"))
    return table.match_rows(rows, lambda subject, predicate, _: (subject, predicate) in superseded)

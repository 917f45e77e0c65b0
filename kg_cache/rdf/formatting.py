"""Display text for literals, and for IRIs that have no label."""

import calendar
import re
from decimal import Decimal
from math import ceil
from urllib.parse import unquote

from kg_cache.rdf.namespaces import RDF, WDT, XSD, expand_names

DATE_PATTERN = re.compile(r"(-?\d{1,12})(?:-(\d\d))?(?:-(\d\d))?(?:T(\d\d:\d\d)[\d:.]*)?(Z|[+-]\d\d:\d\d)?")
DATE_TYPES = frozenset(expand_names(XSD, "date dateTime gYear gYearMonth"))
FRACTIONAL_TYPES = frozenset(expand_names(XSD, "decimal double float"))
NUMBER_PATTERN = re.compile(r"[-+]?[0-9]{1,30}(\.[0-9]{1,30})?([eE][-+]?[0-9]{1,2})?")
MAX_SIGNIFICANT_DIGITS = 12
MONTH_NAMES = tuple(calendar.month_name)
COMMONS_FILE_PATTERN = re.compile(r"https?://(commons\.wikimedia\.org/wiki/Special:FilePath/[^?]+)")
CAMEL_CASE_WORD_START_PATTERN = re.compile(r"(?<=[a-z])[A-Z](?=[a-z])")


def derive_entity_label(iri: str) -> str:
    """Return the last segment of `iri` as text: `…/Forrest_Gump` gives "Forrest Gump"."""
    trimmed_iri = iri.rstrip("/#")
    _, marker, title = trimmed_iri.partition("/resource/")  # a title such as AC/DC contains slashes
    if not marker:
        separator = "/" if "/" in trimmed_iri else ":"
        title = trimmed_iri.rpartition(separator)[2].rpartition("#")[2]
    return unquote(title).replace("_", " ").strip() or iri


def derive_vocabulary_label(iri: str) -> str:
    """Return the name of a predicate or class as words: `…/birthPlace` gives "birth place"."""
    return CAMEL_CASE_WORD_START_PATTERN.sub(lambda match: " " + match[0].lower(), derive_entity_label(iri))


def format_literal(value: str, datatype: str, predicate: str) -> str:
    """Return a well-formed date as "9 July 1956", and any other lexical form unchanged.

    The ids of facts are hashes of this text, so a change here detaches stored sessions from their facts.
    """
    date = DATE_PATTERN.fullmatch(value) if datatype in DATE_TYPES else None
    if not date or not 1 <= int(date[2] or 1) <= 12:
        return value
    year_number, month, day, time, zone = date.groups()
    year = str(int(year_number)) if int(year_number) > 0 else f"{1 - int(year_number)} BCE"
    # A direct claim of Wikidata stores a bare year as 1 January, so only the year is certain.
    if not month or (month == day == "01" and predicate.startswith(WDT)):
        return year
    text = f"{int(day) if day else ''} {MONTH_NAMES[int(month)]} {year}".lstrip()
    return text if time in (None, "00:00") else f"{text}, {time} {'UTC' if zone == 'Z' else zone or ''}".rstrip()


def format_number(value: str, datatype: str, unit: str | None = None) -> str:
    """Return a quantity with digit grouping and its unit: `2.579E9` in euro gives "2,579,000,000 euro".

    Args:
        value: The lexical form. Anything but a number is returned unchanged.
        datatype: Outside XSD and RDF, it names the unit. An integer or string with no unit is returned unchanged,
            since it may be a year or a code.
        unit: The unit, if it is known from elsewhere. An empty string marks a dimensionless quantity.
    """
    if unit is None and not datatype.startswith((XSD, RDF)):
        unit = re.sub("^us ", "US ", derive_vocabulary_label(datatype))
    has_exponent = datatype in FRACTIONAL_TYPES and "e" in value.lower()
    if (unit is None and not has_exponent) or not NUMBER_PATTERN.fullmatch(value):
        return value
    number = Decimal(value)
    if number != number.to_integral_value():  # hide the rounding error of a unit conversion
        number = Decimal(f"{number:.{MAX_SIGNIFICANT_DIGITS}g}")
    return f"{number.normalize():,f} {unit or ''}".rstrip()


def format_wikidata_time(value: str, precision: int) -> str:
    """Format a time at `precision`: 11 is a day, 10 a month, 9 a year, 8 a decade, 7 a century, 6 a millennium."""
    date = DATE_PATTERN.fullmatch(value)
    if not date:
        return value
    if precision >= 9:
        return format_literal("-".join(filter(None, date.groups()[: min(precision - 8, 3)])), XSD + "date", "")
    # Unlike finer precisions, these count BCE years without a year zero.
    year, era = abs(int(date[1])), " BCE" if date[1].startswith("-") else ""
    if precision == 8:
        return f"{year // 10 * 10}s{era}"
    if precision in (6, 7):
        period_years, period_name = (100, "century") if precision == 7 else (1000, "millennium")
        return f"{_format_ordinal(max(ceil(year / period_years), 1))} {period_name}{era}"
    return f"about {year:,}{era}"


def get_thumbnail_url(image_url: str) -> str:
    """Return an HTTP(S) URL that a page may load, or "". Wikimedia Commons files are scaled to a standard width."""
    if commons_file := COMMONS_FILE_PATTERN.match(image_url):
        return f"https://{commons_file[1]}?width=330"
    return image_url if image_url.lower().startswith(("http://", "https://")) else ""


def _format_ordinal(number: int) -> str:
    return f"{number}{'th' if 11 <= number % 100 <= 13 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"

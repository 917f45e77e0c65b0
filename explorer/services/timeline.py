"""The dates of entities, as periods that keep their precision."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from explorer.services.entity_collections import EntityCollection
from kg_cache import Graph
from kg_cache.rdf.formatting import DATE_TYPES, MONTH_NAMES

# The texts that `format_literal` and `format_wikidata_time` produce. They alone carry a Wikidata date's precision.
CALENDAR_PATTERN = re.compile(rf"(?:(?:(\d\d?) )?({'|'.join(MONTH_NAMES[1:])}) )?(\d{{1,12}})( BCE)?(?:, \d\d:\d\d.*)?")
ERA_PATTERN = re.compile(r"(?:about ([\d,]{1,16})|(\d{1,12})(s|(?:st|nd|rd|th) (?:century|millennium)))( BCE)?")
ISO_PATTERN = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)")
# A bare number is a year only if its datatype or the relation's label says so.
YEAR_LABEL_PATTERN = re.compile(r"\b(date|year|born|died|founded|established|released|inception|(start|end|in) time)\b")
# The labels of the relations that open and close a span, the best pair first.
SPAN_LABEL_PATTERNS = tuple(
    (re.compile(start), re.compile(end))
    for start, end in (
        (r"birth|\bborn\b|^p569$", r"death|\bdied\b|^p570$"),
        (r"\b(start|begin|from\b)|^p580$", r"\b(end|ended|until|to)\b|^p582$"),
        (r"inception|found|formation|formed|establish|open|^p571$", r"dissol|abolish|clos|demol|extinct|^p576$"),
    )
)
EVENT_LABEL_PATTERN = re.compile(r"point in time|^date$|^year$|publi|release|birth|\bborn\b|^start|inception|found")
DAYS_PER_MONTH = 31  # keeps days in order within a month; the scale need not be exact


@dataclass(frozen=True, order=True)
class Period:
    """The interval that a date stands for, in fractional astronomical years: 1 BCE is year 0."""

    start: float
    end: float
    text: str


@dataclass(frozen=True)
class TimelineEntry:
    entity: str
    label: str
    first: Period
    last: Period | None  # None for a single date
    relation_labels: tuple[str, ...]  # of `first` and `last`

    @property
    def date_text(self) -> str:
        return f"{self.first.text} – {self.last.text}" if self.last else self.first.text


@lru_cache(maxsize=8192)
def parse_period(text: str) -> Period | None:
    """Return the period of a formatted date, such as "July 1956" or "3rd century BCE", or None for another text."""
    if match := ISO_PATTERN.fullmatch(text):
        return _build_calendar_period(int(match[1]), int(match[2]), int(match[3]), text)
    if match := CALENDAR_PATTERN.fullmatch(text):
        year, month = 1 - int(match[3]) if match[4] else int(match[3]), MONTH_NAMES.index(match[2] or "")
        return _build_calendar_period(year, month, int(match[1] or 0), text)
    if not (match := ERA_PATTERN.fullmatch(text)):
        return None
    if match[1]:
        start, length = int(match[1].replace(",", "") or 0), 1
    elif match[3] == "s":
        start, length = int(match[2]), 10
    else:
        length = 100 if match[3].endswith("century") else 1000
        start = (int(match[2]) - 1) * length + 1
    start = 2 - start - length if match[4] else start
    return Period(start, start + length, text)


def find_period(graph: Graph, relation_id: int, node: int, language: str) -> Period | None:
    """Return the period of the value `node` of a relation, or None if it is not a date."""
    if not graph.is_literal[node] or not (period := parse_period(text := graph.get_label(node, language))):
        return None
    if not text.isdecimal() or graph.get_literal(node).datatype in DATE_TYPES:
        return period
    return (
        period if len(text) <= 4 and YEAR_LABEL_PATTERN.search(graph.get_relation(relation_id).label.lower()) else None
    )


def iter_dates(collection: EntityCollection) -> Iterator[tuple[int, int, Period]]:
    """Yield the row, the directed relation id and the period of each date in `collection`."""
    graph = collection.graph
    facts = collection.facts.select_edges(graph.is_literal[collection.facts.ends])
    for row, relation_id, node in zip(
        facts.rows.tolist(), facts.relation_ids.tolist(), facts.ends.tolist(), strict=True
    ):
        if period := find_period(graph, relation_id, node, collection.language):
            yield row, relation_id, period


def build_timeline(collection: EntityCollection) -> list[TimelineEntry]:
    """Return one entry for each entity that has a date, the earliest first: its span, or else its main date."""
    dates_by_row = defaultdict(list)
    for row, relation_id, period in iter_dates(collection):
        dates_by_row[row].append((period, relation_id))
    entries = []
    for row, dates in dates_by_row.items():
        periods, relation_ids = zip(*_select_dates(collection.graph, sorted(dates)), strict=True)
        labels = tuple(collection.graph.get_relation(id_, collection.language).label for id_ in relation_ids)
        last = periods[1] if len(periods) > 1 else None
        entries.append(TimelineEntry(collection.entities[row], collection.get_label(row), periods[0], last, labels))
    return sorted(entries, key=lambda entry: (entry.first, entry.label))


def _select_dates(graph: Graph, dates: list[tuple[Period, int]]) -> list[tuple[Period, int]]:
    def filter_dates(pattern: re.Pattern[str]) -> list[tuple[Period, int]]:
        return [date for date in dates if pattern.search(graph.get_relation(date[1]).label.lower())]

    for start_pattern, end_pattern in SPAN_LABEL_PATTERNS:
        starts, ends = filter_dates(start_pattern), filter_dates(end_pattern)
        if starts and ends and starts[0][0].start < ends[-1][0].end and starts[0][0] != ends[-1][0]:
            return [starts[0], ends[-1]]
    return (filter_dates(EVENT_LABEL_PATTERN) or dates)[:1]


def _build_calendar_period(year: int, month: int, day: int, text: str) -> Period:
    """`month` and `day` are 0 where the date does not give them."""
    length = 1 / (12 * DAYS_PER_MONTH) if day else 1 / 12 if month else 1
    start = year + (max(month, 1) - 1 + (max(day, 1) - 1) / DAYS_PER_MONTH) / 12
    return Period(start, start + length, text)

"""Compare the starter graph's facts with extracts of Wikidata and DBpedia, where they overlap.

Usage: python -m benchmarks.starter_check DATA_DIR [--list]

DATA_DIR holds wikidata.nt.gz and dbpedia.nt.gz. The method is described in docs/starter-graph.md.
"""

import argparse
import gzip
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from pyoxigraph import Literal, Quad, RdfFormat, parse

from kg_cache import starter
from kg_cache.rdf.namespaces import ALIAS, DBO, DBP, DBR, DESCRIPTION, INSTANCE_OF, LABEL, TYPE, WD, WDT

# Starter property: (Wikidata properties, names DBpedia uses besides the same one).
PROPERTIES = {
    "almaMater": ("P69", "education"),
    "author": ("P50", ""),
    "award": ("P166", "awards"),
    "basedOn": ("P144", ""),
    "birthDate": ("P569", ""),
    "birthPlace": ("P19", "placeOfBirth"),
    "cinematography": ("P344", ""),
    "country": ("P17 P495", ""),
    "deathDate": ("P570", ""),
    "director": ("P57", ""),
    "distributor": ("P750", ""),
    "editing": ("P1040", ""),
    "foundedBy": ("P112", "founder"),
    "foundingDate": ("P571", ""),
    "genre": ("P136", ""),
    "language": ("P364", ""),
    "location": ("P131 P159 P276", "city"),
    "movement": ("P135", ""),
    "musicComposer": ("P86", "music"),
    "nationality": ("P27", "citizenship"),
    "network": ("P449", ""),
    "occupation": ("P106", ""),
    "parent": ("P22 P25", "parents"),
    "presenter": ("P1027", ""),
    "previousWork": ("P155", ""),
    "producer": ("P162", ""),
    "productionCompany": ("P272", "studio"),
    "publicationDate": ("P577", ""),
    "releaseDate": ("P577", ""),
    "spouse": ("P26", ""),
    "starring": ("P161 P725", ""),
    "writer": ("P58", "screenplay"),
}
# The extracts are incomplete, so another value is a conflict only where one value is the rule.
SINGLE_VALUED = {"author", "birthPlace", "cinematography", "director"}
# Wikidata is matched by name, so its description must fit the type: a film is not the novel it is based on.
DESCRIPTION_PATTERNS = {
    "Film": r"film|movie",
    "TelevisionShow": r"series",
    "WrittenWork": r"novel|play|book|story|tragedy|comedy",
}
# When the sources disagree, the first of these wins.
VERDICTS = ("confirmed", "conflicting", "unconfirmed")

Fact = tuple[str, str, str]


def normalize_name(name: str) -> str:
    """Reduce a name to its letters and digits, without case or accents."""
    return "".join(char for char in unicodedata.normalize("NFKD", name.casefold()) if char.isalnum())


def get_title(iri: str) -> str:
    return unquote(iri.removeprefix(DBR)).replace("_", " ")


class TripleLookup:
    def __init__(self, quads: Iterator[Quad]) -> None:
        self._values: dict[tuple[str, str], set[str]] = defaultdict(set)
        self.subjects_by_label: dict[str, set[str]] = defaultdict(set)
        for quad in quads:
            subject, predicate, value = (str(getattr(term, "value", term)) for term in quad.triple)
            self._values[subject, predicate].add(value)
            if predicate == LABEL and isinstance(quad.object, Literal):
                self.subjects_by_label[normalize_name(value)].add(subject)

    def get_values(self, subject: str, *predicates: str) -> set[str]:
        return {value for predicate in predicates for value in self._values.get((subject, predicate), ())}

    def get_names(self, subject: str) -> set[str]:
        return set(map(normalize_name, self.get_values(subject, LABEL, ALIAS)))


def load_triples(path: Path) -> TripleLookup:
    with gzip.open(path) as file:
        return TripleLookup(parse(file.read(), RdfFormat.N_TRIPLES, lenient=True))


def find_wikidata_item(entity: str, starter_graph: TripleLookup, wikidata: TripleLookup) -> str | None:
    """Find the one Wikidata item with this label and a fitting type. No fact under test takes part."""
    (label,) = starter_graph.get_values(entity, LABEL)
    (class_name,) = (name.removeprefix(DBO) for name in starter_graph.get_values(entity, TYPE))
    year = re.search(r"\((\d{4}) ", get_title(entity))  # tells a remake from its original
    matching_items = []
    for item in wikidata.subjects_by_label.get(normalize_name(label), ()):
        is_human = WD + "Q5" in wikidata.get_values(item, INSTANCE_OF)
        description = " ".join(wikidata.get_values(item, DESCRIPTION)).lower()
        if year and year[1] not in description:
            continue
        fits_type = (
            re.search(DESCRIPTION_PATTERNS[class_name], description)
            if class_name in DESCRIPTION_PATTERNS
            else not re.search(r"\d{4}.* film", description)
        )
        if is_human if class_name == "Person" else fits_type and not is_human:
            matching_items.append(item)
    return matching_items[0] if len(matching_items) == 1 else None


def is_same_date(starter_date: str, source_date: str) -> bool:
    # The extract writes a bare year as 1 January.
    return source_date.startswith(starter_date) or source_date.startswith(starter_date[:4] + "-01-01")


def classify_result(name: str, agrees: bool) -> str:
    if agrees:
        return "confirmed"
    return "conflicting" if name in SINGLE_VALUED or name.endswith("Date") else "unconfirmed"


def compare_fact(
    fact: Fact, starter_graph: TripleLookup, wikidata: TripleLookup, dbpedia: TripleLookup
) -> Iterator[tuple[str, set[str]]]:
    """Yield a verdict and the source's values, for each source that has this property for this subject."""
    subject, name, value = fact
    property_ids, synonyms = PROPERTIES[name]
    item = find_wikidata_item(subject, starter_graph, wikidata)
    if item and (
        source_values := wikidata.get_values(item, *(WDT + property_id for property_id in property_ids.split()))
    ):
        if name.endswith("Date"):
            yield (
                classify_result(name, any(is_same_date(value, date) for date in source_values)),
                {date[:10] for date in source_values},
            )
        else:
            names = starter_graph.get_names(value) | {normalize_name(get_title(value))}
            labels = {label for other in source_values for label in wikidata.get_values(other, LABEL)}
            yield classify_result(name, any(names & wikidata.get_names(other) for other in source_values)), labels
    predicates = [prefix + key for prefix in (DBO, DBP) for key in (name, *synonyms.split())]
    if not name.endswith("Date") and (source_values := set(map(get_title, dbpedia.get_values(subject, *predicates)))):
        yield (
            classify_result(name, normalize_name(get_title(value)) in set(map(normalize_name, source_values))),
            source_values,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare the starter graph with Wikidata and DBpedia.")
    parser.add_argument("data_directory", type=Path, help="directory with wikidata.nt.gz and dbpedia.nt.gz")
    parser.add_argument("--list", action="store_true", help="also print each checkable fact that is not confirmed")
    arguments = parser.parse_args()
    try:
        wikidata, dbpedia = (
            load_triples(arguments.data_directory / "wikidata.nt.gz"),
            load_triples(arguments.data_directory / "dbpedia.nt.gz"),
        )
    except OSError as error:
        parser.error(str(error))
    starter_graph = TripleLookup(starter.quads())

    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for quad in starter.quads():
        subject, predicate, value = (str(getattr(term, "value", term)) for term in quad.triple)
        if not predicate.startswith(DBO):
            continue
        name = predicate.removeprefix(DBO)
        counts[name]["facts"] += 1
        if results := list(compare_fact((subject, name, value), starter_graph, wikidata, dbpedia)):
            best_verdict = min((result for result, _ in results), key=VERDICTS.index)
            counts[name].update(["checkable", best_verdict])
            if arguments.list and best_verdict != "confirmed":
                source_values = sorted({other for _, values in results for other in values})
                fact_text = f"{get_title(subject)} | {name}: {get_title(value)}"
                print(f"{best_verdict}: {fact_text} | sources: {'; '.join(source_values)}")

    columns = ("facts", "checkable", "confirmed", "unconfirmed", "conflicting")
    print(f"{'property':<18}" + "".join(f"{column:>13}" for column in columns))
    for name, row in [*sorted(counts.items()), ("total", sum(counts.values(), Counter[str]()))]:
        print(f"{name:<18}" + "".join(f"{row[column]:>13}" for column in columns))


if __name__ == "__main__":
    main()

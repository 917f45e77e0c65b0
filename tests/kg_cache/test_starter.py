"""The starter graph: its format, its size, the example sessions and the consistency of its facts."""

from collections import Counter, defaultdict

import pytest
from pyoxigraph import DefaultGraph, Literal, NamedNode

from kg_cache import starter
from kg_cache.rdf.namespaces import ALIAS, DBO, DESCRIPTION, LABEL, TYPE, XSD
from kg_cache.starter import build_iri

QUADS = list(starter.quads())
TYPES = {quad.subject.value: quad.object.value.removeprefix(DBO) for quad in QUADS if quad.predicate.value == TYPE}
FACTS = [
    (quad.subject.value, quad.predicate.value.removeprefix(DBO), quad.object.value)
    for quad in QUADS
    if quad.predicate.value.startswith(DBO)
]
LINKS = [fact for fact in FACTS if not fact[1].endswith("Date")]
YEARS = {(subject, predicate): int(value[:4]) for subject, predicate, value in FACTS if predicate.endswith("Date")}
NEIGHBOURS = defaultdict(set)
for subject, _, value in LINKS:
    NEIGHBOURS[subject].add(value)
    NEIGHBOURS[value].add(subject)

CREDITS = {"starring", "director", "writer", "producer", "musicComposer", "cinematography", "editing"}
WORKS = {"Film", "TelevisionShow"}
PLACES = {"City", "Place"}
# property: (types of the subject, or None for any; types of the object)
ALLOWED_TYPES = dict.fromkeys(CREDITS, (WORKS, {"Person"})) | {
    "almaMater": ({"Person"}, {"EducationalInstitution"}),
    "author": ({"WrittenWork"}, {"Person"}),
    "award": ({"Film", "Person"}, {"Award"}),
    "basedOn": (WORKS, {"WrittenWork", "Film"}),
    "birthPlace": ({"Person"}, PLACES),
    "country": (None, {"Country", "Place"}),
    "distributor": ({"Film"}, {"Company"}),
    "foundedBy": ({"Company"}, {"Person"}),
    "genre": (WORKS | {"Person"}, {"Genre"}),
    "language": ({"Film"}, {"Language"}),
    "location": (None, PLACES),
    "movement": ({"Film", "Person"}, {"Genre"}),
    "nationality": ({"Person"}, {"Country"}),
    "network": ({"TelevisionShow"}, {"Company"}),
    "occupation": ({"Person"}, {"Profession"}),
    "parent": ({"Person"}, {"Person"}),
    "presenter": ({"Award"}, {"FilmFestival", "Organisation"}),
    "previousWork": ({"Film"}, {"Film"}),
    "productionCompany": ({"Film"}, {"Company"}),
    "spouse": ({"Person"}, {"Person"}),
}


@pytest.fixture
def parse_source(tmp_path, monkeypatch):
    def parse_source(text):
        path = tmp_path / "sample.txt"
        path.write_text(text, encoding="utf-8")
        monkeypatch.setattr(starter, "FILES", (path,))
        return {(quad.subject.value, quad.predicate.value, quad.object) for quad in starter.quads()}

    return parse_source


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Happy Together (1997 film)", "Happy_Together_(1997_film)"),
        ("Palme d'Or", "Palme_d'Or"),
        ("Amélie & 8½, Face/Off: 2", "Amélie_&_8½,_Face/Off:_2"),
        ('"#%<>?[\\]^`{|}', "%22%23%25%3C%3E%3F%5B%5C%5D%5E%60%7B%7C%7D"),
    ],
)
def test_title_is_escaped_as_on_dbpedia(title, name):
    assert build_iri(title) == "http://dbpedia.org/resource/" + name


def test_source_format_is_parsed(parse_source):
    triples = parse_source(
        "# comment\n[Film]\n  country: X\n"
        "A (film) | First\n  starring: B; C: D | releaseDate: 1994-07-06\n  alias: E\n\n"
        "[Person]\nB | Second\n  birthDate: 1956\n"
    )
    film, person = build_iri("A (film)"), build_iri("B")
    assert {triple for triple in triples if not triple[0].startswith(DBO)} == {
        (film, TYPE, NamedNode(DBO + "Film")),
        (film, LABEL, Literal("A", language="en")),
        (film, DESCRIPTION, Literal("First", language="en")),
        (film, ALIAS, Literal("E", language="en")),
        (film, DBO + "country", NamedNode(build_iri("X"))),
        (film, DBO + "starring", NamedNode(person)),
        (film, DBO + "starring", NamedNode(build_iri("C: D"))),
        (film, DBO + "releaseDate", Literal("1994-07-06", datatype=NamedNode(XSD + "date"))),
        (person, TYPE, NamedNode(DBO + "Person")),
        (person, LABEL, Literal("B", language="en")),
        (person, DESCRIPTION, Literal("Second", language="en")),
        (person, DBO + "birthDate", Literal("1956", datatype=NamedNode(XSD + "gYear"))),
    }


@pytest.mark.parametrize(
    "text",
    [
        "A | no header",
        "[Flim]",
        "[Film]\nNo description",
        "[Film]\nA | a\n  directr: B",
        "[Film]\nA | a\n  director:",
        "[Film]\nA | a\n  director: B;",
        "[Film]\nA | a\n  releaseDate: 1994-02-30",
    ],
)
def test_malformed_source_names_the_line(parse_source, text):
    with pytest.raises(ValueError, match=f"sample.txt:{len(text.splitlines())}: "):
        parse_source(text)


def test_graph_is_large_and_in_the_default_graph():
    assert len(TYPES) >= 1500
    assert len(FACTS) >= 6000
    assert all(quad.graph_name == DefaultGraph() for quad in QUADS)


@pytest.mark.parametrize("predicate", [TYPE, LABEL, DESCRIPTION])
def test_each_entity_is_defined_once(predicate):
    counts = Counter(quad.subject.value for quad in QUADS if quad.predicate.value == predicate)
    assert [entity for entity in TYPES if counts[entity] != 1] == []


def test_every_object_is_defined():
    assert {value for _, _, value in LINKS} - TYPES.keys() == set()


def test_properties_and_classes_have_labels():
    labelled = {quad.subject.value for quad in QUADS if quad.predicate.value == LABEL}
    assert {DBO + name for name in [*TYPES.values(), *(predicate for _, predicate, _ in FACTS)]} <= labelled


def test_no_fact_is_duplicated():
    assert [quad for quad, count in Counter(QUADS).items() if count > 1] == []
    marriages = {(subject, value) for subject, predicate, value in LINKS if predicate == "spouse"}
    assert [(a, b) for a, b in marriages if (b, a) in marriages] == []
    single_value_counts = Counter(
        (subject, predicate)
        for subject, predicate, _ in FACTS
        if predicate.endswith("Date") or predicate == "birthPlace"
    )
    assert [key for key, count in single_value_counts.items() if count > 1] == []


def test_links_join_the_right_types():
    for subject, predicate, value in LINKS:
        subjects, objects = ALLOWED_TYPES[predicate]
        assert subject != value
        assert (subjects is None or TYPES[subject] in subjects) and TYPES[value] in objects, (subject, predicate, value)


def test_graph_is_connected():
    reached, frontier = set(), {build_iri("Forrest Gump")}
    while frontier:
        reached |= frontier
        frontier = {other for entity in frontier for other in NEIGHBOURS[entity]} - reached
    assert TYPES.keys() - reached == set()


TABLE_V = {
    "Chungking Express": ["Hong Kong Film Award", "Faye Wong", "Tony Leung Chiu-wai"],
    "Tony Leung Chiu-wai": ["birthDate", "Infernal Affairs", "Happy Together (1997 film)"],
    "Happy Together (1997 film)": ["Leslie Cheung"],
    "Leslie Cheung": ["Singer", "Farewell My Concubine (film)"],
    "Farewell My Concubine (film)": ["Chen Kaige", "releaseDate", "Palme d'Or"],
    "Julia Stiles": ["10 Things I Hate About You", "Dexter (TV series)", "The Bourne Ultimatum (film)"],
    "The Bourne Ultimatum (film)": ["releaseDate", "Matt Damon"],
    "Matt Damon": ["Harvard University", "Cambridge, Massachusetts", "Good Will Hunting"],
    "Sean Penn": ["Mystic River (film)", "Academy Award for Best Actor", "Robin Wright"],
    "Robin Wright": ["Golden Globe Award for Best Actress – Television Series Drama", "Forrest Gump"],
    "Forrest Gump": ["Robert Zemeckis", "Academy Award for Best Picture", "Tom Hanks"],
    "Tom Hanks": ["Philadelphia (film)", "Saving Private Ryan", "Academy Award for Best Actor"],
}


@pytest.mark.parametrize("core", TABLE_V)
def test_example_session_steps_are_edges(core):
    for step in TABLE_V[core]:
        assert (build_iri(core), step) in YEARS or build_iri(step) in NEIGHBOURS[build_iri(core)], step


def test_sean_penn_is_not_linked_to_yale():
    # The paper's session has this step, but he did not study there.
    assert build_iri("Yale University") in TYPES
    assert build_iri("Yale University") not in NEIGHBOURS[build_iri("Sean Penn")]


EXAMPLES = [
    "Forrest Gump",
    "Sean Penn",
    "Tom Hanks",
    "Chungking Express",
    "Julia Stiles",
    "Spirited Away",
    "Parasite (2019 film)",
    "Akira Kurosawa",
]


def find_degrees_out_of_range(entities):
    """Map each work or person without 15 to 60 neighbours, dates included, to the number it has."""
    values = defaultdict(set)
    for subject, _, value in FACTS:
        values[subject].add(value)
    degrees = {
        entity: len(NEIGHBOURS[entity] | values[entity]) for entity in entities if TYPES[entity] in WORKS | {"Person"}
    }
    return {entity: degree for entity, degree in degrees.items() if not 15 <= degree <= 60}


@pytest.mark.parametrize("title", EXAMPLES)
def test_examples_have_15_to_60_neighbours(title):
    assert 15 <= len(NEIGHBOURS[build_iri(title)]) <= 60


def test_films_next_to_the_examples_are_dense():
    example_neighbours = {other for title in EXAMPLES for other in NEIGHBOURS[build_iri(title)]}
    assert find_degrees_out_of_range({entity for entity in example_neighbours if TYPES[entity] in WORKS}) == {}


def test_films_and_people_of_the_example_sessions_are_dense():
    steps = {build_iri(step) for core, steps in TABLE_V.items() for step in [core, *steps] if not step.endswith("Date")}
    assert find_degrees_out_of_range(steps) == {}


@pytest.mark.parametrize("title", ["United States", "Japan", "Crime film", "Academy Award for Best Picture"])
def test_hubs_have_at_least_40_neighbours(title):
    assert len(NEIGHBOURS[build_iri(title)]) >= 40


@pytest.mark.parametrize("country", ["France", "Hong Kong", "South Korea", "India", "Iran", "Mexico", "Senegal"])
def test_films_come_from_many_regions(country):
    assert sum(TYPES[other] == "Film" for other in NEIGHBOURS[build_iri(country)]) >= 5


def test_credits_fall_within_a_lifetime():
    for work, predicate, person in LINKS:
        released = YEARS.get((work, "releaseDate"))
        if predicate in CREDITS and released:
            assert released >= YEARS.get((person, "birthDate"), 0) + 4, (work, person)
            # A film can come out soon after a death, and a script can wait much longer.
            assert predicate == "writer" or released <= YEARS.get((person, "deathDate"), released) + 2, (work, person)


def test_dates_are_in_order():
    for (entity, predicate), year in YEARS.items():
        if predicate == "deathDate" and (entity, "birthDate") in YEARS:
            assert 20 < year - YEARS[entity, "birthDate"] < 110, entity
    start_years = {entity: year for (entity, predicate), year in YEARS.items() if predicate != "deathDate"}
    for subject, predicate, value in LINKS:
        if (
            predicate in {"parent", "author", "foundedBy", "basedOn", "previousWork"}
            and subject in start_years
            and value in start_years
        ):
            assert start_years[value] < start_years[subject], (subject, predicate, value)

import logging
import os

import pytest

from kg_cache import GraphError, ReadOptions, UnknownEntityError, open_graph
from kg_cache.local import source as local_source
from tests.support.graph_queries import EX, get_facts, get_links, read_turtle, search_labels, write_file

FILMS = """
:amelie a :FeatureFilm; rdfs:label "Amélie"@en, "Die fabelhafte Welt der Amélie"@de;
    skos:altLabel "Le Fabuleux Destin"@fr; :directedBy :jeunet; :setIn :paris; :released "2001-04-25"^^xsd:date .
:delicatessen :directedBy :jeunet; :setIn :paris .
:paris rdfs:label "Paris"@en .
:texas rdfs:label "Paris, Texas"; :directedBy :wenders .
:parish rdfs:label "Parish of St Mary"; :near :paris .
:chungking rdfs:label "重庆森林"@zh; :setIn :hong_kong .
:SilentFilm rdfs:label "FilmeMudo"@pt; :near :HTMLParser, <http://example.org/100%_odd> .
"""


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    return read_turtle(tmp_path_factory.mktemp("films"), FILMS)


@pytest.mark.parametrize(
    ("query", "expected_label"),
    [
        *((query, "Amélie") for query in ("ame", "AMÉLIE", "fabuleux des", "welt fab", f" <{EX}amelie> ")),
        ("森林", "重庆森林"),
        ("hong", "hong kong"),
        ("SilentFilm", "FilmeMudo"),
        ("silent fi", "FilmeMudo"),
        ("mudo", "FilmeMudo"),
        ("parser", "HTMLParser"),
        (EX + "100%_odd", "100% odd"),
    ],
)
def test_search_matches_prefixes_aliases_ids_and_camel_case(films, query, expected_label):
    assert search_labels(films, query) == [expected_label]


def test_search_ranks_a_whole_name_first(films):
    assert search_labels(films, "paris")[0] == "Paris"


@pytest.mark.parametrize("query", ["", "  ", "*", "april", "zzz", "directed"])
def test_search_skips_literals_and_predicates(films, query):
    assert search_labels(films, query) == []


def test_languages_are_ordered_by_label_count(films):
    assert (films.get_languages()[0], set(films.get_languages())) == ("en", {"en", "de", "zh", "pt"})


def test_unknown_core_is_named_in_the_error(films):
    with pytest.raises(UnknownEntityError, match="nobody"):
        films.get_neighbourhood_graph(EX + "nobody")


def test_examples_exclude_unlabelled_blank_nodes(tmp_path):
    source = read_turtle(tmp_path, ":jug :madeIn [ :by :potter; :at :kiln; :from :clay ] .")

    assert {entity.label for entity in source.get_examples()} == {"jug", "potter", "kiln", "clay"}


def test_index_is_reused_until_the_file_is_replaced(tmp_path, monkeypatch):
    path = write_file(tmp_path / "graph.nt", "<urn:a> <urn:p> <urn:b> .\n")
    open_graph(path)
    with monkeypatch.context() as patch:
        patch.delattr(local_source, "call_with_limits")
        assert get_links(open_graph(path), "urn:a") == {("p", False, "b")}

    replacement = write_file(tmp_path / "other.nt", "<urn:a> <urn:p> <urn:c> .\n")
    os.utime(replacement, ns=(path.stat().st_atime_ns, path.stat().st_mtime_ns))
    replacement.replace(path)

    assert get_links(open_graph(path), "urn:a") == {("p", False, "c")}


def test_damaged_index_is_rebuilt(tmp_path):
    path = write_file(tmp_path / "graph.nt", "<urn:a> <urn:p> <urn:b> .\n")
    open_graph(path)
    (index_path,) = (tmp_path / "data" / "indexes").iterdir()
    index_path.write_bytes(index_path.read_bytes().replace(b"urn:b", b"urn:x"))

    assert get_links(open_graph(path), "urn:a") == {("p", False, "b")}


def test_options_are_stored_and_reported_in_one_line(tmp_path, caplog):
    path = write_file(tmp_path / "routes.csv", "Oslo,Bergen,train\nOslo,,bus\n")
    open_graph(path, options=ReadOptions.from_dict({"columns": ["subject", "object", "relation"]}))

    with caplog.at_level(logging.INFO, "kg_cache"):
        caplog.clear()
        source = open_graph(path)

    assert get_facts(source) == {"Oslo | train | Bergen"}
    assert caplog.messages == [
        "Read routes.csv (utf-8, comma, no header): column 1 = subject, column 2 = object, column 3 = relation; "
        "skipped 1 row with an empty cell, first at line 2"
    ]


def test_file_without_facts_is_refused(tmp_path):
    with pytest.raises(GraphError, match=r"empty\.nt holds no facts"):
        open_graph(write_file(tmp_path / "empty.nt", ""))


def test_directory_that_contains_the_data_directory_is_refused(tmp_path):
    with pytest.raises(GraphError, match="contains the data directory"):
        open_graph(tmp_path)

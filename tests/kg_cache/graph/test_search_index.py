import numpy as np
import pytest

from kg_cache.graph.search_index import SearchIndex

NOTABILITY_BY_NAME = {
    "Albert Einstein": 300,
    "Einstein ring": 20,
    "Paris Saint-Germain": 90_000,
    "Paris": 3,
    "Parma": 50,
    "Достоевский": 200,
    "1994": 10,
}


def search_names(query):
    names, count = list(NOTABILITY_BY_NAME), len(NOTABILITY_BY_NAME)
    index = SearchIndex.from_names(names, np.arange(count), np.ones(count, bool), count)
    notability = np.array(list(NOTABILITY_BY_NAME.values()), np.float32)
    return [names[node] for node in index.search_nodes(query, notability, np.zeros(count, bool), limit=8)]


@pytest.mark.parametrize(
    "query", ["Einstien", "einsten", "Einsttein", "Ienstein", "Ainstein", "albret einstien", "Albert Einsti"]
)
def test_misspelled_query_finds_the_name(query):
    assert search_names(query)[0] == "Albert Einstein"


def test_misspelling_is_tolerated_in_other_scripts():
    assert search_names("Достаевский") == ["Достоевский"]


def test_exact_name_precedes_a_far_more_notable_partial_match():
    assert search_names("paris") == ["Paris", "Paris Saint-Germain"]


def test_query_with_matches_gets_no_similar_spellings():
    assert search_names("parm") == ["Parma"]


@pytest.mark.parametrize("query", ["prs", "1995", "Eisenhower", "", "?"])
def test_short_words_numbers_and_distant_words_are_not_corrected(query):
    assert search_names(query) == []

import csv
import io
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg_cache import GraphError
from tests.support.graph_queries import get_facts, read_source

TABLE = 'Ran,director,"Kurosawa, Akira"\nRan,released,1985-06-01\nRan,description,An epic\n1917,inspired by,Ran\n'
EXPECTED_FACTS = {"Ran | director | Kurosawa, Akira", 'Ran | released | "1 June 1985"', "1917 | inspired by | Ran"}


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        TABLE.encode("utf-16"),
        "Subject,Predicate,Object\n" + TABLE,
        "sep=,\nSUBJECT , RELATION , OBJECT\n" + TABLE + "SUBJECT , RELATION , OBJECT\n",
        "My films,,\n,,\nhead,relation,tail\n\n# a comment\n" + TABLE.replace("\n", ",\n"),
        "," + TABLE.replace("\n", "\n,"),
        TABLE.replace(",", ";").replace('"Kurosawa; Akira"', "Kurosawa, Akira"),
        TABLE.replace(",", "\t").replace('"Kurosawa\t Akira"', "Kurosawa, Akira"),
        'source,target,type,weight\nRan,"Kurosawa,\u00a0Akira",director,1\nRan,1985-06-01,released,\n'
        "Ran,An epic,description\n1917,Ran,inspired by,0.5",
    ],
)
def test_table_is_read_the_same_however_it_was_saved(tmp_path, table):
    source = read_source(tmp_path / "films.csv", table)

    assert (get_facts(source), source.search("ran")[0].description) == (EXPECTED_FACTS, "An epic")


@pytest.mark.parametrize(
    ("name", "encoding", "options"),
    [
        ("Crème brûlée", "cp1252", {}),
        ("Niccolò’s", "cp1252", {}),
        ("Нижний Новгород", "cp1251", {}),
        ("Łódź", "cp1250", {"encoding": "windows-1250"}),
    ],
)
def test_windows_code_page_is_decoded(tmp_path, name, encoding, options):
    table = "subject,relation,object\n" + "Filler,in,List\n" * 6000 + f"{name},in,List\n"

    assert f"{name} | in | List" in get_facts(read_source(tmp_path / "a.csv", table.encode(encoding), **options))


def test_commas_in_one_cell_do_not_change_the_delimiter(tmp_path):
    table = "source\trelation\ttarget\tnote\nOban\tferry\tMull\tslow, wet, cold, dear\n"

    assert get_facts(read_source(tmp_path / "a.txt", table)) == {"Oban | ferry | Mull"}


@pytest.mark.parametrize("last_cell", ["Low", 'Low 12"'])
def test_stray_quote_in_tsv_is_an_ordinary_character(tmp_path, last_cell):
    source = read_source(tmp_path / "a.tsv", f'Bowie\tmade\t"Heroes\nBowie\tmade\tLodger\nBowie\tmade\t{last_cell}\n')

    assert get_facts(source) == {f"Bowie | made | {title}" for title in ('"Heroes', "Lodger", last_cell)}


def test_unclosed_quote_in_csv_is_located(tmp_path):
    with pytest.raises(GraphError, match="line 2: unexpected end of data; check the quotes"):
        read_source(tmp_path / "a.csv", 'a,b,c\nd,e,"f\ng,h,i\n')


@pytest.mark.parametrize("value", ["21-10", "01-06-85", "2011-12", "23 Nov 1991", "Nov 23, 1991", "1.234,5", "$40"])
def test_value_is_a_fact_shown_as_typed(tmp_path, value):
    assert get_facts(read_source(tmp_path / "a.tsv", f"Final\tresult\t{value}\n")) == {f'Final | result | "{value}"'}


def test_relations_ignore_case_and_rows_with_an_empty_cell_are_counted(tmp_path):
    source = read_source(tmp_path / "a.csv", "s,p,o\nRan,director,AK\nRan,sequel,\nIkiru,Director,AK\n,director,AK\n")

    assert get_facts(source) == {"Ran | director | AK", "Ikiru | director | AK"}
    assert (source.tables[0].skipped_row_count, source.tables[0].first_skipped_line) == (2, 3)


NAMES = st.from_regex(r"[A-Zé][a-z]{2,4}([ ,;|\"']{1,2}[a-zß]{2,4}){0,2}", fullmatch=True).filter(
    lambda name: "  " not in name
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(NAMES, st.sampled_from(["near", "part of"]), NAMES), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.permutations(range(3)),
)
def test_any_dialect_round_trips(tmp_path_factory, rows, delimiter, line_ending, quoting, column_order):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=line_ending, quoting=quoting)
    writer.writerows([row[index] for index in column_order] for row in [("source", "relation", "target"), *rows])

    source = read_source(tmp_path_factory.getbasetemp() / "random.csv", text.getvalue())

    assert get_facts(source) == {" | ".join(row) for row in rows}


CELLS = st.sampled_from(
    ["", "a", "B", "1", "id", "label", "source", "target", "aLabel", "#", '"', "urn:x", "^1/9", "x_id"]
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.lists(CELLS, max_size=5), max_size=6), st.sampled_from(",\t "))
def test_any_rows_open_with_labels_or_are_refused(tmp_path_factory, rows, delimiter):
    with suppress(GraphError):
        text = "\n".join(map(delimiter.join, rows))
        graph = read_source(tmp_path_factory.getbasetemp() / "random.csv", text).graph
        assert all(graph.get_label(node) for node in range(len(graph)))

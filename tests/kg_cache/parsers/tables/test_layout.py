import pytest

from kg_cache.errors import TableLayoutError
from tests.support.graph_queries import get_entity, get_facts, read_source, write_file

LINKS = {"Oban | linked to | Mull", "Mull | linked to | Iona"}
ROUTES = {"Oban | ferry | Mull", "Mull | boat | Iona"}
FILMS = {'Ran | year | "1985"', "Ran | director | Kurosawa", 'Ikiru | year | "1952"', "Ikiru | director | Kurosawa"}


def read_facts(directory, table, **options):
    """`table` separates its rows by " / "."""
    return get_facts(read_source(directory / "table.csv", table.replace(" / ", "\n"), **options))


@pytest.mark.parametrize(
    ("table", "expected_facts"),
    [
        ("Oban,Mull / Mull,Iona", LINKS),
        ("Oban,Mull,3 / Mull,Iona,7", LINKS),
        ("Source,Target / Oban,Mull / Mull,Iona", LINKS),
        ("source,target,value / Oban,Mull,3 / Mull,Iona,7", LINKS),
        ("Source,Target,Type,Id,Label,Weight / Oban,Mull,Undirected,0,,3 / Mull,Iona,Undirected,1,,7", LINKS),
        ("date,from_port,to_port / 2020-01-01,Oban,Mull / 2020-01-02,Mull,Iona", LINKS),
        (",port1,port2,score / 0,Oban,Mull,1 / 1,Mull,Iona,2", LINKS),
        ("# FromNodeId\tToNodeId / Oban\tMull / Mull\tIona", LINKS),
        ("% a comment, or two / Oban Mull 1 / Mull Iona 1", LINKS),
        ("1,2 / 2,3", {"1 | linked to | 2", "2 | linked to | 3"}),
        ("Pier A,Pier B / Pier C,Pier D", {"Pier A | linked to | Pier B", "Pier C | linked to | Pier D"}),
        ("Oban,ferry,Mull / Mull,boat,Iona", ROUTES),
        ("Oban,Mull,ferry / Mull,Iona,boat", ROUTES),
        ("head,tail,relation / Oban,Mull,ferry / Mull,Iona,boat", ROUTES),
        ("source,interaction,target / Oban,ferry,Mull / Mull,boat,Iona", ROUTES),
        ("source,target,type,value / Oban,Mull,ferry,1 / Mull,Iona,boat,2", ROUTES),
        ("Source,Target,Type,Label / Oban,Mull,Directed,ferry / Mull,Iona,Directed,boat", ROUTES),
        (":START_ID(Port),fare:int,:END_ID(Port),:TYPE / Oban,5,Mull,FERRY / Mull,2,Iona,boat", ROUTES),
        ("~id,~from,~to,~label / 1,Oban,Mull,ferry / 2,Mull,Iona,boat", ROUTES),
        ("s,sLabel,p,pLabel,o,oLabel / urn:1,Oban,urn:p,ferry,urn:2,Mull / urn:2,Mull,urn:q,boat,urn:3,Iona", ROUTES),
        ("title,year,director / Ran,1985,Kurosawa / Ikiru,1952,Kurosawa", FILMS),
        ("year,title,director / 1985,Ran,Kurosawa / 1952,Ikiru,Kurosawa", FILMS),
        ("id,title,year,director / 1,Ran,1985,Kurosawa / 2,Ikiru,1952,Kurosawa", FILMS),
        ("film,filmLabel,year,directorLabel / urn:1,Ran,1985,Kurosawa / urn:2,Ikiru,1952,Kurosawa", FILMS),
        (
            '?f\t?fLabel\t?year\t?director / <urn:1>\t"Ran"@en\t1985\t<urn:Kurosawa> / '
            '<urn:2>\t"Ikiru"\t1952\t<urn:Kurosawa>',
            FILMS,
        ),
        ("actor,film / Mifune,Rashomon / Shimura,Ikiru", {"Mifune | film | Rashomon", "Shimura | film | Ikiru"}),
        ("name,from,to / Edo,1603,1868", {'Edo | from | "1603"', 'Edo | to | "1868"'}),
        ("Name,Type 1,Type 2 / Zubat,Poison,Flying", {"Zubat | Type 1 | Poison", "Zubat | Type 2 | Flying"}),
        ("title,genre,sequel / Ran,War|Drama,NA", {"Ran | genre | War", "Ran | genre | Drama"}),
        (
            'title,genre / Ran,"War, Drama" / Ikiru,"Drama, War"',
            {f"{t} | genre | {g}" for t in ("Ran", "Ikiru") for g in ("War", "Drama")},
        ),
        (
            'name,home / Ann,"Paris, France" / Bob,"Lyon, France"',
            {"Ann | home | Paris, France", "Bob | home | Lyon, France"},
        ),
        (
            "drug,disease,score / aspirin,pain,0.3 / aspirin,fever,0.2",
            {"aspirin | disease | pain", "aspirin | disease | fever"},
        ),
        ("id,outlet,owner / s1,Post,Nash / s2,Times,Nash", {"Post | owner | Nash", "Times | owner | Nash"}),
        ("Port,Relationship,Reaches / Oban,ferry,Mull / Mull,boat,Iona", ROUTES),
        ("source,metaedge,target / Oban,ferry,Mull / Mull,boat,Iona", ROUTES),
        ("Oban,ferry,Mull,2019-05-01 / Mull,boat,Iona,2020-06-01", ROUTES),
        ("id,name,manager_id / 1,Ann, / 2,Bob,1", {"Bob | manager | Ann"}),
        (
            "userId,movieId / 1,1 / 1,2",
            {"user 1 | movie | movie 1", "user 1 | movie | movie 2"},
        ),
    ],
)
def test_layout_is_inferred(tmp_path, table, expected_facts):
    assert read_facts(tmp_path, table) == expected_facts


def test_numbered_triples_are_told_from_a_weighted_edge_list(tmp_path):
    triples = " / ".join(f"{node},{node % 2},{node + 1}" for node in range(20))
    edges = " / ".join(f"{node},{node + 1},{node % 2}" for node in range(20))

    assert "3 | 1 | 4" in read_facts(tmp_path, triples)
    assert "3 | linked to | 4" in read_facts(tmp_path, edges)


def test_kgtk_values_and_qualifiers_are_understood(tmp_path):
    rows = [
        "id\tnode1\tlabel\tnode2\tnode2;label",
        "e1\tQ1\tlabel\t'Oban'@en",
        "e2\tQ1\tferry\tQ2\t'Mull'@en",
        "e3\tQ1\tfounded\t^1811-01-01T00:00:00Z/9",
        'e4\tQ1\tmotto\t"Air aghart"',
        "e5\tQ1\tposition\t@56.4/-5.4",
        "e6\te2\tsince\t1851",
    ]

    facts = get_facts(read_source(tmp_path / "kgtk.tsv", "\n".join(rows)))

    assert facts == {"Oban | ferry | Mull", 'Oban | founded | "1811"', 'Oban | motto | "Air aghart"'}


def test_neo4j_id_spaces_keep_equal_numbers_apart(tmp_path):
    write_file(tmp_path / "people.csv", "personId:ID(Person),name,:LABEL\n1,Mifune,Actor\n")
    write_file(tmp_path / "films.csv", "filmId:ID(Film),title,year:int\n1,Rashomon,1950\n")
    write_file(tmp_path / "roles.csv", ":START_ID(Person),:END_ID(Film),:TYPE\n1,1,ACTED_IN\n")

    source = read_source(tmp_path)

    assert get_facts(source) == {"Mifune | acted in | Rashomon", 'Rashomon | year | "1950"'}
    assert source.search("mifune")[0].types == ("Actor",)


def test_record_tables_are_joined_by_their_ids(tmp_path):
    write_file(tmp_path / "films.csv", "id,title,director_id\n1,Ran,1\n")
    write_file(tmp_path / "directors.csv", "id,name\n1,Kurosawa\n")

    assert get_facts(read_source(tmp_path)) == {"Ran | director | Kurosawa"}


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("Ran / Ikiru", "only one column"),
        ("Ran,1985,Kurosawa / Ikiru,1952,Kurosawa", "no column that looks like a relation; state the role"),
        ("s,p,o / a,b,c / d,e,f,g", "line 3 has 4 filled cells, and the table has 3 columns"),
    ],
)
def test_ambiguous_table_is_refused_with_the_remedy(tmp_path, table, cause):
    with pytest.raises(TableLayoutError, match=cause):
        read_facts(tmp_path, table)


def test_options_override_the_inferred_layout(tmp_path):
    table = "Ran,1985,Kurosawa / Ikiru,1952,Kurosawa"
    options = {"columns": ["object", "ignore", "subject"]}

    assert read_facts(tmp_path, table, **options) == {"Kurosawa | linked to | Ran", "Kurosawa | linked to | Ikiru"}
    assert read_facts(tmp_path, table, has_header=True, **options) == {"Kurosawa | linked to | Ikiru"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": ["subject", "object"]}, "3 columns, but 2 roles were given"),
        ({"columns": ["subject", "verb", "object"]}, "'verb' is not a column role"),
        ({"columns": ["subject", "subject", "object"]}, "have 2 subject"),
        ({"delimiter": "::"}, "'::' is not a delimiter"),
        ({"encoding": "base64"}, "'base64' is not a text encoding"),
    ],
)
def test_invalid_option_is_refused(tmp_path, options, cause):
    with pytest.raises(TableLayoutError, match=cause):
        read_facts(tmp_path, "Oban,ferry,Mull", **options)


def test_entity_ids_are_those_of_the_first_release(tmp_path):
    table = "<urn:a>\turn:knows\tTom Hanks\nurn:a\trdf:type\tPerson\n7\tlabel\tSeven\nTom Hanks\tin\tCafé/Bar\n"

    source = read_source(tmp_path / "a.tsv", table)

    assert get_entity(source, "urn:a").types == ("Person",)
    assert get_entity(source, "file:///graph/Tom%20Hanks").degree == 2
    assert get_entity(source, "file:///graph/Caf%C3%A9%2FBar").label == "Café/Bar"
    assert get_entity(source, "file:///graph/7").label == "Seven"

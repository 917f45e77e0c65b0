from tests.support.graph_queries import EX, get_entity, get_facts, read_turtle, search_labels


def test_cluster_is_one_entity_under_any_of_its_ids(tmp_path):
    source = read_turtle(
        tmp_path,
        """:a rdfs:label "Lyon"; :river :Rhone; :zip 69; owl:sameAs :b . :b rdfs:label "Lyon"; :river :Saone .
        :c owl:sameAs :b . :Turin :road :c .""",
    )

    assert search_labels(source, "lyon") == ["Lyon"]
    assert get_facts(source) == {
        "Lyon | river | Rhone",
        "Lyon | river | Saone",
        'Lyon | zip | "69"',
        "Turin | road | Lyon",
    }
    assert {get_entity(source, EX + name).id for name in "abc"} == {EX + "a"}


def test_link_to_another_data_set_merges_nothing(tmp_path):
    source = read_turtle(tmp_path, ":a :p :x; owl:sameAs wd:Q1 . :b :p :y; owl:sameAs wd:Q1 .")

    assert get_facts(source) == {"a | p | x", "b | p | y"}


def test_redirect_becomes_an_alias_of_its_target(tmp_path):
    source = read_turtle(
        tmp_path,
        """dbr:Lyons dbo:wikiPageRedirects dbr:Lyon; rdfs:label "Lugdunum"@en . dbr:Turin dbo:road dbr:Lyons .""",
    )

    assert (get_facts(source), search_labels(source, "lugdunum")) == ({"Turin | road | Lyon"}, ["Lyon"])

from tests.support.graph_queries import EX, get_entity, get_facts, read_turtle, search_labels


def test_skos_xl_labels_name_their_concept(tmp_path):
    source = read_turtle(
        tmp_path,
        """@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
        :c1 xl:prefLabel :l1; xl:altLabel [ xl:literalForm "rock maple"@en ]; skos:broader :c2 .
        :l1 a xl:Label; xl:literalForm "sugar maple"@en; :created "2020" .
        :c2 xl:prefLabel [ xl:literalForm "maples"@en ] .""",
    )

    assert get_facts(source) == {"sugar maple | broader | maples"}
    assert search_labels(source, "rock") == ["sugar maple"]


def test_obo_synonyms_and_definitions_annotate_their_term(tmp_path):
    source = read_turtle(
        tmp_path,
        """@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
        :X_1 rdfs:label "kneecap"; rdfs:subClassOf :bone; oio:hasExactSynonym "patella"; oio:id "X:1";
            oio:hasDbXref "Y:2"; <http://purl.obolibrary.org/obo/IAO_0000115> "A bone of the knee." .""",
    )

    assert get_facts(source) == {"kneecap | sub class of | bone"}
    assert [(term.label, term.description) for term in source.search("patella")] == [("kneecap", "A bone of the knee.")]


def test_own_name_property_labels_only_entities_without_a_standard_label(tmp_path):
    source = read_turtle(
        tmp_path,
        """:n1 :title "Ran"; :by :n2, :n3; :description "An epic" .
        :n2 :hasName "Kurosawa"; :title "Director" . :n3 rdfs:label "Ide"; :title "Writer" .""",
    )

    assert get_entity(source, EX + "n1").description == "An epic"
    assert get_facts(source) == {
        *("Ran | by | Kurosawa", "Ran | by | Ide"),
        *('Kurosawa | title | "Director"', 'Ide | title | "Writer"'),
    }


def test_label_property_option_overrides_standard_labels(tmp_path):
    turtle = ':n1 rdfs:label "Record 1"; :caption "Ran"; :by :n2 . :n2 rdfs:label "Kurosawa" .'

    for label_property in ("caption", EX + "caption"):
        source = read_turtle(tmp_path, turtle, label_property=label_property)
        assert (get_facts(source), search_labels(source, "record")) == ({"Ran | by | Kurosawa"}, ["Ran"])

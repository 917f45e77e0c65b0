from hashlib import blake2b

from tests.support.graph_queries import EX, get_facts, get_neighbours_by_label, read_turtle


def get_released_fact_id(subject, predicate, text):
    return "fact:" + blake2b(f"{subject} {predicate} {text}".encode(), digest_size=10).hexdigest()


def test_translations_are_one_fact_in_the_requested_language(tmp_path):
    source = read_turtle(tmp_path, ':town :motto "Weiter"@de, "Onward"@en, "En avant"@fr; :code "A1" .')

    assert get_facts(source, "fr") == {'town | motto | "En avant"', 'town | code | "A1"'}
    assert get_facts(source, "ja") == {'town | motto | "Onward"', 'town | code | "A1"'}


def test_several_values_in_one_language_stay_separate(tmp_path):
    source = read_turtle(tmp_path, ':flag :colour "red"@en, "blue"@en, "rot"@de, "blau"@de .')

    assert get_facts(source, "de") == {'flag | colour | "rot"', 'flag | colour | "blau"'}


def test_released_fact_ids_resolve(tmp_path):
    source = read_turtle(tmp_path, ':a :size 1.5E3; :motto "Onward"@en, "Weiter"@de; :part [ :colour "red" ] .')
    graph, facts = source.graph, get_neighbours_by_label(source, EX + "a")

    assert facts["1,500"].id == get_released_fact_id(EX + "a", EX + "size", "1.5E3")
    assert graph.get_canonical_id(get_released_fact_id(EX + "a", EX + "motto", "Weiter")) == facts["Onward"].id
    assert graph.get_label(graph.get_node(get_released_fact_id("_:b1", EX + "colour", "red"))) == "red"

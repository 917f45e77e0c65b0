"""The remote source as a whole, in Wikidata's dialect."""

import pytest

from kg_cache import GraphError, open_graph
from kg_cache.rdf.namespaces import DBR, WD
from recommender.data.sessions import Session, Topic
from recommender.model_files import load_model
from recommender.ranking.pipeline import recommend
from tests.support import graphs
from tests.support.graph_queries import get_edges, get_entity, get_links, get_neighbours_by_label
from tests.support.wikidata_ids import APOLLO, FUTURE, GUMP, HANKS, MERGED_SINISE, RITA, SINISE, ZEMECKIS


def get_scores(source, *topics):
    suggestions = recommend(source, load_model().ranker, Session(topics=topics))
    return {suggestion.entity.label: suggestion.score for suggestion in suggestions}


def test_opening_sends_no_request(wikidata, wikidata_proxy):
    assert (wikidata.key, wikidata.title, wikidata.get_examples()[0].id) == ("wikidata", "Wikidata", GUMP)
    assert wikidata.is_remote and "de" in wikidata.get_languages()
    with pytest.raises(GraphError, match="snapshot"):
        wikidata.get_full_graph()
    assert wikidata_proxy.requests == []


def test_refined_core_has_its_claims_and_no_noise(wikidata):
    cast = ("Tom Hanks", "Sally Field", "Gary Sinise", "Новогодний актёр", "Q902")
    assert get_links(wikidata, GUMP) == {
        ("instance of", False, "film"),
        ("director", False, "Robert Zemeckis"),
        ("country of origin", False, "United States"),
        ("publication date", False, "July 1994"),
        *(("cast member", False, name) for name in cast),
    }
    coverage = wikidata.get_coverage(GUMP)
    assert (coverage.total, coverage.sample, coverage.stale, coverage.refining) == (9, False, False, False)


def test_quantity_has_its_unit_and_category_is_hidden(wikidata):
    assert get_neighbours_by_label(wikidata, FUTURE).keys() == {"film", "Robert Zemeckis", "1,200.5 Danish krone"}


def test_first_of_january_is_distinguished_from_a_year(wikidata):
    assert ("date of birth", False, "1 January 1950") in get_links(wikidata, WD + "Q901")


def test_entity_is_described_in_the_nearest_language(wikidata):
    film = get_entity(wikidata, GUMP, "de-CH")
    assert (film.label, film.description, film.types) == ("Forrest Gump", "Film von 1994", ("film",))
    assert film.image == "https://commons.wikimedia.org/wiki/Special:FilePath/Forrest%20Gump.jpg?width=330"
    expected = {("Regisseur", False, "Robert Zemeckis"), ("cast member", False, "Sally Feld")}
    assert expected < get_links(wikidata, GUMP, "de")
    assert get_entity(wikidata, HANKS, "ru").label == "Том Хэнкс"
    assert get_entity(wikidata, HANKS, '") } #').label == "Tom Hanks"


@pytest.mark.parametrize("write_graph", [graphs.write_wikidata_graph, graphs.write_wikidata_dump_graph])
def test_notability_is_the_sitelink_count_on_the_entity_or_its_data_node(mock_service, open_source, write_graph):
    proxy = mock_service("wikidata", write_graph)
    graph = open_source("wikidata").get_neighbourhood_graph(GUMP)
    assert [graph.notability[graph.get_node(entity)] for entity in (HANKS, ZEMECKIS, WD + "Q902")] == [150, 70, 0]
    assert not any("COUNT" in query for query in proxy.queries)


def test_merged_item_resolves_to_its_target_and_keeps_its_id(wikidata):
    assert [entity.id for entity in wikidata.search("Q903")] == [SINISE]
    assert ("cast member", True, "Apollo 13") in get_links(wikidata, MERGED_SINISE)
    for core, others in ((MERGED_SINISE, ()), (RITA, [MERGED_SINISE])):
        graph = wikidata.get_neighbourhood_graph(core, others)
        assert graph.get_label(graph.get_node(MERGED_SINISE)) == "Gary Sinise"


def test_other_entities_come_with_their_edges(wikidata):
    graph = wikidata.get_neighbourhood_graph(RITA, [FUTURE])
    assert ("director", "Robert Zemeckis") in {
        (relation.label, end.label) for relation, end in get_edges(graph, FUTURE)
    }


def test_earlier_topics_are_read_from_the_cache(wikidata, wikidata_proxy):
    earlier = [GUMP, *(neighbour.id for neighbour in get_neighbours_by_label(wikidata, GUMP).values())]
    wikidata.get_neighbourhood_graph(RITA, earlier)
    wikidata_proxy.reset()
    subgraph = open_graph("wikidata").get_subgraph(RITA, earlier, wait=False)
    assert {end.label for _, end in get_edges(subgraph.graph, GUMP)} >= {"Sally Field", "Robert Zemeckis", "July 1994"}
    assert (subgraph.coverage.refining, wikidata_proxy.requests) == (False, [])


def test_scores_do_not_depend_on_the_cache(wikidata, open_source, tmp_path):
    topics = Topic(core=HANKS, clicked=(APOLLO,), ignored=()), Topic(core=ZEMECKIS)
    for core in (HANKS, APOLLO, GUMP):
        wikidata.get_neighbourhood_graph(core)
    assert get_scores(wikidata, *topics) == get_scores(open_source("wikidata", tmp_path / "cold"), *topics)


def test_dismissal_in_an_earlier_topic_lowers_similar_entities(wikidata):
    without_dismissal, with_dismissal = (
        get_scores(wikidata, Topic(core=HANKS, ignored=(), dismissed=dismissed), Topic(core=ZEMECKIS))
        for dismissed in ((), (APOLLO,))
    )
    assert with_dismissal["Cast Away"] < without_dismissal["Cast Away"]


def test_endpoint_and_file_suggest_the_same_entities(dbpedia, tmp_path):
    topics = (
        Topic(core=DBR + "Forrest_Gump", clicked=(DBR + "Sally_Field",), ignored=()),
        Topic(core=DBR + "Cast_Away"),
    )
    from_file = get_scores(open_graph(graphs.write_dbpedia_graph(tmp_path)), *topics)
    assert set(get_scores(dbpedia, *topics)) == set(from_file) == {"Tom Hanks", "Robert Zemeckis"}

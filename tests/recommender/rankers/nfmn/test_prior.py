import pytest

from kg_cache import open_graph
from recommender import Session, recommend

LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"


def rank_neighbours(directory, ranker, turtle):
    (directory / "graph.ttl").write_text("@prefix : <http://example.org/>.\n" + turtle, encoding="utf-8")
    session = Session(topics=[{"core": "http://example.org/core"}])
    return [item.entity.label for item in recommend(open_graph(directory / "graph.ttl"), ranker, session)]


@pytest.mark.parametrize(("important", "trivial"), [("inventedBy", "documentLanguage"), ("composedBy", "fileFormat")])
def test_unseen_vocabulary_is_ranked_by_relation_text(tmp_path, shipped, important, trivial):
    assert rank_neighbours(tmp_path, shipped, f":core :{important} :N1; :{trivial} :N2.") == ["N1", "N2"]
    assert rank_neighbours(tmp_path, shipped, f":core :{important} :N2; :{trivial} :N1.") == ["N2", "N1"]


def test_graph_without_english_text_is_ranked_by_structure(tmp_path, shipped):
    turtle = f':r1 {LABEL} "出演"@ja. :core :r1 :N1, :N2, :N3, :N4. :N2 :r1 :N3, :N4, :N5, :N6.'
    assert rank_neighbours(tmp_path, shipped, turtle)[0] == "N2"

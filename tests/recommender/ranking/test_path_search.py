from kg_cache import open_graph
from kg_cache.rdf.namespaces import WD
from recommender.ranking.path_search import find_paths


def find_label_paths(source, start, end):
    return [[entity.label for entity in path.entities] for path in find_paths(source, start, end)]


def test_longer_specific_path_ranks_above_path_through_hub(tmp_path):
    hub_edges = "".join(f"<urn:p{index}> <urn:instanceOf> <urn:human> .\n" for index in range(500))
    chain = "<urn:p0> <urn:taught> <urn:p1> . <urn:p2> <urn:married> <urn:p1> . <urn:p2> <urn:met> <urn:p3> ."
    (tmp_path / "people.ttl").write_text(hub_edges + chain + "<urn:x> <urn:met> <urn:y> .")
    source = open_graph(tmp_path / "people.ttl")
    assert find_label_paths(source, "urn:p0", "urn:p3")[0] == ["p0", "p1", "p2", "p3"]
    assert [relation.incoming for relation in find_paths(source, "urn:p0", "urn:p3")[0].relations] == [
        False,
        True,
        False,
    ]
    assert find_label_paths(source, "urn:p7", "urn:p8") == [["p7", "human", "p8"]]
    assert find_label_paths(source, "urn:p0", "urn:x") == find_label_paths(source, "urn:p0", "urn:p0") == []


def test_paths_on_extract_avoid_generic_hubs(extract):
    paths = find_label_paths(extract, WD + "Q2263", WD + "Q937")
    assert len(paths) == 3
    assert not any({"human", "United States of America", "English"} & set(path) for path in paths)

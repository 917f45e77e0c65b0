import pytest

from kg_cache import ServiceError, open_graph
from kg_cache.rdf.namespaces import DBR
from kg_cache.snapshots import save_snapshot
from tests.support import graphs
from tests.support.graph_queries import get_entity, get_links
from tests.support.wikidata_ids import FUTURE, GUMP, HANKS, RITA, USA, ZEMECKIS


def test_snapshot_shows_what_the_endpoint_showed(wikidata, tmp_path):
    assert save_snapshot(wikidata, [GUMP, FUTURE], tmp_path / "gump.nt.gz", depth=2, size=5) == 5
    snapshot = open_graph(tmp_path / "gump.nt.gz")
    for entity in (GUMP, FUTURE):
        assert get_links(snapshot, entity) == get_links(wikidata, entity)
    assert get_entity(snapshot, GUMP).image == get_entity(wikidata, GUMP).image
    assert snapshot.graph.notability[snapshot.graph.get_node(HANKS)] == 150
    hub = snapshot.get_coverage(USA)
    assert (hub.total, hub.sample, hub.snapshot_edge) == (wikidata.get_coverage(USA).total, True, False)
    assert (snapshot.get_coverage(GUMP).snapshot_edge, snapshot.get_coverage(ZEMECKIS).snapshot_edge) == (False, True)


def test_boundary_entity_keeps_its_degree(dbpedia, tmp_path):
    save_snapshot(dbpedia, [DBR + "Forrest_Gump"], tmp_path / "gump.nt", depth=1, size=100)
    coverage = open_graph(tmp_path / "gump.nt").get_coverage(DBR + "United_States")
    assert (coverage.total, coverage.snapshot_edge) == (graphs.HUB_MEMBER_COUNT + 3, True)


def test_interrupted_run_resumes_from_its_journal(wikidata, wikidata_proxy, open_source, tmp_path):
    def fail_after_two(saved_count, planned_count):
        if saved_count == 2:
            wikidata_proxy.inject_failure("overloaded")

    arguments = {"seeds": [RITA], "depth": 3, "size": 3}
    with pytest.raises(ServiceError):
        save_snapshot(wikidata, path=tmp_path / "resumed.nt", report_progress=fail_after_two, **arguments)
    assert not (tmp_path / "resumed.nt").exists()
    with (tmp_path / "resumed.nt.part").open("a") as journal:
        journal.write('\n{"origin": ["wikid')

    wikidata_proxy.reset()
    save_snapshot(open_source("wikidata", tmp_path / "empty"), path=tmp_path / "resumed.nt", **arguments)
    assert not any(f"<{RITA}> ?p ?n" in query for query in wikidata_proxy.queries)
    save_snapshot(wikidata, path=tmp_path / "uninterrupted.nt", **arguments)
    assert (tmp_path / "resumed.nt").read_bytes() == (tmp_path / "uninterrupted.nt").read_bytes()
    assert not list(tmp_path.glob("*.part"))


def test_unusual_terms_survive_a_snapshot(tmp_path):
    file, hub = open_graph(graphs.write_edge_case_graph(tmp_path)), "http://example.org/hub"
    save_snapshot(file, [hub], tmp_path / "all.ttl", depth=6, size=100)
    snapshot = open_graph(tmp_path / "all.ttl")
    assert (get_links(snapshot, hub), snapshot.summary) == (get_links(file, hub), file.summary)

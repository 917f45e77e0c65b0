import numpy as np
import pytest

from kg_cache import open_graph
from kg_cache.rdf.namespaces import WD, WDT
from recommender.ranking.relation_importance import NEUTRAL_IMPORTANCE, estimate_importance


@pytest.fixture
def get_importance(tmp_path):
    def get_importance(predicate, label=None):
        label_triple = f"<{predicate}> <http://www.w3.org/2000/01/rdf-schema#label> {label}." if label else ""
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.ttl"
        path.write_text(f"<{WD}Q1> <{predicate}> <{WD}Q2>. {label_triple}", encoding="utf-8")
        graph = open_graph(path).graph
        return estimate_importance(graph, np.array([2 * graph.get_node(predicate)]))[0]

    return get_importance


def test_unlabelled_wikidata_property_is_graded_by_its_known_label(get_importance):
    assert get_importance(WDT + "P57") > 2 > 0.5 > get_importance(WDT + "P21")


def test_foreign_label_falls_back_to_local_name_then_to_neutral(get_importance):
    assert get_importance("urn:director", '"Regie"@de') == pytest.approx(get_importance("urn:r1", '"director"@en'))
    assert get_importance("urn:r1", '"genre"@fr') == pytest.approx(NEUTRAL_IMPORTANCE)

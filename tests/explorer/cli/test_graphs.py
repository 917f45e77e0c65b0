import json

import pytest

from kg_cache import open_graph
from tests.support.graph_queries import get_links
from tests.support.sessions import TOM_HANKS
from tests.support.wikidata_ids import HANKS


def test_snapshot_starts_from_a_name(wikidata_proxy, tmp_path, run):
    assert "3 entities" in run("snapshot --graph wikidata --out rita.nt Rita")
    assert ("cast member", True, "Cast Away") in get_links(open_graph(tmp_path / "rita.nt"), HANKS)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("snapshot --graph wikidata --out a.nt Zzz", "no entity that matches 'Zzz'"),
        ("snapshot --graph wikidata --out a.csv Rita", "must end in"),
        ("snapshot --graph wikidata --out missing/a.nt Rita", "cannot be written"),
        ("doctor --graph starter", "starter is not a service"),
    ],
)
def test_invalid_argument_is_named(wikidata_proxy, run, command, expected):
    with pytest.raises(RuntimeError, match=expected):
        run(command)


def test_search_prints_matches_as_json_lines_and_fails_without_any(run):
    matches = list(map(json.loads, run("search tom hank --limit 1").splitlines()))

    assert [(match["id"], match["label"]) for match in matches] == [(TOM_HANKS, "Tom Hanks")]
    with pytest.raises(RuntimeError, match="no entity that matches 'qqqq'"):
        run("search qqqq")

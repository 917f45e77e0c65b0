import pytest

from kg_cache import open_graph
from tests.support.graph_queries import get_facts, write_file


def test_ambiguous_table_opens_everywhere_once_its_columns_are_stated(run, tmp_path):
    path = write_file(tmp_path / "films.csv", "Ran,1985,Kurosawa\nIkiru,1952,Kurosawa\n")
    with pytest.raises(RuntimeError, match=r"state the role of each column \(see `topictrail inspect --help`\)"):
        run("inspect films.csv")

    output = run("inspect films.csv --columns subject,ignore,object --no-header --delimiter comma")

    assert output.splitlines() == [
        "films.csv: 3 entities, 2 facts",
        "  Ran | linked to | Kurosawa",
        "  Ikiru | linked to | Kurosawa",
    ]
    assert get_facts(open_graph(path)) == {"Ran | linked to | Kurosawa", "Ikiru | linked to | Kurosawa"}


def test_reset_restores_the_inferred_labels(run, tmp_path):
    write_file(tmp_path / "graph.ttl", '<urn:a> <urn:caption> "Ran"; <urn:by> <urn:b> .')

    assert "  Ran | by | b" in run("inspect graph.ttl --label-property caption")
    assert "  a | by | b" in run("inspect graph.ttl --reset")

import json
from pathlib import Path

import pytest

from kg_cache import open_graph
from recommender import read_sessions


def build_turn(*triples):
    """Return a KdConv turn that cites `triples`, each given as three space-separated labels."""
    citations = [dict(zip(("name", "attrname", "attrvalue"), triple.split(), strict=True)) for triple in triples]
    return {"message": "…", "attrs": citations}


CONVERSATIONS = [
    {
        "messages": [
            {"message": "你好"},
            build_turn("故宫 门票 60元", "故宫 周边 天坛"),
            build_turn("故宫 门票 60元"),
            build_turn("天坛 门票 15元"),
        ]
    },
    {"messages": [build_turn("天坛 门票 15元")]},
    {"messages": [{"message": "再见"}]},
]
KNOWLEDGE_BASE = {"故宫": [["故宫", "周边", name] for name in ("天坛", "景山", "北海", "王府井")]}


@pytest.fixture(autouse=True)
def write_kdconv_files(tmp_path):
    (tmp_path / "raw").mkdir()
    for name, content in (("dev.json", CONVERSATIONS), ("kb.json", KNOWLEDGE_BASE)):
        (tmp_path / "raw" / name).write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8-sig")


def parse_statistics(output):
    return [line.split()[-1] for line in output.splitlines()]


def test_kdconv_import_writes_sessions_and_a_graph_and_prints_table_1(run):
    assert parse_statistics(run("import kdconv raw --out out")) == ["7", "6", "2", "1.500", "1.250"]
    graph = open_graph(Path("out/graph.nt.gz")).get_full_graph()
    labels = [
        [[graph.get_label(graph.get_node(iri)) for iri in (topic.core, *topic.clicked)] for topic in session.topics]
        for session in read_sessions("out/sessions.jsonl.gz")
    ]
    assert labels == [[["故宫", "60元", "天坛"], ["天坛", "15元"]], [["天坛", "15元"]]]


def test_size_options_drop_small_sessions_and_limit_negatives(run):
    output = run("import kdconv raw --out out --min-csg 2 --min-tsg 1.5 --topic-size 5 --seed 1")
    (session,) = read_sessions("out/sessions.jsonl.gz")
    assert [len(topic.ignored) for topic in session.topics] == [2, 0]
    assert set(session.topics[0].ignored).isdisjoint(session.iter_explored())
    assert parse_statistics(output) == ["6", "5", "1", "2.000", "1.500"]


def test_split_partitions_the_sessions(run):
    Path("many.json").write_text(json.dumps(CONVERSATIONS[:1] * 20))
    run("import kdconv many.json --out out --split")
    splits = [read_sessions(f"out/{name}.jsonl.gz") for name in ("train", "valid", "test")]
    assert [len(split) for split in splits] == [16, 2, 2]
    assert len({session.id for split in splits for session in split}) == 20


def test_list_import_uses_the_given_graph_and_writes_none(run):
    Path("graph.ttl").write_text("<urn:x:a> <urn:x:p> <urn:x:b>.")
    Path("list.txt").write_text("urn:x:a\nurn:x:b\n")
    run("import list list.txt --graph graph.ttl --out out")
    assert read_sessions("out/sessions.jsonl.gz")[0].topics[0].clicked == ("urn:x:b",)
    assert not Path("out/graph.nt.gz").exists()


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("kdconv raw --min-csg 9", "none of the 2 sessions reaches --min-csg 9"),
        ("kdconv raw --split", "at least 3 sessions, and the session count is 2"),
        ("kdconv raw/kb.json", "found no kdconv session"),
        ("csqa raw", "not a CSQA dialogue"),
        ("list raw", "needs --graph"),
    ],
)
def test_invalid_input_is_rejected_without_output(run, arguments, expected_message):
    with pytest.raises(RuntimeError, match=expected_message):
        run(f"import {arguments} --out out")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("input_format", "input_path", "expected_session_count"),
    [("kdconv", "kdconv", 300), ("csqa", "csqa/QA_dialogues.zip", 216)],
)
def test_real_clicks_are_neighbours_of_their_cores(run, real_data, input_format, input_path, expected_session_count):
    Path("real").symlink_to(real_data / "raw")
    run(f"import {input_format} real/{input_path} --out out")
    sessions, graph = read_sessions("out/sessions.jsonl.gz"), open_graph(Path("out/graph.nt.gz")).get_full_graph()
    assert len(sessions) == expected_session_count
    for topic in (topic for session in sessions for topic in session.topics):
        assert set(map(graph.get_node, topic.clicked)) <= set(graph.neighbours[graph.get_node(topic.core)].tolist())

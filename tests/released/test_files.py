import json
import shutil
from pathlib import Path

from kg_cache import open_graph
from recommender import read_sessions

FIXTURES = Path(__file__).with_name("fixtures")


def test_session_file_keeps_its_topics():
    (session,) = read_sessions(FIXTURES / "session.jsonl")

    expected_topics = json.loads((FIXTURES / "session.jsonl").read_text(encoding="utf-8"))["topics"]
    assert [(topic.core, list(topic.clicked), list(topic.dismissed)) for topic in session.topics] == [
        (topic["core"], topic.get("clicked", []), topic.get("dismissed", [])) for topic in expected_topics
    ]


def test_snapshot_keeps_its_neighbours(released, run):
    (released / "request.jsonl").write_text('{"topics": [{"core": "http://www.wikidata.org/entity/Q2263"}]}')

    reply = json.loads(run("recommend --graph snapshot.nt.gz --ranker degree -k 20 request.jsonl"))

    labels = {suggestion["label"] for suggestion in reply["suggestions"]}
    assert labels == {"9 July 1956", "Apollo 13", "Cast Away", "Forrest Gump", "Rita Wilson", "United States", "human"}


def test_graph_settings_name_an_endpoint(released):
    shutil.copy(FIXTURES / "graphs.toml", released / "data")

    assert open_graph("http://127.0.0.1:9/archive", data=released / "data").title == "City archive"

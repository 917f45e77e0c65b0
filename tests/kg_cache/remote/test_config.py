from pathlib import Path

import pytest

from kg_cache import GraphError, open_graph
from kg_cache.remote.config import EndpointConfig, RemoteConfig, load_remote_config


def test_every_setting_is_documented():
    docs = (Path(__file__).parents[3] / "docs" / "live-graphs.md").read_text("utf-8")
    settings = {*RemoteConfig.model_fields, *EndpointConfig.model_fields} - {"services"}
    assert [name for name in settings if f"`{name}`" not in docs] == []


def test_variables_override_the_file_which_overrides_the_defaults(tmp_path, monkeypatch):
    (tmp_path / "graphs.toml").write_text('contact = "a@example.org"\n[wikidata]\nconcurrency = 1\nmax_rows = 5000')
    monkeypatch.setenv("TOPICTRAIL_WIKIDATA_MAX_ROWS", "3000")
    config = load_remote_config(tmp_path)
    wikidata = config.services["wikidata"]
    assert (config.contact, wikidata.concurrency, wikidata.max_rows) == ("a@example.org", 1, 3000)
    assert wikidata.requests_per_minute == 180


@pytest.mark.parametrize("name", ["wikidata", "dbpedia"])
def test_setting_url_clears_every_public_url(tmp_path, monkeypatch, name):
    monkeypatch.setenv(f"TOPICTRAIL_{name.upper()}_URL", "http://127.0.0.1:9/sparql")
    config = load_remote_config(tmp_path).services[name]
    assert [value for field, value in config if field.endswith("url") and value] == ["http://127.0.0.1:9/sparql"]
    monkeypatch.delenv(f"TOPICTRAIL_{name.upper()}_URL")
    assert "wikipedia.org" in load_remote_config(tmp_path).services[name].wikipedia_url


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("contact = ", "line 1"),
        ('contact = "a\\r\\nX-Other: b"', "contact is invalid: must be one line"),
        ("[wikidata]\nconcurency = 1", "wikidata.concurency"),
        ('[mine]\nurl = "file:///graph"', "mine.url is invalid: must be an http"),
        ('[mine]\nengine = "s3cr"', "mine.engine is invalid: .*blazegraph"),
        ('[mine]\nlabel_property = "name"', "must be a full IRI"),
        ('[mine]\ntoken = "s3cr\\net"', "mine.token"),
    ],
)
def test_invalid_setting_is_named_but_not_quoted(tmp_path, text, expected):
    (tmp_path / "graphs.toml").write_text(text + "\n")
    with pytest.raises(GraphError, match=expected) as failure:
        open_graph("wikidata", tmp_path)
    assert "s3cr" not in str(failure.value)


@pytest.mark.parametrize("url", ["http://", "http://host:port/sparql", "https://[oops"])
def test_malformed_url_is_rejected(url):
    with pytest.raises(GraphError, match="URL is not valid"):
        open_graph(url)

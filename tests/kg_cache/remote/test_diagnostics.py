import pytest

from tests.support.failures import FAILURES


def list_verdicts(output):
    """Return [verdict, check name] for each line of `doctor`."""
    return [line[2:31].strip().split(None, 1) for line in output.splitlines() if line.startswith("  ")]


def test_every_configured_service_is_checked(wikidata_proxy, dbpedia_proxy, monkeypatch, run):
    monkeypatch.setenv("TOPICTRAIL_ENDPOINT_URL", wikidata_proxy.url)
    assert [verdict for verdict, _ in list_verdicts(run("doctor"))] == ["works"] * (5 + 5 + 2)


def test_cache_does_not_hide_an_outage(wikidata_proxy, run, capsys):
    run("doctor")
    wikidata_proxy.inject_failure("overloaded")
    with pytest.raises(RuntimeError, match="cannot be explored now: Wikidata"):
        run("doctor")
    assert "FAILS  endpoint" in capsys.readouterr().out


def test_failure_with_a_fallback_is_reported_but_not_fatal(wikidata_proxy, monkeypatch, run):
    monkeypatch.setenv("TOPICTRAIL_WIKIDATA_FALLBACK_URL", wikidata_proxy.origin + "/v1/sparql")
    wikidata_proxy.inject_failure("v2 unlisted client", path="/sparql")
    wikidata_proxy.inject_failure("api error", path="/w/api.php")
    verdicts = list_verdicts(run("doctor --graph wikidata"))
    assert [check for verdict, check in verdicts if verdict != "works"] == ["endpoint", "search API"]


def test_wrong_engine_setting_is_identified(wikidata_proxy, monkeypatch, run, capsys):
    monkeypatch.setenv("TOPICTRAIL_WIKIDATA_ENGINE", "blazegraph")
    reject = FAILURES["qlever bad query"]
    wikidata_proxy.inject_failure(
        lambda response: reject(response) if "timeout" in wikidata_proxy.requests[-1].parameters else response
    )
    with pytest.raises(RuntimeError, match="cannot be explored"):
        run("doctor --graph wikidata")
    assert "correct the engine setting" in capsys.readouterr().out

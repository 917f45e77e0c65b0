import pytest

from explorer.server.config import NetworkConfig
from kg_cache import TopicTrailError


def test_only_a_public_server_defaults_to_several_processes(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 32)

    counts = [NetworkConfig.from_options("127.0.0.1", 0, url).process_count for url in (None, "https://trail.example")]

    assert counts == [1, 4]


def test_public_server_without_fork_runs_one_process(monkeypatch):
    monkeypatch.setattr("explorer.server.config.CAN_FORK", False)

    network = NetworkConfig.from_options("127.0.0.1", 0, "https://Trail.example:443/")

    assert (network.public_origin, network.process_count) == ("https://trail.example", 1)


@pytest.mark.parametrize(
    ("host", "public_url", "process_count", "message"),
    [
        ("127.0.0.1", None, 2, "give --public-url too"),
        ("0.0.0.0", None, None, "as --public-url"),
        ("127.0.0.1", "https://trail.example/study", None, "with no path"),
    ],
)
def test_invalid_options_are_rejected(host, public_url, process_count, message):
    with pytest.raises(TopicTrailError, match=message):
        NetworkConfig.from_options(host, 0, public_url, process_count)

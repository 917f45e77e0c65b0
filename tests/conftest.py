import os
from pathlib import Path

import pytest

from explorer.cli.main import main
from explorer.storage.database import DATABASE_VARIABLE
from kg_cache import open_graph

pytest_plugins = ["tests.support.fixtures"]

REAL_DATA_VARIABLE = "TOPICTRAIL_TEST_DATA"


@pytest.fixture(autouse=True)
def isolated_data_directory(tmp_path, monkeypatch):
    """Keep every test away from the user's own data directory and database."""
    monkeypatch.delenv(DATABASE_VARIABLE, raising=False)
    monkeypatch.setenv("TOPICTRAIL_DATA", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def indexes(tmp_path_factory):
    """A data directory that tests share, so that each large graph is indexed once."""
    return tmp_path_factory.mktemp("indexes")


@pytest.fixture(scope="session")
def real_data():
    if REAL_DATA_VARIABLE not in os.environ:
        pytest.skip(f"set {REAL_DATA_VARIABLE} to the directory of real data")
    return Path(os.environ[REAL_DATA_VARIABLE]).resolve()


@pytest.fixture(scope="session")
def starter(indexes):
    return open_graph("starter", indexes)


@pytest.fixture(scope="session")
def extract(real_data, indexes):
    return open_graph(real_data / "wikidata.nt.gz", indexes)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """`run(command)` runs in `tmp_path` and returns the standard output, or raises `RuntimeError` with the message."""
    monkeypatch.chdir(tmp_path)

    def run_command(command):
        with pytest.raises(SystemExit) as exit_info:
            main(command.split())
        if exit_info.value.code:
            raise RuntimeError(exit_info.value.code)
        return capsys.readouterr().out

    return run_command


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, monkeypatch):
    """Run the test once on each database."""
    if request.param == "postgresql":
        monkeypatch.setenv(DATABASE_VARIABLE, request.getfixturevalue("postgresql").create_database())
    return request.param

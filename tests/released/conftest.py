import shutil
from pathlib import Path

import pytest

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.fixture
def released(tmp_path):
    """A writable copy of the fixtures, whose `data/` is the test's data directory."""
    shutil.copytree(FIXTURES, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("models", "graphs.toml"))
    return tmp_path

import subprocess
import sys

PLUGIN_CHECK = """
import sys
from recommender import load_ranker
from recommender.registry import INSTALLED_RANKERS, validate_ranker_name

validate_ranker_name("custom")
print("plugin" in sys.modules, load_ranker("custom").name, list(INSTALLED_RANKERS), "torch" in sys.modules)
"""


def test_entry_point_adds_ranker_without_replacing_built_in_or_importing_torch(tmp_path, monkeypatch, pytestconfig):
    metadata_directory = tmp_path / "plugin-1.0.dist-info"
    metadata_directory.mkdir()
    (metadata_directory / "METADATA").write_text("Name: plugin\nVersion: 1.0\n")
    (metadata_directory / "entry_points.txt").write_text(
        "[topictrail.rankers]\ncustom = plugin:score\nnfmn = plugin:score\n"
    )
    (tmp_path / "plugin.py").write_text("def score(session, candidates): ...")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    output = subprocess.check_output([sys.executable, "-c", PLUGIN_CHECK], cwd=pytestconfig.rootpath, text=True)

    assert output.split() == ["False", "custom", "['custom']", "False"]

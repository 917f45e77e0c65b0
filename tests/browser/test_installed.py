"""Outside the checkout, the package brings its own assets, starter graph, migrations and weights."""

import os
import subprocess
import sys

import pytest
import requests

from kg_cache.starter import build_iri
from recommender import Session, Topic, write_sessions
from tests.support.browser import REPOSITORY_ROOT, run_server
from tests.support.docs import list_code_blocks
from tests.support.sessions import TOM_HANKS


def build_wheel(output_directory):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", output_directory, REPOSITORY_ROOT],
        check=True,
    )
    return next(output_directory.glob("*.whl"))


def install_package(requirement, directory):
    site = directory / "site"
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--target", site, requirement]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    return site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    directory = tmp_path_factory.mktemp("wheel")
    return install_package(build_wheel(directory), directory)


@pytest.fixture
def subprocess_options(site, tmp_path):
    return {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}


def test_git_url_installs_the_files_of_the_wheel(site, tmp_path):
    def list_files(directory):
        paths = (
            path for package in ("explorer", "kg_cache", "recommender") for path in (directory / package).rglob("*")
        )
        return {path.relative_to(directory) for path in paths if "__pycache__" not in path.parts}

    assert list_files(install_package(f"git+{REPOSITORY_ROOT.as_uri()}", tmp_path)) == list_files(site) != set()


def test_documented_ranker_goes_through_a_study_an_evaluation_and_a_case_table(site, subprocess_options, tmp_path):
    (tmp_path / "linked.py").write_text(list_code_blocks("own-ranker.md", "python")[0])
    (tmp_path / "study.yaml").write_text(list_code_blocks("own-ranker.md", "yaml")[0])
    topics = [Topic(core=build_iri("Forrest Gump")), Topic(core=TOM_HANKS, clicked=[build_iri("Cast Away")])]
    write_sessions(tmp_path / "sessions.jsonl", [Session(topics=topics)] * 2)

    rehearsal, evaluation, cases = (
        subprocess.check_output([site / "bin" / command, *arguments], text=True, **subprocess_options)
        for command, *arguments in map(str.split, list_code_blocks("own-ranker.md", "sh")[0].splitlines())
    )

    assert "mine" in rehearsal and "default" in rehearsal
    assert [line.split()[0] for line in evaluation.splitlines()] == ["ranker", "linked.py:score", "nfmn"]
    assert "| Topic Trail | linked:score |" in cases and "Not ranked" not in cases


def test_installed_package_serves_the_page_and_a_study(site, subprocess_options, visit, tmp_path):
    print_assets_command = [
        sys.executable,
        "-c",
        "from explorer.server.application import ASSETS_DIRECTORY as d; print(d)",
    ]
    assert subprocess.check_output(print_assets_command, text=True, **subprocess_options).strip() == str(
        site / "explorer" / "assets"
    )
    command = (site / "bin" / "topictrail", "serve")
    with run_server(tmp_path / "data", "--graph", "starter", command=command, **subprocess_options) as server:
        explorer = visit(server.url)
        explorer.click_button("Forrest Gump")
        assert len(explorer.get_suggestion_labels()) == 8
    subprocess.run([command[0], "study", "init", "study.yaml"], check=True, **subprocess_options)
    with run_server(tmp_path / "data", "--study", "study.yaml", command=command, **subprocess_options) as server:
        assert "I agree" in requests.get(server.url).text

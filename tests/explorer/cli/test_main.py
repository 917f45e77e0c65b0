"""Help and rejected arguments. One subprocess runs all commands, because this process has imported torch."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from recommender import Model, load_ranker
from tests.support.sessions import TOM_HANKS

RUN_COMMANDS = """
import contextlib, io, json, sys
from explorer.cli.main import main
results = {}
for command in sys.argv[1:]:
    try:
        with contextlib.redirect_stdout(io.StringIO()) as output:
            main(command.split())
    except SystemExit as exit:
        results[command] = exit.code or output.getvalue(), "torch" in sys.modules
print(json.dumps(results))
"""
MESSAGE_BY_COMMAND = {
    "recommend --graph missing.nt requests.jsonl": "missing.nt: no such file",
    "recommend --graph starter missing.jsonl": "missing.jsonl cannot be read: No such file",
    "recommend --graph starter unknown.jsonl": "line 2: the graph has no entity 'urn:nobody'",
    "recommend --graph starter --ranker oracle requests.jsonl": "no ranker 'oracle'",
    "recommend --graph starter --model . requests.jsonl": "not a model directory",
    "recommend --graph starter --model damaged requests.jsonl": "is damaged",
    "recommend --graph starter --model foreign requests.jsonl": "trained on another graph (Other graph)",
    "recommend --graph starter --model foreign --shipped requests.jsonl": "not both",
    "recommend --graph starter --data requests.jsonl requests.jsonl": "File exists",
    "train --graph starter --sessions unknown.jsonl --out model": "no topic in World cinema",
    "train --graph starter --sessions requests.jsonl --ranker oracle --out model": "no ranker 'oracle'",
    "learn --graph missing.nt": "missing.nt: no such file",
    "export --graph starter": "no sessions on World cinema",
    "serve --port 0 --graph missing.nt": "missing.nt: no such file",
    "serve --port 0 --graph starter --model foreign": "trained on another graph",
    "serve --port 0 --graph one.nt --graph copy.nt": "one.nt and copy.nt are copies of one graph",
    "serve --port 0 --study missing.yaml": "missing.yaml",
    "serve --graph starter --processes 2": "give --public-url too",
    "study check one.nt": "one.nt contains no study",
    "study rehearse one.nt": "one.nt contains no study",
    "cases --compare oracle": "no ranker or model directory 'oracle'",
    "cases unknown.jsonl": "no entity 'urn:nobody'",
}
HELP_COMMANDS = ["--help", "serve --help", "recommend --help", "evaluate --help", "kgin --help", "study --help"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Maps each command to its message, and to whether torch had been imported when it exited."""
    directory = tmp_path_factory.mktemp("commands")
    request = json.dumps({"topics": [{"core": TOM_HANKS}]}) + "\n"
    (directory / "requests.jsonl").write_text(request)
    (directory / "unknown.jsonl").write_text(request + '{"topics": [{"core": "urn:nobody"}]}')
    for name in ("one.nt", "copy.nt"):
        (directory / name).write_text("<urn:a> <urn:p> <urn:b> .")
    (directory / "damaged").mkdir()
    (directory / "damaged" / "model.safetensors").write_text("half a model")
    Model(load_ranker(), "Other graph", ("urn:nobody",)).save(directory / "foreign")
    environment = {"TOPICTRAIL_DATA": str(directory / "data"), "PYTHONPATH": str(Path(__file__).parents[3])}
    arguments = [sys.executable, "-c", RUN_COMMANDS, *HELP_COMMANDS, *MESSAGE_BY_COMMAND]
    return json.loads(subprocess.check_output(arguments, cwd=directory, env=environment, timeout=300))


@pytest.mark.parametrize("command", HELP_COMMANDS)
def test_help_does_not_import_torch(results, command):
    output, has_torch = results[command]

    assert (output.split()[0], has_torch) == ("Usage:", False)


@pytest.mark.parametrize("command", MESSAGE_BY_COMMAND)
def test_bad_input_is_one_line_before_torch_is_imported(results, command):
    message, has_torch = results[command]

    assert MESSAGE_BY_COMMAND[command] in message
    assert (message.startswith("topictrail: "), "\n" in message, has_torch) == (True, False, False)

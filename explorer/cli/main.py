"""The `topictrail` command. Torch, Dash and SQLAlchemy are imported inside the commands that need them."""

import logging
import os
import sys

import typer

from explorer.cli.case_studies import print_case_table
from explorer.cli.evaluation import evaluate_rankers
from explorer.cli.files import inspect_graph_file
from explorer.cli.graphs import check_services, create_snapshot, print_matches
from explorer.cli.importers import import_sessions
from explorer.cli.kgin import run_kgin_experiment
from explorer.cli.models import learn_from_log, print_recommendations, train_ranker
from explorer.cli.serve import serve_explorer
from explorer.cli.sessions import attach_sessions, export_sessions
from explorer.cli.studies import study_app
from kg_cache import TopicTrailError

app = typer.Typer(
    help="Explore a knowledge graph topic by topic, with suggestions that learn from you.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command("serve")(serve_explorer)
app.command("search")(print_matches)
app.command("recommend")(print_recommendations)
app.command("train")(train_ranker)
app.command("learn")(learn_from_log)
app.command("export")(export_sessions)
app.command("attach")(attach_sessions)
app.command("evaluate")(evaluate_rankers)
app.command("import")(import_sessions)
app.command("kgin")(run_kgin_experiment)
app.command("cases")(print_case_table)
app.command("inspect")(inspect_graph_file)
app.command("snapshot")(create_snapshot)
app.command("doctor")(check_services)
app.add_typer(study_app, name="study")


def main(arguments: list[str] | None = None) -> None:
    """Run a command, and exit. An error that the user can correct is printed without a traceback."""
    # The models are small: more threads cost more in synchronization than they save, and change the last digits.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # Without huge pages, page faults take most of a training step on a large graph.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    logging.basicConfig(format="%(message)s")
    for package in ("explorer", "kg_cache", "recommender"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        app(arguments, prog_name="topictrail")
    except TopicTrailError as error:
        sys.exit("\n".join(f"topictrail: {line}" for line in str(error).splitlines()))
    except OSError as error:
        location = f"{error.filename}: " if error.filename else ""
        sys.exit(f"topictrail: {location}{error.strerror or error}")
